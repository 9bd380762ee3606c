"""Ends a request that makes no progress. A socket timeout cannot: a trickle resets it for ever."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Literal, Self

Phase = Literal["first", "gap", "total"]


@dataclass(frozen=True)
class Deadlines:
    """Seconds until the first token, between tokens, and for the whole reply."""

    first: float
    gap: float
    total: float
    grace: Callable[[], float] = lambda: 0.0
    """Asked when a deadline passes: how much longer to wait, if the server is merely busy."""

    @classmethod
    def within(cls, seconds: float) -> Self:
        return cls(seconds, seconds, seconds)


class Watchdog:
    def __init__(self, deadlines: Deadlines) -> None:
        self._deadlines = deadlines
        self._started = self._last_progress = time.monotonic()
        self._phase: Phase = "first"
        self._socket: socket.socket | None = None
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self.expired: Phase | None = None
        self.silence = 0.0

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._done.set()
        if self._socket:
            self._hang_up()
            self._socket.close()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    def trace(self, event: str, details: dict[str, Any]) -> None:
        """httpcore's trace hook. A duplicate stays valid when TLS takes the socket over."""
        if event == "connection.connect_tcp.complete":
            self._socket = details["return_value"].get_extra_info("socket").dup()
            if self.expired:
                self._hang_up()

    def progress(self) -> None:
        self._last_progress = time.monotonic()
        self._phase = "gap"

    def _watch(self) -> None:
        # Should asking for grace raise, the request must still end.
        verdict: Phase | None = "total"
        try:
            verdict = self._first_missed_deadline()
        finally:
            if verdict:
                self.silence = time.monotonic() - self._last_progress
                self.expired = verdict
                self._hang_up()

    def _first_missed_deadline(self) -> Phase | None:
        granted = not_before = 0.0
        while True:
            phase, heard_at = self._phase, self._last_progress
            limit = self._deadlines.first if phase == "first" else self._deadlines.gap
            silent_at = heard_at + limit
            over_at = self._started + self._deadlines.total + granted
            now = time.monotonic()
            wait = max(min(silent_at, over_at), not_before) - now
            if wait <= 0:
                wait = self._deadlines.grace()
                # Asking takes a while, and a token that came meanwhile shows a live server.
                if wait <= 0 and silent_at <= now and heard_at == self._last_progress:
                    return phase
                if wait <= 0 and over_at <= now:
                    return "total"
                granted, not_before = granted + wait, now + wait
            # The first token may come at any moment and bring the shorter deadline with it.
            if self._done.wait(min(wait, self._deadlines.gap)):
                return None

    def _hang_up(self) -> None:
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
