"""Healthy replies in each dialect, and the means to send, read and judge them."""

import copy
import json
from collections.abc import Iterator
from typing import Any

from vlm_conform.catalog.model import Expect
from vlm_conform.dialects import DIALECTS
from vlm_conform.dialects.neutral import Reply
from vlm_conform.judge.answers import assess
from vlm_conform.judge.assessment import Assessment, Brief
from vlm_conform.transport.body import feed_payload
from vlm_conform.transport.client import Client
from vlm_conform.transport.exchange import Exchange
from vlm_conform.transport.watchdog import Deadlines
from wire.raw_server import EVENTS, event, head

ANSWER = "It says DRAGON."
# Long enough never to pass on a loaded machine.
PATIENT = Deadlines.within(60)
MODELS = {"data": [{"id": "tiny-vlm"}]}
WRONG_VALUES = (None, True, -1, 10**400, 1.5, "text", "\ud800", [], [None], [[1]], {}, {"a": {}})

_ENVELOPE = {"id": "c1", "created": 1, "model": "tiny-vlm"}
_CHAT_USAGE = {
    "prompt_tokens": 80,
    "completion_tokens": 5,
    "total_tokens": 85,
    "prompt_tokens_details": {"cached_tokens": 64},
    "completion_tokens_details": {"reasoning_tokens": 0},
}
_RESPONSE = {
    "id": "r1",
    "model": "tiny-vlm",
    "status": "completed",
    "error": None,
    "incomplete_details": None,
    "output": [{"type": "message", "content": [{"type": "output_text", "text": ANSWER}]}],
    "usage": {"input_tokens": 80, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 0}},
}
_OLLAMA_END = {
    "model": "tiny-vlm",
    "done": True,
    "done_reason": "stop",
    "prompt_eval_count": 80,
    "eval_count": 5,
}
_COMPLETION_END = {
    "stop": True,
    "stop_type": "eos",
    "tokens_evaluated": 80,
    "tokens_predicted": 5,
    "timings": {"cache_n": 0},
}
_PIECES = ("It says", " DRAGON.")


def completion(text: str | None = ANSWER, finish: str = "stop", **fields: Any) -> dict[str, Any]:
    message = {"role": "assistant", "content": text, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish, "logprobs": None}
    return _ENVELOPE | {"object": "chat.completion", "choices": [choice], "usage": _CHAT_USAGE}


def chunk(text: str | None = None, finish: str | None = None, **fields: Any) -> dict[str, Any]:
    choice = {"index": 0, "delta": {"content": text, **fields}, "finish_reason": finish}
    return _ENVELOPE | {"object": "chat.completion.chunk", "choices": [choice]}


def chat_stream(*texts: str) -> bytes:
    events = [*map(chunk, texts), chunk(finish="stop"), b"[DONE]"]
    return head(200, EVENTS) + b"".join(map(event, events))


BODIES: dict[str, Any] = {
    "chat": completion(),
    "responses": _RESPONSE,
    "messages": {
        "id": "m1",
        "type": "message",
        "model": "tiny-vlm",
        "content": [{"type": "text", "text": ANSWER}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 16, "cache_read_input_tokens": 64, "output_tokens": 5},
    },
    "ollama": _OLLAMA_END | {"message": {"role": "assistant", "content": ANSWER}},
    "ollama-generate": _OLLAMA_END | {"response": ANSWER},
    "completion": _COMPLETION_END | {"content": ANSWER},
    "completion-legacy": _COMPLETION_END | {"content": ANSWER},
}
_COMPLETION_STREAM = [*({"content": text, "stop": False} for text in _PIECES), _COMPLETION_END]
STREAMS: dict[str, list[Any]] = {
    "chat": [
        *map(chunk, _PIECES),
        chunk(finish="stop"),
        chunk() | {"choices": [], "usage": _CHAT_USAGE},
    ],
    "responses": [
        {"type": "response.created", "response": {"id": "r1"}},
        *({"type": "response.output_text.delta", "delta": text} for text in _PIECES),
        {"type": "response.completed", "response": _RESPONSE},
    ],
    "messages": [
        {"type": "message_start", "message": {"usage": {"input_tokens": 80, "output_tokens": 0}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": {"text": text}} for text in _PIECES),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"input_tokens": 0, "output_tokens": 5},
        },
        {"type": "message_stop"},
    ],
    "ollama": [
        *({"model": "m", "done": False, "message": {"content": text}} for text in _PIECES),
        _OLLAMA_END,
    ],
    "ollama-generate": [
        *({"model": "m", "done": False, "response": text} for text in _PIECES),
        _OLLAMA_END,
    ],
    "completion": _COMPLETION_STREAM,
    "completion-legacy": _COMPLETION_STREAM,
}


def stream_of(dialect: str, events: list[Any]) -> bytes:
    if DIALECTS[dialect].line_delimited:
        return head(200) + "".join(json.dumps(value) + "\n" for value in events).encode()
    ending = [b"[DONE]"] if dialect == "chat" else []
    return head(200, EVENTS) + b"".join(map(event, [*events, *ending]))


def with_wrong_values(value: Any) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    """Each place in a JSON value with each wrong value: the place, that value and the whole."""
    for wrong in WRONG_VALUES:
        yield (), wrong, wrong
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for place, wrong, child in with_wrong_values(value[key]):
                changed = copy.copy(value)
                changed[key] = child
                yield (key, *place), wrong, changed


def read(dialect: str, *values: Any, stream: bool = False) -> Reply:
    """What the client makes of these values, without a connection."""
    reader = DIALECTS[dialect].reader(streamed=stream)
    for value in values:
        feed_payload(json.dumps(value).encode(), reader, "the reply")
    return reader.close()


def ask(
    client: Client, dialect: str = "chat", *, stream: bool = False, deadlines: Deadlines = PATIENT
) -> Exchange:
    return client.generate(DIALECTS[dialect], b"{}", deadlines, stream=stream)


def judged(exchange: Exchange, expect: Expect | None = None, **facts: Any) -> Assessment:
    return assess(Brief(expect=expect or Expect(), **facts), exchange, lambda number: None)


def findings(exchange: Exchange, expect: Expect | None = None, **facts: Any) -> str:
    found = judged(exchange, expect, **facts).findings
    return "\n".join(f"{finding.kind}: {finding.message}" for finding in found)
