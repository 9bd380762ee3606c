"""Names the drift cases' measurements, and tells a real change in them from noise."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

# Two estimates of one limit, from 14 cards each, are seldom this far apart.
_HEIGHT_RATIO = 1.5
# A template that holds today's date moves a count by a token or two. A lost tile costs far more.
_TOKEN_SLACK = 4
_TOKEN_SHARE = 0.05

_TOKENS = "prompt_tokens_"
_HEIGHT = "smallest_{}_px"

Measurements = Mapping[str, float]


@dataclass(frozen=True)
class Drift:
    direction: Literal["worse", "better", "other"]
    message: str


def height_measurements(kind: str, limit: float, low: float, high: float) -> dict[str, float]:
    """Named by the kind of card, since words and numbers have different limits."""
    name = _HEIGHT.format(kind)
    return {name: limit, f"{name}_low": low, f"{name}_high": high}


def token_measurement(size: tuple[int, int], tokens: int) -> dict[str, float]:
    return {f"{_TOKENS}{size[0]}x{size[1]}": tokens}


def drifts(old: Measurements, new: Measurements) -> Iterator[Drift]:
    """What one side alone has measured is not compared."""
    for name in (name for name in old if name in new and old[name] != new[name]):
        if name.startswith(_TOKENS):
            yield _token_drift(name.removeprefix(_TOKENS), old[name], new[name])
        elif name in map(_HEIGHT.format, ("number", "word")):
            change = f"from {old[name]:g} px to {new[name]:g} px"
            if _needs_larger_text(name, new, old):
                yield Drift("worse", f"fine print is lost: the smallest text read went {change}")
            elif _needs_larger_text(name, old, new):
                yield Drift("better", f"the smallest text read went {change}")


def _needs_larger_text(name: str, one: Measurements, other: Measurements) -> bool:
    ranges_apart = one.get(f"{name}_low", one[name]) > other.get(f"{name}_high", other[name])
    return ranges_apart and one[name] >= other[name] * _HEIGHT_RATIO


def _token_drift(size: str, old: float, new: float) -> Drift:
    change = f"the prompt with a {size} image went from {old:g} to {new:g} tokens"
    if old - new > max(_TOKEN_SLACK, old * _TOKEN_SHARE):
        return Drift("worse", f"less of the image reaches the model: {change}")
    return Drift("other", change)
