"""Keeps keys out of every output, and leaves ordinary text alone."""

import base64
import html
import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Any
from urllib.parse import quote, unquote, urlsplit

MASK = "[redacted]"
# Below this length a secret is masked only as a whole word.
DISTINCTIVE_LENGTH = 8
# A key this short, or one of these stand-ins for servers that check none, is also an ordinary
# word. It is masked only after a label: answers are judged after masking, and must stay whole.
_SHORTEST_SECRET = 4
_STAND_INS = {"empty", "none", "null", "dummy", "test", "unused", "token", "ollama", "vllm"}
_LABEL = r"(?i:bearer|key(?: provided)?|password|token(?=[\"']?[:=]))[\"']?[ :=]{1,3}[\"']?"
# A server that cuts or half-masks a key ("sk-abcdefghij...") still shows its start.
_TELLING_PREFIX = 12
_SECRET_NAME = re.compile(
    r"(keys?|token|secret|passw(or)?d|auth(orization|entication)?|credentials?|cookie)$", re.I
)
# Masking a model's special token would hide a flood of it.
_MODEL_TOKEN_NAME = re.compile(
    r"(?<![a-z])(bos|eos|pad|unk|stop|image|video|start|end|max|min|per|first)[-_]token$", re.I
)
# Any other header or query field with a long value may be a gateway's own kind of key.
_PUBLIC_NAME = re.compile(
    r"accept.*|content-.*|user-agent|host|origin|(http-)?referer|connection|cache-control"
    r"|.*(version|model|beta|title)",
    re.I,
)
_RANDOM_RUN = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{20}")
_URL = re.compile(r"\b[a-z][a-z+]*://[^\s\"']+", re.I)
_HEADER = re.compile(r"([\w-]+): +(.+)")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_SHELL_PUNCTUATION = tuple("();<>|&")


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms = {form for secret in secrets for form in _spellings(secret) if form.strip()}
        wordlike = {f for f in forms if len(f) < _SHORTEST_SECRET or f.lower() in _STAND_INS}
        telling = sorted(forms - wordlike, key=len, reverse=True)
        patterns = [
            re.escape(form)
            if len(form) >= DISTINCTIVE_LENGTH
            else rf"(?<![^\W_]){re.escape(form)}(?![^\W_])"
            for form in telling
        ]
        patterns += [
            re.escape(form[:_TELLING_PREFIX]) + r"[\w-]*"
            for form in telling
            if len(form) > _TELLING_PREFIX
        ]
        if wordlike:
            words = "|".join(map(re.escape, sorted(wordlike)))
            patterns.append(rf"(?P<label>{_LABEL})(?:{words})(?![\w-])")
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def __call__(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda found: found.groupdict("").get("label", "") + MASK, text)


def _spellings(secret: str) -> set[str]:
    in_json = json.dumps(secret)[1:-1]
    return {
        secret,
        unquote(secret),
        quote(secret, safe="", errors="replace"),
        html.escape(secret),
        in_json,
        in_json.replace("/", r"\/"),
    }


def _names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _MODEL_TOKEN_NAME.search(name)


def _may_be_secret(name: str, value: str) -> bool:
    return _names_a_secret(name) or (
        len(value) >= DISTINCTIVE_LENGTH and not _PUBLIC_NAME.fullmatch(name)
    )


def secrets_in_url(url: str) -> Iterator[str]:
    try:
        parts = urlsplit(url if _URL.match(url) else f"//{url}")
    except ValueError:
        yield url
        return
    user, password = parts.username or "", parts.password or ""
    if user or password:
        yield password or user
        pair = f"{unquote(user)}:{unquote(password)}"
        yield base64.b64encode(pair.encode(errors="replace")).decode()
    yield from filter(_RANDOM_RUN.search, [user, *parts.path.split("/")])
    for field in parts.query.split("&"):
        name, _, value = field.partition("=")
        if _may_be_secret(name, value):
            yield value


def secrets_in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    for name, value in headers.items():
        if name.lower() == "cookie":
            crumbs = (crumb.strip().partition("=") for crumb in value.split(";"))
            yield from (text for label, _, text in crumbs if _may_be_secret(label, text))
        if _may_be_secret(name, value):
            # The word before a credential is its scheme, as in "Bearer".
            words = value.split()
            yield words[1] if len(words) == 2 and _may_be_secret(name, words[1]) else value


def secrets_in_fields(fields: Mapping[str, Any]) -> Iterator[str]:
    pending = list(fields.items())
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(name, item) for item in value]
        elif isinstance(value, str) and _names_a_secret(str(name)):
            yield value.removeprefix("Bearer ")


def secrets_in_command(command: str, environment: Mapping[str, str]) -> Iterator[str]:
    """Values of `--api-key X`, `--token=X` and `HF_TOKEN=X`, and of such inherited variables."""
    for secret in _secrets_in_words(command):
        yield _VARIABLE.sub(lambda found: environment.get(found[1], found[0]), secret)
    for name, value in environment.items():
        if _names_a_secret(name) and len(value) >= DISTINCTIVE_LENGTH:
            yield value


def _secrets_in_words(command: str) -> Iterator[str]:
    words = _shell_words(command)
    for position, word in enumerate(words):
        name, equals, value = word.removeprefix("--env=").partition("=")
        if header := _HEADER.fullmatch(word):
            yield from secrets_in_headers({header[1]: header[2]})
        elif " " in word and word != command:
            # A quoted command, as after `sh -c`.
            yield from _secrets_in_words(word)
        for url in _URL.findall(word):
            yield from secrets_in_url(url)
        if " " in name or not _names_a_secret(name):
            continue
        if equals:
            yield value
            # llama.cpp takes several keys with commas between them.
            yield from value.split(",")
        elif word.startswith("-") and not word.startswith("--no-"):
            yield from _values_of_flag(words[position + 1 :])


def _values_of_flag(following: list[str]) -> Iterator[str]:
    values = takewhile(lambda word: not word.startswith(("-", *_SHELL_PUNCTUATION)), following)
    for position, value in enumerate(values):
        # vLLM takes several keys after one flag, but a later word may as well be the model.
        if position == 0 or (len(value) >= DISTINCTIVE_LENGTH and not set(value) & set("/.")):
            yield value
            yield from value.split(",")


def _shell_words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return [word.strip("\"'") for word in command.split()]
