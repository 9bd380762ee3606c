"""The endpoint, however the user spelt it."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

import httpx

from vlm_conform.errors import InputError

_SCHEME = re.compile(r"[^/?#@]*://")
_ROUTE = re.compile(
    r"/(chat/completions|completions?|responses|messages|models|api/chat|api/generate)$"
)
_VERSION = re.compile(r"/v\d+\w*(/openai)?$")


@dataclass(frozen=True)
class Endpoint:
    root: str
    """Where native routes such as `/props` hang; it holds a proxy's path prefix."""
    api: str
    """Where the OpenAI routes hang; usually the root and `/v1`."""
    query: str = field(default="", repr=False)
    credentials: str = field(default="", repr=False)
    """`user:password`, from the URL."""

    def url(self, path: str) -> str:
        address = (
            self.api + path.removeprefix("/v1") if path.startswith("/v1/") else self.root + path
        )
        return f"{address}?{self.query}" if self.query else address


def parse_endpoint(text: str) -> Endpoint:
    def refuse(problem: str) -> InputError:
        return InputError(
            problem, place="--endpoint", hint="Give a URL such as http://localhost:8000."
        )

    text = text.strip()
    try:
        parts = urlsplit(text if _SCHEME.match(text) else f"http://{text}")
        host, _ = parts.hostname, parts.port
        (host or "").encode("idna")
    except ValueError:
        raise refuse("the host or port is not valid") from None
    if parts.scheme not in ("http", "https"):
        raise refuse("the scheme must be http or https")
    # The system would dial a bare port number as an IPv4 address.
    mistyped = not host or host.isdigit() or host in ("http", "https")
    if mistyped or not text.isprintable() or " " in parts.netloc:
        raise refuse("the URL names no valid host")
    credentials, _, address = parts.netloc.rpartition("@")
    origin = f"{parts.scheme}://{address}"
    given = re.sub("/+", "/", parts.path).rstrip("/")
    prefix = _ROUTE.sub("", given)
    # A full URL is taken at its word, since some gateways have no /v1.
    complete = _VERSION.search(prefix) or given.endswith("/chat/completions")
    api = prefix if complete else f"{prefix}/v1"
    endpoint = Endpoint(
        origin + _VERSION.sub("", prefix), origin + api, parts.query, unquote(credentials)
    )
    try:
        httpx.Request("GET", endpoint.url("/v1/chat/completions"))
    except (httpx.InvalidURL, ValueError):
        raise refuse("the host, port or path is not valid") from None
    return endpoint
