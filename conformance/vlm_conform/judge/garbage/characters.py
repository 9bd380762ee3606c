"""Soup that shows in the characters: broken encodings, and many scripts at once."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby, pairwise

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.layout import windows

_WINDOW = 160
# One undecodable character may be the token cap's doing, and two may stand for smudges.
_BROKEN_CHARACTERS = 3
_MISREAD_SEQUENCES = 2
# Words that change alphabet in the middle. One or two may be look-alike letters.
_SPLICED_WORDS = 3
# Changes of script with no punctuation at them, by the number of scripts in the window.
# A list of translations visits each script once, and punctuates.
_BARE_CHANGES = {3: 14, 4: 8}
_BARE_SHARE = 0.75
_RETURNS = 3
# Two in three ideographs are rare, but under one in ten of those in any real text.
_FEWEST_IDEOGRAPHS, _RARE_SHARE = 14, 0.4

_BROKEN = re.compile("[\ufffd\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ud800-\udfff]")
# What UTF-8's continuation bytes become in Windows-1252, and in a byte-level vocabulary.
_TAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸĢ-Ń]"
_MOJIBAKE = re.compile(
    f"[ÂÃÎÐÑ×ØÙ](?![Ģ-ŃŠŽšž”’»“]){_TAIL}|[ÄÅ][\x80-\x9f¡-ª¯-º¼-¿™‚›‡„]|â€"
    f"|[àáâãäåæçèéêëìíï](?![\xa0…»”“’šžŠŽ]|[Ģ-Ń]{{2}}){_TAIL}{{2}}|ð[ŸŁ]{_TAIL}"
    "|(?:[РС][ЂЃѓЉЊЌЋЏђљњќћџЎ°±µ¶·»Ѕѕ‚€‡‹]){2}|‚Ä[ôúùîì]|(?<=[a-z])√[©®†º±≥]|锟斤拷"
)
_NEVER_MEANT = ("\0", "â€", "Ã©", "Ã¨", "Ã¼", "Ã¶", "Ã¤", "Ã±", "Ã³", "Ã¡", "锟斤拷")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]{6,}")
_IDEOGRAPH = re.compile("[\u3400-\u9fff\uac00-\ud7a3]")
# Each national standard puts its everyday characters first, below this code.
_EVERYDAY = (("gb2312", b"\xd8"), ("big5", b"\xc6"), ("shift_jis", b"\x98\x73"))
# Korean's has its everyday syllables in two bytes, and spells out the others.
_EVERYDAY_SYLLABLE_BYTES = 2
_ONE_WRITING = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_NOT_SCRIPTS = {"MODIFIER", "MICRO", "FEMININE", "MASCULINE", "MATHEMATICAL", "DOUBLE-STRUCK"}
_NOT_SCRIPTS |= {"FULLWIDTH", "HALFWIDTH", "IDEOGRAPHIC", "SCRIPT", "SUPERSCRIPT", "COMBINING"}
# These take foreign words in without a space.
_UNSPACED = {"CJK", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR"}
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")


def find_character_soup(text: str, prompt: str) -> Iterator[Garbage]:
    if _BROKEN.search(text):
        yield from _clusters(text, prompt, _BROKEN, _BROKEN_CHARACTERS, "undecodable characters")
    if text.isascii():
        return
    yield from _clusters(text, prompt, _MOJIBAKE, _MISREAD_SEQUENCES, "mojibake")
    yield from _clusters(text, prompt, _PRIVATE_USE, 1, "private-use characters")
    for left, right in windows(0, len(text), _WINDOW) if _BEYOND_LATIN.search(text) else ():
        passage = text[left:right]
        if not _BEYOND_LATIN.search(passage) or passage in prompt:
            continue
        if _mixes_scripts(passage):
            yield Garbage("soup", f"many scripts at once: {quote(passage)}", left, right)
        elif _has_random_ideographs(passage):
            yield Garbage("soup", f"random rare characters: {quote(passage)}", left, right)


def _clusters(
    text: str, prompt: str, pattern: re.Pattern[str], fewest: int, name: str
) -> Iterator[Garbage]:
    asked = set(pattern.findall(prompt))
    start = end = count = 0
    for found in pattern.finditer(text):
        if found[0] in asked or text[found.start() - 1 : found.start()] in ("`", '"', "'", "“"):
            continue
        if found.start() - end > 2 * _WINDOW or not count:
            if count >= fewest:
                break
            start, count = found.start(), 0
        end, count = found.end(), count + (fewest if found[0] in _NEVER_MEANT else 1)
    if count >= fewest:
        yield Garbage("soup", f"{name}: {quote(text[start:end])}", start, end)


@lru_cache(maxsize=2**16)
def _script(character: str) -> str:
    """The name of a letter's script, " " for white space and "." for anything else."""
    if character.isspace():
        return " "
    if unicodedata.category(character)[0] not in "LM":
        return "."
    name = unicodedata.name(character, ".").partition(" ")[0]
    return "." if name in _NOT_SCRIPTS or name == "VARIATION" else _ONE_WRITING.get(name, name)


def _mixes_scripts(passage: str) -> bool:
    if len(set(map(_script, set(passage))) - {" ", "."}) < min(_BARE_CHANGES):
        return False
    words: list[tuple[str, str]] = []
    gap = ""
    for script, letters in groupby(passage, _script):
        piece = "".join(letters)
        # A lone Greek letter is mathematics.
        if script in " ." or (script == "GREEK" and len(piece) == 1):
            gap += piece
        else:
            words.append((script, gap))
            gap = ""
    changes = [(old, new, gap) for (old, _), (new, gap) in pairwise(words) if old != new]
    scripts = {script for script, _ in words}
    if len(scripts) < min(_BARE_CHANGES):
        return False
    if sum(not gap and not {old, new} & _UNSPACED for old, new, gap in changes) >= _SPLICED_WORDS:
        return True
    bare = sum(gap in ("", " ", ".", "_") for _, _, gap in changes)
    glued = sum(not gap for _, _, gap in changes)
    returns = sum(new != "LATIN" for _, new, _ in changes) - len(scripts - {"LATIN"})
    return (
        bare >= _BARE_CHANGES[min(len(scripts), max(_BARE_CHANGES))]
        and bare >= _BARE_SHARE * len(changes)
        and (glued >= _RETURNS or returns >= len(scripts))
    )


def _has_random_ideographs(passage: str) -> bool:
    ideographs = _IDEOGRAPH.findall(passage)
    return len(ideographs) >= _FEWEST_IDEOGRAPHS and (
        sum(map(_is_rare, ideographs)) >= _RARE_SHARE * len(ideographs)
    )


@cache
def _is_rare(ideograph: str) -> bool:
    if ideograph >= "\uac00":
        return len(ideograph.encode("euc_kr")) > _EVERYDAY_SYLLABLE_BYTES
    return not any(b"" < ideograph.encode(codec, "ignore") < limit for codec, limit in _EVERYDAY)
