"""Asks a known-good image request whether the server still works. `/health` proves nothing."""

import time
from dataclasses import dataclass, field

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.script import plain_script
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.status import is_throttled
from vlm_conform.runner.attempt import Attempt, Bench, Plan
from vlm_conform.vocabulary import Kind

# A supervisor may be restarting the server; --wait allows it longer.
_COMEBACK_SECONDS = 5.0
_POLL_SECONDS = 0.25
# A server may still be working on a request that we gave up.
_LEEWAY = 2
# A fault that strikes even every second request does not strike this many in a row.
_BAD_ANSWERS = 14
_DROPS = 8
# How unlikely a streak of misreads must be, for this model, before the server is called blind.
_BLIND_BY_CHANCE = 1e-6
_USABLE_MISREAD_RATE = 0.5


@dataclass
class Checkup:
    usable: bool
    harm: Finding | None = None
    """What was wrong with the server, even if it has recovered."""
    strangers: list[Finding] = field(default_factory=list)
    turned_away: bool = False
    """The server said that it was busy."""


def check_health(bench: Bench) -> Checkup:
    plan = Plan(plain_script(ImageSpec(card="auto")), role="health", leeway=_LEEWAY)
    line = bench.line
    sighted = line.state.get("sighted", bool)
    worked_before = line.has_spoken("chat") if sighted is None else sighted
    rate = line.abilities.misread_rate
    harm: Finding | None = None
    strangers: list[Finding] = []
    bad = misread = stalls = 0
    give_up_at = time.monotonic() + (
        0 if line.settings.launch else line.settings.wait or _COMEBACK_SECONDS
    )
    while True:
        attempt = bench.attempt(plan)
        exchange = attempt.calls[0].exchange
        strangers += [finding for finding in attempt.findings if finding.kind is Kind.WRONG_IMAGE]
        if exchange.ending in ("unreachable", "dropped") or exchange.status in (502, 503, 504):
            if attempt.unjudged and not attempt.grave:
                return Checkup(True, harm, strangers, turned_away=True)
            bad += 1
            if exchange.ending == "unreachable" or bad >= _DROPS:
                harm = Finding(Kind.CRASH, "the server died", (_symptom(attempt),))
            if harm and time.monotonic() >= give_up_at:
                return Checkup(False, harm, strangers)
            time.sleep(_POLL_SECONDS)
        elif exchange.ending == "stalled":
            stalls += 1
            evidence = (_symptom(attempt), *attempt.findings[0].evidence)
            harm = Finding(
                Kind.STALL, "the server is wedged: it holds up the next request too", evidence
            )
            if stalls > 1 or line.settings.launch or not worked_before:
                return Checkup(False, harm, strangers)
        elif attempt.findings and worked_before:
            bad += 1
            if bad >= _BAD_ANSWERS:
                symptom = attempt.findings[0].kind
                # A server that answers nothing but errors is as good as dead.
                kind = Kind.CRASH if symptom is Kind.HTTP_ERROR else symptom
                message = "the server is left broken: plain image requests now fail"
                return Checkup(False, Finding(kind, message, (_symptom(attempt),)), strangers)
        elif worked_before and rate <= _USABLE_MISREAD_RATE and _misses(attempt):
            misread += 1
            if rate**misread < _BLIND_BY_CHANCE:
                message = (
                    f"the server has gone blind, here or earlier: {misread} plain cards misread"
                )
                return Checkup(
                    False, Finding(Kind.MISREAD, message, (_misses(attempt)[0],)), strangers
                )
        else:
            return Checkup(True, harm, strangers, turned_away=is_throttled(exchange))


def _misses(attempt: Attempt) -> list[str]:
    return [
        trial.miss.message
        for trial in attempt.calls[0].assessment.trials
        if trial.skill == "reads" and not trial.hit
    ]


def _symptom(attempt: Attempt) -> str:
    return f"A plain image request afterwards: {attempt.unjudged or attempt.findings[0].message}."
