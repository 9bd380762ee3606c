"""Groups failures by their cause, so that one defect reads as one problem."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from vlm_conform.reports.labels import KIND_TITLES
from vlm_conform.results.model import CaseResult, Diagnosis
from vlm_conform.vocabulary import Verdict

_WITHOUT_FINDINGS = "Other failures"
_AGAINST_THE_BASELINE = "Changed since the baseline"
_GRAVEST_FIRST = [*KIND_TITLES.values(), _WITHOUT_FINDINGS, _AGAINST_THE_BASELINE]


@dataclass
class Cause:
    cases: list[CaseResult]

    @property
    def title(self) -> str:
        """The gravest thing that was seen, which is certain where a diagnosis may not be."""
        return min(map(_symptom, self.cases), key=_GRAVEST_FIRST.index)

    @property
    def diagnosis(self) -> Diagnosis | None:
        return self.cases[0].diagnosis

    @property
    def families(self) -> list[str]:
        return sorted({case.family for case in self.cases})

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
    groups: defaultdict[tuple[bool, str], list[CaseResult]] = defaultdict(list)
    for case in sorted(filter(needs_attention, cases), key=lambda case: not case.gates):
        key = (True, case.diagnosis.signature) if case.diagnosis else (False, _symptom(case))
        groups[key].append(case)
    return sorted(
        map(Cause, groups.values()),
        key=lambda cause: (not cause.gating, _GRAVEST_FIRST.index(cause.title), -len(cause.cases)),
    )


def by_reason(cases: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    """Cases that were not judged, commonest reason first."""
    groups: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for case in cases:
        groups[case.reason].append(case)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _symptom(case: CaseResult) -> str:
    if case.verdict is not Verdict.FAIL:
        return _AGAINST_THE_BASELINE
    titles = (KIND_TITLES[finding.kind] for finding in case.findings)
    return min(titles, key=_GRAVEST_FIRST.index, default=_WITHOUT_FINDINGS)
