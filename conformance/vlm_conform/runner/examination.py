"""From the first try of a case to its verdict. Extra requests are spent only after a miss."""

from collections import defaultdict
from dataclasses import replace

from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.statistics import Tally, is_significant
from vlm_conform.results.model import Rate
from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.conclusion import Conclusion, distinct
from vlm_conform.runner.hard_evidence import babble, settled
from vlm_conform.runner.lapses import follow_up_lapses
from vlm_conform.runner.misses import Suspicion, earlier_equal, suspicions
from vlm_conform.runner.twins import try_twin, up_to
from vlm_conform.runner.witnesses import colours_turned_grey, never_reached_the_model
from vlm_conform.vocabulary import Kind, Verdict

# Hard evidence is tried this often in all, to tell a steady fault from a flaky one.
_TRIES_FOR_A_RATE = 3
# Enough to prove a steady fault behind a model that misreads one card in five.
_MAX_TRIES = 24
# A long case is not repeated past this many requests.
_MAX_REQUESTS = 160
_MAX_TWIN_TRIES = 40
MISSES_WITHOUT_A_TWIN = 3
_WEAK_TWIN_RATE = 0.4
_SIMILAR_RATES = 0.1


def examine(bench: Bench, cases_in_run: int) -> Conclusion:
    first = bench.attempt()
    if first.findings and not first.grave and not bench.case.spec.destructive:
        _measure_rate(bench)
    conclusion = _with_any_babble(bench, _Inquiry(bench, cases_in_run).conclude())
    if conclusion.verdict is not Verdict.PASS:
        return conclusion
    return follow_up_lapses(bench, cases_in_run) or replace(conclusion, notes=_misses_note(bench))


def _with_any_babble(bench: Bench, conclusion: Conclusion) -> Conclusion:
    """It is a part of a proven misread, so that the kind of a known failure does not change from
    run to run. Without that proof it stands by itself."""
    garbage = babble(bench)
    if not garbage:
        return conclusion
    if [finding.kind for finding in conclusion.findings] != [Kind.MISREAD]:
        return settled(bench) or conclusion
    (misread,) = conclusion.findings
    evidence = (*misread.evidence, f"Some of the misses were garbage: {garbage[0].message}.")
    return replace(conclusion, findings=[Finding(misread.kind, misread.message, evidence)])


def _misses_note(bench: Bench) -> list[str]:
    trials = [trial for call in bench.calls("case") for trial in call.assessment.trials]
    misses = sum(not trial.hit for trial in trials)
    note = f"The model missed {misses} of {len(trials)} checks, too few to blame the server."
    return [note] if misses else []


def _measure_rate(bench: Bench) -> None:
    for _ in range(_TRIES_FOR_A_RATE - 1):
        if _has_spent(bench) or (again := bench.attempt()).grave or again.unjudged:
            return


def _has_spent(bench: Bench) -> bool:
    tries = bench.made("case")
    return len(tries) >= _MAX_TRIES or (
        len(tries) > 1 and sum(len(one.calls) for one in tries) >= _MAX_REQUESTS
    )


