"""Soup that shows in the words: text with no loop in it, and no grammar either."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vlm_conform.judge.garbage.clashes import count_clashes
from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.layout import windows
from vlm_conform.judge.garbage.lexicon import entries
from vlm_conform.judge.garbage.score import is_soup
from vlm_conform.judge.garbage.symbols import name_symbol_soup, stray_marks

# About 40 words: enough to judge, and little enough to find a late collapse.
_WINDOW = 260
_SHORTEST = 30
_FEWEST_WORDS, _FEWEST_FILLERS, _FEWEST_PIECES = 8, 6, 3
# Too few letters to score.
_FEWEST_LETTERS = 20

# The share of function words ("filler"). Prose lies between the first two.
_PROSE_FILLER, _DENSE_FILLER, _ONLY_FILLER = 0.26, 0.72, 0.92
_ONLY_FILLER_WORDS = 22
# Notes, marks and variables are single letters, of which some are function words.
_LETTERS_A_WORD = 1.5
# Function words that cannot stand side by side. A slip of the pen makes one.
_CLASHES, _CLASH_SHARE = 3, 0.11
# A window of prose has more different words than this, as a share of all.
_PROSE_DISTINCT = 0.5

_FRAGMENTS, _FRAGMENT_SHARE, _FRAGMENT_PAUSES = 3, 0.2, 0.45
_UNPRONOUNCEABLE_SHARE = 0.4
# A list names each thing once. Chance repeats.
_DISTINCT_SHARE = 0.75

# Addresses, inline code, formulas, tags and identifiers obey no grammar.
_VERBATIM = re.compile(
    r"\[?!?\[[^\[\]]*\]\(\S+|https?://\S+|`[^`\n]+`|\$[^$\n]+\$|\\\(.+?\\\)|</?[a-zA-Z|][^<>\n]*>"
    r"|\[[^\[\]]+\]\[[\w-]+\]|\[[@#][\w-]+\]|\[-[^\[\]]+\]"
    r"|(?<!\S)(?:(?=\S*\d)(?:(?!\S*[g-z][a-z]{6})|(?=(?:[^A-Z\s]*[A-Z]){8}))[\w+/=-]{20,}(?:\.[\w-]{20,})*"
    r"|\S{0,40};base64,\S*|[#@]\w+|[\w.~:-]*(?:[/\\@][\w.-]+)+/?|\w+(?:[_.-]\w+)*_\w+)[.,;:]?(?!\S)"
)
_TOKEN = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|\d+|[^\w\s]|\n")
_PAUSE = re.compile(r"[,.;:|/•·#\n][\s,.;:|/•·#]*|\d+")
_UNPRONOUNCEABLE = re.compile(r"\b(?:[b-df-hj-np-tv-xz]{3,}|[a-z]*[b-df-hj-np-tv-xz]{5}[a-z]*)\b")
_SPACELESS_TEXT = re.compile("[\u3040-\u30ff\u3400-\u9fff，。、 ]{18,}")
_SPACELESS_PAUSE = re.compile("[，。、 ]")
# Well-formed prose has none of these.
_SUSPECT = re.compile(
    r"[A-Z!-/:-@\ufffd](?:(?<=[a-z]{3}[A-Z])|(?<= [,.;])|(?<=[!-/:-@]{6})|(?<=\ufffd)"
    r"|(?<= (?:the|and)[.,])|(?<= of[.,])|(?<=[a-z]-)\s|(?<=[a-z]\.) ?[a-z]{2}"
    r"|(?<= [\"'(]) )"
)
_MIDWAY = re.compile(r"\s*(?:[!,.;:?)]+|\d*)[a-z]{2}|\s*[,;.?!:]")


class Passage(NamedTuple):
    text: str
    """With a bullet in place of whatever obeys no grammar."""
    words: list[str]
    filler: float
    """Function words, as a share of the words."""
    pauses: float
    """Punctuation, line ends and numbers, for each word."""
    clashes: int


def find_word_soup(text: str, prose: Iterable[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    for left, right in passage_spans(text, prose):
        passage = text[left:right]
        if _is_plain_prose(passage) or passage.strip() in prompt:
            continue
        if name := _name_soup(passage):
            yield Garbage("soup", f"{name}: {quote(passage)}", left, right)


def passage_spans(text: str, prose: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for start, end in prose:
        if end - start < _SHORTEST and end < len(text):
            continue
        spans = list(windows(start, end, _WINDOW))
        if end - start > _WINDOW // 2:
            spans.append((_last_sentence(text, end), end))
        for span in spans:
            yield _whole_words(text, span, start, end)


def read_passage(text: str) -> Passage | None:
    """None if there is too little to judge."""
    text = _VERBATIM.sub("•", text)
    tokens = _TOKEN.findall(text)
    words = [token for token in tokens if token[0].isalpha()]
    if len(words) < _FEWEST_PIECES or sum(map(len, words)) < _FEWEST_LETTERS:
        return None
    filler = sum(map(entries("function_words").__contains__, map(str.lower, words))) / len(words)
    pauses = len(_PAUSE.findall(text)) / len(words)
    return Passage(text, words, filler, pauses, count_clashes(tokens))


def _whole_words(text: str, span: tuple[int, int], start: int, end: int) -> tuple[int, int]:
    """Half an address looks like soup, so a window grows to the nearest spaces."""
    left, right = span
    space_before = text.rfind(" ", max(start, left - _WINDOW // 2), left + 1)
    space_after = text.find(" ", right, min(end, right + _WINDOW // 2))
    return (
        space_before if space_before >= 0 else max(start, left - _WINDOW // 2),
        space_after if space_after >= 0 else min(end, right + _WINDOW // 2),
    )


def _last_sentence(text: str, end: int) -> int:
    """A collapse just before the token cap is too short to outweigh a whole window."""
    start = end - _WINDOW // 2
    return max(start, text.find(". ", start, end - 2 * _SHORTEST) + 2)


def _is_plain_prose(passage: str) -> bool:
    """The commonest case by far, told at a tenth of the cost of the full examination."""
    words = passage.lower().split()
    filler = sum(map(entries("function_words").__contains__, words))
    return (
        _PROSE_FILLER * len(words) < filler < _DENSE_FILLER * len(words)
        and ("." in passage or ", " in passage or not _MIDWAY.match(passage))
        and len(set(words)) > _PROSE_DISTINCT * len(words)
        and not count_clashes(words)
        and len(entries("english", "fragments").intersection(words)) < _FRAGMENTS
        and not _SUSPECT.search(passage)
    )


def _name_soup(text: str) -> str | None:
    if not text.isascii() and _is_particle_soup(text):
        return "a soup of filler words"
    if len(text.encode("ascii", "ignore")) < _FEWEST_WORDS:
        return None
    return name_symbol_soup(text) or _name_word_soup(text)


def _name_word_soup(text: str) -> str | None:
    passage = read_passage(text)
    if passage is None:
        return None
    if len(passage.words) >= _FEWEST_FILLERS and _is_filler_soup(passage):
        return "a soup of filler words"
    if _is_fragment_soup(passage):
        return "a soup of word fragments"
    if is_soup(passage.text):
        return "a soup of words and fragments"
    return None


def _is_particle_soup(text: str) -> bool:
    particles = entries("particles")
    for stretch in _SPACELESS_TEXT.findall(text):
        letters = _SPACELESS_PAUSE.sub("", stretch)
        filler = sum(map(particles.__contains__, letters))
        if filler >= max(2 * _FEWEST_FILLERS, _DENSE_FILLER * len(letters)) and (
            len(set(letters)) < _DISTINCT_SHARE * len(letters)
        ):
            return True
    return False


def _is_filler_soup(passage: Passage) -> bool:
    words, clashes = passage.words, passage.clashes
    if clashes >= max(_CLASHES + 1, _CLASH_SHARE * len(words)):
        return True
    if passage.filler < _DENSE_FILLER:
        return False
    if clashes + len(stray_marks(passage.text)) >= _CLASHES:
        return True
    # A list of such words names each once.
    return (
        passage.filler >= _ONLY_FILLER
        and len(words) >= _ONLY_FILLER_WORDS
        and _FEWEST_FILLERS <= len(set(words)) < _DISTINCT_SHARE * len(words)
        and sum(map(len, words)) > _LETTERS_A_WORD * len(words)
        and (clashes > 0 or "," not in passage.text)
    )


def _is_fragment_soup(passage: Passage) -> bool:
    words = passage.words
    if passage.pauses > _FRAGMENT_PAUSES or " -" in passage.text:
        return False
    fragments = list(filter(entries("english", "fragments").__contains__, words))
    if len(set(fragments)) >= _FRAGMENTS and len(fragments) >= _FRAGMENT_SHARE * len(words):
        return True
    return (
        passage.filler < _PROSE_FILLER
        and len(set(passage.text)) > len("abcdef0123456789 \n")
        and len(_UNPRONOUNCEABLE.findall(passage.text))
        >= max(_FEWEST_FILLERS, _UNPRONOUNCEABLE_SHARE * len(words))
    )
