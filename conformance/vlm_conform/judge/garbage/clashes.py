"""English function words that cannot stand side by side, told without loading a word list."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from vlm_conform.judge.garbage.lexicon import entries


def count_clashes(tokens: Sequence[str]) -> int:
    """English function words that cannot stand side by side: "the of", "in and and"."""
    return sum(map(_clashing_pairs().__contains__, pairwise(tokens)))


@cache
def _clashing_pairs() -> frozenset[tuple[str, str]]:
    links, determiners = entries("english", "links"), entries("english", "determiners")
    after_link = entries("english", "never_after_link")
    after_determiner = links | determiners | after_link | {"it", "that"}
    pairs = {(first, second) for first in determiners for second in after_determiner}
    pairs |= {(link, word) for link in links for word in (*after_link, link)}
    pairs |= {("of", word) for word in entries("english", "never_after_of")}
    idioms = entries("english", "idioms")
    return frozenset(pair for pair in pairs if "-".join(pair) not in idioms)
