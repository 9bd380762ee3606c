"""Writes the harm that a server came to into the result of the case that is blamed for it."""

from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.phrases import means
from vlm_conform.results.model import CaseResult
from vlm_conform.runner.conclusion import distinct
from vlm_conform.runner.echoes import without_echoes
from vlm_conform.runner.health import Checkup
from vlm_conform.runner.hearing import Hearing
from vlm_conform.runner.line import Line
from vlm_conform.vocabulary import GRAVE_KINDS, Kind, Verdict


def with_log(line: Line, hearing: Hearing) -> CaseResult:
    result = hearing.result
    if result.findings:
        result.log = line.log.since(hearing.log_position)
        own_lines = without_echoes(line.state, result.log)
        result.findings = [_with_log_evidence(finding, own_lines) for finding in result.findings]
    return result


def death_logged(line: Line, hearing: Hearing) -> bool:
    lines = [*hearing.deaths, *line.log.deaths(hearing.log_position)]
    return bool(without_echoes(line.state, lines))


def charge(line: Line, hearing: Hearing, checkup: Checkup, note: str = "") -> CaseResult:
    """The case's result, with whatever the checkup and the log show to be wrong."""
    result = hearing.result
    harm = checkup.harm
    if (
        harm is None
        and death_logged(line, hearing)
        and not any(finding.kind in GRAVE_KINDS for finding in result.findings)
    ):
        harm = Finding(Kind.CRASH, "a worker of the server died, and was restarted")
    if harm is None and hearing.grave and result.verdict is Verdict.BLOCKED:
        harm = Finding(
            Kind.CRASH, "the server stopped taking connections, and came back", (result.reason,)
        )
    if harm:
        ended = line.state.get("server-ended", str)
        evidence = (*harm.evidence, *([f"The launched command {ended}."] if ended else []))
        result.findings.insert(0, Finding(harm.kind, harm.message, evidence))
    result.findings = distinct([*result.findings, *checkup.strangers])
    if result.findings and (harm or checkup.strangers):
        result.verdict, result.reason = Verdict.FAIL, ""
    result.notes += [note] if note else []
    return with_log(line, hearing)


def keep_wrong_images(first: CaseResult, rerun: CaseResult) -> None:
    """A death explains a broken reply. It does not explain another request's content."""
    strangers = [finding for finding in first.findings if finding.kind is Kind.WRONG_IMAGE]
    if strangers:
        rerun.flaky = rerun.flaky or rerun.verdict is not Verdict.FAIL
        rerun.verdict, rerun.reason = Verdict.FAIL, ""
        rerun.findings = distinct([*rerun.findings, *strangers])


def _with_log_evidence(finding: Finding, log: list[str]) -> Finding:
    if finding.kind not in GRAVE_KINDS:
        return finding
    full = (
        [line for line in log if means(line, "kv-cache-full")] if finding.kind is Kind.STALL else []
    )
    evidence = [
        *finding.evidence,
        *(f"Log: {line}" for line in full or log if full or means(line, "crash")),
    ][:6]
    stuck = full or any(line.startswith("KV cache full") for line in finding.evidence)
    suffix = " (KV cache full, nothing advancing)"
    return Finding(
        finding.kind,
        finding.message.removesuffix(suffix) + (suffix if stuck else ""),
        tuple(evidence),
    )
