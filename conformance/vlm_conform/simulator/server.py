"""Starts and stops a simulated server on loopback."""

import random
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from socketserver import ThreadingTCPServer
from typing import Any, Self

from vlm_conform.errors import InputError
from vlm_conform.simulator.defects import engine_with, parse_defect
from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.handler import Handler
from vlm_conform.simulator.machine import Machine, Options

_HOST = "127.0.0.1"
_KEPT_LOG_LINES = 10_000


class Simulator:
    """Listens from the moment it is made. `options` are the fields of `Options`.

    A defect is its name, or `name:0.2` to strike one request in five. After a crash the server
    stops listening, and calls `on_crash`.
    """

    def __init__(
        self,
        defects: Iterable[str] = (),
        *,
        port: int = 0,
        on_log: Callable[[str], None] | None = None,
        on_crash: Callable[[], None] | None = None,
        **options: Any,
    ) -> None:
        self._chances = dict(map(parse_defect, defects))
        self.log: deque[str] = deque(maxlen=_KEPT_LOG_LINES)
        self.crashed = False
        self._on_log, self._on_crash = on_log, on_crash
        self._machine = Machine(Options(**options), self._write_log, self._crash)
        self._dice = random.Random(self._machine.options.seed)
        self._connections: set[socket.socket] = set()
        self._closing = threading.Lock()
        try:
            self._listener = _Listener((_HOST, port), self._serve)
        except (OSError, OverflowError) as cause:
            raise InputError(f"cannot listen on port {port} ({cause})", place="--port") from None
        self.port: int = self._listener.server_address[1]
        self.url = f"http://{_HOST}:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def requests(self) -> int:
        """How many requests to generate have come."""
        return self._machine.requests

    def close(self) -> None:
        with self._closing:
            self._listener.shutdown()
            self._listener.server_close()
            with self._machine.lock:
                self._machine.closing.set()
                for connection in self._connections:
                    with suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self, connection: socket.socket, address: tuple[str, int], server: Any) -> Any:
        with self._machine.lock:
            if self._machine.closing.is_set():
                return
            self._connections.add(connection)
        try:
            Handler(self._machine, self._next_engine, connection, address, server)
        finally:
            with self._machine.lock:
                self._connections.discard(connection)

    def _next_engine(self) -> type[Engine]:
        chances = self._chances.items()
        return engine_with(tuple(name for name, chance in chances if self._dice.random() < chance))

    def _write_log(self, line: str) -> None:
        self.log.append(line)
        if self._on_log:
            self._on_log(line)

    def _crash(self) -> None:
        self.crashed = True
        if self._on_crash:
            self._on_crash()
        self.close()


class _Listener(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128
