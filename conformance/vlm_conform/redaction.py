"""Keeps keys out of every output."""

import base64
import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote, urlsplit

MASK = "[redacted]"
# Below this length a secret is masked only as a whole word, or "x" would riddle every answer.
_DISTINCTIVE_LENGTH = 8
# A server that cuts or half-masks a key ("sk-abcdefghij...") still shows its start.
_TELLING_PREFIX = 12
_SECRET_NAME = re.compile(r"(key|token|secret|password|passwd|auth\w*|credentials?|cookie)$", re.I)


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms = {form for secret in secrets if secret for form in _spellings(secret)}
        patterns = [
            re.escape(form)
            if len(form) >= _DISTINCTIVE_LENGTH
            else rf"(?<![^\W_]){re.escape(form)}(?![^\W_])"
            for form in sorted(forms, key=len, reverse=True)
        ]
        patterns += [
            re.escape(form[:_TELLING_PREFIX]) + r"[\w-]*"
            for form in forms
            if len(form) > _TELLING_PREFIX
        ]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text


def _spellings(secret: str) -> set[str]:
    return {secret, unquote(secret), quote(secret, safe=""), json.dumps(secret)[1:-1]}


def secrets_in_url(url: str) -> Iterator[str]:
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        yield url
        return
    if parts.username:
        yield parts.password or parts.username
        pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        yield base64.b64encode(pair.encode()).decode()
    for field in parts.query.split("&"):
        name, _, value = field.partition("=")
        if _SECRET_NAME.search(name) or len(value) >= _DISTINCTIVE_LENGTH:
            yield value


def secrets_in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    for name, value in headers.items():
        if _SECRET_NAME.search(name) or len(value) >= _DISTINCTIVE_LENGTH:
            yield from value.split()[-1:]


def secrets_in_fields(fields: Mapping[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from secrets_in_fields(value)
        elif isinstance(value, str) and _SECRET_NAME.search(name):
            yield value


def secrets_in_command(command: str, environment: Mapping[str, str]) -> Iterator[str]:
    """Values of `--api-key X`, `--token=X` and `HF_TOKEN=X`, and of such inherited variables."""
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.removeprefix("--env=").partition("=")
        if "://" in word:
            yield from secrets_in_url(word[word.rfind("=", 0, word.index("://")) + 1 :])
        elif len(word.split()) > 1:
            yield from secrets_in_command(" ".join(word.split()), {})
        if _SECRET_NAME.search(name) and (equals or word.startswith("-")):
            yield value if equals else following
    for name, value in environment.items():
        if _SECRET_NAME.search(name) and len(value) >= _DISTINCTIVE_LENGTH:
            yield value
