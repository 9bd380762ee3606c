"""What the attempts of one case come to."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from vlm_conform.judge.assessment import Finding
from vlm_conform.results.model import CacheEvidence, Rate
from vlm_conform.vocabulary import Verdict

# The same fault on many requests says no more than its first few.
_FINDINGS_OF_A_KIND = 3


@dataclass
class Conclusion:
    verdict: Verdict
    reason: str = ""
    findings: list[Finding] = field(default_factory=list)
    rate: Rate | None = None
    control: Rate | None = None
    notes: list[str] = field(default_factory=list)
    cache: CacheEvidence | None = None
    measurements: dict[str, float] = field(default_factory=dict)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in findings:
        if (
            finding not in kept
            and sum(other.kind is finding.kind for other in kept) < _FINDINGS_OF_A_KIND
        ):
            kept.append(finding)
    return kept
