"""Estimates from a few cards how small a text is still read.

Each card is drawn where the limit most likely lies, and its hit or miss updates the odds of every
candidate limit. A miss is weak evidence and a hit is strong, so a stray misreading does no harm.
"""

import itertools
import math

# In pixels, on a card of 512: from what no model reads to what fills the card's width.
_SMALLEST, _LARGEST = 4, 64
_STEPS_PER_DOUBLING = 12
_LIMITS = [
    _SMALLEST * 2 ** (step / _STEPS_PER_DOUBLING)
    for step in range(round(math.log2(_LARGEST / _SMALLEST) * _STEPS_PER_DOUBLING) + 1)
]
# A weak model misreads one card in five at any size, and may guess a word.
_LAPSE_RATE = 0.2
_GUESS_RATE = 0.005
# Reading goes from one card in ten to nine in ten while the text grows by three quarters.
_STEEPNESS = 8
# Since hits tell more than misses, a card is drawn a little above the middle of the odds.
_PROBE_QUANTILE = 0.55
# The odds left outside the reported range, on each side.
_TAIL = 0.1


class Acuity:
    """The limit is the text height at which half of the cards are read."""

    def __init__(self) -> None:
        self._odds = [1.0] * len(_LIMITS)

    def next_height(self) -> int:
        return round(self._quantile(_PROBE_QUANTILE))

    def observe(self, height: int, *, read: bool) -> None:
        for index, limit in enumerate(_LIMITS):
            legible = 1 / (1 + (limit / height) ** _STEEPNESS)
            chance = _GUESS_RATE + (1 - _LAPSE_RATE - _GUESS_RATE) * legible
            self._odds[index] *= chance if read else 1 - chance

    def estimate(self) -> tuple[float, float, float]:
        """The limit, and the low and high ends of its likely range."""
        limit, low, high = (round(self._quantile(share), 1) for share in (0.5, _TAIL, 1 - _TAIL))
        return limit, low, high

    def _quantile(self, share: float) -> float:
        wanted = share * sum(self._odds)
        totals = zip(_LIMITS, itertools.accumulate(self._odds), strict=True)
        return next(limit for limit, total in totals if total >= wanted)
