"""JUnit XML. It is red exactly when the gate is, and only what was checked counts as passed."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from vlm_conform.reports.labels import STANDINGS, headline, selection, server_name
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.text import excerpt, log_safe, shorten
from vlm_conform.vocabulary import ExitCode, Verdict

_NAME = "vlm-conform"
_MAX_MESSAGE = 300
_MAX_BODY = 8000


def junit_xml(results: Results) -> str:
    root = Element("testsuites", name=_NAME)
    name = f"{_NAME} (simulated)" if results.simulated else _NAME
    suite = _add(root, "testsuite", name=name, timestamp=results.started[:19])
    properties = _add(suite, "properties")
    for key, value in (
        ("server", server_name(results)),
        ("model", results.server.model),
        ("selection", selection(results)),
        ("seed", str(results.seed)),
        ("gate", results.gate.summary),
    ):
        _add(properties, "property", name=key, value=value)
    _add_gate(suite, results)
    for case in results.cases:
        _add_case(suite, case)
    totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {total: str(sum(1 for _ in suite.iter(tag))) for total, tag in totals.items()}
    for element in (root, suite):
        element.attrib.update(counts, time=f"{results.seconds:.3f}")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add(parent: Element, tag: str, body: str = "", /, **attributes: str) -> Element:
    # Viewers copy this text into job logs, so it must be as harmless there as it is valid here.
    element = SubElement(parent, tag, {key: log_safe(value) for key, value in attributes.items()})
    element.text = log_safe(shorten(body, _MAX_BODY)) or None
    return element


def _add_gate(suite: Element, results: Results) -> None:
    """What is wrong with the run as a whole becomes a test of its own."""
    gate = results.gate
    problems = [("failure", reason) for reason in gate.reasons]
    if gate.exit_code not in (ExitCode.PASSED, ExitCode.FAILED):
        problems.append(("error", gate.summary or "Not judged"))
    elif results.stopped:
        problems.append(("error", f"The run ended early: {results.stopped}"))
    elif gate.exit_code and not problems and not any(case.gates for case in results.cases):
        problems.append(("failure", gate.summary))
    for number, (tag, problem) in enumerate(problems, 1):
        # GitLab keeps only one of several tests with the same name.
        name = "gate" if number == 1 else f"gate ({number})"
        test = _add(suite, "testcase", classname=_NAME, name=name, time="0.000")
        _add(test, tag, problem, type="gate", message=excerpt(problem, _MAX_MESSAGE))


def _add_case(suite: Element, case: CaseResult) -> None:
    classname = f"{_NAME}.{case.family}"
    test = _add(suite, "testcase", classname=classname, name=case.id, time=f"{case.seconds:.3f}")
    if case.verdict is Verdict.PASS and not case.gates:
        return
    message = excerpt(headline(case), _MAX_MESSAGE)
    body = "\n".join(_explanation(case))
    if case.gates:
        kind = case.findings[0].kind if case.findings else case.baseline or case.verdict
        _add(test, "failure", body, type=kind, message=message)
    elif case.verdict is Verdict.FAIL:
        excuse = "known failure" if case.baseline == "known" else case.level
        _add(test, "skipped", body, message=f"fails, but does not gate ({excuse}): {message}")
    else:
        _add(test, "skipped", body, message=f"{case.verdict}: {message}")


def _explanation(case: CaseResult) -> Iterator[str]:
    """GitLab shows this body and not the message, so it stands on its own."""
    yield f"{case.verdict} ({case.level}): {case.title or case.id}"
    for finding in case.findings:
        yield f"{finding.kind}: {finding.message}"
        yield from (f"  {evidence}" for evidence in finding.evidence)
    if case.rate:
        yield f"Failed {case.rate.failed} of {case.rate.tries} tries."
    if case.baseline:
        yield f"Baseline: {STANDINGS[case.baseline]}"
    yield from filter(None, (case.reason, case.baseline_note, *case.notes))
    if diagnosis := case.diagnosis:
        yield f"{'Confirmed' if diagnosis.confirmed else 'Likely'} cause: {diagnosis.cause}"
        yield f"Remedy: {diagnosis.remedy}"
        yield f"Resembles: {diagnosis.source}"
    if case.reproduction:
        yield f"To reproduce, from the report folder:\n{case.reproduction.curl}"
    if case.log:
        yield "Server log:"
        yield from (f"  {line}" for line in case.log)
