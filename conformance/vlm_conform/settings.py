"""A run's options. The command line, the pytest plugin and the settings files all share them."""

import json
import math
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from vlm_conform import redaction
from vlm_conform.errors import InputError
from vlm_conform.text import suggestion
from vlm_conform.vocabulary import Suite

ENVIRONMENT_PREFIX = "VLM_CONFORM_"
MAX_WORKERS = 256
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+): *([ -~]*)", re.ASCII)


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    endpoint: str
    model: str | None = None
    api_key: str | None = None
    suite: Suite = Suite.STANDARD
    keyword: str | None = None
    cases: tuple[str, ...] = ()
    images: str | None = None
    seed: int = msgspec.field(default_factory=lambda: secrets.randbelow(10**9))
    workers: int = 1
    shard: tuple[int, int] | None = None
    strict: bool = False
    destructive: bool = False
    expect_cache: bool = False
    wait: float | None = None
    stall_timeout: float | None = None
    launch: str | None = None
    stop: str | None = None
    server_log: str | None = None
    media_bind: str = "127.0.0.1"
    media_url: str | None = None
    baseline: str | None = None
    write_baseline: str | None = None
    report_dir: str = "reports"
    header: tuple[tuple[str, str], ...] = ()
    extra_body: dict[str, Any] = msgspec.field(default_factory=dict)
    ca_bundle: str | None = None
    show_images: bool = False
    simulated: bool = False

    def redactor(self, environment: Mapping[str, str]) -> redaction.Redactor:
        commands = filter(None, (self.launch, self.stop))
        return redaction.Redactor(
            [
                self.api_key or "",
                *redaction.secrets_in_url(self.endpoint),
                *redaction.secrets_in_url(self.media_url or ""),
                *redaction.secrets_in_headers(dict(self.header)),
                *redaction.secrets_in_fields(self.extra_body),
                *(
                    s
                    for command in commands
                    for s in redaction.secrets_in_command(command, environment)
                ),
            ]
        )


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
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ValueError('must be a JSON object, as in {"top_k": 1}')
    return value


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
        try:
            if self.repeats:
                return tuple(parse(text.strip()) for text in given)
            return parse(str(given).strip())
        except ValueError as cause:
            raise InputError(str(cause), place=place) from None


OPTIONS = (
    Option("endpoint", "URL", "The server to test."),
    Option("model", "NAME", "The model to ask for. Default: the only one served."),
    Option("api_key", "KEY", "Sent as a bearer token. Better: set VLM_CONFORM_API_KEY.", _key),
    Option(
        "suite", "smoke|standard|full", "Each holds the smaller ones. Default: standard.", _suite
    ),
    Option("keyword", "EXPR", "Run the cases whose id matches this pytest expression.", short="-k"),
    Option(
        "cases",
        "PATH",
        "Run these case files instead. Add '--cases builtin' for both.",
        repeats=True,
    ),
    Option("images", "DIR", "Also send each image in this folder through the standing checks."),
    Option("seed", "N", "The same seed sends the same images and texts.", _whole_number),
    Option("workers", "N", "Run this many cases at a time.", _workers, short="-n"),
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
    Option("server_log", "FILE", "Quote this log beside each failure."),
    Option(
        "media_bind", "ADDRESS", "HOST[:PORT] on which to serve images by URL. Default: 127.0.0.1."
    ),
    Option("media_url", "URL", "How the server reaches that address.", _http_url),
    Option("baseline", "FILE", "Known failures, which do not gate."),
    Option("write_baseline", "FILE", "Record this run's failures as known."),
    Option("report_dir", "DIR", "Where the reports go. Default: reports."),
    Option("header", "'NAME: VALUE'", "An extra request header.", _header, repeats=True),
    Option("extra_body", "JSON", "Extra fields for every request body.", _json_object),
    Option("ca_bundle", "FILE", "Trust the certificates in this PEM file."),
    Option("show_images", None, "Put thumbnails of your own pictures in the reports."),
)


def chosen_values(flags: Mapping[str, Any], environment: Mapping[str, str]) -> dict[str, Any]:
    """The options set by a flag or else by the environment, parsed."""
    values: dict[str, Any] = {}
    for option in OPTIONS:
        given = flags.get(option.name)
        if given is not None and given not in ((), []):
            values[option.name] = option.value(given, option.short or option.flag)
        elif text := environment.get(option.variable, "").strip():
            values[option.name] = option.value(
                text.splitlines() if option.repeats else text, option.variable
            )
    return values


def checked_settings(values: Mapping[str, Any]) -> Settings:
    if not values.get("endpoint"):
        raise InputError(
            "no endpoint is given", hint="Try: vlm-conform --endpoint http://localhost:8000"
        )
    settings = Settings(**values)
    if settings.stop and not settings.launch:
        raise InputError("needs --launch", place="--stop")
    if "{port}" in settings.endpoint and "{port}" not in (settings.launch or ""):
        raise InputError(
            "holds {port}, which needs a --launch command with {port}", place="--endpoint"
        )
    if "{port}" in (settings.launch or "") and "{port}" not in settings.endpoint:
        hint = "Try: --endpoint 'http://127.0.0.1:{port}'"
        raise InputError(
            "needs {port} too, since the --launch command has it", place="--endpoint", hint=hint
        )
    return settings
