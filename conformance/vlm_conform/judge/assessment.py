"""What the judge is told about a request, and what it concludes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct

from vlm_conform.catalog.model import Expect
from vlm_conform.media.content import Content
from vlm_conform.vocabulary import Kind

# Past this cap an open question gets a long answer, in which a small model may ramble.
SHORT_ANSWER_TOKENS = 64

Skill = Literal["reads", "stays-coherent", "stops", "contains", "repeats"]


class Span(Struct, frozen=True):
    start: int
    end: int
    label: str


class Finding(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    message: str
    evidence: tuple[str, ...] = ()


class Brief(Struct, frozen=True, kw_only=True):
    """All that judging needs to know of a request, so a recorded one can be judged again."""

    expect: Expect
    reads: dict[str, Content] = {}
    shown: tuple[str, ...] = ()
    """The content of every card in the request."""
    prompt: str = ""
    options: dict[str, Any] = {}
    cap: int | None = None
    long_answer: bool = False
    model_thinks: bool = False
    """Seen in calibration. Some routes spend tokens on thinking and do not show it."""
    dialect: str = "chat"
    may_decline: bool = False
    image_count: int = 0
    own_pictures: bool = False
    """A user's picture may show anything, an error message too."""
    textless: bool = False
    """There are pictures, and all are of one colour."""
    large_input: bool = False
    by_url: bool = False
    uncertain_overflow: int | None = None
    """Tokens sent to overflow a context of unknown length."""


@dataclass(frozen=True)
class Trial:
    """A check that a weak model can miss too, so a miss alone blames nobody."""

    skill: Skill
    hit: bool
    miss: Finding
    image: str = ""
    content: str = ""
    seen: bool = False
    """The answer holds the card's content or a slip of it, so the pixels arrived."""


@dataclass
class Assessment:
    findings: list[Finding] = field(default_factory=list)
    """Hard evidence against the server."""
    trials: list[Trial] = field(default_factory=list)
    marks: dict[int, list[Span]] = field(default_factory=dict)
    """Garbage in each choice's answer."""
    excused: list[Finding] = field(default_factory=list)
    """Garbage that the request brought on itself."""
    declined: str | None = None
    unjudged: str | None = None
    doubt: str | None = None
    grave: bool = False
    """The server may be dead or wedged."""

    def find(self, kind: Kind, message: str, *evidence: str) -> None:
        self.findings.append(Finding(kind, message, evidence))

    @property
    def clean(self) -> bool:
        setback = self.findings or self.excused or self.declined or self.unjudged or self.doubt
        return not setback and all(trial.hit for trial in self.trials)
