"""Sends one request on a connection of its own: no retry, no redirect, no proxy.

A fresh connection each time means that a broken one always says something about this request,
never about a keep-alive that the server had closed.
"""

import base64
import json
import ssl
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import httpx

from vlm_conform import __version__
from vlm_conform.dialects.base import Dialect, Reader
from vlm_conform.dialects.neutral import Reply
from vlm_conform.errors import InputError
from vlm_conform.redaction import Redactor
from vlm_conform.text import shorten, well_formed
from vlm_conform.transport import body as bodies
from vlm_conform.transport.endpoint import Endpoint
from vlm_conform.transport.events import EventParser
from vlm_conform.transport.exchange import Exchange
from vlm_conform.transport.watchdog import Deadlines, Watchdog

_CONNECT_SECONDS = 10.0
_PROBE_SECONDS = 4.0
# An address that swallows connections is reported about as promptly as one that refuses them.
_PROBE_CONNECT_SECONDS = 3.5
_FRAMING_HEADERS = ("content-length", "transfer-encoding")
_MAX_ERROR_CHARACTERS = 20_000
_SURROGATE = "the answer holds a lone surrogate, which is not Unicode text"

BodyReader = Callable[[Iterable[bytes], Watchdog], None]


def wire_bytes(body: Mapping[str, Any]) -> bytes:
    return json.dumps(body).encode()


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        *,
        api_key: str | None = None,
        headers: Mapping[str, str] | None = None,
        ca_bundle: str | None = None,
        redact: Redactor | None = None,
    ) -> None:
        self.endpoint = endpoint
        self.redact = redact or Redactor([api_key or ""])
        self._api_key = api_key
        self._headers = dict(headers or {})
        for name in self._headers:
            if name.lower() in _FRAMING_HEADERS:
                raise InputError(f"'{name}' is set from each request's body", place="--header")
        # Loading the system's certificates is slow, and of no use over plain HTTP.
        secure = ca_bundle or endpoint.root.startswith("https")
        self._transport = httpx.HTTPTransport(
            verify=_trusting(ca_bundle) if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=False,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )

    def fetch(
        self, path: str, body: Mapping[str, Any] | None = None, seconds: float = _PROBE_SECONDS
    ) -> Exchange:
        """GET a side route, or POST `body` to it. The reply is in `raw`, not yet redacted."""
        exchange = Exchange(path, b"" if body is None else wire_bytes(body))

        def keep(chunks: Iterable[bytes], _: Watchdog) -> None:
            exchange.raw = b"".join(chunks)

        self._perform(exchange, Deadlines.within(seconds), {}, keep, _PROBE_CONNECT_SECONDS)
        return exchange

    def fetch_json(
        self, path: str, body: Mapping[str, Any] | None = None, seconds: float = _PROBE_SECONDS
    ) -> Any:
        """None unless the route answers 200 with JSON."""
        exchange = self.fetch(path, body, seconds)
        try:
            return bodies.parse_json(exchange.raw) if exchange.answered else None
        except ValueError:
            return None

    def generate(
        self,
        dialect: Dialect,
        body: bytes,
        deadlines: Deadlines,
        *,
        stream: bool,
        has_heard_enough: Callable[[Reader], bool] = lambda reader: False,
        headers: Mapping[str, str] | None = None,
        keep_raw: bool = False,
    ) -> Exchange:
        exchange = Exchange(dialect.path, body)
        reader = dialect.reader(streamed=stream)
        kept: list[bytes] = []

        def keeping(chunks: Iterable[bytes]) -> Iterator[bytes]:
            for chunk in chunks:
                kept.append(chunk)
                yield chunk

        def read(chunks: Iterable[bytes], watchdog: Watchdog) -> None:
            chunks = keeping(chunks) if keep_raw else chunks
            content_type = exchange.headers.get("content-type", "").lower()
            is_document, chunks = bodies.sniffed(chunks)
            if exchange.status != 200:
                reader.streamed = False
                bodies.read_error(b"".join(chunks), reader)
            elif stream and (dialect.line_delimited or not is_document):
                parser = EventParser(line_delimited=dialect.line_delimited)
                bodies.read_stream(
                    chunks, parser, reader, exchange, watchdog.progress, has_heard_enough
                )
                if not dialect.line_delimited and "text/event-stream" not in content_type:
                    reader.blemish("the stream's Content-Type is not text/event-stream")
            else:
                reader.streamed = False
                bodies.feed_payload(b"".join(chunks), reader, "the reply")
                if stream and reader.reply.error is None:
                    reader.fault("a stream was asked for, and the reply is not one")

        self._perform(exchange, deadlines, headers or {}, read, _CONNECT_SECONDS)
        if exchange.ending == "complete" and exchange.answered and not reader.reply.faults:
            reader.check_complete()
        exchange.reply = self._cleaned(reader.close())
        exchange.raw = b"".join(kept)
        return exchange

    def close(self) -> None:
        self._transport.close()

    def _perform(
        self,
        exchange: Exchange,
        deadlines: Deadlines,
        headers: Mapping[str, str],
        read: BodyReader,
        connect_seconds: float,
    ) -> None:
        exchange.started = time.time()
        began = time.monotonic()
        with Watchdog(deadlines) as watchdog:
            request = httpx.Request(
                "POST" if exchange.body else "GET",
                self.endpoint.url(exchange.path),
                headers=self._headers_for(exchange, headers),
                content=exchange.body or None,
                extensions={
                    "trace": watchdog.trace,
                    "timeout": {"connect": min(connect_seconds, deadlines.first)},
                },
            )
            try:
                response = self._transport.handle_request(request)
                try:
                    exchange.status = response.status_code
                    exchange.headers = {
                        name: self.redact(value) for name, value in response.headers.items()
                    }
                    encoding = response.headers.get("content-encoding", "").lower()
                    read(bodies.decoded(response.iter_raw(), encoding), watchdog)
                finally:
                    response.close()
            except bodies.UnreadableError as cause:
                exchange.ending, exchange.detail = "unreadable", str(cause)
            except httpx.TransportError as cause:
                never_sent = isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout)
                exchange.ending = "unreachable" if never_sent else "dropped"
                exchange.detail = shorten(self.redact(str(cause) or type(cause).__name__), 500)
            if watchdog.expired and watchdog.connected:
                exchange.ending, exchange.stalled_in = "stalled", watchdog.expired
                # The broken connection was our own doing.
                exchange.silence, exchange.detail = watchdog.silence, ""
        exchange.seconds = time.monotonic() - began

    def _headers_for(self, exchange: Exchange, extra: Mapping[str, str]) -> httpx.Headers:
        headers = httpx.Headers(
            {
                "User-Agent": f"vlm-conform/{__version__}",
                "Accept": "*/*",
                "Accept-Encoding": "identity",
            }
        )
        if exchange.body:
            headers["Content-Type"] = "application/json"
        headers.update(extra)
        if self.endpoint.credentials:
            headers["Authorization"] = (
                "Basic " + base64.b64encode(self.endpoint.credentials.encode()).decode()
            )
        if self._api_key:
            headers["Authorization"] = f"Bearer {self._api_key}"
        if exchange.path == "/v1/messages":
            headers["anthropic-version"] = "2023-06-01"
            headers.update({"x-api-key": self._api_key} if self._api_key else {})
        headers.update(self._headers)
        return headers

    def _cleaned(self, reply: Reply) -> Reply:
        def clean(text: str) -> str:
            mended = well_formed(text)
            if mended.count("\ufffd") > text.count("\ufffd") and _SURROGATE not in reply.faults:
                reply.faults.append(_SURROGATE)
            return self.redact(mended)

        if reply.error is not None:
            reply.error = self.redact(well_formed(reply.error))[:_MAX_ERROR_CHARACTERS]
        for choice in reply.choices.values():
            choice.text, choice.reasoning = clean(choice.text), clean(choice.reasoning)
            choice.finish = choice.finish and clean(choice.finish)[:100]
            for call in choice.tool_calls.values():
                call.name, call.arguments = clean(call.name), clean(call.arguments)
        return reply


def _trusting(ca_bundle: str | None) -> ssl.SSLContext:
    try:
        if ca_bundle is None:
            return httpx.create_ssl_context()
        return ssl.create_default_context(cafile=ca_bundle)
    except OSError as cause:
        raise InputError(
            f"is not a readable PEM bundle ({cause.strerror})", place=ca_bundle or "SSL_CERT_FILE"
        ) from None
