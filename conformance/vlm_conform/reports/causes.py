"""Groups failures by their cause, so that one defect reads as one problem."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from vlm_conform.reports.labels import KIND_TITLES
from vlm_conform.results.model import CaseResult, Diagnosis
from vlm_conform.vocabulary import Verdict

_GRAVEST_FIRST = list(KIND_TITLES.values())
_AGAINST_THE_BASELINE = "Changed since the baseline"


@dataclass
class Cause:
    title: str
    diagnosis: Diagnosis | None = None
    cases: list[CaseResult] = field(default_factory=list)

    @property
    def gating(self) -> int:
        return sum(case.gates for case in self.cases)

    @property
    def confirmed(self) -> int:
        return sum(case.diagnosis.confirmed for case in self.cases if case.diagnosis)


def needs_attention(case: CaseResult) -> bool:
    """A baseline can make a case gate that did not fail."""
    return case.gates or case.verdict is Verdict.FAIL


def failure_causes(cases: Iterable[CaseResult]) -> list[Cause]:
    """What gates comes first, then what is gravest, then what is commonest."""
    causes: dict[tuple[bool, str], Cause] = {}
    for case in sorted(filter(needs_attention, cases), key=lambda case: not case.gates):
        if diagnosis := case.diagnosis:
            key, cause = (True, diagnosis.signature), Cause(diagnosis.cause, diagnosis)
        else:
            key, cause = (False, _symptom(case)), Cause(_symptom(case))
        causes.setdefault(key, cause).cases.append(case)
    return sorted(
        causes.values(), key=lambda cause: (not cause.gating, _gravity(cause), -len(cause.cases))
    )


def blocked_causes(cases: Iterable[CaseResult]) -> list[Cause]:
    causes: dict[str, Cause] = {}
    for case in cases:
        causes.setdefault(case.reason, Cause(case.reason)).cases.append(case)
    return sorted(causes.values(), key=lambda cause: -len(cause.cases))


def _symptom(case: CaseResult) -> str:
    if case.verdict is not Verdict.FAIL:
        return _AGAINST_THE_BASELINE
    titles = (KIND_TITLES[finding.kind] for finding in case.findings)
    return min(titles, key=_GRAVEST_FIRST.index, default="Other failures")


def _gravity(cause: Cause) -> int:
    symptoms = {_symptom(case) for case in cause.cases}
    ranks = (rank for rank, title in enumerate(_GRAVEST_FIRST) if title in symptoms)
    return next(ranks, len(_GRAVEST_FIRST))
