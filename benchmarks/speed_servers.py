"""The servers that the speed benchmark runs against. Both listen on loopback."""

import json
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import BaseRequestHandler, ThreadingTCPServer

Period = tuple[float, float]

_MODELS = {"object": "list", "data": [{"id": "instant", "object": "model"}]}
_COMPLETION = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1,
    "model": "instant",
    "choices": [
        {
            "index": 0,
            "message": {"role": "assistant", "content": "It is a card with a number."},
            "finish_reason": "stop",
        }
    ],
    "usage": {"prompt_tokens": 90, "completion_tokens": 8, "total_tokens": 98},
}


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN


class _Instant(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Otherwise a client that keeps its connection waits 40 ms for each body.
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._reply(*((200, _MODELS) if self.path == "/v1/models" else (404, {})))

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self._reply(*((200, _COMPLETION) if self.path == "/v1/chat/completions" else (404, {})))

    def _reply(self, status: int, content: object) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Logging would be most of this server's work."""


@contextmanager
def _serving(handler: type[BaseRequestHandler]) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


@contextmanager
def instant_server() -> Iterator[str]:
    """Gives every request the same answer, without looking at it."""
    with _serving(_Instant) as url:
        yield url


@contextmanager
def timing_relay(port: int, busy: list[Period]) -> Iterator[str]:
    """Passes bytes to and from a server, and adds to `busy` when each connection was open."""

    class Relay(BaseRequestHandler):
        def handle(self) -> None:
            began = time.monotonic()
            with socket.create_connection(("127.0.0.1", port)) as server:
                threading.Thread(target=_pump, args=(server, self.request), daemon=True).start()
                _pump(self.request, server)
            busy.append((began, time.monotonic()))

    with _serving(Relay) as url:
        yield url


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(2**16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def covered(periods: list[Period]) -> float:
    """The seconds in which at least one period was under way."""
    total = reached = 0.0
    for start, end in sorted(periods):
        total += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return total
