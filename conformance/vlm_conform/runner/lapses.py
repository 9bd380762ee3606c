"""Finds an image that is lost only now and then, on one kind of request.

Retries soon outnumber such misses, so the case would pass. A slip in a digit is the model's. An
answer with no trace of the card is a lapse, and is followed up if the model has none elsewhere.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from vlm_conform.catalog.images import VIDEO_FORMATS
from vlm_conform.catalog.model import Part
from vlm_conform.judge.assessment import Finding, Trial
from vlm_conform.judge.statistics import Tally, is_significant
from vlm_conform.results.model import Rate
from vlm_conform.runner.attempt import Attempt, Bench, Call
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.hard_evidence import settled
from vlm_conform.runner.twins import try_twin
from vlm_conform.vocabulary import Verdict

# Readings for each lapse that dismiss it: more where one lapse in each batch would be few.
_HITS_A_LAPSE, _MOST_HITS_A_LAPSE = 5, 12
# Enough to prove a lapse in six with no help from other cases' readings.
_MOST_REQUESTS = 96
# The run's plain cards show a model that lapses by itself.
_FALLIBLE_LAPSES, _FALLIBLE_RATE = 2, 0.04
# Too many to call the case a pass, even if they prove nothing.
_NOTABLE_LAPSES = 4


def follow_up_lapses(bench: Bench, cases_in_run: int) -> Conclusion | None:
    """A verdict, or None if the case may pass."""
    if bench.case.twin or bench.case.spec.control != "plain":
        return None
    conclusion = _pursue(bench, cases_in_run)
    # A faulty kind of request would make the model look weak to the cases after it.
    witnesses = bench.made("control") + ([] if conclusion else bench.made("case")[:1])
    if readings := bytes(trial.seen for _, trial in _readings(witnesses)):
        with _record(bench).open("ab", buffering=0) as record:
            record.write(readings)
    return conclusion


def _record(bench: Bench) -> Path:
    """A byte for each plain reading of the run. One append is atomic, so workers need no lock."""
    return bench.line.state.folder / "plain-readings"


def _pursue(bench: Bench, cases_in_run: int) -> Conclusion | None:
    batch = _tally(bench.made("case")[:1]).tries
    hits_a_lapse = min(_MOST_HITS_A_LAPSE, max(_HITS_A_LAPSE, 2 * batch))
    while (case := _tally(bench.made("case"))).hits < hits_a_lapse * case.misses:
        twin = _tally(bench.made("control"))
        record = _record(bench).read_bytes() if _record(bench).exists() else b""
        plain = Tally(record.count(False) + twin.misses, len(record) + twin.tries)
        if twin.misses or (plain.misses >= _FALLIBLE_LAPSES and plain.miss_rate > _FALLIBLE_RATE):
            return None
        call, lapse = next(pair for pair in _readings(bench.made("case")) if not pair[1].seen)
        if case.misses > 1 and len(bench.made("control")) < min(case.tries, _MOST_REQUESTS):
            if try_twin(bench, call, lapse) is None:
                return settled(bench)
        elif is_significant(case, plain, 2 * cases_in_run):
            return _conclusion(Verdict.FAIL, lapse, case, plain)
        elif sum(1 for _ in bench.calls("case")) >= _MOST_REQUESTS:
            is_notable = case.misses >= _NOTABLE_LAPSES
            return _conclusion(Verdict.INCONCLUSIVE, lapse, case, plain) if is_notable else None
        else:
            bench.attempt()
        if conclusion := settled(bench):
            return conclusion
    return None


def _conclusion(verdict: Verdict, lapse: Trial, case: Tally, plain: Tally) -> Conclusion:
    counts = (
        f"No trace of the card in {case.misses} of {case.tries} answers, "
        f"and in {plain.misses} of {plain.tries} to plain requests."
    )
    conclusion = Conclusion(
        verdict, rate=Rate(case.misses, case.tries), control=Rate(plain.misses, plain.tries)
    )
    if verdict is Verdict.FAIL:
        message = f"the image is lost now and then: {lapse.miss.message}"
        conclusion.findings = [Finding(lapse.miss.kind, message, (counts,))]
    else:
        conclusion.reason = f"{counts} That is too few to blame the server."
    return conclusion


def _tally(attempts: Iterable[Attempt]) -> Tally:
    tally = Tally()
    for _, trial in _readings(attempts):
        tally.add(trial.seen)
    return tally


def _readings(attempts: Iterable[Attempt]) -> Iterator[tuple[Call, Trial]]:
    for attempt in attempts:
        trials = [
            (call, trial)
            for call in filter(_asks_as_a_plain_request_does, attempt.calls)
            for trial in call.assessment.trials
            if trial.skill == "reads"
        ]
        # A model that cannot make a card out fails on it every time, which is one lapse.
        legible = {trial.content for _, trial in trials if trial.seen}
        counted: set[str] = set()
        for call, trial in trials:
            if trial.content in legible or trial.content not in counted:
                yield call, trial
            counted.add(trial.content)


def _asks_as_a_plain_request_does(call: Call) -> bool:
    """Only then is the model's task the same, so that a few more misses mean something."""
    step, media = call.step, list(call.request.media())
    if len(media) != 1 or len(call.request.turns) != 1 or step.options or step.prompt == "bare":
        return False
    asset = media[0].asset
    spec = asset.spec
    return (
        step.user == (Part(image=asset.name), Part(ask=asset.name))
        and asset.content is not None
        and asset.content.kind == "number"
        and not (spec.size or spec.fixture or spec.text_height or spec.format in VIDEO_FORMATS)
        and spec.at == "centre"
    )
