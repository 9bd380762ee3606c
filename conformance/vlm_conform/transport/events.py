"""Splits a byte stream into the payloads of its events, wherever its chunks happen to end."""

import re
from collections.abc import Iterator

MAX_EVENT_BYTES = 8 * 2**20
_LINE_END = re.compile(rb"\r\n|\r|\n")
_BOM = b"\xef\xbb\xbf"


class EventTooLargeError(Exception):
    pass


class EventParser:
    """Server-sent events, or with `line_delimited` one payload a line."""

    def __init__(self, *, line_delimited: bool = False) -> None:
        self._line_delimited = line_delimited
        self._line = bytearray()
        self._data = bytearray()
        self._after_cr = False
        self._first_line = True
        self.keep_alives = 0

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        if not chunk:
            return
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        *complete, rest = _LINE_END.split(chunk)
        for piece in complete:
            self._line += piece
            yield from self._end_line()
        self._line += rest
        if len(self._line) + len(self._data) > MAX_EVENT_BYTES:
            raise EventTooLargeError

    def finish(self) -> Iterator[bytes]:
        """Some servers close the connection without the last blank line."""
        yield from self._end_line()
        yield from self._end_line()

    def _end_line(self) -> Iterator[bytes]:
        line = bytes(self._line).removeprefix(_BOM if self._first_line else b"")
        self._line.clear()
        self._first_line = False
        if self._line_delimited:
            if line.strip():
                yield line
        elif not line:
            payload = bytes(self._data[:-1])
            self._data.clear()
            if payload.strip():
                yield payload
        elif line.startswith(b":"):
            self.keep_alives += 1
        else:
            name, _, value = line.partition(b":")
            # Older llama.cpp builds report a failure in a field named `error`.
            if name == b"error":
                self._data += b'{"error":' + value + b"}\n"
            elif name == b"data":
                self._data += value.removeprefix(b" ") + b"\n"
