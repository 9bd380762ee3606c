"""Judges what a server does once a client has hung up on its streams."""

import time
from dataclasses import replace

from msgspec.structs import replace as replace_struct

from vlm_conform.catalog.model import Script
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.phrases import means
from vlm_conform.judge.status import is_throttled, said
from vlm_conform.runner.attempt import Bench, Call
from vlm_conform.runner.busy import plain_request
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.gauges import Reruns, check_release, release_seconds
from vlm_conform.servers.load import Load
from vlm_conform.transport.exchange import Exchange
from vlm_conform.vocabulary import Kind, Verdict

_POLL_SECONDS = 1.0


def after_abandoning(bench: Bench, before: Load | None, conclusion: Conclusion) -> Conclusion:
    calls = list(bench.calls("case"))
    abandoned = [call for call in calls if _was_abandoned(call)]
    if conclusion.verdict is Verdict.PASS and not abandoned:
        reason = "every answer ended before we could hang up, so no stream was abandoned"
        return Conclusion(Verdict.INCONCLUSIVE, reason)
    if conclusion.verdict is Verdict.PASS:
        check_release(bench, before, conclusion, _reruns(bench))
    elif conclusion.verdict is Verdict.BLOCKED and abandoned:
        later = [call for call in calls if call.round > abandoned[0].round]
        if any(_is_full(call.exchange) for call in later):
            return _still_full(bench, before, conclusion)
    return conclusion


def _was_abandoned(call: Call) -> bool:
    unfinished = any(choice.finish is None for choice in call.exchange.reply.choices.values())
    return bool(call.step.abandon_after) and call.exchange.ending == "cut" and unfinished


def _is_full(exchange: Exchange) -> bool:
    """A bare 429 is a rate limiter's, which knows nothing of slots."""
    error = exchange.reply.error
    is_rate_limit = exchange.status == 429 and not means(error, "overloaded")
    return is_throttled(exchange) and not (is_rate_limit or means(error, "quota"))


def _reruns(bench: Bench) -> Reruns:
    script, plan = bench.case.script, replace(bench.plan, role="experiment")
    rounds = tuple(
        tuple(replace_struct(step, abandon_after=None) for step in steps) for steps in script.rounds
    )
    return Reruns(
        abandoning=lambda: bench.attempt(plan),
        finishing=lambda: bench.attempt(replace(plan, script=Script(script.images, rounds))),
    )


def _still_full(bench: Bench, before: Load | None, conclusion: Conclusion) -> Conclusion:
    """The server has turned requests away since. It may only be finishing the abandoned answers."""
    if before and before.running:
        # Other clients may be what fills it.
        return conclusion
    give_up_at = time.monotonic() + release_seconds(bench)
    if before:
        check_release(bench, before, conclusion)
    if conclusion.findings:
        return conclusion
    while _is_full(exchange := plain_request(bench)):
        if time.monotonic() >= give_up_at:
            message = "since the client hung up, the server has had no room for any request"
            return Conclusion(
                Verdict.FAIL, findings=[Finding(Kind.LEAK, message, (said(exchange),))]
            )
        time.sleep(_POLL_SECONDS)
    return conclusion
