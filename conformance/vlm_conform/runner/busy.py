"""Tells a busy server from one that says "busy" to one kind of request, every time."""

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.script import plain_script
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.phrases import means
from vlm_conform.judge.status import is_throttled, said
from vlm_conform.results.model import Rate
from vlm_conform.runner.attempt import Attempt, Bench, Call, Plan
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.transport.exchange import Exchange
from vlm_conform.vocabulary import Kind, Verdict

# Each try has been patient already, and a plain request is answered after each.
_TRIES = 3


def plain_request(bench: Bench) -> Exchange:
    plan = Plan(plain_script(ImageSpec(card="auto")), role="health")
    return bench.attempt(plan).calls[0].exchange


def always_turned_away(bench: Bench) -> Conclusion | None:
    tries = bench.made("case")
    call = _turned_away(tries[-1]) if tries else None
    if call is None or bench.case.spec.procedure or not bench.line.state.get("sighted", bool):
        return None
    for number in range(_TRIES):
        if number and not _turned_away(bench.attempt()):
            return None
        if not plain_request(bench).answered:
            return None
    finding = Finding(
        Kind.HTTP_ERROR,
        f"this request is always turned away, while plain ones are served. {said(call.exchange)}",
    )
    call.assessment.findings.append(finding)
    return Conclusion(Verdict.FAIL, findings=[finding], rate=Rate(_TRIES, _TRIES))


def _turned_away(attempt: Attempt) -> Call | None:
    """A server may limit simultaneous requests, and a quota may be too small for a large one."""
    call = next((call for call in attempt.calls if is_throttled(call.exchange)), None)
    if call is None or sum(other.round == call.round for other in attempt.calls) > 1:
        return None
    brief = call.brief
    heavy = call.round > 0 or brief.large_input or brief.long_answer or brief.image_count > 1
    return None if heavy and means(call.exchange.reply.error, "quota") else call
