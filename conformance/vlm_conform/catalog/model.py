"""A case, as its YAML file spells it. The shipped JSON Schema is generated from these types."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from vlm_conform.catalog.images import EmbedsSpec, ImageSpec, Spec
from vlm_conform.vocabulary import Kind, Level, Suite

CALIBRATION = "calibration/plain-card"
# Each other dialect's cases depend on this one's variation, which finds out if the route exists.
DIALECT_PROBE = "dialect/plain-card"

DialectName = Literal[
    "chat", "responses", "messages", "ollama", "ollama-generate", "completion", "completion-legacy"
]
# Those that the official `openai` package speaks.
OPENAI_DIALECTS = frozenset({"chat", "responses"})
CaseId = Annotated[
    str,
    Meta(
        pattern=r"^[a-z0-9][a-z0-9._-]*/[a-z0-9][a-z0-9._-]*$",
        max_length=120,
        description="An id is family/name in lower case, as in format/webp.",
    ),
]
RequestNumber = Annotated[int, Meta(ge=1, description="An earlier request of this case, from 1.")]


class Part(Spec, frozen=True):
    """One piece of a message other than plain text."""

    image: str | None = None
    detail: str | None = None
    uuid: str | None = None
    video: str | None = None
    embeds: EmbedsSpec | None = None
    ask: Annotated[str, Meta(description="The question that fits this card.")] | None = None
    filler: Annotated[int, Meta(ge=1, le=1_000_000)] | Literal["overflow"] | None = None
    marker: Literal["live"] | None = None
    raw: (
        Annotated[dict[str, Any], Meta(description="A part to send exactly as written.")] | None
    ) = None


Content = tuple[str | Part, ...]


class Message(Spec, frozen=True):
    """An earlier turn, under the key of its role."""

    system: Content | None = None
    user: Content | None = None
    assistant: Content | None = None
    tool: Content | None = None

    def turns(self) -> list[tuple[str, Content]]:
        roles = ((role, getattr(self, role)) for role in self.__struct_fields__)
        return [(role, content) for role, content in roles if content is not None]


class Expect(Spec, frozen=True):
    """What a step checks beyond the standing checks."""

    outcome: Literal["answer", "answer-if-supported", "refusal", "either"] = "answer"
    reads: tuple[str, ...] = ()
    first: Annotated[bool, Meta(description="Name that card before any other.")] = False
    contains: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    finish: Literal["stop", "length", "tool_calls"] | None = None
    shape: Literal["usable", "strict"] = "usable"
    garbage: Literal["fail", "diagnose"] = "fail"
    min_prompt_tokens: Annotated[int, Meta(ge=1)] | None = None
    more_tokens_than: RequestNumber | None = None
    same_tokens_as: RequestNumber | None = None
    same_answer_as: RequestNumber | None = None


class Step(Spec, frozen=True):
    """One request, or several sent `together`."""

    read: (
        Annotated[str, Meta(description="Short for: this card, its question, expect reads.")] | None
    ) = None
    system: Content | None = None
    messages: tuple[Message, ...] = ()
    user: Content | None = None
    follows: Annotated[bool, Meta(description="Go on with the last step's conversation.")] = False
    prompt: Literal["templated", "bare"] = "templated"
    stream: bool = False
    client: Literal["httpx", "openai"] = "httpx"
    options: Annotated[dict[str, Any], Meta(description="Body fields; null removes a default.")] = (
        field(default_factory=dict)
    )
    stop_at: (
        Annotated[RequestNumber, Meta(description="Take a stop string from that answer.")] | None
    ) = None
    abandon_after: (
        Annotated[int, Meta(ge=1, description="Hang up after so many pieces.")] | None
    ) = None
    expect: Expect = Expect()
    repeat: Annotated[int, Meta(ge=1, le=1000)] = 1
    fresh: Annotated[bool, Meta(description="Draw new content for each repeat.")] = False
    together: tuple["Step", ...] = ()

    def turns(self) -> list[tuple[str, Content]]:
        first = [("system", self.system)] if self.system is not None else []
        last = [("user", self.user)] if self.user is not None else []
        return [*first, *(turn for message in self.messages for turn in message.turns()), *last]

    def parts(self) -> Iterator[Part]:
        for _, content in self.turns():
            yield from (part for part in content if isinstance(part, Part))


class CaseFile(Spec, frozen=True, kw_only=True):
    """One case, after the variables of `vary` are filled in."""

    id: CaseId
    title: str = ""
    level: Level = Level.REQUIRED
    suite: Suite = Suite.SMOKE
    why: str = ""
    sources: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    vary: dict[str, Any] = field(default_factory=dict)
    twin: Annotated[
        dict[str, Any], Meta(description="The control's values for variables of `vary`.")
    ] = field(default_factory=dict)
    control: Literal["plain", "tokens", "none"] = "plain"
    dialects: Annotated[tuple[DialectName, ...], Meta(min_length=1)] = ("chat",)
    servers: Annotated[
        tuple[str, ...], Meta(description="Only these families have the feature.")
    ] = ()
    needs: tuple[str, ...] = ()
    despite: Annotated[
        tuple[Kind, ...], Meta(description="Run even if calibration failed so.")
    ] = ()
    exclusive: bool = False
    risky: Annotated[bool, Meta(description="Check afterwards that the server still works.")] = (
        False
    )
    destructive: bool = False
    procedure: Literal["calibration", "eye-chart", "image-tokens", "image-limit"] | None = None
    images: dict[str, ImageSpec] = field(default_factory=dict)
    steps: Annotated[tuple[Step, ...], Meta(min_length=1)]


class Script(Spec, frozen=True):
    """Steps with every shorthand spelt out. The steps of one round are sent together."""

    images: dict[str, ImageSpec]
    rounds: tuple[tuple[Step, ...], ...]

    @property
    def steps(self) -> list[Step]:
        return [step for steps in self.rounds for step in steps]


class Case(Spec, frozen=True):
    """One variation of a case file, ready to run."""

    id: str
    spec: CaseFile
    dialect: DialectName
    script: Script
    twin: Script | None
    needs: tuple[str, ...]
    aliases: tuple[str, ...]
    file: str
    line: int

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]

    @property
    def runs_alone(self) -> bool:
        spec = self.spec
        simultaneous = any(len(steps) > 1 for steps in self.script.rounds)
        return spec.exclusive or spec.destructive or spec.risky or simultaneous
