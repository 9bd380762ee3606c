"""A request and its answer, in no particular API's words."""

from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Channel = Literal["text", "thinking", "tool"]


class HttpError(Exception):
    """Ends a request with this status. `extra` goes into the error's body."""

    def __init__(self, status: int, message: str, **extra: object) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.extra = extra


@dataclass(frozen=True)
class Attachment:
    kind: Literal["image", "video", "embeds"]
    source: Any
    """A URL, a data URL or bare base64; for embeddings, possibly a mapping."""
    detail: str | None = None
    uuid: str | None = None


@dataclass(frozen=True)
class Message:
    role: str
    parts: tuple[str | Attachment, ...]

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def attachments(self) -> list[Attachment]:
        return [part for part in self.parts if isinstance(part, Attachment)]


@dataclass(frozen=True)
class Job:
    route: str
    model: str | None
    messages: tuple[Message, ...]
    options: Json
    """Body fields, under the names of Chat Completions."""
    stream: bool
    templated: bool = True
    """False for a raw prompt that lacks the model's chat template."""

    @property
    def text(self) -> str:
        return "\n".join(message.text for message in self.messages)

    @property
    def attachments(self) -> list[Attachment]:
        return [part for message in self.messages for part in message.attachments]


@dataclass(frozen=True)
class Token:
    text: str
    channel: Channel = "text"
    choice: int = 0


@dataclass
class Choice:
    tokens: list[Token] = field(default_factory=list)
    finish: str = "stop"

    def said(self, channel: Channel = "text") -> str:
        return "".join(token.text for token in self.tokens if token.channel == channel)


@dataclass
class Answer:
    """Grows as tokens are generated."""

    number: int
    model: str
    prompt_tokens: int = 0
    cached_tokens: int = 0
    tool: str | None = None
    choices: list[Choice] = field(default_factory=list)

    @property
    def completion_tokens(self) -> int:
        return sum(len(choice.tokens) for choice in self.choices)
