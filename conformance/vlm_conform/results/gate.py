"""Decides which cases gate, and the exit code."""

from collections.abc import Callable

from vlm_conform.catalog.model import CALIBRATION
from vlm_conform.results.model import CaseResult, Gate, Results
from vlm_conform.text import counted
from vlm_conform.vocabulary import GATES_AT_EVERY_LEVEL, ExitCode, Kind, Level, Verdict

_UNJUDGED = (Verdict.BLOCKED, Verdict.INCONCLUSIVE)
# A dying server breaks the connection on one day, and its proxy answers 502 on another.
_SYMPTOMS_OF_A_CRASH = {Kind.PROTOCOL, Kind.HTTP_ERROR}


def failure_kinds(case: CaseResult) -> frozenset[Kind]:
    """The way in which a case fails, as baselines and diffs compare it."""
    kinds = frozenset(finding.kind for finding in case.findings)
    return kinds - _SYMPTOMS_OF_A_CRASH if Kind.CRASH in kinds else kinds


def fails_gate(case: CaseResult, *, strict: bool) -> bool:
    """Before any baseline."""
    always = any(finding.kind in GATES_AT_EVERY_LEVEL for finding in case.findings)
    return case.verdict is Verdict.FAIL and (strict or always or case.level is Level.REQUIRED)


def decide(
    results: Results,
    *,
    strict: bool,
    expect_cache: bool,
    gates: Callable[[CaseResult], bool] | None = None,
    unchecked: str | None = None,
) -> None:
    """Fill in each case's `gates`, and the run's `gate`. A baseline brings its own `gates`,
    and says in `unchecked` which of its passes this run could not check."""
    for case in results.cases:
        case.gates = gates(case) if gates else fails_gate(case, strict=strict)
    gate = results.gate = Gate(strict=strict, expect_cache=expect_cache)
    evidence = [case.cache.active for case in results.cases if case.cache]
    # A shard that was dealt no cache case leaves the question to the merge.
    if expect_cache and not any(evidence) and (evidence or not results.selection.shard):
        gate.reasons.append("--expect-cache is set, and no cache case saw a prefix cache hit")
    gate.exit_code, gate.summary = _outcome(results, unchecked)


def why_unjudged(results: Results) -> str | None:
    """Why the run cannot pass even if none of its cases gates."""
    if results.interrupted:
        return "the run was interrupted"
    return results.stopped or why_nothing_was_judged(results) or _why_too_little(results)


def why_nothing_was_judged(results: Results) -> str | None:
    others = [case for case in results.cases if case.id != CALIBRATION]
    failed = any(case.id == CALIBRATION and case.verdict is Verdict.FAIL for case in results.cases)
    if failed and (not others or any(case.blocked_by == CALIBRATION for case in others)):
        return f"{CALIBRATION} failed, and the other cases depend on it"
    if all(case.verdict in _UNJUDGED for case in others or results.cases):
        return "no case could be judged"
    return None


def _why_too_little(results: Results) -> str | None:
    # Neither calibration nor a case that does not apply makes up for unjudged cases.
    required = [
        case
        for case in results.cases
        if case.level is Level.REQUIRED
        and case.id != CALIBRATION
        and case.verdict is not Verdict.UNSUPPORTED
    ]
    unjudged = sum(case.verdict in _UNJUDGED for case in required)
    if unjudged * 2 > len(required):
        return f"{unjudged} of {len(required)} required cases prove nothing"
    return None


def _outcome(results: Results, unchecked: str | None) -> tuple[ExitCode, str]:
    if results.interrupted:
        return ExitCode.INTERRUPTED, "Interrupted: the run is incomplete"
    if gating := sum(case.gates for case in results.cases):
        return ExitCode.FAILED, f"Gate failed on {counted(gating, 'case')}"
    if reason := results.stopped or why_nothing_was_judged(results):
        return ExitCode.UNJUDGED, f"Not judged: {reason}"
    if results.gate.reasons:
        return ExitCode.FAILED, f"Gate failed: {results.gate.reasons[0]}"
    if reason := _why_too_little(results) or unchecked:
        return ExitCode.UNJUDGED, f"Not judged: {reason}"
    known = sum(case.baseline == "known" for case in results.cases)
    excused = f", with {counted(known, 'known failure')}" if known else ""
    return ExitCode.PASSED, f"Gate passed{excused}"
