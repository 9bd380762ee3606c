"""Tells English words from pieces of words that were glued together.

`english.txt` is cut down from SCOWL by `lab/word_list.py`; `english.LICENSE` has its terms.
"""

from collections.abc import Iterator
from functools import cache, lru_cache

SHORTEST_WORD = 4
_SUFFIXES = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y")),
    *(("ing", ""), ("ing", "e"), ("ly", ""), ("er", ""), ("ers", ""), ("ness", "")),
)


def stems(word: str) -> Iterator[str]:
    """What the word would be without a regular ending."""
    for suffix, ending in _SUFFIXES:
        if word.endswith(suffix):
            yield word.removesuffix(suffix) + ending


@lru_cache(maxsize=2**14)
def is_english(word: str) -> bool:
    word, known = word.lower(), _words()
    return word in known or not known.isdisjoint(stems(word))


@cache
def _words() -> frozenset[str]:
    from pathlib import Path

    return frozenset(Path(__file__).with_name("english.txt").read_text(encoding="ascii").split())
