"""A loopback server that writes exactly the bytes that a test gives it."""

import json
import socket
import ssl
import struct
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Any

# Stands for a TCP reset among the pieces of a reply.
RESET = b"<reset>"
JSON = "Content-Type: application/json"
EVENTS = "Content-Type: text/event-stream"
# "Endless" replies end here, so a client that fails to hang up cannot hang the tests.
_ENDLESS_BYTES = 2**30
_ENDLESS_SECONDS = 60


@dataclass(frozen=True)
class Received:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


Pieces = bytes | Iterable[bytes]
Script = Callable[[Received], Pieces]


def head(status: int = 200, *headers: str) -> bytes:
    """Without a Content-Length, the body lasts until the connection closes."""
    return "\r\n".join([f"HTTP/1.1 {status} X", *headers, "", ""]).encode()


def reply(body: Any, status: int = 200, *headers: str) -> bytes:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return head(status, *(headers or [JSON]), f"Content-Length: {len(data)}") + data


def event(value: Any) -> bytes:
    return b"data: " + (value if isinstance(value, bytes) else json.dumps(value).encode()) + b"\n\n"


def endless(start: bytes, piece: bytes, pause: float = 0) -> Iterator[bytes]:
    yield start
    give_up_at = time.monotonic() + _ENDLESS_SECONDS
    for _ in range(_ENDLESS_BYTES // max(1, len(piece))):
        if time.monotonic() > give_up_at:
            return
        yield piece
        time.sleep(pause)


def routes(pages: Mapping[str, Any], otherwise: Script | None = None) -> Script:
    """Each page is a whole reply in bytes, or a value to send as JSON."""

    def script(request: Received) -> Pieces:
        if request.target in pages:
            page = pages[request.target]
            return page if isinstance(page, bytes) else reply(page)
        if otherwise and request.method == "POST":
            return otherwise(request)
        return reply({"detail": "Not Found"}, 404)

    return script


def closed_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class RawServer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, script: Script, tls: ssl.SSLContext | None = None, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = script
        self.tls = tls
        self.requests: list[Received] = []
        self.bytes_sent = 0
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request: Any, client_address: Any) -> None:
        # A client that hangs up, or refuses the certificate, is what many tests are after.
        with suppress(OSError):
            if self.tls is None:
                super().finish_request(request, client_address)
                return
            with self.tls.wrap_socket(request, server_side=True) as secure:
                super().finish_request(secure, client_address)

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(StreamRequestHandler):
    server: RawServer
    timeout = _ENDLESS_SECONDS
    disable_nagle_algorithm = True

    def handle(self) -> None:
        words = self.rfile.readline(2**16).decode("latin-1").split()
        if len(words) != 3:
            return
        headers = {}
        while line := self.rfile.readline().decode().strip():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Received(words[0], words[1], headers, body)
        self.server.requests.append(request)
        pieces = self.server.script(request)
        for piece in [pieces] if isinstance(pieces, bytes) else pieces:
            if piece == RESET:
                self._reset()
                return
            self.connection.sendall(piece)
            self.server.bytes_sent += len(piece)

    def _reset(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()
