"""Tells whether a candidate still shows a fault, within a budget of requests."""

import secrets
from dataclasses import dataclass, replace
from functools import partial

from vlm_conform.catalog.model import Case
from vlm_conform.dialects.neutral import Request
from vlm_conform.errors import UnjudgedError
from vlm_conform.judge.assessment import Finding
from vlm_conform.reproduce.session import PLAIN_CARD, Session
from vlm_conform.runner.attempt import Attempt, Bench, Plan
from vlm_conform.runner.calibration import calibrate, refusal_of_the_run
from vlm_conform.runner.cures import led_by, novel_text
from vlm_conform.runner.examination import examine
from vlm_conform.runner.symptoms import Symptom, symptoms, telling_symptom
from vlm_conform.vocabulary import Kind, Verdict

# A weak model misses this many in a row now and then, so the result is examined in full at the end.
_MISSES_IN_A_ROW = 3
_TRIES_OF_A_FLAKY_FAULT = 4


class SearchEndedError(Exception):
    """The budget is spent, or the server is gone."""


@dataclass(frozen=True)
class Fault:
    finding: Finding
    symptom: Symptom | None
    """None if only the health check afterwards showed it."""
    flaky: bool

    @property
    def is_a_miss(self) -> bool:
        return self.symptom is not None and not self.symptom.hard


class Trials:
    def __init__(self, session: Session, budget: int) -> None:
        self.session = session
        self.left = budget
        self.isolated = False
        """Each try then begins with text of its own, so no cache knows it from an earlier one."""

    def calibrate(self) -> None:
        """Measures the server's pace and the model's sight. A failure here is no obstacle."""
        bench = _MeteredBench(self, PLAIN_CARD)
        calibrate(bench)
        first = bench.attempts[0]
        if refusal := refusal_of_the_run(bench) or first.unjudged:
            raise UnjudgedError(refusal)
        if any(attempt.grave for attempt in bench.attempts):
            self._check_up()

    def faults(self, case: Case) -> tuple[list[Fault], str]:
        """What a run would fail the case for, with its controls; or why it would not."""
        bench = _MeteredBench(self, case)
        conclusion = examine(bench, 1)
        failed = conclusion.verdict is Verdict.FAIL
        flaky = bool(conclusion.rate and conclusion.rate.failed < conclusion.rate.tries)
        faults = []
        risky = case.spec.risky or case.spec.destructive
        if (risky or any(one.grave for one in bench.attempts)) and (harm := self._check_up()):
            faults.append(Fault(harm, None, flaky))
        for finding in conclusion.findings if failed else ():
            if found := telling_symptom(bench.made("case"), [finding.kind]):
                faults.append(Fault(finding, found[1], flaky))
        return faults, ": ".join(filter(None, (conclusion.verdict, conclusion.reason)))

    def still_shows(self, case: Case, fault: Fault) -> bool:
        tries = (self._shows(case, fault) for _ in range(_TRIES_OF_A_FLAKY_FAULT))
        if fault.is_a_miss:
            return all(next(tries) for _ in range(_MISSES_IN_A_ROW))
        return any(tries) if fault.flaky else next(tries)

    def _shows(self, case: Case, fault: Fault) -> bool:
        attempt = _MeteredBench(self, case).attempt()
        harm = self._check_up() if attempt.grave or fault.symptom is None else None
        if fault.symptom is None:
            return harm is not None and harm.kind is fault.finding.kind
        return any(
            fault.symptom.resembles(other) and other.hard >= fault.symptom.hard
            for other in symptoms(attempt)
            if other.finding not in other.call.assessment.excused
        )

    def _check_up(self) -> Finding | None:
        bench = _MeteredBench(self, PLAIN_CARD)
        return self.session.check_up(bench)


class _MeteredBench(Bench):
    def __init__(self, trials: Trials, case: Case) -> None:
        super().__init__(trials.session.line, case)
        self._trials = trials
        # No cache of the server may have met this content before.
        self.content_key += f"/{secrets.token_hex(8)}"

    def attempt(self, plan: Plan | None = None) -> Attempt:
        plan, trials = plan or self.plan, self._trials
        if trials.session.lost:
            raise SearchEndedError(trials.session.lost)
        if len(plan.script.steps) > trials.left:
            raise SearchEndedError("the budget of requests is spent")
        if trials.isolated and plan.role == "case":
            plan = replace(plan, tweak=partial(_beginning_with, novel_text()))
        attempt = super().attempt(plan)
        trials.left -= sum(call.exchange.ending != "unreachable" for call in attempt.calls)
        return attempt


def _beginning_with(text: str, request: Request) -> Request:
    """A step that follows another has the text already, in its history."""
    return request if request.turns[0].pieces[:1] == (text,) else led_by(text, request)


def wanted(faults: list[Fault], kind: Kind | None) -> Fault | None:
    return next((fault for fault in faults if kind in (None, fault.finding.kind)), None)
