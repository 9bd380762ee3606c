"""Soup that shows in the words: text with no loop in it, and no grammar either."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.layout import windows
from vlm_conform.judge.garbage.lexicon import entries

# About 40 words: enough to judge, and little enough to find a late collapse.
_WINDOW = 260
_SHORTEST = 30
_FEWEST_WORDS = 12
# Prose is about half function words; its densest sentences stay under this share.
_FILLER_SHARE = 0.72
_ONLY_FILLER_SHARE = 0.92
# Function words that cannot stand side by side. A slip of the pen makes one.
_CLASHES, _CLASH_SHARE = 3, 0.11
# Random draws from a vocabulary have hardly any function words or punctuation.
_SALAD_FILLER_SHARE, _SALAD_PAUSE_SHARE = 0.16, 0.17
_SALAD_WORDS_WITHOUT_FLAW = 22
# Flaws of this many sorts, on this share of the words. Technical prose has one sort, often.
_FLAW_SORTS, _FLAW_SHARE = 3, 0.17
_FRAGMENT_SHARE = 0.25
_UNPRONOUNCEABLE_SHARE = 0.4
_STRAY_MARKS, _STRAY_SORTS = 6, 4
_SYMBOL_SORTS = 10

# Addresses, inline code, formulas, tags and identifiers obey no grammar.
_VERBATIM = re.compile(
    r"https?://\S+|`[^`\n]+`|\$[^$\n]+\$|\\\(.+?\\\)|</?[a-zA-Z|][^<>\n]*>|\[[^\[\]]+\]\([^()\s]+\)"
    r"|(?<!\S)(?=\S*(?:\w[_@/]\w+[_./]\w|(?:\d[a-zA-Z]+\d\S*){2}))\S+"
)
_TOKEN = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|\d+|[^\w\s]|\n")
_PAUSES = frozenset(",.;:\n|/•·#")
_GLUED = re.compile(r"\b[a-z]{3,}[A-Z]|[a-z]{2}[A-Z]{2,}[a-z]|\b[A-Z][a-z]{2,}[A-Z][a-z]")
_FLAWS = (
    _GLUED,
    re.compile(r"[a-z]\d+[a-z]{2}|\b[a-z]{3,}\d\b|\b\d+(?!st|nd|rd|th)[a-z]{3}"),
    re.compile(r"[a-z][!”)\]?<>]+[a-z]|[a-z][,;][a-z]|[a-z]\.[a-z]{2}[a-z]?\b(?<!com|org|net)"),
    re.compile(r"(?:^|\s)[,.;)\]](?=\s|[a-z])|[,;][,.;']|\.,|[(\[][,.:;]|\]\((?!http)"),
    re.compile(r"(?<=[a-z] )[b-df-hj-np-tB-HJ-Z](?= [a-z])"),
    re.compile(r"\w(?:  +|\xa0 ?|\n )[a-z]"),
    re.compile("[\ufffd\x00-\x08]"),
    re.compile(r"[a-z]{18,}|([a-z]{2,4})\1\1"),
    re.compile(r"[a-z]{2}\. [a-z]{2}"),
)
_UNPRONOUNCEABLE = re.compile(r"\b(?:[b-df-hj-np-tv-xz]{3,}|[a-z]*[b-df-hj-np-tv-xz]{5}[a-z]*)\b")
_STRAY_MARK = re.compile(r"(?=([,;:!?(] ?[,.;)]|\. [,.;:)]|\.[,;:]|(?<= )[,.;] ))")
_SYMBOLS = re.compile(r"(?:[!-/:-@\[-`{-~] ?){24,}")
_SPACELESS_TEXT = re.compile("[\u3040-\u30ff\u3400-\u9fff，。、 ]{18,}")


def find_word_soup(text: str, prose: Iterable[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    for start, end in prose:
        if end - start < _SHORTEST and end < len(text):
            continue
        spans = list(windows(start, end, _WINDOW))
        if end - start > _WINDOW // 2:
            spans.append((_last_sentence(text, end), end))
        for left, right in spans:
            passage = text[left:right]
            if (name := _name_soup(passage)) and passage.strip() not in prompt:
                yield Garbage("soup", f"{name}: {quote(passage)}", left, right)


def _last_sentence(text: str, end: int) -> int:
    """A collapse just before the token cap is too short to outweigh a whole window."""
    start = end - _WINDOW // 2
    return max(start, text.find(". ", start, end - 2 * _SHORTEST) + 2)


def _name_soup(passage: str) -> str | None:
    if _is_symbol_soup(passage):
        return "a soup of punctuation"
    if not passage.isascii() and _is_particle_soup(passage):
        return "a soup of filler words"
    passage = _VERBATIM.sub("•", passage)
    tokens = _TOKEN.findall(passage)
    words = [token for token in tokens if token[0].isalpha()]
    if len(words) < _FEWEST_WORDS // 2:
        return None
    function_words = entries("function_words")
    filler = sum(word.lower() in function_words for word in words) / len(words)
    clashes = sum(map(_clashing_pairs().__contains__, pairwise(tokens)))
    if _is_filler_soup(passage, words, filler, clashes):
        return "a soup of filler words"
    if len(words) < _FEWEST_WORDS // 2 + 2:
        return None
    pauses = sum(token in _PAUSES or token.isdigit() for token in tokens) / len(words)
    if pauses <= 2 * _SALAD_PAUSE_SHARE and _is_fragment_soup(passage, words, filler):
        return "a soup of word fragments"
    # Well-formed prose is by far the commonest case, and is spared the search for flaws.
    if filler > 2 * _SALAD_FILLER_SHARE and not clashes:
        return None
    flaws = [len(flaw.findall(passage)) for flaw in _FLAWS] + [clashes, _unpaired(passage)]
    if _is_mangled(passage, words, flaws):
        return "a soup of word fragments"
    if filler <= _SALAD_FILLER_SHARE and pauses <= _SALAD_PAUSE_SHARE and _is_salad(words, flaws):
        return "a soup of unrelated words"
    return None


@cache
def _clashing_pairs() -> frozenset[tuple[str, str]]:
    links, determiners = entries("english", "links"), entries("english", "determiners")
    followers = links | determiners | entries("english", "never_after_link") | {"it", "that"}
    pairs = {(first, second) for first in determiners for second in followers}
    pairs |= {(link, word) for link in links for word in entries("english", "never_after_link")}
    pairs |= {(link, link) for link in links}
    pairs |= {("of", word) for word in ("in", "to", "by", "for", "with", "at")}
    idioms = entries("english", "idioms")
    return frozenset(pair for pair in pairs if "-".join(pair) not in idioms)


def _is_filler_soup(passage: str, words: list[str], filler: float, clashes: int) -> bool:
    if clashes >= max(_CLASHES + 1, _CLASH_SHARE * len(words)):
        return True
    if filler < _FILLER_SHARE:
        return False
    if clashes + len(_STRAY_MARK.findall(passage)) >= _CLASHES:
        return True
    # A list of such words names each once.
    return (
        filler >= _ONLY_FILLER_SHARE
        and len(words) >= 2 * _FEWEST_WORDS
        and 3 < len(set(words)) < _FILLER_SHARE * len(words)
        and sum(map(len, words)) > 1.5 * len(words)
    )


def _is_particle_soup(passage: str) -> bool:
    particles = entries("particles")
    for stretch in _SPACELESS_TEXT.findall(passage):
        letters = [character for character in stretch if character.isalpha()]
        if len(letters) >= _FEWEST_WORDS and len(letters) > len(set(letters)) + 3:
            if sum(letter in particles for letter in letters) >= _FILLER_SHARE * len(letters):
                return True
    return False


def _is_symbol_soup(passage: str) -> bool:
    marks = _STRAY_MARK.findall(passage)
    if len(marks) >= max(_STRAY_MARKS, len(passage) / 12) and len(set(marks)) >= _STRAY_SORTS:
        return True
    # A keyboard's symbols are listed once each.
    return any(
        _SYMBOL_SORTS <= len(set(symbols)) <= _FILLER_SHARE * len(symbols.replace(" ", ""))
        for symbols in _SYMBOLS.findall(_VERBATIM.sub("", passage) if "`" in passage else passage)
    )


def _is_fragment_soup(passage: str, words: list[str], filler: float) -> bool:
    fragments = entries("english", "fragments").intersection(words)
    if len(fragments) > 3 and len(fragments) >= _FRAGMENT_SHARE * min(len(set(words)), 24):
        return True
    return (
        filler <= _SALAD_FILLER_SHARE
        and len(words) >= _FEWEST_WORDS
        and len(set(passage)) > 20
        and len(_UNPRONOUNCEABLE.findall(passage)) >= _UNPRONOUNCEABLE_SHARE * len(words)
    )


def _unpaired(passage: str) -> int:
    """Brackets left over, beyond the one that a window's edge may cut off."""
    odd = sum(abs(passage.count(pair[0]) - passage.count(pair[1])) for pair in ("()", "[]", "“”"))
    return max(0, odd - 1)


