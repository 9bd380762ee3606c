"""Requests and replies in no particular API's words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from vlm_conform.media.asset import Asset

# The call that a message in the role `tool` answers.
TOOL_NAME = "take_screenshot"
TOOL_CALL_ID = "call00001"
# Some chat templates fail on a message with no text.
TOOL_CALL_TEXT = "I will take one."
TOOL_DESCRIPTION = "Take a picture of the screen."
TOOL_PARAMETERS: dict[str, Any] = {"type": "object", "properties": {}}


class NotExpressibleError(Exception):
    """The dialect has no way to say this request."""


@dataclass(frozen=True)
class Media:
    kind: Literal["image", "video"]
    asset: Asset
    detail: str | None = None
    uuid: str | None = None


@dataclass(frozen=True)
class Verbatim:
    part: dict[str, Any]


Piece = str | Media | Verbatim


@dataclass(frozen=True)
class Turn:
    role: str
    pieces: tuple[Piece, ...]

    @property
    def text(self) -> str:
        return "".join(piece for piece in self.pieces if isinstance(piece, str))


@dataclass(frozen=True)
class Request:
    model: str
    turns: tuple[Turn, ...]
    options: Mapping[str, Any]
    """Body fields, under the names of Chat Completions."""
    stream: bool = False
    bare: bool = False
    """On a raw route, leave the chat template out."""

    def media(self) -> Iterator[Media]:
        return (piece for turn in self.turns for piece in turn.pieces if isinstance(piece, Media))

    @property
    def text(self) -> str:
        return "\n".join(turn.text for turn in self.turns)

    @property
    def cap(self) -> int | None:
        caps = (self.options.get(name) for name in ("max_completion_tokens", "max_tokens"))
        return next((cap for cap in caps if isinstance(cap, int)), None)


@dataclass
class ToolCall:
    name: str = ""
    arguments: str = ""


@dataclass
class Choice:
    text: str = ""
    reasoning: str = ""
    finish: str | None = None
    tool_calls: dict[int, ToolCall] = field(default_factory=dict)
    logprobs: list[object] = field(default_factory=list)


@dataclass
class Usage:
    prompt: int | None = None
    completion: int | None = None
    cached: int | None = None
    reasoning: int | None = None


@dataclass
class Reply:
    choices: dict[int, Choice] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    error: str | None = None
    clipped: bool = False
    """There was more text than can be judged promptly, and only the start of it is kept."""
    faults: list[str] = field(default_factory=list)
    """Breaches that leave a client without a usable answer."""
    blemishes: list[str] = field(default_factory=list)
    """Breaches of the API's document that most clients get over."""

    @property
    def text(self) -> str:
        return next((choice.text for choice in self.choices.values()), "")

    @property
    def is_thinking(self) -> bool:
        return bool(self.usage.reasoning) or any(c.reasoning for c in self.choices.values())
