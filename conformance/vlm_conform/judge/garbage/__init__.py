"""Finds garbage in an answer, from its text alone."""

import re
from dataclasses import dataclass
from typing import Literal

Pattern = Literal["flood", "loop", "soup", "leak", "empty"]


@dataclass(frozen=True)
class Garbage:
    pattern: Pattern
    message: str
    start: int
    end: int


_FLOOD = re.compile(r"(.{1,12}?)\1{11,}", re.DOTALL)
_LOOP = re.compile(r"(.{13,200}?)\1{3,}", re.DOTALL)


def find_garbage(text: str, *, prompt: str = "") -> list[Garbage]:
    """Every stretch of garbage in `text`. A marker that `prompt` itself quotes is no leak."""
    if not text.strip():
        return [Garbage("empty", "the answer is empty", 0, len(text))]
    if found := _FLOOD.search(text[:20_000]):
        return [Garbage("flood", f"{found[1]!r} floods the answer", *found.span())]
    if found := _LOOP.search(text[:20_000]):
        return [Garbage("loop", f"{found[1]!r} loops", *found.span())]
    return []
