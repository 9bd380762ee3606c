"""How a fault shows in one attempt, so that another attempt can be compared with it."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from rapidfuzz import fuzz

from vlm_conform.judge.assessment import Finding
from vlm_conform.runner.attempt import Attempt, Call
from vlm_conform.vocabulary import Kind

# Messages of one fault differ in their numbers, ids and addresses, and little else.
_ALIKE_PERCENT = 75
_NUMBERS = re.compile(r"\d+")


@dataclass(frozen=True)
class Symptom:
    call: Call
    finding: Finding
    hard: bool
    """No weakness of the model explains it."""

    def resembles(self, other: "Symptom") -> bool:
        """Another error is another fault, though its kind is the same."""
        kind = self.finding.kind
        if kind is not other.finding.kind:
            return False
        if kind not in (Kind.HTTP_ERROR, Kind.PROTOCOL):
            return True
        texts = (_NUMBERS.sub("", symptom.finding.message) for symptom in (self, other))
        same_status = self.call.exchange.status == other.call.exchange.status
        return same_status and fuzz.ratio(*texts) >= _ALIKE_PERCENT


def symptoms(attempt: Attempt, kinds: Collection[Kind] = tuple(Kind)) -> list[Symptom]:
    """Hard evidence first, and then the checks that were missed."""
    found = [
        Symptom(call, finding, hard=True)
        for call in attempt.calls
        for finding in (*call.assessment.findings, *call.assessment.excused)
    ]
    found += [
        Symptom(call, trial.miss, hard=False)
        for call in attempt.calls
        for trial in call.assessment.trials
        if not trial.hit
    ]
    return [symptom for symptom in found if symptom.finding.kind in kinds]


def telling_symptom(
    attempts: list[Attempt], kinds: Collection[Kind] = tuple(Kind)
) -> tuple[Attempt, Symptom] | None:
    """The first hard evidence in any attempt, or else the first miss."""
    found = [(attempt, symptom) for attempt in attempts for symptom in symptoms(attempt, kinds)]
    return min(found, key=lambda pair: not pair[1].hard, default=None)
