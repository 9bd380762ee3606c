"""The table of run options, shared by the command line, the pytest plugin and settings files.

Every pytest session on the machine imports this module, so it stays free of libraries.
"""

import json
import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vlm_conform.errors import InputError
from vlm_conform.text import suggestion, well_formed
from vlm_conform.vocabulary import Suite

ENVIRONMENT_PREFIX = "VLM_CONFORM_"
MAX_WORKERS = 256
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+): *([ -~]*)", re.ASCII)


def _flag(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("must be true or false")
    return text.lower() in ("1", "true", "yes", "on")


def _suite(text: str) -> Suite:
    if text.lower() not in list(Suite):
        raise ValueError(f"'{text}' is not a suite. {suggestion(text, Suite)}")
    return Suite(text.lower())


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,18}", text):
        raise ValueError(f"must be a whole number, not '{text}'")
    return int(text)


def _workers(text: str) -> int:
    if not 0 <= (count := _whole_number(text)) <= MAX_WORKERS:
        raise ValueError(f"must be from 1 to {MAX_WORKERS}")
    return max(1, count)


def _seconds(text: str) -> float:
    try:
        seconds = float(text.removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= 10**6:
        raise ValueError(f"must be a number of seconds, not '{text}'")
    return seconds


def _timeout(text: str) -> float:
    if not (seconds := _seconds(text)):
        raise ValueError("must be above zero")
    return seconds


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError(f"must be I/N with I from 1 to N, as in 2/3, not '{text}'")
    return int(found[1]), int(found[2])


def _key(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("holds a character that an HTTP header cannot carry")
    return text


def _header(text: str) -> tuple[str, str]:
    if not (found := _HEADER.fullmatch(text)):
        raise ValueError("must be 'Name: value', in ASCII")
    return found[1], found[2].strip()


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
        # Python's parser also takes NaN and lone surrogates, which no request can carry.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ValueError('must be a JSON object, as in {"top_k": 1}')
    return value


def _path(text: str) -> str:
    # An unset shell variable would otherwise mean the working directory, or no check at all.
    if not text or "\0" in text:
        raise ValueError("needs a path")
    return os.path.expanduser(text)  # noqa: PTH111


def _http_url(text: str) -> str:
    if not re.fullmatch(r"https?://[!-~]+", text):
        raise ValueError("must be a URL that starts with http:// or https://")
    return text


@dataclass(frozen=True)
class Option:
    name: str
    metavar: str | None
    """None for a switch."""
    help: str
    parse: Callable[[str], Any] = str
    short: str | None = None
    repeats: bool = False

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def variable(self) -> str:
        return ENVIRONMENT_PREFIX + self.name.upper()

    def value(self, given: Any, place: str) -> Any:
        """Parse one text, or a list of them if the option repeats."""
        parse = self.parse if self.metavar else _flag
        texts = [str(text).strip() for text in (given if self.repeats else [given])]
        try:
            if any(well_formed(text) != text for text in texts):
                raise ValueError("is not UTF-8 text")
            return tuple(map(parse, texts)) if self.repeats else parse(texts[0])
        except ValueError as cause:
            raise InputError(str(cause), place=place) from None


OPTIONS = (
    Option("endpoint", "URL", "The server to test."),
    Option("model", "NAME", "The model to ask for. Default: the only one served."),
    Option("api_key", "KEY", "Sent as a bearer token. Better: set VLM_CONFORM_API_KEY.", _key),
    Option(
        "suite", "smoke|standard|full", "Each holds the smaller ones. Default: standard.", _suite
    ),
    Option(
        "keyword", "EXPR", "Only the cases whose id matches this pytest expression.", short="-k"
    ),
    Option(
        "cases",
        "PATH",
        "Use these case files instead. Add '--cases builtin' for both.",
        _path,
        repeats=True,
    ),
    Option(
        "images", "DIR", "Also send each image in this folder through the standing checks.", _path
    ),
    Option("seed", "N", "The same seed sends the same images and texts.", _whole_number),
    Option("workers", "N", "Run this many cases at a time. Default: 1.", _workers, short="-n"),
    Option("shard", "I/N", "Run only part I of N.", _shard),
    Option("strict", None, "Gate on recommended and optional cases too."),
    Option("destructive", None, "Also run the cases made to crash or exhaust a server."),
    Option("expect_cache", None, "Gate unless prefix caching is shown to be on."),
    Option("wait", "SECONDS", "Wait this long for the server to come up.", _seconds),
    Option(
        "stall_timeout",
        "SECONDS",
        "The longest wait without progress. Default: adaptive.",
        _timeout,
    ),
    Option(
        "launch", "COMMAND", "Start the server, and again after a crash. {port} gets a free port."
    ),
    Option("stop", "COMMAND", "Run this to stop what --launch started, such as a container."),
    Option("server_log", "FILE", "Quote this log beside each failure.", _path),
    Option(
        "media_bind", "ADDRESS", "HOST[:PORT] on which to serve images by URL. Default: 127.0.0.1."
    ),
    Option("media_url", "URL", "How the server reaches that address.", _http_url),
    Option("baseline", "FILE", "Known failures, which do not gate.", _path),
    Option("write_baseline", "FILE", "Record this run's failures as known.", _path),
    Option("report_dir", "DIR", "Where the reports go. Default: reports.", _path),
    Option("header", "'NAME: VALUE'", "An extra request header.", _header, repeats=True),
    Option("extra_body", "JSON", "Extra fields for every request body.", _json_object),
    Option("ca_bundle", "FILE", "Trust the certificates in this PEM file.", _path),
    Option("show_images", None, "Put thumbnails of your own pictures in the reports."),
)
