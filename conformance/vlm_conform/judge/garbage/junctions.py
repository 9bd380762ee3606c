"""Reduces a passage to the sorts of its neighbouring pieces, and how they are joined.

"the 3 cats," gives `the 0`, `0 word` and `word+,`. Writers, programs and forms keep to a few such
junctions. Tokens that are drawn with no regard for their neighbours do not.
"""

import re
from functools import cache, lru_cache

from vlm_conform.judge.garbage.lexicon import entries

# Each piece with the space before it. A line break and a gap are pieces.
_PIECE = re.compile(r" ?(?:[^\W\d_]+(?:['’](?:s|t|d|m|re|ve|ll)\b)?|\d+|\s*\n\s*|\s+|.)")
_LIKE_MARKS = {"“": '"', "”": '"', "’": "'", "‘": "'", "—": "–", "•": "•", "–": "–", "…": "…"}
_LAST_LATIN = "\u024f"
_LONG_WORD, _SHORT_WORD, _LONG_NUMBER = 13, 3, 7
_FUNCTIONS = ("determiners", "prepositions", "conjunctions", "pronouns", "auxiliaries")


def junctions(passage: str) -> list[str]:
    found, before = [], "start"
    for joined, sort in map(_joined_sort, _PIECE.findall(passage.strip())):
        found.append(before + joined)
        before = sort
    # A window may begin anywhere, so how it begins says nothing.
    return found[1:] or found


@lru_cache(maxsize=2**14)
def _joined_sort(spaced: str) -> tuple[str, str]:
    is_spaced = spaced[0] == " " and len(spaced) > 1
    sort = _sort(spaced[is_spaced:])
    return (" " if is_spaced else "+") + sort, sort


def _sort(piece: str) -> str:
    first = piece[0]
    if first.isalpha():
        return _sort_of_word(piece)
    if first.isdigit():
        return "0" if len(piece) < _LONG_NUMBER else "000"
    if first.isspace():
        return "line" if "\n" in piece else "gap"
    if first == "\ufffd" or not first.isprintable():
        return "broken"
    return first if first.isascii() else _LIKE_MARKS.get(first, "sign")


def _sort_of_word(word: str) -> str:
    if not word.isascii() and max(word.replace("’", "")) > _LAST_LATIN:
        return "spliced" if min(word).isascii() else "script"
    if function := _functions().get(word):
        return function
    if len(word) == 1:
        return "x" if word.islower() else "X"
    if word.isupper():
        return "WORD"
    if not word[1:].islower():
        return "woRd"
    if word[0].isupper():
        return "The" if word.lower() in _functions() else "Word"
    if not word.isascii():
        return "wörd"
    if len(word) <= _SHORT_WORD:
        return "wo"
    return "word" if len(word) < _LONG_WORD else "wooord"


@cache
def _functions() -> dict[str, str]:
    english = entries("function_words", "english")
    sorts = dict.fromkeys(entries("function_words"), "le") | dict.fromkeys(english, "so")
    for name, sort in zip(_FUNCTIONS, ("the", "of", "and", "it", "is"), strict=True):
        sorts |= dict.fromkeys(entries("word_classes", name), sort)
    return sorts
