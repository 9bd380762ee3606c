"""What the detectors report."""

from dataclasses import dataclass
from typing import Literal

from vlm_conform.text import excerpt

Pattern = Literal["flood", "loop", "soup", "leak", "empty"]

_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class Garbage:
    """Garbage at `text[start:end]`. The message is one line, and safe to print."""

    pattern: Pattern
    message: str
    start: int
    end: int


def quote(found: str) -> str:
    """White space and invisible characters are spelled out where nothing else would show."""
    start = found[: _QUOTED_CHARACTERS * 2].strip()
    if not start or (len(start) == 1 and not start.isprintable()):
        return f'"{excerpt(found[:_QUOTED_CHARACTERS].encode("unicode_escape").decode())}"'
    return f'"{excerpt(start, _QUOTED_CHARACTERS)}"'
