"""Soup of tokens drawn from all over a vocabulary: unrelated words, and pieces glued together.

No one sign shows it, since keywords lack grammar and technical prose is full of odd words.
So signs are added up: flaws, words that are not English, and disordered capitals.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from vlm_conform.judge.garbage.flaws import weigh_flaws
from vlm_conform.judge.garbage.lexicon import entries
from vlm_conform.judge.garbage.spelling import SHORTEST_WORD, is_english

# Grids and keys have single letters.
_LETTERS_A_WORD = 2.0
# Technical English has under this share of unknown words, and other languages few known ones.
_NON_WORD_SHARE, _ENGLISH_SHARE, _ENGLISH_WORDS = 0.17, 0.2, 3
# A loan word or two has accents. More show another language.
_FOREIGN_SHARE = 0.13

# Flaws of this many sorts, on this share of the words. Technical prose has one sort, often.
_FLAW_SORTS, _FLAW_SHARE = 3, 0.125
# How many flaws it takes, by what the spelling says.
_FLAWS_IN_ENGLISH, _FLAWS_IN_NO_LANGUAGE, _FLAWS_IN_FOREIGN_TEXT = 7, 5, 8
_FLAWS_AMONG_NON_WORDS, _MOST_FOR_SPELLING = 6, 3
# This many unknown words, with hardly a pause, need only a flaw or two.
_MANY_NON_WORDS, _RUN_ON_CHARACTERS = 5, 70
# Compounds and chemicals stay shorter than this.
_ENDLESS_WORD = 30
_CODE_SIGNS = 3

# Random draws have hardly any function words or punctuation, and seldom repeat.
_FILLER, _PAUSES, _DISTINCT_SHARE = 0.18, 0.22, 0.75
_FEWEST_WORDS, _MANY_WORDS, _RUN_ON_WORDS = 8, 20, 26
_SIGNS, _MOST_FOR_FLAWS = 4, 3
_CASE_FLIPS = (0.12, 0.25)
_LONG_WORD, _LONG_WORD_SHARE = 12, 0.12
_INFLECTED_WORDS = 4

_BREATH = re.compile(r"\w[,.;:][\"”)]?(?:\s|$)|\S\s*\n|[•\"“]")
_SENTENCE_END = re.compile(r"[a-z)][.:]\s*(?:\n|$)|\n\s*[-*#] ")


class Passage(NamedTuple):
    text: str
    words: list[str]
    filler: float
    """Function words, as a share of the words."""
    pauses: float
    """Punctuation, line ends and numbers, for each word."""
    clashes: int


class _Spelling(NamedTuple):
    non_words: int
    """Unknown words, if there are many among English ones."""
    known_share: float
    is_foreign: bool


def name_salad(passage: Passage, *, is_suspect: bool, opens_midway: bool) -> str | None:
    """`opens_midway`: the answer begins as if in the middle of a sentence."""
    words = passage.words
    if sum(map(len, words)) < _LETTERS_A_WORD * len(words):
        return None
    spelling = _check_spelling(words)
    lacks_grammar = not spelling.is_foreign and _lacks_grammar(passage)
    is_unknown = spelling.known_share < _ENGLISH_SHARE and not spelling.is_foreign
    if not (is_suspect or lacks_grammar or is_unknown or spelling.non_words or passage.clashes):
        return None
    flaws = weigh_flaws(passage.text, passage.clashes)
    if _runs_on(passage) and _is_babble(passage, flaws, spelling, opens_midway=opens_midway):
        return "a soup of word fragments"
    if opens_midway and len(flaws) > 1:
        flaws.append(1)
    if lacks_grammar and _is_unrelated(passage, flaws, spelling):
        return "a soup of unrelated words"
    return "a soup of word fragments" if _is_mangled(passage, flaws, spelling) else None


def _check_spelling(words: list[str]) -> _Spelling:
    function_words = entries("function_words").intersection(words)
    english = function_words & entries("function_words", "english")
    # We know few of other languages' function words, so two are enough to show a grammar.
    is_foreign = len(function_words - english) >= 2 + len(words) // _MANY_WORDS or (
        sum(len(word) > 1 and not word.isascii() for word in words) > _FOREIGN_SHARE * len(words)
    )
    long = {word for word in words if len(word) >= SHORTEST_WORD and word.isalpha()}
    unknown = [word for word in long if not is_english(word)]
    known = len(long) - len(unknown)
    has_english = known + len(english) >= max(_ENGLISH_WORDS, _ENGLISH_SHARE * len(long))
    # Names and brands are in no dictionary, so they count for half, and acronyms not at all.
    count = sum(1 if word[0].islower() else 0.5 for word in unknown if not word.isupper())
    is_many = has_english and not is_foreign and count >= _NON_WORD_SHARE * len(long)
    return _Spelling(int(count) if is_many else 0, known / len(long) if long else 1, is_foreign)


def _is_code(passage: Passage) -> bool:
    return sum(map(passage.text.count, ("=", "_", "()", "){", "%"))) >= _CODE_SIGNS


def _runs_on(passage: Passage) -> bool:
    """A long way with no comma, no stop and no line end."""
    return (
        len(passage.text) >= _RUN_ON_CHARACTERS
        and len(_BREATH.findall(passage.text)) <= len(passage.words) // _MANY_WORDS
        and not _is_code(passage)
    )


def _is_babble(
    passage: Passage, flaws: list[int], spelling: _Spelling, *, opens_midway: bool
) -> bool:
    # A flawless text with no English function word is another language, with loans.
    if spelling.is_foreign or not (flaws or passage.filler > _FILLER):
        return False
    if sum(len(word) >= _ENDLESS_WORD and word.islower() for word in passage.words) > 1:
        return True
    if spelling.non_words >= _MANY_NON_WORDS:
        return sum(flaws) + opens_midway + (spelling.non_words > _MANY_NON_WORDS) > 1
    if not opens_midway:
        return False
    if passage.clashes and len(passage.words) >= _MANY_WORDS:
        return len(flaws) > 1
    if spelling.non_words >= _FLAW_SORTS:
        return bool(flaws) or (passage.filler > _FILLER and spelling.non_words > _FLAW_SORTS)
    is_odd = spelling.non_words > 1 or spelling.known_share <= _ENGLISH_SHARE
    return is_odd and len(flaws) > 1 and sum(flaws) >= _FLAW_SORTS


def _is_mangled(passage: Passage, flaws: list[int], spelling: _Spelling) -> bool:
    if _is_code(passage) or len(flaws) < _FLAW_SORTS:
        return False
    if spelling.is_foreign:
        needed = _FLAWS_IN_FOREIGN_TEXT
    elif spelling.non_words > 1:
        needed = _FLAWS_AMONG_NON_WORDS - min(spelling.non_words // 2, _MOST_FOR_SPELLING)
    else:
        is_unknown = spelling.known_share <= 2 * _ENGLISH_SHARE
        needed = _FLAWS_IN_NO_LANGUAGE if is_unknown else _FLAWS_IN_ENGLISH
    return sum(flaws) >= max(needed, _FLAW_SHARE * (len(passage.words) - spelling.non_words))


def _lacks_grammar(passage: Passage) -> bool:
    words = passage.words
    return (
        passage.filler <= _FILLER
        and passage.pauses <= _PAUSES
        and len(words) >= _FEWEST_WORDS
        and len(set(words)) >= _DISTINCT_SHARE * len(words)
    )


def _is_unrelated(passage: Passage, flaws: list[int], spelling: _Spelling) -> bool:
    words, endings = passage.words, tuple(entries("english", "endings"))
    # Keywords are nouns and adjectives.
    inflected = sum(word.endswith(("ly", "ed")) for word in words)
    if len(words) >= _RUN_ON_WORDS and not passage.pauses and inflected >= _INFLECTED_WORDS:
        return True
    english = sum(word.endswith(endings) for word in words)
    # Titles, names and headings keep to one case for several words.
    flips = sum(a[0].isupper() != b[0].isupper() for a, b in pairwise(words)) / len(words)
    signs = (
        sum(flips >= share for share in _CASE_FLIPS)
        + min(sum(flaws), _MOST_FOR_FLAWS)
        + (len(words) >= _MANY_WORDS and english > 1)
        + (sum(len(word) >= _LONG_WORD for word in words) >= _LONG_WORD_SHARE * len(words))
        + (spelling.non_words > 1)
        - (spelling.known_share == 1)
        - 2 * bool(_SENTENCE_END.search(passage.text))
    )
    return (
        signs >= _SIGNS
        and bool(english or spelling.non_words)
        and (len(flaws) > 1 if not flips else bool(flaws) or len(words) >= _MANY_WORDS)
    )
