"""What a simulated server is set up with, and what it keeps from one request to the next."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Options:
    api_key: str | None = None
    models: Sequence[str] = ("simulated-vlm",)
    owned_by: str = "simulator"
    version: str | None = None
    media_marker: str = "<__media__>"
    context_length: int = 8192
    image_limit: int = 64
    prefix_cache: bool = True
    metrics: bool = True
    latency: float = 0.0
    """Seconds before the first token."""
    token_latency: float = 0.0
    thinking: Literal["field", "tags"] | None = None
    text_only: bool = False
    misread_rate: float = 0.0
    """Above zero the model is weak: it misreads this share of cards, and names one image only."""
    seed: int = 0


@dataclass
class Machine:
    options: Options
    log: Callable[[str], None]
    halt: Callable[[], None]
    """Ends the server at once, as a failed assertion does."""
    lock: threading.RLock = field(default_factory=threading.RLock)
    closing: threading.Event = field(default_factory=threading.Event)
    requests: int = 0
    counters: Counter[str] = field(default_factory=Counter)
    slots: dict[int, int] = field(default_factory=dict)
    """The tokens that each running request holds in the KV cache."""
    prefixes: set[bytes] = field(default_factory=set)
    memory: dict[object, Any] = field(default_factory=dict)
    """What defects keep between requests, each under keys of its own."""

    def count(self, name: str, amount: int = 1) -> None:
        with self.lock:
            self.counters[name] += amount

    @property
    def kv_usage(self) -> float:
        with self.lock:
            return min(1.0, sum(self.slots.values()) / self.options.context_length)
