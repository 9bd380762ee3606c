"""Recognises what a server's error or log line means."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from vlm_conform.files.typed import convert
from vlm_conform.files.yaml_tree import read_documents

Meaning = Literal[
    "no-vision",
    "image-limit",
    "context-overflow",
    "system-refused",
    "system-with-images-refused",
    "tool-refused",
    "roles-must-alternate",
    "unknown-model",
    "url-refused",
    "overloaded",
    "quota",
    "crash",
    "kv-cache-full",
]


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    path = Path(__file__).with_name("server_phrases.yaml")
    phrases = convert(read_documents(path)[0], dict[str, list[str]], path)
    return {
        meaning: re.compile("|".join(fragments), re.I | re.M)
        for meaning, fragments in phrases.items()
    }


def means(text: str | None, meaning: Meaning) -> bool:
    return bool(text and _patterns()[meaning].search(text))


def mentions(text: str, meaning: Meaning) -> Iterator[re.Match[str]]:
    return _patterns()[meaning].finditer(text)
