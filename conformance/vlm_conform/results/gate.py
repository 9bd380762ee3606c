"""Decides which cases gate, and the exit code."""

from vlm_conform.catalog.model import CALIBRATION
from vlm_conform.results.model import CaseResult, Gate, Results
from vlm_conform.text import counted
from vlm_conform.vocabulary import GATES_AT_EVERY_LEVEL, ExitCode, Level, Verdict

_UNJUDGED = (Verdict.BLOCKED, Verdict.INCONCLUSIVE)


def fails_gate(case: CaseResult, *, strict: bool) -> bool:
    """Before any baseline."""
    grave = any(finding.kind in GATES_AT_EVERY_LEVEL for finding in case.findings)
    return case.verdict is Verdict.FAIL and (strict or grave or case.level is Level.REQUIRED)


def decide(results: Results, *, strict: bool, expect_cache: bool) -> None:
    """Fill in each case's `gates`, and the run's `gate`."""
    for case in results.cases:
        case.gates = fails_gate(case, strict=strict)
    gate = results.gate = Gate(strict=strict, expect_cache=expect_cache)
    if expect_cache and not any(case.cache and case.cache.active for case in results.cases):
        gate.reasons.append("--expect-cache is set, and no cache case saw a prefix cache hit")
    gate.exit_code, gate.summary = _outcome(results)


def _outcome(results: Results) -> tuple[ExitCode, str]:
    gating = [case for case in results.cases if case.gates]
    # Calibration says little by itself, so it does not make up for unjudged cases.
    cases = [case for case in results.cases if case.id != CALIBRATION] or results.cases
    required = [case for case in cases if case.level is Level.REQUIRED]
    unjudged = sum(case.verdict in _UNJUDGED for case in required)
    if results.interrupted:
        return ExitCode.INTERRUPTED, "Interrupted: the run is incomplete"
    if gating:
        return ExitCode.FAILED, f"Gate failed on {counted(len(gating), 'case')}"
    if results.stopped:
        return ExitCode.UNJUDGED, f"Not judged: {results.stopped}"
    if all(case.verdict in _UNJUDGED for case in cases):
        return ExitCode.UNJUDGED, "Not judged: no case could be judged"
    if results.gate.reasons:
        return ExitCode.FAILED, f"Gate failed: {results.gate.reasons[0]}"
    if unjudged * 2 > len(required):
        return (
            ExitCode.UNJUDGED,
            f"Not judged: {unjudged} of {len(required)} required cases prove nothing",
        )
    return ExitCode.PASSED, "Gate passed"
