"""Finds out which server and model stand behind an endpoint."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.files.typed import convert
from vlm_conform.files.yaml_tree import read_documents
from vlm_conform.text import excerpt, suggestion, well_formed
from vlm_conform.transport.body import parse_json
from vlm_conform.transport.client import Client
from vlm_conform.transport.exchange import Exchange
from vlm_conform.transport.throttling import patiently

UNKNOWN = "unknown"
STARTING = (502, 503)
_POLL_SECONDS = 0.25
_SIDE_ROUTE_SECONDS = 2.0
# A busy server or a distant gateway can take several seconds to list its models.
_LISTING_SECONDS = 10.0
_PLAUSIBLE_CONTEXTS = range(256, 2**31)
_PLAUSIBLE_IMAGE_LIMITS = range(2**31)
MAX_MODEL_NAME = 1024


class Profile(Struct, frozen=True, kw_only=True):
    family: str = UNKNOWN
    version: str | None = None
    model: str = ""
    context_length: int | None = None
    image_limit: int | None = None
    marker: str | None = None
    """The text that this process takes for an image's place, if it tells."""


class _Family(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    owner: str | None = None
    signature: tuple[str, ...] = ()
    version: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    image_limit: tuple[str, ...] = ()
    marker: tuple[str, ...] = ()


def wait_until_up(
    client: Client, seconds: float, check: Callable[[], None] = lambda: None
) -> Exchange:
    """The reply of /v1/models. `check` may raise to stop the wait."""
    return _poll(
        lambda: patiently(lambda: client.fetch("/v1/models", seconds=_LISTING_SECONDS)),
        seconds,
        check,
    )


def wait_for_chat(client: Client, model: str, seconds: float, check: Callable[[], None]) -> None:
    """A gateway may be up before its model. Text alone is sent, since an image may be what
    brings the model down."""
    body = {"model": model, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
    exchange = _poll(
        lambda: client.fetch("/v1/chat/completions", body, _LISTING_SECONDS), seconds, check
    )
    if not _is_up(exchange) and (error := unreachable(client, exchange, seconds)):
        raise error


def _is_up(exchange: Exchange) -> bool:
    return exchange.ending == "complete" and exchange.status not in STARTING


def _poll(ask: Callable[[], Exchange], seconds: float, check: Callable[[], None]) -> Exchange:
    deadline = time.monotonic() + seconds
    while True:
        if _is_up(exchange := ask()):
            return exchange
        check()
        if time.monotonic() >= deadline:
            return exchange
        time.sleep(_POLL_SECONDS)


def unreachable(client: Client, exchange: Exchange, waited: float) -> UnjudgedError | None:
    """Why no request to this endpoint can work, if that is so."""
    place = client.redact(client.endpoint.api)
    starting = exchange.status in STARTING
    if starting or (exchange.status is None and exchange.ending != "complete"):
        detail = (
            exchange.detail
            if exchange.ending != "stalled"
            else "it accepts connections and says nothing"
        )
        reason = (
            f"the server is not ready (HTTP {exchange.status})"
            if starting
            else f"cannot be reached ({excerpt(detail)})"
        )
        hint = (
            "If you trust the server's certificate, give it or its issuer with --ca-bundle FILE."
            if "CERTIFICATE_VERIFY_FAILED" in detail
            else "Check the address. If the server is still starting, use --wait SECONDS."
        )
        return UnjudgedError(
            reason + (f" after {waited:g} s" if waited else ""), place=place, hint=hint
        )
    if exchange.status in (401, 403, 407):
        hint = "Give the key with VLM_CONFORM_API_KEY or --api-key."
        return UnjudgedError(
            f"the key is missing or was refused (HTTP {exchange.status})", place=place, hint=hint
        )
    if 300 <= (exchange.status or 0) < 400:
        target = excerpt(exchange.headers.get("location", "nowhere"))
        hint = "Redirects are never followed. If you trust that address, give it as --endpoint."
        return UnjudgedError(f"redirects to {target}", place=place, hint=hint)
    return None


def served_models(exchange: Exchange) -> dict[str, dict[str, Any]]:
    try:
        entries = _dig(parse_json(exchange.raw), "data") if exchange.answered else None
    except ValueError:
        return {}
    return {
        well_formed(entry["id"]): entry
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict)
        and isinstance(entry.get("id"), str)
        and len(entry["id"]) <= MAX_MODEL_NAME
    }


def unknown_model(client: Client, model: str, served: list[str]) -> UnjudgedError:
    near = suggestion(model, served)
    listing = f"Served: {_listed(client, served)}." if served else "The server lists no models."
    hint = f"{listing} {excerpt(client.redact(near), 300)}" if near.startswith("Did") else listing
    return UnjudgedError(f"the server does not serve the model '{model}'", hint=hint)


def choose_model(client: Client, exchange: Exchange, wanted: str | None) -> str:
    served = list(served_models(exchange))
    if wanted and served and not {wanted, f"{wanted}:latest"} & set(served):
        raise unknown_model(client, wanted, served)
    if wanted or len(served) == 1:
        return wanted or served[0]
    if served:
        raise InputError(
            f"the server has {len(served)} models: {_listed(client, served)}",
            hint="Choose one with --model.",
        )
    trouble = "" if exchange.ending == "complete" else f", {exchange.ending}"
    raise UnjudgedError(
        f"lists no model (HTTP {exchange.status} from /models{trouble})",
        place=client.redact(client.endpoint.api),
        hint="Check the address, or name the model with --model.",
    )


def identify(client: Client, exchange: Exchange, model: str) -> Profile:
    served = served_models(exchange)
    entry = served.get(model) or served.get(f"{model}:latest") or {}
    page = cache(lambda route: client.fetch_json(route, seconds=_SIDE_ROUTE_SECONDS))

    def values(places: tuple[str, ...]) -> Iterator[object]:
        return (_dig(page(route), path, model) for route, path in map(str.split, places))

    def text(places: tuple[str, ...]) -> str | None:
        found = next((value for value in values(places) if isinstance(value, str)), "")
        return excerpt(client.redact(found), 80) or None

    families = _families()
    family = next((f for f in families if f.owner and f.owner == entry.get("owned_by")), None)
    family = family or next((f for f in families if any(values(f.signature))), _Family(UNKNOWN))
    contexts = [*values(family.context), entry.get("max_model_len")]
    return Profile(
        family=family.name,
        version=text(family.version),
        model=model,
        context_length=_first_number(contexts, _PLAUSIBLE_CONTEXTS),
        image_limit=_first_number(values(family.image_limit), _PLAUSIBLE_IMAGE_LIMITS),
        marker=text(family.marker),
    )


def _first_number(values: Iterable[object], plausible: range) -> int | None:
    return next((value for value in values if type(value) is int and value in plausible), None)


@cache
def _families() -> list[_Family]:
    path = Path(__file__).with_name("families.yaml")
    return convert(read_documents(path)[0], list[_Family], path)


def _listed(client: Client, models: list[str]) -> str:
    return excerpt(client.redact(", ".join(models)), 2000)


def _dig(value: object, path: str, model: str = "") -> object:
    names = (model, f"{model}:latest")
    for step in path.split("."):
        if step == "MODEL" and isinstance(value, list):
            entries = (entry for entry in value if isinstance(entry, dict))
            value = next((entry for entry in entries if entry.get("name") in names), None)
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
