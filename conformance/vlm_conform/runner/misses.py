"""Counts the checks that a weak model can miss, over all tries of a case."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from vlm_conform.judge.assessment import Finding, Skill, Trial
from vlm_conform.judge.features import MIN_IMAGE_TOKENS
from vlm_conform.judge.statistics import Tally
from vlm_conform.runner.attempt import Attempt, Call
from vlm_conform.vocabulary import Kind

# In a case with more checks than this, a sound model misses one now and then.
_FEW_CHECKS = 3
_POOLED_MISSES = 3
_POOLED_RATE = 0.15


@dataclass
class Suspicion:
    """One check of one request, or `pooled`, all checks of one skill."""

    call: Call
    trial: Trial
    pooled: bool
    tally: Tally = field(default_factory=Tally)

    @property
    def key(self) -> tuple[Skill, int, str]:
        return (
            (self.trial.skill, 0, "")
            if self.pooled
            else (self.trial.skill, self.call.number, self.trial.image)
        )


def suspicions(attempts: Iterable[Attempt]) -> tuple[list[Suspicion], int]:
    """The checks that have not yet made up for their misses, worst first; and how many there
    are in all."""
    found: dict[tuple[Skill, int, str], Suspicion] = {}

    def count(call: Call, trial: Trial, *, pooled: bool) -> None:
        new = Suspicion(call, trial, pooled)
        suspicion = found.setdefault(new.key, new)
        if suspicion.trial.hit and not trial.hit:
            suspicion.call, suspicion.trial = call, trial
        suspicion.tally.add(trial.hit)

    for attempt in attempts:
        misread: set[str] = set()
        seen: set[str] = set()
        for call in attempt.calls:
            for trial in _worst_of_choices(call):
                count(call, trial, pooled=False)
                # A model that misreads a card misreads it again, which is no new evidence.
                if trial.content not in misread:
                    count(call, trial, pooled=True)
                if trial.content and not trial.hit and trial.content not in seen:
                    misread.add(trial.content)
                seen.add(trial.content)
    singles = sum(not suspicion.pooled for suspicion in found.values())
    still_open = [suspicion for suspicion in found.values() if _is_open(suspicion, singles)]
    return sorted(still_open, key=lambda s: (-s.tally.miss_rate, -s.tally.misses)), len(found)


def _is_open(suspicion: Suspicion, singles: int) -> bool:
    tally = suspicion.tally
    if suspicion.pooled:
        return (
            singles > _FEW_CHECKS
            and tally.misses >= _POOLED_MISSES
            and tally.miss_rate > _POOLED_RATE
        )
    return tally.misses > 0 and tally.hits < tally.misses + (singles <= _FEW_CHECKS)


def _worst_of_choices(call: Call) -> Iterable[Trial]:
    """The choices of one reply saw the same image, so together they are one try."""
    ordered = sorted(call.assessment.trials, key=lambda trial: not trial.hit)
    return {(trial.skill, trial.image): trial for trial in ordered}.values()


def _shape(call: Call) -> object:
    """Equal for requests that differ at most in what their cards show."""
    specs = (media.asset.spec for media in call.request.media())
    return (call.brief.dialect, call.brief.prompt, *specs)


def earlier_equal(attempts: Sequence[Attempt], missed: Call) -> Tally | None:
    """How an earlier request of the same shape fares. It asks just as much of the model."""
    calls = next(attempt.calls for attempt in attempts if any(missed is c for c in attempt.calls))
    equals = (c for c in calls if c.round < missed.round and _shape(c) == _shape(missed))
    if (first := next(equals, None)) is None:
        return None
    tally = Tally()
    for call in (call for attempt in attempts for call in attempt.calls):
        if call.number == first.number:
            tally.add(call.assessment.clean)
    return tally


def dropped_image(attempts: Iterable[Attempt]) -> Finding | None:
    """Hard evidence: a miss with far fewer prompt tokens than every hit on a request of the
    same shape."""
    hits: defaultdict[object, list[int]] = defaultdict(list)
    misses: list[tuple[object, int, Trial]] = []
    for call in (call for attempt in attempts for call in attempt.calls):
        tokens = call.exchange.reply.usage.prompt
        shape = _shape(call)
        for trial in call.assessment.trials:
            if trial.skill == "reads" and tokens:
                hits[shape].append(tokens) if trial.hit else misses.append((shape, tokens, trial))
    for shape, tokens, trial in misses:
        if len(hits[shape]) > 1 and tokens + MIN_IMAGE_TOKENS <= min(hits[shape]):
            evidence = (
                f"{tokens} prompt tokens, where the same request has {min(hits[shape])} "
                "when it is read."
            )
            return Finding(
                Kind.MISREAD, f"the image was dropped: {trial.miss.message}", (evidence,)
            )
    return None
