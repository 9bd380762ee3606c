"""What changed between two runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from vlm_conform.results.drift import drifts
from vlm_conform.results.gate import failure_kinds, why_unjudged
from vlm_conform.results.lineup import line_up
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.text import counted, excerpt
from vlm_conform.vocabulary import GATES_AT_EVERY_LEVEL, ExitCode, Kind, Verdict


class Group(Enum):
    """In the order of the reports, with their headings."""

    REGRESSION = "Regressions"
    FIX = "Fixes"
    SUPPORT = "Newly supported"
    OTHER = "Other changes"
    UNCOMPARED = "Not compared"


@dataclass(frozen=True)
class Change:
    group: Group
    id: str
    what: str
    old: CaseResult | None
    new: CaseResult | None

    @property
    def before(self) -> str:
        return _outcome(self.old)

    @property
    def after(self) -> str:
        return _outcome(self.new)

    @property
    def detail(self) -> str:
        """Why the new run has its verdict, beginning with what the old one did not find."""
        if self.new is None:
            return ""
        seen = failure_kinds(self.old) if self.old else frozenset()
        findings = sorted(self.new.findings, key=lambda finding: finding.kind in seen)
        return excerpt(findings[0].message if findings else self.new.reason, 300)


@dataclass(frozen=True)
class Diff:
    old: str
    new: str
    """The two runs, in a line each."""
    warnings: list[str]
    changes: list[Change]
    exit_code: ExitCode
    counts: str
    summary: str

    def groups(self) -> Iterator[tuple[Group, list[Change]]]:
        for group in Group:
            if changes := [change for change in self.changes if change.group is group]:
                yield group, changes


def compare(old: Results, new: Results) -> Diff:
    pairs = line_up([new, old])
    changes = [
        Change(group, after.id if after else name, what, before, after)
        for name, (after, before) in pairs.items()
        for group, what in _change(before, after)
    ]
    compared = len(pairs) - sum(change.group is Group.UNCOMPARED for change in changes)
    regressions = sum(change.group is Group.REGRESSION for change in changes)
    if regressions:
        exit_code, summary = ExitCode.FAILED, counted(regressions, "regression")
    elif reason := why_unjudged(new):
        exit_code, summary = ExitCode.UNJUDGED, f"The new run was not judged: {excerpt(reason)}"
    elif not compared:
        exit_code, summary = ExitCode.UNJUDGED, "Not judged: no case ran in both"
    else:
        exit_code, summary = ExitCode.PASSED, "No regression"
    counts = f"{counted(compared, 'case')} compared, {len(pairs) - len(changes)} unchanged"
    warnings = list(_warnings(old, new))
    return Diff(_described(old), _described(new), warnings, changes, exit_code, counts, summary)


def _change(old: CaseResult | None, new: CaseResult | None) -> Iterator[tuple[Group, str]]:
    """At most one."""
    if old is None or new is None or Verdict.BLOCKED in (old.verdict, new.verdict):
        yield Group.UNCOMPARED, ""
        return
    match old.verdict, new.verdict:
        case Verdict.PASS, Verdict.PASS:
            if moves := list(drifts(old.measurements, new.measurements)):
                worse = any(move.direction == "worse" for move in moves)
                what = "; ".join(move.message for move in moves)
                yield Group.REGRESSION if worse else Group.OTHER, what
        case Verdict.FAIL, Verdict.FAIL:
            yield from _change_of_failure(failure_kinds(old), failure_kinds(new))
        case _, Verdict.FAIL:
            yield Group.REGRESSION, "new failure"
        case Verdict.PASS, Verdict.UNSUPPORTED:
            yield Group.REGRESSION, "support lost"
        case Verdict.FAIL, Verdict.PASS:
            yield Group.FIX, "passed this time, and was flaky" if old.flaky else "fixed"
        case Verdict.FAIL, Verdict.UNSUPPORTED:
            yield Group.FIX, "now declined cleanly"
        case Verdict.UNSUPPORTED, Verdict.PASS:
            yield Group.SUPPORT, "support gained"
        case before, after if before is not after:
            # One side is inconclusive, which speaks of the model and not of the server.
            yield Group.OTHER, "no longer proved" if after is Verdict.INCONCLUSIVE else "now judged"


def _change_of_failure(old: frozenset[Kind], new: frozenset[Kind]) -> Iterator[tuple[Group, str]]:
    milder = old & GATES_AT_EVERY_LEVEL and not new & GATES_AT_EVERY_LEVEL
    if new - old and not milder:
        yield Group.REGRESSION, "fails in a new way"
    elif new != old:
        yield Group.OTHER, "still fails, less badly"


def _outcome(case: CaseResult | None) -> str:
    if case is None:
        return "not run"
    if case.verdict is not Verdict.FAIL:
        return str(case.verdict)
    return f"fail ({', '.join([*sorted(failure_kinds(case)), *['flaky'] * case.flaky])})"


def _described(results: Results) -> str:
    server = results.server
    simulated = " (simulated)" if results.simulated else ""
    return excerpt(f"{server.name}{simulated}, model {server.model}, {results.started}", 300)


def _warnings(old: Results, new: Results) -> Iterator[str]:
    if old.server.model != new.server.model:
        yield (
            f"The model differs ({excerpt(old.server.model)}, then {excerpt(new.server.model)}), "
            "so a change may be the model's."
        )
    if old.selection.catalogue != new.selection.catalogue:
        yield "The catalogue differs, so a case may have changed in what it sends or checks."
    for side, results in (("old", old), ("new", new)):
        if reason := why_unjudged(results):
            yield f"The {side} run is incomplete: {excerpt(reason, 300)}."
