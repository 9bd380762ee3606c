"""Prints to a terminal or a CI log."""

import os
import sys
from typing import TextIO

from vlm_conform.text import log_safe

_ANSI_CODES = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}


def say(text: str, colour: str | None = None) -> None:
    """Everything printed passes through here, so nothing from a server acts on the terminal."""
    safe = log_safe(text)
    if colour in _ANSI_CODES and is_terminal() and not os.environ.get("NO_COLOR"):
        safe = f"\x1b[{_ANSI_CODES[colour]}m{safe}\x1b[0m"
    print_trusted(safe)


def print_trusted(text: str) -> None:
    """For our own escape codes and workflow commands, which `say` would disarm."""
    stream = sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "replace").decode(encoding) + "\n")
        stream.flush()
    except OSError:
        _discard_output(stream)


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _discard_output(stream: TextIO) -> None:
    """The reader has gone, as `head` does. The run still owes its reports and its exit code."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
