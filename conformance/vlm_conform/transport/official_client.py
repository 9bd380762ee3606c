"""Sends a request through the `openai` package, as users' programs do.

The package builds the request and parses the reply. The bytes travel through our own client, so
its deadlines and limits hold, and nothing from the package's environment variables is sent.
"""

import inspect
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import httpx2
import openai

from vlm_conform.transport.exchange import Exchange

Send = Callable[[bytes, Mapping[str, str]], Exchange]

_FORWARDED = ("accept", "user-agent", "x-stainless-")
# Parameters of the package itself. A body field of the same name is meant for the server.
_NOT_FIELDS = {"timeout", "extra_body", "extra_headers", "extra_query"}


def through_openai(path: str, body: Mapping[str, Any], send: Send) -> Exchange:
    exchanges: list[Exchange] = []

    def carry(request: httpx2.Request) -> httpx2.Response:
        headers = {
            name: value for name, value in request.headers.items() if name.startswith(_FORWARDED)
        }
        headers.pop("accept-encoding", None)
        exchange = send(request.read(), headers)
        exchanges.append(exchange)
        content_type = {
            b"content-type": exchange.headers.get("content-type", "").encode(errors="replace")
        }
        usable = exchange.answered and exchange.ending == "complete" and not exchange.reply.faults
        # The package stops at the last event, as we did, and needs the blank line that ends it.
        return httpx2.Response(
            200 if usable else 502, headers=content_type, content=exchange.raw + b"\n\n"
        )

    carrier = httpx2.Client(transport=httpx2.MockTransport(carry), trust_env=False)
    # The address is never dialled: `carry` sends to the endpoint.
    with openai.OpenAI(
        api_key="unused", base_url="http://localhost/v1", max_retries=0, http_client=carrier
    ) as client:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                text = _responses(client, body) if path == "/v1/responses" else _chat(client, body)
        # The package does not validate replies, so a strange one can make it raise anything.
        except Exception as cause:
            if not exchanges:
                raise
            if not isinstance(cause, openai.APIStatusError):
                exchanges[0].reply.faults.append(
                    f"the openai client raised {type(cause).__name__} on the reply"
                )
            return exchanges[0]
    if exchanges[0].reply.text.strip() and not text.strip():
        exchanges[0].reply.faults.append("the openai client finds no answer in the reply")
    return exchanges[0]


def _call(create: Callable[..., Any], body: Mapping[str, Any]) -> Any:
    known = inspect.signature(create).parameters.keys() - _NOT_FIELDS
    extra = {name: value for name, value in body.items() if name not in known}
    return create(
        **{name: value for name, value in body.items() if name in known}, extra_body=extra
    )


def _chat(client: openai.OpenAI, body: Mapping[str, Any]) -> str:
    result = _call(client.chat.completions.create, body)
    if not body.get("stream"):
        message = result.choices[0].message
        return str(message.content or message.refusal or "")
    deltas = (choice.delta for chunk in result for choice in chunk.choices or ())
    return "".join(delta.content or delta.refusal or "" for delta in deltas if delta)


def _responses(client: openai.OpenAI, body: Mapping[str, Any]) -> str:
    result = _call(client.responses.create, body)
    if not body.get("stream"):
        messages = (item for item in result.output if item.type == "message")
        parts = (part for message in messages for part in message.content)
        return str(result.output_text) or "".join(getattr(part, "refusal", "") for part in parts)
    spoken = ("response.output_text.delta", "response.refusal.delta")
    return "".join(event.delta for event in result if event.type in spoken)