def _is_mangled(passage: str, words: list[str], flaws: list[int]) -> bool:
    sorts = sum(map(bool, flaws))
    # No one sort may carry the verdict.
    weight = sum(min(count, 3) for count in flaws)
    is_code = passage.count("=") + passage.count("_") + passage.count("()") > 2
    return not is_code and sorts >= _FLAW_SORTS and weight >= max(5, _FLAW_SHARE * len(words))


def _is_salad(words: list[str], flaws: list[int]) -> bool:
    """English words in no order. Other languages have function words that we do not know."""
    if len(words) < _FEWEST_WORDS or len(set(words)) < _FILLER_SHARE * len(words):
        return False
    endings = tuple(entries("english", "endings"))
    english = sum(word.endswith(endings) for word in words)
    if not english or sum(map(str.isascii, words)) < 0.85 * len(words):
        return False
    capitals = [word[0].isupper() for word in words]
    # Titles, names and headings keep to one case for several words.
    flips = sum(first != second for first, second in pairwise(capitals)) / len(words)
    if flips >= 0.25 and sum(capitals) <= 0.7 * len(words):
        return sum(flaws) > 0 or (english > 1 and len(words) >= _SALAD_WORDS_WITHOUT_FLAW)
    return english >= 0.1 * len(words) and (sum(map(bool, flaws)) > 1 and not all(capitals))
