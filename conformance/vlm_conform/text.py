"""Making text from a server or a user safe to show."""

import difflib
import re
from collections.abc import Iterable

# C0 and C1 controls, line and paragraph separators, bidirectional overrides, surrogates and the
# two non-characters that XML forbids.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
# GitHub, Azure and TeamCity obey `::name::` at the start of a line, or `##[name]` anywhere.
# Jenkins and GitLab publish a file that a JUnit report names with `[[ATTACHMENT|path]]`.
_WORKFLOW_COMMAND = re.compile(
    r"^[^\S\n]*:(?=:)|#(?=#(?:vso|teamcity)?\[)|\[(?=\[ATTACHMENT\|)", re.MULTILINE
)


def printable(text: str) -> str:
    """Spell out control characters. Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def log_safe(text: str) -> str:
    """Text that does nothing to a terminal or a CI job log."""
    return _WORKFLOW_COMMAND.sub(lambda found: found[0] + " ", printable(text))


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON allows and UTF-8 cannot hold."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def excerpt(text: str, limit: int = 160) -> str:
    """The start of a text, on one line."""
    return shorten(printable(" ".join(text[: limit * 8].split())), limit)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def suggestion(word: str, valid: Iterable[str]) -> str:
    """The nearest valid spelling, or the list of them."""
    choices = sorted(valid)
    spellings = {choice.lower(): choice for choice in choices}
    if near := difflib.get_close_matches(word.lower(), spellings, n=1, cutoff=0.5):
        return f"Did you mean '{spellings[near[0]]}'?"
    return f"Choose from: {shorten(', '.join(choices), 400)}." if choices else ""