class _Inquiry:
    """Retries a case and its twin on fresh content, until every miss is explained."""

    def __init__(self, bench: Bench, cases_in_run: int) -> None:
        self._bench = bench
        self._cases_in_run = cases_in_run
        self._twins: defaultdict[object, Tally] = defaultdict(Tally)
        self._explained: set[object] = set()

    def conclude(self) -> Conclusion:
        bench = self._bench
        while not (conclusion := self._settled()):
            found, checks = suspicions(bench.made("case"))
            found = [suspicion for suspicion in found if suspicion.key not in self._explained]
            if not found:
                return self._without_misses()
            conclusion = self._weigh(found[0], checks)
            if conclusion := self._settled() or conclusion:
                return conclusion
            if found[0].key in self._explained:
                continue
            last = max(found, key=lambda suspicion: suspicion.call.round).call
            whole = any(suspicion.pooled for suspicion in found)
            bench.attempt(
                bench.plan if whole else replace(bench.plan, script=up_to(bench.case.script, last))
            )
        return conclusion

    def _settled(self) -> Conclusion | None:
        return settled(self._bench, despite_babble=True)

    def _without_misses(self) -> Conclusion:
        bench = self._bench
        first = bench.made("case")[0]
        if excused := distinct(
            finding for call in first.calls for finding in call.assessment.excused
        ):
            return Conclusion(
                Verdict.INCONCLUSIVE,
                "the request leaves the model free to produce garbage",
                excused,
            )
        if first.doubt:
            return Conclusion(Verdict.INCONCLUSIVE, first.doubt)
        return Conclusion(Verdict.PASS)

    def _weigh(self, suspicion: Suspicion, checks: int) -> Conclusion | None:
        """A verdict, or None if more tries are needed."""
        bench, trial = self._bench, suspicion.trial
        comparisons = self._cases_in_run * checks
        content = suspicion.call.brief.reads.get(trial.image)
        if trial.skill == "reads" and content and content.kind in bench.line.abilities.illegible:
            return Conclusion(
                Verdict.INCONCLUSIVE, f"the model cannot read a plain {content.kind} card"
            )
        # A retry of a fixed picture repeats the model's answer, and proves nothing new.
        fresh = any(image.has_content for image in bench.case.script.images.values())
        if trial.skill in ("contains", "repeats") or not fresh:
            return self._without_a_twin(suspicion, comparisons)
        if bench.case.spec.control == "plain":
            twin = self._twins[suspicion.key]
            if not self._catch_up(twin, suspicion, comparisons):
                return _unproven(suspicion)
            return self._against(twin, "its plain twin", suspicion, comparisons)
        earlier = None if suspicion.pooled else earlier_equal(bench.made("case"), suspicion.call)
        if earlier and not _is_weak(earlier):
            return self._against(earlier, "an equal request before it", suspicion, comparisons)
        return self._without_a_twin(suspicion, comparisons)

    def _catch_up(self, twin: Tally, suspicion: Suspicion, comparisons: int) -> bool:
        """Try the twin as often as the case, from its second miss on. False if it gets no
        answer."""
        tally = suspicion.tally
        while tally.misses > 1 and twin.tries < min(tally.tries, _MAX_TWIN_TRIES):
            if _is_weak(twin) or is_significant(tally, twin, comparisons):
                break
            hit = try_twin(self._bench, suspicion.call, suspicion.trial)
            if hit is None or self._settled():
                return False
            twin.add(hit)
        return True

    def _against(
        self, twin: Tally, name: str, suspicion: Suspicion, comparisons: int
    ) -> Conclusion | None:
        tally, miss = suspicion.tally, suspicion.trial.miss
        conclusion = _unproven(suspicion)
        conclusion.control = Rate(twin.misses, twin.tries) if twin.tries else None
        twins_misses = f"{name} missed {twin.misses} of {twin.tries}"
        if is_significant(tally, twin, comparisons):
            evidence = f"Missed {tally.misses} of {tally.tries} on fresh content; {twins_misses}."
            finding = Finding(miss.kind, miss.message, (evidence,))
            return replace(conclusion, verdict=Verdict.FAIL, reason="", findings=[finding])
        like_its_twin = tally.miss_rate <= twin.miss_rate + _SIMILAR_RATES
        if suspicion.pooled and tally.miss_rate < 0.5 and (like_its_twin or _is_weak(twin)):
            self._explained.add(suspicion.key)
            return None
        if _is_weak(twin):
            if grey := colours_turned_grey(self._bench, suspicion.call, suspicion.trial):
                return replace(conclusion, verdict=Verdict.FAIL, reason="", findings=[grey])
            return replace(conclusion, reason=f"{twins_misses} too: {miss.message}")
        return conclusion if _has_spent(self._bench) else None

    def _without_a_twin(self, suspicion: Suspicion, comparisons: int) -> Conclusion | None:
        bench, trial = self._bench, suspicion.trial
        if suspicion.pooled:
            self._explained.add(suspicion.key)
            return None
        if suspicion.tally.misses < MISSES_WITHOUT_A_TWIN:
            return _unproven(suspicion) if _has_spent(bench) else None
        finding: Finding | None = None
        if trial.skill in ("contains", "repeats"):
            # The case's author vouches for `contains`, and no model is too weak to repeat itself.
            finding = trial.miss
        elif trial.skill == "reads" and bench.case.spec.control == "tokens":
            finding = never_reached_the_model(bench, suspicion.call, trial, comparisons)
        unproven = _unproven(suspicion)
        return (
            Conclusion(Verdict.FAIL, findings=[finding], rate=unproven.rate)
            if finding
            else unproven
        )


def _unproven(suspicion: Suspicion) -> Conclusion:
    rate = Rate(suspicion.tally.misses, suspicion.tally.tries)
    reason = f"missed {rate.failed} of {rate.tries}, and the model may be why"
    return Conclusion(Verdict.INCONCLUSIVE, f"{reason}: {suspicion.trial.miss.message}", rate=rate)


def _is_weak(twin: Tally) -> bool:
    return twin.misses >= 3 and twin.miss_rate >= _WEAK_TWIN_RATE
