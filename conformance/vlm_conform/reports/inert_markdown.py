"""Puts text from a server or a user into GitHub-flavoured Markdown, where it must stay text."""

import re
from collections.abc import Iterable

from vlm_conform.text import excerpt, log_safe

_BACKTICKS = re.compile("`+")


def code(text: str, limit: int = 200) -> str:
    """One line as a code span: the only place where no link, mention or markup is recognised."""
    line = log_safe(excerpt(text, limit))
    if not line:
        return ""
    fence = "`" * (max(map(len, _BACKTICKS.findall(line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def table(header: list[str], rows: Iterable[list[str]]) -> list[str]:
    """The lines of a table whose cells are Markdown."""
    return [_row(header), "|" + "---|" * len(header), *map(_row, rows)]


def _row(cells: list[str]) -> str:
    # Renderers differ on a backslash before an escaped bar, so the two never touch.
    escaped = (cell.replace("\\|", "\\ |").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"
