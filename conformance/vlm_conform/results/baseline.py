"""A baseline: what is known to fail, what passed, and how a case stands against that."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from vlm_conform.results.drift import drifts
from vlm_conform.results.gate import fails_gate, failure_kinds
from vlm_conform.results.model import CaseResult, Results, Standing
from vlm_conform.text import counted
from vlm_conform.vocabulary import Kind, Verdict

FORMAT = 1

Day = Annotated[
    str,
    Meta(
        pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$",
        description="Write the last day on which the entry holds as YEAR-MM-DD, as in 2030-01-31.",
    ),
]


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A known failure."""

    case: str
    kind: Annotated[tuple[Kind, ...], Meta(min_length=1)] | Kind
    reason: str = ""
    link: str = ""
    expires: Day | None = None
    flaky: Annotated[bool, Meta(description="The case may also pass.")] = False

    @property
    def kinds(self) -> frozenset[Kind]:
        return frozenset([self.kind] if isinstance(self.kind, Kind) else self.kind)

    @property
    def notes(self) -> list[str]:
        """What only a person can have written."""
        notes = (self.reason, self.link, self.expires and f"expires {self.expires}")
        return [note for note in notes if note]


class Baseline(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The failures that do not gate, and the passes and measurements that must not be lost."""

    format: Literal[1] = 1
    model: str = ""
    failures: tuple[Entry, ...] = ()
    passed: tuple[str, ...] = ()
    measurements: dict[str, dict[str, float]] = field(default_factory=dict)

    def entry(self, case_id: str) -> Entry | None:
        return next((entry for entry in self.failures if entry.case == case_id), None)


@dataclass(frozen=True)
class Ruling:
    standing: Standing | None
    gates: bool
    note: str = ""


def rule_on(case: CaseResult, baseline: Baseline, *, strict: bool, today: date) -> Ruling:
    entry = baseline.entry(case.id)
    if case.verdict is Verdict.FAIL:
        if entry:
            return _known_failure(case, entry, today)
        if case.id in baseline.passed:
            return Ruling("new", True, "It passed in the baseline.")
        return Ruling("new", fails_gate(case, strict=strict), "")
    if is_lost(case, baseline):
        return Ruling("lost", True, f"It passed in the baseline, and is now {case.verdict}.")
    changes = list(drifts(baseline.measurements.get(case.id, {}), case.measurements))
    drift = f"Against the baseline, {'; '.join(c.message for c in changes)}." if changes else ""
    if any(change.direction == "worse" for change in changes):
        return Ruling("lost", True, drift)
    if entry and _is_fixed(case):
        advice = "It is marked flaky, so it stays." if entry.flaky else "Remove its entry."
        note = f"The baseline expects {_listed(entry.kinds)}. {advice}"
        return Ruling("fixed", strict and not entry.flaky, note)
    return Ruling(None, False, drift)


def is_lost(case: CaseResult, baseline: Baseline) -> bool:
    return (
        case.verdict in (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE)
        and case.id in baseline.passed
        and baseline.entry(case.id) is None
    )


def why_unchecked(results: Results, baseline: Baseline) -> str | None:
    """A pass that is now blocked may be lost, unless a known failure is what blocks it."""
    known = {case.id for case in results.cases if case.baseline == "known"}
    blocked = [
        case
        for case in results.cases
        if case.verdict is Verdict.BLOCKED
        and case.id in baseline.passed
        and baseline.entry(case.id) is None
        and case.blocked_by not in known
    ]
    if not blocked:
        return None
    others = f" and {counted(len(blocked) - 1, 'other case')}" if blocked[1:] else ""
    return f"{blocked[0].id}{others} passed in the baseline, and could not be checked"


def updated(baseline: Baseline, results: Results) -> Baseline:
    """With the outcome of each case that ran. The order stays, and new cases go last."""
    ran = {case.id: case for case in results.cases if case.verdict is not Verdict.BLOCKED}
    entries: dict[str, Entry | None] = {entry.case: entry for entry in baseline.failures}
    passed, measurements = dict.fromkeys(baseline.passed, True), dict(baseline.measurements)
    for name, case in sorted(ran.items()):
        entries[name] = _updated_entry(entries.get(name), case)
        passed[name] = case.verdict is Verdict.PASS and entries[name] is None
        if _is_news(measurements.get(name, {}), case.measurements):
            measurements[name] = case.measurements
    return Baseline(
        model=results.server.model,
        failures=tuple(entry for entry in entries.values() if entry),
        passed=tuple(name for name, kept in passed.items() if kept),
        measurements=measurements,
    )


def _known_failure(case: CaseResult, entry: Entry, today: date) -> Ruling:
    notes = " | ".join(entry.notes)
    if other := failure_kinds(case) - entry.kinds:
        note = f"The baseline expects {_listed(entry.kinds)}, not {_listed(other)}. {notes}"
        return Ruling("changed", True, note.strip())
    if entry.expires and entry.expires < today.isoformat():
        return Ruling("expired", True, f"Its entry has expired: {notes}")
    return Ruling("known", False, notes)


def _updated_entry(entry: Entry | None, case: CaseResult) -> Entry | None:
    if case.verdict is not Verdict.FAIL:
        return None if entry and _is_fixed(case) and not entry.flaky else entry
    kinds = failure_kinds(case) | (entry.kinds if entry and entry.flaky else frozenset())
    kind = tuple(sorted(kinds)) if len(kinds) > 1 else min(kinds)
    if entry is None:
        return Entry(case=case.id, kind=kind, flaky=case.flaky)
    kind = entry.kind if kinds == entry.kinds else kind
    return replace(entry, kind=kind, flaky=entry.flaky or case.flaky)


def _is_news(old: dict[str, float], new: dict[str, float]) -> bool:
    """Noise is not recorded: it would churn the file, and let a loss creep in by small steps."""
    return bool(new) and (old.keys() != new.keys() or any(drifts(old, new)))


def _is_fixed(case: CaseResult) -> bool:
    return case.verdict in (Verdict.PASS, Verdict.UNSUPPORTED)


def _listed(kinds: frozenset[Kind]) -> str:
    return " or ".join(sorted(kinds))
