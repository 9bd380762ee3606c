"""The verdicts that need no control."""

from collections import defaultdict

from vlm_conform.judge.assessment import Assessment, Finding
from vlm_conform.results.model import Rate
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.conclusion import Conclusion, distinct
from vlm_conform.runner.misses import dropped_image
from vlm_conform.vocabulary import Kind, Verdict


def settled(bench: Bench, *, despite_babble: bool = False) -> Conclusion | None:
    """The verdict, if hard evidence or a refusal has decided it. No later try erases evidence."""
    attempts, tries = bench.made("case", "control"), bench.made("case")
    dropped = dropped_image(tries)
    findings = [finding for attempt in attempts for finding in _located(attempt)] + (
        [dropped] if dropped else []
    )
    if despite_babble and len(findings) == len(babble(bench)):
        findings = []
    if findings:
        # A try that was merely misread counts neither way.
        judged = [attempt for attempt in tries if attempt.findings or attempt.clean or dropped]
        failed = sum(not attempt.clean for attempt in judged)
        return Conclusion(
            Verdict.FAIL,
            findings=distinct(findings),
            rate=Rate(failed, len(judged)) if failed else None,
        )
    if unjudged := next((attempt.unjudged for attempt in attempts if attempt.unjudged), None):
        return Conclusion(Verdict.BLOCKED, unjudged)
    if declined := next((attempt.declined for attempt in tries if attempt.declined), None):
        return Conclusion(Verdict.UNSUPPORTED, declined)
    return None


def babble(bench: Bench) -> list[Finding]:
    """Garbage about a card that no try has read, where most tries are plain misreads. A model that
    is shown something illegible does both by turns, and it is one fault."""
    tries: defaultdict[int, list[Assessment]] = defaultdict(list)
    for call in bench.calls("case"):
        tries[call.number].append(call.assessment)
    found = []
    for answers in tries.values():
        readings = [trial for one in answers for trial in one.trials if trial.skill == "reads"]
        broken = [one for one in answers if one.findings]
        if (
            readings
            and not any(trial.seen for trial in readings)
            and 2 * len(broken) <= len(answers)
        ):
            found += [finding for one in broken for finding in one.findings]
    return [finding for finding in found if finding.kind is Kind.GARBAGE]


def _located(attempt: Attempt) -> list[Finding]:
    def place(number: int) -> str:
        if attempt.role == "control":
            return "in the plain twin, "
        return f"request {number}: " if len(attempt.calls) > 1 else ""

    return [
        Finding(finding.kind, place(call.number) + finding.message, finding.evidence)
        for call in attempt.calls
        for finding in call.assessment.findings
    ]
