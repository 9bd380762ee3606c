"""Puts text from a server or a user into GitHub-flavoured Markdown, where it must stay text."""

import re
from collections.abc import Iterable

from vlm_conform.text import excerpt, log_safe, printable

_BACKTICKS = re.compile("`+")
_MARKUP = re.compile(r"[\\`*_\[\]<>&#@|~!$]")


def code(text: str, limit: int = 200) -> str:
    """One line as a code span: the only place where no link, mention or markup is recognised."""
    line = log_safe(excerpt(text, limit))
    if not line:
        return ""
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def fenced(text: str, language: str = "text") -> str:
    fence = _fence(text, 3)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def escaped(text: str) -> str:
    """One line of prose, such as a heading."""
    return _MARKUP.sub(r"\\\g<0>", excerpt(text, 1000))


def table(header: list[str], rows: Iterable[list[str]]) -> list[str]:
    """The lines of a table whose cells are Markdown."""
    return [_row(header), "|" + "---|" * len(header), *map(_row, rows)]


def _fence(text: str, shortest: int) -> str:
    """Only a run of backticks as long as the fence can close it."""
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def _row(cells: list[str]) -> str:
    # Renderers differ on a backslash before an escaped bar, so the two never touch.
    safe = (cell.replace("\\|", "\\ |").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(safe)} |"
