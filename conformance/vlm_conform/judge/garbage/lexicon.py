"""The markers and word lists in `lexicon.toml`, read on first use."""

from functools import cache
from typing import Any


@cache
def _document() -> dict[str, Any]:
    import tomllib
    from pathlib import Path

    return tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))


@cache
def entries(table: str, *keys: str) -> frozenset[str]:
    """The entries under some keys of a table, or under all of them."""
    lists: dict[str, str] = _document()[table]
    return frozenset(entry for key in keys or lists for entry in lists[key].split())
