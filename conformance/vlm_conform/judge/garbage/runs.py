"""Finds stretches that repeat one unit exactly, in time linear in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Short units are probed for at every few characters. A prime stride meets a unit at every phase.
_SHORT_STRIDE = 7
_LONGEST_SHORT_UNIT = 32
# The expression makes many probes in a call, which is faster. Its memory grows with their number.
_PROBES = 64
_THRICE = re.compile(
    rf"(?:.{{{_SHORT_STRIDE}}}){{0,{_PROBES - 1}}}?(.{{1,{_LONGEST_SHORT_UNIT}}}?)\1\1", re.DOTALL
)
# Long units are found by looking for the next copy of a sample.
_LONG_STRIDE = 23
_SAMPLE = 33
_LONGEST_UNIT = 2000
# Nothing shorter than this is garbage, whatever it repeats.
_SHORTEST_RUN = 8


@dataclass(frozen=True)
class Run:
    unit: str
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def copies(self) -> float:
        """The last copy of a word or a sentence may go without its space."""
        lacks_space = len(self.unit) > 1 and self.unit[self.length % len(self.unit)].isspace()
        return (self.length + lacks_space) / len(self.unit)


def short_runs(text: str) -> Iterator[Run]:
    """Three or more copies of a short unit."""
    position = floor = 0
    probe, size = _THRICE.match, len(text)
    while position < size:
        if found := probe(text, position):
            run = _grow(text, found.start(1), len(found[1]), floor)
            if run.length >= _SHORTEST_RUN:
                yield run
                floor = run.end
            position = run.end
        else:
            position += _SHORT_STRIDE * _PROBES


def long_runs(text: str) -> Iterator[Run]:
    """Over two copies of a longer unit."""
    position = floor = 0
    while position + 2 * _SAMPLE <= len(text):
        sample = text[position : position + _SAMPLE]
        period = text.find(sample, position + 1, position + _LONGEST_UNIT + _SAMPLE) - position
        if period > _LONGEST_SHORT_UNIT and text.startswith(
            text[position : position + period], position + period
        ):
            run = _grow(text, position, period, floor)
            yield run
            position = floor = run.end
        else:
            position += _LONG_STRIDE


def _grow(text: str, position: int, period: int, floor: int) -> Run:
    start, end, step = position, position + period, period
    while start > floor and text[start - 1] == text[start - 1 + period]:
        start -= 1
    while step:
        if end + step <= len(text) and text.startswith(
            text[end - period : end - period + step], end
        ):
            end += step
            step *= 2
        else:
            step //= 2
    return Run(text[start : start + period], start, end)
