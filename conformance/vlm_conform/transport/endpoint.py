"""The endpoint, however the user spelt it."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from vlm_conform.errors import InputError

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
    query: str = ""
    credentials: str = ""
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
        parts = urlsplit(text if "://" in text else f"http://{text}")
        host, _ = parts.hostname, parts.port
        (host or "").encode("idna")
    except ValueError:
        raise refuse("the host or port is not valid") from None
    if parts.scheme not in ("http", "https"):
        raise refuse("the scheme must be http or https")
    if not host or not text.isprintable() or " " in parts.netloc:
        raise refuse("the URL names no valid host")
    credentials, _, address = parts.netloc.rpartition("@")
    origin = f"{parts.scheme}://{address}"
    given = re.sub("/+", "/", parts.path).rstrip("/")
    prefix = _ROUTE.sub("", given)
    # A full URL is taken at its word, since some gateways have no /v1.
    complete = _VERSION.search(prefix) or given.endswith("/chat/completions")
    api = prefix if complete else f"{prefix}/v1"
    return Endpoint(
        origin + _VERSION.sub("", prefix), origin + api, parts.query, unquote(credentials)
    )
