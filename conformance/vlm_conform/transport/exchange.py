"""What happened to one request."""

from dataclasses import dataclass, field
from typing import Literal

from vlm_conform.dialects.neutral import Reply
from vlm_conform.transport.watchdog import Phase

Ending = Literal[
    "complete",  # The server ended the reply.
    "unreachable",  # No connection: the server never saw the request.
    "dropped",  # The connection broke.
    "stalled",  # A deadline passed.
    "cut",  # We had heard enough, and hung up.
    "unreadable",  # Too large, or not in the encoding that it claimed.
]


@dataclass
class Exchange:
    path: str
    body: bytes
    started: float = 0.0
    """Wall-clock time, comparable between workers."""
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    reply: Reply = field(default_factory=Reply)
    raw: bytes = b""
    """The reply's bytes. Of a stream, only kept on request."""
    ending: Ending = "complete"
    detail: str = ""
    stalled_in: Phase | None = None
    silence: float = 0.0
    seconds: float = 0.0
    token_times: list[float] = field(default_factory=list)
    keep_alives: int = 0

    @property
    def answered(self) -> bool:
        return (
            self.status == 200 and self.reply.error is None and self.ending in ("complete", "cut")
        )
