"""A worker's line to the server: encodes a request, paces it and sends it."""

import importlib
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vlm_conform.dialects import DIALECTS
from vlm_conform.dialects.base import Json, RawPrompting, Reader
from vlm_conform.dialects.neutral import Request
from vlm_conform.judge.assessment import Brief
from vlm_conform.judge.features import is_past_cap
from vlm_conform.judge.garbage import find_garbage
from vlm_conform.judge.status import is_throttled
from vlm_conform.media.shelf import Shelf
from vlm_conform.runner.echoes import note_echoes
from vlm_conform.runner.facts import Abilities, Connection
from vlm_conform.runner.pacing import Patience, Tempo, time_limits
from vlm_conform.runner.startup import came_up_since
from vlm_conform.runner.state import RunState
from vlm_conform.servers.load import Gauge
from vlm_conform.servers.log import ServerLog
from vlm_conform.settings import Settings
from vlm_conform.transport.client import Client, wire_bytes
from vlm_conform.transport.endpoint import Endpoint, parse_endpoint
from vlm_conform.transport.exchange import Exchange
from vlm_conform.transport.throttling import patiently

# Where the client ends an answer that has no cap: about 300 tokens, besides any thinking.
_UNCAPPED_CHARACTERS = 1200
_CHARACTERS_A_TOKEN = 8
_FIRST_SCAN_AT = 120


def endpoint_of(settings: Settings, port: int) -> Endpoint:
    return parse_endpoint(settings.endpoint.replace("{port}", str(port)))


def connect(settings: Settings, port: int = 0) -> Client:
    return Client(
        endpoint_of(settings, port),
        api_key=settings.api_key,
        headers=dict(settings.header),
        ca_bundle=settings.ca_bundle,
        redact=settings.redactor(os.environ),
    )


def preload_official_client() -> None:
    """The `openai` package takes a second to import, which can pass while the server works."""

    def load() -> None:
        # The case that needs it meets the same error, and reports it.
        with suppress(Exception):
            importlib.import_module("vlm_conform.transport.official_client")

    threading.Thread(target=load, daemon=True).start()


@dataclass(frozen=True)
class Parcel:
    """A request in its wire form."""

    request: Request
    brief: Brief
    body: Json
    origin: str
    official_client: bool = False
    abandon_after: int | None = None


class Line:
    def __init__(self, settings: Settings, state: RunState, connection: Connection) -> None:
        self.settings = settings
        self.state = state
        self.connection = connection
        self.client = connect(settings, connection.port)
        self.gauge = Gauge(self.client)
        self.log = ServerLog(Path(connection.log) if connection.log else None, self.client.redact)
        self.shelf = Shelf(state.folder / "media", connection.media_url)
        self._tempo = Tempo()
        self.abilities = Abilities()
        self._spoken: set[str] = set()

    def has_spoken(self, dialect: str) -> bool:
        """Whether any request of this run has had a usable answer in that dialect."""
        return dialect in self._spoken or bool(self.state.get(f"spoken/{dialect}", bool))

    def encode(self, request: Request, dialect: str) -> Json:
        marker = self.connection.profile.marker or RawPrompting.marker
        return DIALECTS[dialect].encode(request, RawPrompting(marker, self._apply_template))

    def send(
        self, parcel: Parcel, company: Sequence[Request] = (), *, leeway: float = 1
    ) -> tuple[Exchange, list[str]]:
        """The exchange, and what the server's gauges showed if it stalled."""
        warm_key = f"warm/{self.connection.generation}"
        cold = not self.state.get(warm_key, bool)
        abilities = self._tempo.applied_to(self.abilities)
        limits = time_limits(
            parcel.request, company, abilities, self.settings.stall_timeout, cold=cold
        )
        adaptive = self.settings.stall_timeout is None
        measured = self.abilities.request_seconds is not None and not cold
        first, gap, total = (limit * (leeway if adaptive and measured else 1) for limit in limits)
        numbers = tuple(text for text in parcel.brief.shown if text.isdigit())
        patience = Patience(self.state, self.gauge, first, gap, total, adaptive)

        def send_once() -> Exchange:
            self.state.record(parcel.origin, numbers, first)
            return self._exchange(parcel, patience)

        dialect, model = parcel.brief.dialect, self.connection.profile.model
        may_be_early = dialect == "chat" and not self.state.has("chat-up")
        exchange = patiently(send_once, is_throttled)
        if may_be_early and came_up_since(exchange, self.client, model, self.settings, self.state):
            exchange = patiently(send_once, is_throttled)
        if self.connection.log:
            note_echoes(self.state, parcel.brief.prompt, exchange.reply)
        if cold:
            self.state.put(warm_key, True)
        elif exchange.answered and not company:
            self._tempo.note(parcel.request, exchange.seconds, self.abilities)
        if exchange.answered and not exchange.reply.faults and dialect not in self._spoken:
            self._spoken.add(dialect)
            self.state.put(f"spoken/{dialect}", True)
        return exchange, patience.evidence

    def _exchange(self, parcel: Parcel, patience: Patience) -> Exchange:
        dialect = DIALECTS[parcel.brief.dialect]

        def send(body: bytes, headers: Mapping[str, str]) -> Exchange:
            return self.client.generate(
                dialect,
                body,
                patience.deadlines(),
                stream=parcel.request.stream,
                has_heard_enough=self._listener(parcel),
                headers=headers,
                keep_raw=parcel.official_client,
            )

        if not parcel.official_client:
            return send(wire_bytes(parcel.body), {})
        from vlm_conform.transport.official_client import through_openai

        return through_openai(dialect.path, parcel.body, send)

    def _listener(self, parcel: Parcel) -> Callable[[Reader], bool]:
        """Says when to hang up: the answer is plainly garbage, or past its cap."""
        cap, room = parcel.request.cap, self.abilities.thinking_room
        next_scan = _FIRST_SCAN_AT

        def has_heard_enough(reader: Reader) -> bool:
            nonlocal next_scan
            if parcel.abandon_after and reader.pieces >= parcel.abandon_after:
                return True
            if reader.characters < next_scan:
                return False
            # Scanning at growing intervals keeps the whole cost linear.
            next_scan = reader.characters * 3 // 2
            if (
                cap is None
                and reader.characters > _UNCAPPED_CHARACTERS + room * _CHARACTERS_A_TOKEN
            ):
                return True
            return any(
                (cap and is_past_cap(text, cap + room))
                or any(
                    found.pattern in ("flood", "soup")
                    for found in find_garbage(text, prompt=parcel.brief.prompt, cautious=True)
                )
                for text in reader.so_far()
            )

        return has_heard_enough

    def _apply_template(self, body: Json) -> str | None:
        match self.client.fetch_json("/apply-template", body, seconds=30):
            case {"prompt": str(prompt)}:
                return prompt
        return None
