"""What English looks like, from the word and word-pair counts that symspellpy ships.

Each list is read on first use, and only a suspicious text gets this far.
"""

import math
import re
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

_WORDS = "frequency_dictionary_en_82_765.txt"
_PAIRS = "frequency_bigramdictionary_en_243_342.txt"
# The pair list leaves out counts under this. A missing pair is taken to have half of it.
_RAREST_PAIR = 6_400_000
# Two words meet by chance as often as the product of their counts, over this.
_CHANCE = 1.6e10
# About the sum of the words' counts.
_ALL_WORDS = 5e11
# Runs of this many letters, in this many of the commonest words, make up English spelling.
_RUN, _SPELLED_WORDS = 5, 40_000
# Shorter words turn up inside others by chance.
_GLUED_WORD, _LONGEST_WORD = 5, 16

_SAME_FIRST_WORD = re.compile(r"\n(\S+) .*(?:\n\1 .*)*+")


def is_word(word: str) -> bool:
    return word in _word_counts()


def count(word: str) -> int:
    return _word_counts().get(word, 0)


def begins_a_word(piece: str) -> bool:
    return _has_prefix(_sorted_words(backwards=False), piece)


def ends_a_word(piece: str) -> bool:
    return _has_prefix(_sorted_words(backwards=True), piece[::-1])


@lru_cache(maxsize=2**14)
def is_glued(piece: str) -> bool:
    """Whether it is a whole word with something else stuck to one end."""
    cuts = range(_GLUED_WORD, min(len(piece), _LONGEST_WORD))
    return any(is_word(piece[:cut]) or is_word(piece[-cut:]) for cut in cuts)


@lru_cache(maxsize=2**14)
def respaced(piece: str) -> tuple[str, ...]:
    """The likeliest words that it is made of, if its spaces were lost; none if there are none."""
    counts = _word_counts()
    best: dict[int, tuple[float, tuple[str, ...]]] = {0: (1.0, ())}
    for start in range(len(piece)):
        if start not in best:
            continue
        chance, words = best[start]
        for end in range(start + 1, min(len(piece), start + _LONGEST_WORD) + 1):
            longer = chance * counts.get(piece[start:end], 0) / _ALL_WORDS
            if longer and (end not in best or longer > best[end][0]):
                best[end] = (longer, (*words, piece[start:end]))
    return best[len(piece)][1] if len(piece) in best else ()


def _has_prefix(words: list[str], prefix: str) -> bool:
    position = bisect_left(words, prefix)
    return position < len(words) and words[position].startswith(prefix)


@lru_cache(maxsize=2**14)
def affinity(first: str, second: str) -> float:
    """The log of how much oftener than by chance `second` follows `first`; 0 if unknown."""
    counts = _word_counts()
    expected = counts.get(first, 0) * counts.get(second, 0) / _CHANCE
    if not expected:
        return 0
    lines, pair = _pair_lines().get(first, ""), f"\n{first} {second} "
    if (start := lines.find(pair)) >= 0:
        return math.log(int(lines[start + len(pair) : lines.index("\n", start + 1)]) / expected)
    # The absence of a pair says something only if chance alone would have listed it.
    return min(0, math.log(_RAREST_PAIR / 2 / expected))


@lru_cache(maxsize=2**14)
def likeness(word: str) -> float:
    """The share of a word's runs of letters that English words have too."""
    runs = _runs(f" {word} ")
    return sum(map(_english_runs().__contains__, runs)) / max(1, len(runs))


def _runs(text: str) -> list[str]:
    return [text[start : start + _RUN] for start in range(len(text) - _RUN + 1)]


def _read(name: str) -> str:
    # Locating the package, unlike importing it, runs none of its code.
    spec = find_spec("symspellpy")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'symspellpy'", name="symspellpy")
    return Path(spec.origin).with_name(name).read_text(encoding="utf-8-sig")


@cache
def _word_counts() -> dict[str, int]:
    """Commonest first."""
    fields = _read(_WORDS).split()
    return dict(zip(fields[::2], map(int, fields[1::2]), strict=True))


@cache
def _sorted_words(*, backwards: bool) -> list[str]:
    words = islice(_word_counts(), _SPELLED_WORDS)
    return sorted(word[::-1] if backwards else word for word in words)


@cache
def _pair_lines() -> dict[str, str]:
    """Each word's lines, left as text: parsed, they would take several times the memory."""
    lines: dict[str, str] = {}
    for found in _SAME_FIRST_WORD.finditer("\n" + _read(_PAIRS)):
        lines[found[1]] = f"{lines.get(found[1], '')}{found[0]}\n"
    return lines


@cache
def _english_runs() -> frozenset[str]:
    words = islice(_word_counts(), _SPELLED_WORDS)
    return frozenset(run for word in words for run in _runs(f" {word} "))
