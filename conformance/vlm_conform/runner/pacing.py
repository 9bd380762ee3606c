"""How long a request may take before it counts as stalled."""

import math
import os
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from vlm_conform.dialects.neutral import Request
from vlm_conform.judge.assessment import SHORT_ANSWER_TOKENS
from vlm_conform.media.cards import CARD_SIZE
from vlm_conform.media.clips import DEFAULT_FRAMES
from vlm_conform.runner.facts import Abilities
from vlm_conform.runner.state import RunState
from vlm_conform.servers.load import FULL_KV_CACHE, Gauge
from vlm_conform.transport.watchdog import Deadlines

# A fast server may still pause to compile a kernel or a grammar for a new kind of request.
FLOOR_SECONDS = 10.0
# How many times slower than its size suggests a request may be.
_MARGIN = 4.0
# The first request may load the model.
_FIRST_REQUEST_SECONDS = 300.0
_FIRST_REQUEST_FACTOR = 5
_UNMEASURED_SECONDS = 120.0
# Encoders that tile a picture spend up to about this many cards' worth on it.
_MOST_TILES = 17
_CHARACTERS_LIKE_A_CARD = 1000
# A prompt longer than this overflows on purpose, and should be refused without being read.
_LONGEST_PROMPT_IN_CARDS = 16
_UNCAPPED_TOKENS = 1024
_MAX_EXTENSIONS = 3
_BETWEEN_READINGS = 1.0
# Another process on a CPU server's cores slows it 10 to 20 times. The margin covers the rest.
_MOST_SLOWDOWN = 8.0
_RECENT_REQUESTS = 3


def weight(request: Request) -> float:
    """The work before the first token, in plain cards."""
    work = min(len(request.text) / _CHARACTERS_LIKE_A_CARD, _LONGEST_PROMPT_IN_CARDS)
    for media in request.media():
        tiles = math.prod(
            math.ceil(side / card) for side, card in zip(media.asset.size, CARD_SIZE, strict=True)
        )
        frames = media.asset.spec.frames or (DEFAULT_FRAMES if media.kind == "video" else 1)
        work += min(max(1, tiles), _MOST_TILES) * frames
    return max(1.0, work)


class Tempo:
    """How much slower than in calibration the server has just been. Slow is not stalled."""

    def __init__(self) -> None:
        self._slowdowns: deque[float] = deque(maxlen=_RECENT_REQUESTS)

    def note(self, request: Request, seconds: float, abilities: Abilities) -> None:
        if abilities.request_seconds:
            work = max(weight(request), _tokens(request) / SHORT_ANSWER_TOKENS)
            self._slowdowns.append(seconds / (abilities.request_seconds * work))

    def applied_to(self, abilities: Abilities) -> Abilities:
        if abilities.request_seconds is None:
            return abilities
        slowdown = min(_MOST_SLOWDOWN, max((1.0, *self._slowdowns)))
        return replace(abilities, request_seconds=abilities.request_seconds * slowdown)


@dataclass
class Patience:
    """The deadlines of one request, and what was seen of the server when they passed."""

    state: RunState
    gauge: Gauge
    first: float
    gap: float
    total: float
    adaptive: bool
    evidence: list[str] = field(default_factory=list)
    _began: float = field(default_factory=time.time)
    _queue_allowed_for: bool = False
    _extensions: int = 0

    def deadlines(self) -> Deadlines:
        return Deadlines(self.first, self.gap, self.total, self._grace)

    def _grace(self) -> float:
        if not self._queue_allowed_for:
            self._queue_allowed_for = True
            if queued := self._our_own_queue():
                return queued
        before = self.gauge.read()
        if before is None:
            return 0.0
        time.sleep(_BETWEEN_READINGS)
        after = self.gauge.read() or before
        if after.advanced_since(before):
            self.evidence = [f"The server is busy, and other work advances: {after}."]
            self._extensions += 1
            return self.first if self.adaptive and self._extensions <= _MAX_EXTENSIONS else 0.0
        full = (after.kv_usage or 0) >= FULL_KV_CACHE
        condition = "KV cache full, nothing advancing" if full else "Nothing is advancing"
        self.evidence = [f"{condition}: {after}."] if str(after) else []
        return 0.0

    def _our_own_queue(self) -> float:
        """The time allowed to other workers' requests that may stand ahead of this one."""
        ahead: dict[int, float] = {}
        for sent in self.state.ledger():
            if sent.worker != os.getpid() and sent.time + sent.patience > self._began:
                ahead[sent.worker] = max(sent.patience, ahead.get(sent.worker, 0))
        return sum(ahead.values())


def time_limits(
    request: Request,
    company: Sequence[Request],
    abilities: Abilities,
    stall_timeout: float | None,
    *,
    cold: bool,
) -> tuple[float, float, float]:
    """Seconds for the first token, a gap, and the whole. `company` is sent at the same moment."""
    if stall_timeout:
        # A server with one slot makes progress on each of the others first.
        first = stall_timeout * ((_FIRST_REQUEST_FACTOR if cold else 1) + len(company))
        return first, stall_timeout, first + stall_timeout * _tokens(request)
    if cold or abilities.request_seconds is None:
        first = _FIRST_REQUEST_SECONDS if cold else _UNMEASURED_SECONDS
        return first, _UNMEASURED_SECONDS, first + _UNMEASURED_SECONDS * 4
    card = abilities.request_seconds * _MARGIN
    # As if the whole of a calibration request had gone on its answer: an upper bound.
    token = abilities.request_seconds / abilities.answer_tokens

    def writing(one: Request) -> float:
        return token * _tokens(one)

    # A server with one slot finishes each of the others first.
    queue = sum(card * weight(other) + writing(other) for other in company)
    first = FLOOR_SECONDS + card * weight(request) + queue
    # Another request's prefill can hold up a stream that has begun.
    gap = FLOOR_SECONDS + card * (1 + sum(map(weight, company)))
    if not request.stream:
        return first + writing(request), gap, first + writing(request)
    return first, gap, first + gap + _MARGIN * writing(request)


def _tokens(request: Request) -> int:
    choices = request.options.get("n")
    return (request.cap or _UNCAPPED_TOKENS) * (choices if isinstance(choices, int) else 1)
