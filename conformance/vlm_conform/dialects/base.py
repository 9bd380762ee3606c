"""What every dialect provides, and the parts of reading a reply that they share."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from vlm_conform.dialects.neutral import (
    Choice,
    Media,
    NotExpressibleError,
    Reply,
    Request,
    ToolCall,
)

T = TypeVar("T")
Json = dict[str, Any]

MAX_CHOICES = 128
# About 65,000 tokens. The detectors would need minutes for all the text that a reply can hold.
MAX_JUDGED_CHARACTERS = 2**18
_MAX_COMPLAINTS = 10
# Past this, an integer does not survive JSON readers that use doubles.
MAX_INTEGER = 2**53
_THINKING_TAGS = (
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
)
_TYPE_NAMES = {
    str: "a string",
    int: "an integer",
    list: "an array",
    dict: "an object",
    bool: "a boolean",
}


@dataclass(frozen=True)
class RawPrompting:
    """What a route without a chat template needs to know of its server."""

    marker: str = "<__media__>"
    apply_template: Callable[[Json], str | None] = lambda body: None


class Reader(ABC):
    """Builds a Reply from a body, or from a stream's events. No JSON value makes it raise."""

    def __init__(self, *, streamed: bool) -> None:
        self.streamed = streamed
        self.reply = Reply()
        self.ended = False
        """The stream said that it is over."""
        self.characters = 0
        self.pieces = 0
        self._texts: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._call_names: defaultdict[tuple[int, int], list[str]] = defaultdict(list)

    def feed(self, value: object) -> None:
        if not isinstance(value, dict):
            self.fault("the reply is not a JSON object")
        elif (error := error_text(value)) is not None:
            self.reply.error = error
            if isinstance(partial := value.get("partial_response"), dict):
                self.read(partial)
        else:
            self.read(value)

    @abstractmethod
    def read(self, body: Json) -> None: ...

    def check_complete(self) -> None:
        """Called only when the server ended the reply itself, without an error."""
        if not self.reply.choices:
            self.fault("the reply holds no answer")
        elif any(choice.finish is None for choice in self.reply.choices.values()):
            complain = self.fault if self.streamed and not self.ended else self.blemish
            complain("the reply ended without a finish reason")

    def so_far(self) -> list[str]:
        return ["".join(pieces) for pieces in self._texts.values()]

    def close(self) -> Reply:
        for index, choice in self.reply.choices.items():
            thought, choice.text = split_thinking("".join(self._texts[index, "text"]))
            choice.reasoning = "".join(self._texts[index, "reasoning"]) + thought
            for position, call in choice.tool_calls.items():
                call.name = "".join(self._call_names[index, position])
                call.arguments = "".join(self._texts[index, f"call {position}"])
        if self.characters > MAX_JUDGED_CHARACTERS:
            _clip(self.reply)
        return self.reply

    def choice(self, index: int = 0) -> Choice:
        if not 0 <= index < MAX_CHOICES:
            self.fault(f"a choice has an index outside 0 to {MAX_CHOICES - 1}")
            index = 0
        return self.reply.choices.setdefault(index, Choice())

    def say(self, text: str | None, index: int = 0, channel: str = "text") -> None:
        self.choice(index)
        if text:
            self._texts[index if index in self.reply.choices else 0, channel].append(text)
            self._advance(text)

    def call(self, position: int, name: str | None, arguments: str | None, index: int = 0) -> None:
        position %= MAX_CHOICES
        self.choice(index).tool_calls.setdefault(position, ToolCall())
        if name:
            self._call_names[index if index in self.reply.choices else 0, position].append(name)
            self._advance(name)
        self.say(arguments, index, f"call {position}")

    def get(self, body: Mapping[str, Any] | None, key: str, kind: type[T]) -> T | None:
        """A field that may be absent or null, and must otherwise have this type."""
        value = body.get(key) if body else None
        if type(value) is int and abs(value) >= MAX_INTEGER:
            self.fault(f"'{key}' is too large a number")
            return None
        if value is None or type(value) is kind:
            return value
        self.fault(f"'{key}' is not {_TYPE_NAMES[kind]}")
        return None

    def objects(self, body: Mapping[str, Any] | None, key: str) -> list[Json]:
        items = self.get(body, key, list) or []
        if not all(isinstance(item, dict) for item in items):
            self.fault(f"'{key}' holds a value that is not an object")
        return [item for item in items if isinstance(item, dict)]

    def require(self, body: Json, **kinds: type) -> None:
        for key, kind in kinds.items():
            if type(body.get(key)) is not kind:
                self.blemish(f"'{key}' is missing or is not {_TYPE_NAMES[kind]}")

    def fault(self, message: str) -> None:
        _note(self.reply.faults, message)

    def blemish(self, message: str) -> None:
        _note(self.reply.blemishes, message)

    def _advance(self, text: str) -> None:
        self.pieces += 1
        self.characters += len(text)


class Dialect(ABC):
    path: ClassVar[str]
    """From the server's root. `/v1` stands for the endpoint's own API prefix."""
    reader: ClassVar[type[Reader]]
    line_delimited: ClassVar[bool] = False
    """Streams are lines of JSON, not server-sent events."""

    @abstractmethod
    def encode(self, request: Request, raw: RawPrompting) -> Json: ...


def _clip(reply: Reply) -> None:
    """Each text keeps an equal share, so that a flood in one does not hide another."""
    calls = [call for choice in reply.choices.values() for call in choice.tool_calls.values()]
    share = MAX_JUDGED_CHARACTERS // (len(reply.choices) + len(calls)) // 2
    for choice in reply.choices.values():
        choice.text, choice.reasoning = choice.text[:share], choice.reasoning[:share]
    for call in calls:
        call.name, call.arguments = call.name[:share], call.arguments[:share]
    reply.clipped = True


def error_text(body: Json) -> str | None:
    """The message of an error body in any server's shape; None if the body is no error."""
    error = body.get("error")
    if isinstance(error, dict) and error:
        return str(error["message"]) if isinstance(error.get("message"), str) else _flat(error)
    if error:
        return _flat(error)
    if "error" in (body.get("object"), body.get("type")) or "partial_response" in body:
        return _flat(body.get("message", ""))
    return None


def _flat(value: object) -> str:
    try:
        return str(value)
    except RecursionError:
        return "(a value nested too deeply to show)"


def split_thinking(text: str) -> tuple[str, str]:
    """Thinking that a server left in the answer, and the answer. A template may have opened the
    tag already, and a token cap may come before it closes."""
    for opening, closing in _THINKING_TAGS:
        thought, closed, answer = text.partition(closing)
        inside = thought.lstrip().removeprefix(opening)
        if closed:
            # Hybrid models write an empty pair of tags when they do not think.
            return inside if inside.strip() else "", answer.lstrip()
        if text.lstrip().startswith(opening):
            return inside or " ", ""
    return "", text


def renamed(options: Mapping[str, Any], names: Mapping[str, str]) -> Json:
    """Options under another API's names. Only Chat Completions takes a lone stop string."""
    return {
        names.get(name, name): [value] if name == "stop" and isinstance(value, str) else value
        for name, value in options.items()
    }


def inline_image(piece: object) -> str:
    """Bare base64, for routes that take nothing else."""
    if not isinstance(piece, Media) or piece.kind != "image" or piece.asset.url:
        raise NotExpressibleError("this route takes only text and inline images")
    return piece.asset.base64()


def _note(complaints: list[str], message: str) -> None:
    if message not in complaints and len(complaints) < _MAX_COMPLAINTS:
        complaints.append(message)
