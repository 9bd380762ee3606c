"""Runs one case from its first request to its result."""

import time
from collections.abc import Callable

from msgspec import Struct

from vlm_conform.catalog.model import Case
from vlm_conform.results.model import CaseResult
from vlm_conform.runner.abandonment import after_abandoning
from vlm_conform.runner.artifacts import record_requests
from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.busy import always_turned_away
from vlm_conform.runner.calibration import calibrate, refusal_of_the_run
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.drift import count_image_tokens, read_eye_chart
from vlm_conform.runner.echoes import without_echoes
from vlm_conform.runner.evidence import exchange_records
from vlm_conform.runner.examination import examine
from vlm_conform.runner.experiments import investigate
from vlm_conform.runner.gauges import cache_evidence
from vlm_conform.runner.image_limit import find_image_limit
from vlm_conform.runner.line import Line
from vlm_conform.vocabulary import Verdict

# Cases that measure something follow a procedure of their own.
_PROCEDURES: dict[str | None, Callable[[Bench], Conclusion]] = {
    "calibration": calibrate,
    "eye-chart": read_eye_chart,
    "image-tokens": count_image_tokens,
    "image-limit": find_image_limit,
}


class Hearing(Struct, kw_only=True):
    """A case's result, before anyone has asked whether the server survived it."""

    result: CaseResult
    log_position: int
    grave: bool
    reached_server: bool
    needs_checkup: bool
    deaths: tuple[str, ...] = ()
    """The log's lines about a crash while the case ran, whoever caused it."""


def unheard(case: Case, verdict: Verdict, reason: str, blocked_by: str | None = None) -> CaseResult:
    spec = case.spec
    return CaseResult(
        id=case.id,
        title=spec.title,
        level=spec.level,
        suite=spec.suite,
        why=spec.why,
        sources=list(spec.sources),
        aliases=list(case.aliases),
        verdict=verdict,
        findings=[],
        reason=reason,
        blocked_by=blocked_by,
    )


def hear(
    line: Line, case: Case, cases_in_run: int, *, again: int = 0, suspected: bool = False
) -> Hearing:
    """A case that is heard `again` gets new content, so that no cache answers for the server.
    A `suspected` one has its requests saved even if it passes."""
    began, log_position = time.monotonic(), line.log.position()
    bench = Bench(line, case)
    bench.content_key += f"/again-{again}" if again else ""
    conclusion = _conclude(bench, cases_in_run)
    result = unheard(case, conclusion.verdict, conclusion.reason)
    result.findings, result.notes = conclusion.findings, conclusion.notes
    result.rate, result.control = conclusion.rate, conclusion.control
    result.cache, result.measurements = conclusion.cache, conclusion.measurements
    failed = result.verdict is Verdict.FAIL
    result.flaky = failed and result.rate is not None and result.rate.failed < result.rate.tries
    if result.findings:
        result.diagnosis = investigate(bench, result)
    exchanges = [call.exchange for attempt in bench.attempts for call in attempt.calls]
    passed = result.verdict is Verdict.PASS
    result.exchanges = exchange_records(
        bench.attempts, passed=passed, show_own=line.settings.show_images
    )
    result.requests, result.seconds = len(exchanges), round(time.monotonic() - began, 3)
    grave = any(attempt.grave for attempt in bench.attempts)
    risky = (
        case.spec.risky
        or case.spec.destructive
        or any(exchange.ending == "cut" for exchange in exchanges)
    )
    # A twin that is missed too means a weak model, or a server that has gone blind.
    twin_missed = result.verdict is Verdict.INCONCLUSIVE and result.control is not None
    deaths = tuple(without_echoes(line.state, line.log.deaths(log_position)))
    needs_checkup = bool(exchanges) and (
        failed
        or grave
        or suspected
        or bool(deaths)
        or twin_missed
        or (risky and result.verdict is not Verdict.BLOCKED)
    )
    if needs_checkup:
        record_requests(bench)
    return Hearing(
        result=result,
        log_position=log_position,
        grave=grave,
        reached_server=any(exchange.ending != "unreachable" for exchange in exchanges),
        needs_checkup=needs_checkup,
        deaths=deaths,
    )


def _conclude(bench: Bench, cases_in_run: int) -> Conclusion:
    case = bench.case
    abandons = any(step.abandon_after for step in case.script.steps)
    watches_cache = case.family == "cache"
    before = bench.line.gauge.read() if abandons or watches_cache else None
    procedure = _PROCEDURES.get(case.spec.procedure)
    conclusion = procedure(bench) if procedure else examine(bench, cases_in_run)
    if refusal := refusal_of_the_run(bench):
        bench.line.state.put("refused", refusal)
        bench.line.state.halt(refusal)
        return Conclusion(Verdict.BLOCKED, refusal)
    if watches_cache:
        conclusion.cache = cache_evidence(bench, before)
    if abandons:
        conclusion = after_abandoning(bench, before, conclusion)
    if conclusion.verdict is Verdict.BLOCKED:
        conclusion = always_turned_away(bench) or conclusion
    return conclusion
