"""What the processes of one run share, kept as files in a private temporary folder."""

import fcntl
import hashlib
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


class Sent(msgspec.Struct, frozen=True, array_like=True):
    """One line of the ledger of requests."""

    worker: int
    time: float
    patience: float
    origin: str
    numbers: tuple[str, ...]


class RunState:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root = f"{folder}{os.sep}"
        self._ledger_lock = threading.Lock()
        self._ledger_position = 0
        self._sent: list[Sent] = []
        self._origins: dict[str, str] = {}

    def put(self, name: str, value: object) -> None:
        draft = f"{self._root}draft-{os.getpid()}-{threading.get_ident()}"
        with open(draft, "wb") as file:  # noqa: PTH123
            file.write(msgspec.msgpack.encode(value))
        os.replace(draft, self._path(name))  # noqa: PTH105

    def get(self, name: str, kind: type[T]) -> T | None:
        try:
            with open(self._path(name), "rb", buffering=0) as file:  # noqa: PTH123
                return msgspec.msgpack.decode(file.read(), type=kind)
        except FileNotFoundError:
            return None

    def has(self, name: str) -> bool:
        return os.access(self._path(name), os.F_OK)

    def remove(self, name: str) -> None:
        Path(self._path(name)).unlink(missing_ok=True)

    @contextmanager
    def lock(self, name: str, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
        """The system releases it if its holder dies."""
        descriptor = os.open(self._path(name) + ".lock", os.O_CREAT | os.O_RDWR)
        try:
            fcntl.flock(descriptor, mode)
            yield
        finally:
            os.close(descriptor)

    @contextmanager
    def sharing_the_server(self) -> Iterator[None]:
        # Whoever waits for the server alone holds the turnstile, so newcomers cannot starve them.
        with self.lock("turnstile"):
            pass
        with self.lock("server", fcntl.LOCK_SH):
            yield

    @contextmanager
    def alone_with_the_server(self) -> Iterator[None]:
        with self.lock("turnstile"), self.lock("server"):
            yield

    def halt(self, reason: str) -> None:
        """No further case is started. The first reason stands."""
        if self.halted() is None:
            self.put("halted", reason)

    def halted(self) -> str | None:
        return self.get("halted", str)

    def record(self, origin: str, numbers: tuple[str, ...], patience: float) -> None:
        line = (
            msgspec.json.encode(Sent(os.getpid(), time.time(), patience, origin, numbers)) + b"\n"
        )
        # One append is atomic, so workers need no lock.
        with open(self._root + "ledger", "ab", buffering=0) as ledger:  # noqa: PTH123
            ledger.write(line)

    def whose(self, number: str) -> str | None:
        self.ledger()
        return self._origins.get(number)

    def ledger(self) -> list[Sent]:
        with self._ledger_lock, open(self._root + "ledger", "a+b") as ledger:  # noqa: PTH123
            ledger.seek(self._ledger_position)
            complete = ledger.read().rpartition(b"\n")[0]
            for line in complete.splitlines():
                self._ledger_position += len(line) + 1
                self._sent.append(sent := msgspec.json.decode(line, type=Sent))
                for number in sent.numbers:
                    self._origins.setdefault(number, sent.origin)
        return self._sent

    def _path(self, name: str) -> str:
        return self._root + hashlib.sha256(name.encode()).hexdigest()[:32]
