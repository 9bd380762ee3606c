"""The part of a server's log that belongs to one case."""

import re
from collections import Counter
from pathlib import Path

from vlm_conform.judge.phrases import means
from vlm_conform.redaction import Redactor
from vlm_conform.text import shorten

_MAX_BYTES = 2**20
_MAX_LINES = 30
_MAX_LINE_LENGTH = 400
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CUT_WORD = re.compile(rb"\A\S*")
_DIGITS = re.compile(r"\d+")
_LOOPING = 4
# uvicorn says "died" of a worker that it has retired too, shortly after this notice.
_RETIRING = re.compile(r"Maximum request limit of \d+ exceeded")
_RETIRED = re.compile(r"Child process \[\d+\] died")
_NOTICE_BYTES = 4096


class ServerLog:
    def __init__(self, path: Path | None, redact: Redactor) -> None:
        self._path = path
        self._redact = redact

    def position(self) -> int:
        try:
            return self._path.stat().st_size if self._path else 0
        except OSError:
            return 0

    def since(self, position: int) -> list[str]:
        """The last lines, and any that tell of a crash. A line that loops stands once, counted."""
        lines = self._lines(position)
        repeats = Counter(_DIGITS.sub("", line) for line in lines)
        kept: list[str] = []
        for line in reversed(lines):
            count = repeats[shape := _DIGITS.sub("", line)]
            if count >= _LOOPING:
                repeats[shape] = 0
                kept.append(f"{line} [{count} times]")
            elif count:
                kept.append(line)
        telling = [
            line
            for line in kept[_MAX_LINES:]
            if means(line, "crash") or means(line, "kv-cache-full")
        ]
        return [*kept[:_MAX_LINES], *telling[-5:]][::-1]

    def deaths(self, position: int) -> list[str]:
        """The lines that seem to tell of a crash."""
        deaths = [line for line in self._lines(position) if means(line, "crash")]
        if deaths and any(map(_RETIRING.search, self._lines(max(0, position - _NOTICE_BYTES)))):
            return [line for line in deaths if not _RETIRED.search(line)]
        return deaths

    def _lines(self, position: int) -> list[str]:
        if self._path is None:
            return []
        end = self.position()
        try:
            with self._path.open("rb") as file:
                # A log that has shrunk was rotated, and all of it is new.
                start = max(position if position <= end else 0, end - _MAX_BYTES)
                file.seek(max(0, start - 1))
                data = file.read(_MAX_BYTES + 1)
        except OSError:
            return []
        # A word that began before `start` may be the tail of a key, which no mask would match.
        text = (_CUT_WORD.sub(b"", data) if start else data).decode(errors="replace")
        lines = self._redact(_COLOUR.sub("", text)).splitlines()
        return [shorten(line.rstrip(), _MAX_LINE_LENGTH) for line in lines if line.strip()]
