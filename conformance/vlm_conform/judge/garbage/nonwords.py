"""Measures of the words that English lacks.

Other languages, names and code are full of them too. But they are spelled in their own ways, while
a broken model coins its words from the beginnings and endings of English ones.
"""

import re
from collections.abc import Mapping

from vlm_conform.judge.garbage import english

_WORD = re.compile(r"[^\W\d_]+")
# The word list has many abbreviations. A short word must be this common to count as one.
_SHORT_WORD, _EVERYDAY_COUNT = 3, 25_000_000
_LONGEST_WORD = 40
# A word is coined, or genuine, at these mean log-odds of soup.
_COINED, _GENUINE = 0.25, -0.5


def nonwords(passage: str) -> list[str]:
    words = _WORD.findall(passage.lower())
    return [word for word in words if word.isascii() and not _is_english(word)]


def _is_english(word: str) -> bool:
    return english.count(word) > (_EVERYDAY_COUNT if len(word) <= _SHORT_WORD else 0)


def letter_triples(word: str) -> list[str]:
    spaced = f" {word[:_LONGEST_WORD]} "
    return [spaced[start : start + 3] for start in range(len(spaced) - 2)]


def nonword_signals(passage: str, triple_odds: Mapping[str, float]) -> dict[str, float]:
    found, words = nonwords(passage), _WORD.findall(passage)
    distinct = sorted(set(found))
    odds = [[triple_odds.get(triple, 0) for triple in letter_triples(word)] for word in distinct]
    means, size = [sum(each) / len(each) for each in odds], len(words) + 1
    return {
        "nonwords": len(found) / size,
        "short_nonwords": sum(1 < len(word) <= _SHORT_WORD for word in distinct) / size,
        "accented": sum(not word.isascii() for word in words) / size,
        "spelling_odds": sum(map(sum, odds)) / (sum(map(len, odds)) + 10),
        "total_spelling_odds": sum(means),
        "coined": sum(mean >= _COINED for mean in means) / size,
        "genuine": sum(mean <= _GENUINE for mean in means) / size,
    }
