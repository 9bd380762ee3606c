"""The results document. Its published JSON Schema is generated from these types.

Released files must keep opening: add fields with defaults, and never rename or remove one.
"""

from typing import Literal

from msgspec import Struct, field

from vlm_conform.judge.assessment import Finding, Span
from vlm_conform.vocabulary import Level, Suite, Verdict

FORMAT = 1

Role = Literal["case", "control", "experiment", "health"]
Standing = Literal["new", "known", "changed", "expired", "fixed", "lost"]


class ImageRecord(Struct, kw_only=True, omit_defaults=True):
    name: str
    sha256: str
    mime: str
    """The true type; `declared_mime` is set if the request said otherwise."""
    declared_mime: str | None = None
    width: int
    height: int
    mode: str = ""
    bytes: int
    shows: str | None = None
    by_url: bool = False
    own: bool = False
    """The user's own picture, which has a thumbnail only on request."""
    thumbnail: str | None = None


class Answer(Struct, kw_only=True, omit_defaults=True):
    text: str
    reasoning: str = ""
    tool_calls: list[str] = field(default_factory=list)
    finish: str | None = None
    marks: list[Span] = field(default_factory=list)
    """Garbage, as offsets into `text` in code points."""


class ExchangeRecord(Struct, kw_only=True, omit_defaults=True):
    role: Role
    attempt: int
    request: int
    """Its number within the attempt, from 1."""
    ok: bool
    path: str
    stream: bool = False
    together: bool = False
    prompt: str
    images: list[ImageRecord] = field(default_factory=list)
    expected: str
    status: int | None = None
    ending: str = "complete"
    answers: list[Answer] = field(default_factory=list)
    error: str | None = None
    started: float
    """Seconds since the case's first request."""
    seconds: float
    token_times: list[float] = field(default_factory=list)
    """Seconds since this request began."""
    keep_alives: int = 0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None


class Rate(Struct, frozen=True):
    failed: int
    tries: int


class Diagnosis(Struct, kw_only=True, omit_defaults=True):
    signature: str
    cause: str
    remedy: str
    source: str
    confirmed: bool = False
    experiment: str | None = None
    """What was tried, and what came of it."""


class Reproduction(Struct, kw_only=True):
    folder: str
    """Relative to the report folder, from which `curl` runs."""
    curl: str
    bug_report: str


class CacheEvidence(Struct, frozen=True):
    active: bool
    detail: str


class CaseResult(Struct, kw_only=True, omit_defaults=True):
    id: str
    title: str = ""
    level: Level
    suite: Suite = Suite.STANDARD
    why: str = ""
    sources: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    verdict: Verdict
    findings: list[Finding]
    reason: str = ""
    """Why the verdict is unsupported, inconclusive or blocked."""
    blocked_by: str | None = None
    flaky: bool = False
    rate: Rate | None = None
    control: Rate | None = None
    diagnosis: Diagnosis | None = None
    notes: list[str] = field(default_factory=list)
    log: list[str] = field(default_factory=list)
    cache: CacheEvidence | None = None
    measurements: dict[str, float] = field(default_factory=dict)
    exchanges: list[ExchangeRecord] = field(default_factory=list)
    reproduction: Reproduction | None = None
    requests: int = 0
    seconds: float = 0.0
    gates: bool = False
    baseline: Standing | None = None
    baseline_note: str = ""

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]


class Server(Struct, kw_only=True):
    endpoint: str
    family: str
    version: str | None = None
    model: str
    context_length: int | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.family, self.version)))


class Selection(Struct, kw_only=True):
    suite: Suite
    keyword: str | None = None
    shard: tuple[int, int] | None = None
    destructive: bool = False
    left_out: int = 0
    """Cases that would have run with --destructive."""
    catalogue: str = ""
    """A digest of what the catalogue sends and checks."""


class Gate(Struct, kw_only=True):
    exit_code: int = 3
    summary: str = ""
    reasons: list[str] = field(default_factory=list)
    """What gates beyond single cases."""
    strict: bool = False
    expect_cache: bool = False
    baseline: str | None = None


class Results(Struct, kw_only=True):
    format: int
    tool_version: str
    started: str
    """ISO 8601, in UTC."""
    seconds: float
    seed: int
    simulated: bool = False
    interrupted: bool = False
    stopped: str | None = None
    """Why the run ended before every case was judged."""
    server: Server
    selection: Selection
    requests: int = 0
    notes: list[str] = field(default_factory=list)
    gate: Gate = field(default_factory=Gate)
    cases: list[CaseResult]

    def count(self, verdict: Verdict) -> int:
        return sum(case.verdict is verdict for case in self.cases)
