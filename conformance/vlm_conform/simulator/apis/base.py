"""What every API provides."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeVar

from vlm_conform.simulator.job import Answer, HttpError, Job, Json, Token
from vlm_conform.simulator.machine import Options

T = TypeVar("T")


class Api(ABC):
    """Reads one request's body, and writes its reply."""

    route: ClassVar[str]
    stream_type: ClassVar[str] = "text/event-stream"
    keep_alive: ClassVar[str] = ": keep-alive\n\n"
    stream_end: ClassVar[str] = ""

    def __init__(self, body: Json, setup: Options) -> None:
        self.body = body
        self.setup = setup
        self.created = int(time.time())

    @abstractmethod
    def job(self) -> Job: ...

    @abstractmethod
    def whole(self, answer: Answer) -> Json: ...

    @abstractmethod
    def events(self, answer: Answer, tokens: Iterator[Token]) -> Iterator[Json]: ...

    def framed(self, event: Json) -> str:
        return f"data: {json.dumps(event)}\n\n"

    @staticmethod
    def error(error: HttpError) -> Json:
        kind = "invalid_request_error" if error.status < 500 else "server_error"
        return {"error": {"message": error.message, "type": kind, "param": None, "code": None}}


def field(holder: object, name: str, kind: type[T]) -> T:
    value = holder.get(name) if isinstance(holder, dict) else None
    if not isinstance(value, kind):
        raise HttpError(400, f"'{name}' is missing or has the wrong type")
    return value


def optional(holder: object, name: str, kind: type[T]) -> T | None:
    absent = isinstance(holder, dict) and holder.get(name) is None
    return None if absent else field(holder, name, kind)


def listed(content: object) -> list[Any]:
    """Content as a list of parts, however it was given."""
    if isinstance(content, list):
        return content
    if content is None or isinstance(content, str):
        return [{"type": "text", "text": content or ""}]
    raise HttpError(400, "'content' must be a string or an array")


def renamed(options: Json, names: Mapping[str, str]) -> Json:
    return {names.get(name, name): value for name, value in options.items()}


def named_event(event: Json) -> str:
    return f"event: {event.get('type', 'error')}\ndata: {json.dumps(event)}\n\n"
