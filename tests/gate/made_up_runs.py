"""Results made by hand, for rules that need no server."""

from typing import Any

from vlm_conform.judge.assessment import Finding
from vlm_conform.results.model import CaseResult, Results, Selection, Server
from vlm_conform.vocabulary import Kind, Level, Suite, Verdict


def case(case_id: str, outcome: str = "pass", level: str = "required", **fields: Any) -> CaseResult:
    """`outcome` is a verdict, or the kinds of a failure joined by '+'."""
    failed = outcome not in list(Verdict)
    findings = [Finding(Kind(kind), f"some {kind}") for kind in outcome.split("+") if failed]
    verdict = Verdict.FAIL if failed else Verdict(outcome)
    return CaseResult(id=case_id, level=Level(level), verdict=verdict, findings=findings, **fields)


def run(*cases: CaseResult, model: str = "m", selection: Any = None, **fields: Any) -> Results:
    return Results(
        format=1,
        tool_version="0",
        started="2030-01-01T00:00:00+00:00",
        seconds=1,
        server=Server(endpoint="http://127.0.0.1/v1", family="generic", model=model),
        selection=Selection(**{"suite": Suite.STANDARD, "catalogue": "c"} | (selection or {})),
        cases=list(cases),
        **{"seed": 1} | fields,
    )
