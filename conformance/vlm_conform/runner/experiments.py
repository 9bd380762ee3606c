"""Diagnoses a failure, and confirms the cause by taking it away."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

from vlm_conform.dialects.neutral import Media
from vlm_conform.errors import InputError
from vlm_conform.results.clues import clues_of
from vlm_conform.results.diagnosis import Suspect, suspects
from vlm_conform.results.model import CaseResult, Diagnosis
from vlm_conform.runner.attempt import Attempt, Bench, Call, Plan
from vlm_conform.runner.cures import Cure, Fault, cures
from vlm_conform.runner.evidence import exchange_records
from vlm_conform.runner.symptoms import Symptom, symptoms, telling_symptom
from vlm_conform.runner.twins import up_to

# One clean try may be luck, or a cache that has not met this text yet.
_CLEAN_TRIES = 2
_FAILURES_OF_A_STEADY_FAULT = 2
# For a model that misreads a card now and then.
_SPARE_TRIES = 2
# All the experiments of one case together.
_MAX_REQUESTS = 24


class _Outcome(Enum):
    CURED = auto()
    PERSISTS = auto()
    MISREAD = auto()
    """The fault went away, but the answers were wrong, which may be the model's doing."""
    UNCLEAR = auto()


def investigate(bench: Bench, result: CaseResult) -> Diagnosis | None:
    kinds = {finding.kind for finding in result.findings}
    found = telling_symptom(bench.made("case"), kinds)
    exchanges = exchange_records(bench.attempts, passed=False, show_own=False)
    clues = clues_of(result, exchanges, _traits(bench, found[1].call) if found else ())
    lab = _Lab(bench, found[1]) if found else None
    for suspect in suspects(clues):
        if lab and suspect.signature.experiment:
            diagnosis = lab.test(suspect)
        else:
            diagnosis = None if suspect.guess else suspect.diagnosis()
        if diagnosis:
            return diagnosis
    return None


def _traits(bench: Bench, call: Call) -> Iterator[str]:
    request = call.request
    yield f"dialect:{call.brief.dialect}"
    yield from (f"option:{name}" for name in request.options)
    specs = [media.asset.spec for media in request.media()]
    for spec in specs:
        yield from (f"base64:{spec.base64}", f"index:{spec.index}")
        yield from [f"damage:{spec.damage}"] if spec.damage else ()
    flags = {
        "bare": request.bare,
        "overflow": any(part.filler == "overflow" for part in call.step.parts()),
        "orientation": any((spec.orientation or 1) > 1 for spec in specs),
        "still": all((spec.frames or 1) == 1 for spec in specs),
        "url-fails": any(spec.url and spec.url.status >= 400 for spec in specs),
        "disguise": any(image.disguise for image in bench.case.script.images.values()),
        "tool-image": any(
            turn.role == "tool" and any(isinstance(piece, Media) for piece in turn.pieces)
            for turn in request.turns
        ),
    }
    yield from (trait for trait, holds in flags.items() if holds)


class _Lab:
    """Runs the experiments on one fault, while the server and the budget allow."""

    def __init__(self, bench: Bench, symptom: Symptom) -> None:
        self._bench = bench
        self._symptom = symptom
        plan = replace(bench.plan, script=up_to(bench.plan.script, symptom.call), role="experiment")
        self._fault = Fault(bench, plan, symptom.call)

    def test(self, suspect: Suspect) -> Diagnosis | None:
        """None if the suspect is refuted, or is a guess that was not confirmed."""
        name, refuted = suspect.signature.experiment, False
        assert name is not None
        if self._may_send(self._fault.plan) and self._is_steady:
            for cure in cures(name, self._fault):
                outcome = self._try(cure)
                if outcome is _Outcome.CURED:
                    report = f"With {cure.change}, it did not fail in {_CLEAN_TRIES} tries."
                    return suspect.diagnosis(report, confirmed=True)
                if outcome is _Outcome.MISREAD:
                    refuted = False
                    break
                refuted |= outcome is _Outcome.PERSISTS and cure.refutes
                if not self._may_send(cure.plan):
                    break
        return None if refuted or suspect.guess else suspect.diagnosis()

    def _may_send(self, plan: Plan, tries: int = _CLEAN_TRIES) -> bool:
        bench = self._bench
        unwell = any(attempt.grave for attempt in bench.attempts)
        spent = sum(1 for _ in bench.calls("experiment"))
        affordable = spent + len(plan.script.steps) * tries <= _MAX_REQUESTS
        return affordable and not (unwell or bench.case.spec.destructive)

    def _recurs(self, attempt: Attempt) -> bool:
        return any(
            self._symptom.resembles(other) and other.hard >= self._symptom.hard
            for other in symptoms(attempt)
        )

    @cached_property
    def _is_steady(self) -> bool:
        """A cure proves nothing about a fault that comes and goes. The first try may pass, since
        it is what fills a cache."""
        failed = [self._recurs(attempt) for attempt in self._bench.made("case")]
        if len(failed) == 1:
            failed.append(self._recurs(self._bench.attempt(self._fault.plan)))
        return all(failed[1:]) and sum(failed) >= _FAILURES_OF_A_STEADY_FAULT

    def _try(self, cure: Cure) -> _Outcome:
        hard = self._symptom.hard
        spare = _SPARE_TRIES if hard else 0 if cure.long_shot else 1
        clean = missed = 0
        while clean < _CLEAN_TRIES and missed <= spare:
            if not self._may_send(cure.plan, _CLEAN_TRIES - clean):
                return _Outcome.UNCLEAR
            try:
                attempt = self._bench.attempt(cure.plan)
            except InputError:
                # A user's damaged picture cannot be stored anew.
                return _Outcome.UNCLEAR
            if hard and self._recurs(attempt):
                return _Outcome.PERSISTS
            if attempt.broke_off or not _was_answered(attempt):
                return _Outcome.UNCLEAR
            clean, missed = clean + attempt.clean, missed + (not attempt.clean)
        if clean == _CLEAN_TRIES:
            return _Outcome.CURED
        if hard:
            return _Outcome.MISREAD
        return _Outcome.PERSISTS if not clean and self._recurs(attempt) else _Outcome.UNCLEAR


def _was_answered(attempt: Attempt) -> bool:
    """A step may allow a refusal, but a server that refuses our change is not cured by it."""
    last = attempt.calls[-1].round
    return all(call.exchange.answered for call in attempt.calls if call.round == last)
