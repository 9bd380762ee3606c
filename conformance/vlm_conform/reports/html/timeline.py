"""When each request of an attempt began, produced tokens and ended, on one scale."""

from collections.abc import Sequence
from dataclasses import dataclass

from vlm_conform.results.model import ExchangeRecord

# The templates' drawings are this many units wide.
_WIDTH = 1000
_SHORTEST_BAR = 3


@dataclass(frozen=True)
class Lane:
    exchange: ExchangeRecord
    start: int
    length: int
    ticks: list[int]
    silent_from: int | None
    """Where a stalled request last made progress."""
    silence: float


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    seconds: float


def timeline_of(exchanges: Sequence[ExchangeRecord], stalled: bool) -> Timeline | None:
    """Of the attempt that tells most, if timing is part of its story."""
    timed = [one for one in exchanges if stalled or one.together or one.ending == "stalled"]
    if not timed:
        return None
    lead = min(timed, key=lambda one: (one.ending != "stalled", one.ok, one.role != "case"))
    attempt = [one for one in exchanges if (one.role, one.attempt) == (lead.role, lead.attempt)]
    origin = min(one.started for one in attempt)
    seconds = max(0.001, *(one.started + one.seconds - origin for one in attempt))
    return Timeline([_lane(one, origin, seconds) for one in attempt], seconds)


def _lane(exchange: ExchangeRecord, origin: float, seconds: float) -> Lane:
    def place(moment: float) -> int:
        share = (exchange.started + moment - origin) / seconds
        return round(_WIDTH * min(1.0, max(0.0, share)))

    start = min(place(0), _WIDTH - _SHORTEST_BAR)
    last = max(exchange.token_times, default=0.0)
    return Lane(
        exchange,
        start,
        max(_SHORTEST_BAR, place(exchange.seconds) - start),
        sorted({place(moment) for moment in exchange.token_times}),
        place(last) if exchange.ending == "stalled" else None,
        exchange.seconds - last,
    )
