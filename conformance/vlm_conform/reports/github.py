"""A job summary and annotations, when the run is a step of a GitHub Actions job."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vlm_conform.reports.causes import Cause, by_reason, failure_causes
from vlm_conform.reports.inert_markdown import code, table
from vlm_conform.reports.labels import (
    SIGNS,
    STANDINGS,
    gate_state,
    headline,
    selection,
    server_name,
    tally,
)
from vlm_conform.reports.terminal import print_trusted, say
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.text import counted, excerpt, log_safe
from vlm_conform.vocabulary import Verdict

# GitHub shows ten errors of a step, and drops a summary of more than 1 MiB.
_MAX_ANNOTATIONS = 10
_MAX_CAUSES = 20
_MAX_LISTED = 15
_GATE_SIGNS = {"passed": "✅", "failed": "❌"}


def publish(results: Results) -> None:
    if os.environ.get("GITHUB_ACTIONS", "").lower() != "true":
        return
    if lines := annotations(results):
        # A command counts only at the start of a line, and pytest may have left one open.
        print_trusted("\n" + "\n".join(lines))
    if target := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(target).open("a", encoding="utf-8") as file:
                file.write("\n" + job_summary(results))
        except OSError as cause:
            # Usual inside a container, and no reason to lose the gate's exit code.
            say(f"The job summary was not written to {target} ({cause.strerror}).")


def annotations(results: Results) -> list[str]:
    """Workflow commands for the gating cases. A simulator's failures are nobody's errors."""
    if results.simulated:
        return []
    # One case of each cause comes before the second of any.
    ranked = [
        (rank, case)
        for cause in failure_causes(results.cases)
        for rank, case in enumerate(cause.cases)
        if case.gates
    ]
    gating = [case for _, case in sorted(ranked, key=lambda pair: pair[0])]
    room = _MAX_ANNOTATIONS - (len(gating) > _MAX_ANNOTATIONS)
    lines = [_error(case.id, headline(case)) for case in gating[:room]]
    if rest := gating[room:]:
        lines.append(_error(f"{len(rest)} more cases gate", ", ".join(case.id for case in rest)))
    return lines


def _error(title: str, message: str) -> str:
    def escaped(text: str, limit: int) -> str:
        return log_safe(excerpt(text, limit)).replace("%", "%25")

    name = escaped(title, 200).replace(":", "%3A").replace(",", "%2C")
    return f"::error title={name}::{escaped(message, 500)}"


def job_summary(results: Results) -> str:
    return "\n\n".join(_blocks(results)) + "\n"


def _blocks(results: Results) -> Iterator[str]:
    state = gate_state(results)
    simulated = " (simulated run)" if results.simulated else ""
    yield f"## {_GATE_SIGNS.get(state, '⚠️')} vlm-conform: {state}{simulated}"
    yield (
        f"{code(server_name(results))} with {code(results.server.model)}, "
        f"{code(selection(results))}, seed {results.seed}"
    )
    yield f"**{tally(Counter(case.verdict for case in results.cases)) or 'No case ran'}**"
    remarks = [results.gate.summary, *results.gate.reasons, results.stopped, *results.notes]
    yield _list([code(remark, 400) for remark in remarks if remark])
    causes = failure_causes(results.cases)
    for cause in causes[:_MAX_CAUSES]:
        yield from _cause_blocks(cause)
    if hidden := causes[_MAX_CAUSES:]:
        yield f"The HTML report has {counted(len(hidden), 'more cause')}."
    if fixed := [case for case in results.cases if case.baseline == "fixed" and not case.gates]:
        yield "### Fixed since the baseline"
        yield _list([code(case.id) for case in fixed])
    if blocked := by_reason(case for case in results.cases if case.verdict is Verdict.BLOCKED):
        yield "### Blocked"
        yield _list(
            [f"{counted(len(cases), 'case')}: {code(why)}" for why, cases in blocked.items()]
        )
    yield "<details><summary>By family</summary>"
    yield "\n".join(_family_table(results))
    yield "</details>"


def _cause_blocks(cause: Cause) -> Iterator[str]:
    yield f"### {cause.title} ({counted(len(cause.cases), 'case')})"
    if diagnosis := cause.diagnosis:
        yield f"{'Confirmed' if cause.confirmed else 'Likely'} cause: {code(diagnosis.cause, 400)}"
        yield f"Remedy: {code(diagnosis.remedy, 400)}"
    yield _list([_case_line(case) for case in cause.cases])


def _case_line(case: CaseResult) -> str:
    tags = ["**gates**" if case.gates else "does not gate", case.level]
    tags += [STANDINGS[case.baseline]] if case.baseline else []
    tags += ["flaky"] if case.flaky else []
    return f"{code(case.id)} ({', '.join(tags)}): {code(headline(case), 300)}"


def _list(items: list[str]) -> str:
    rest = [f"and {len(items) - _MAX_LISTED} more"] if len(items) > _MAX_LISTED else []
    return "\n".join(f"- {item}" for item in (*items[:_MAX_LISTED], *rest))


def _family_table(results: Results) -> list[str]:
    counts = Counter((case.family, case.verdict) for case in results.cases)
    return table(
        ["Family", *(f"{SIGNS[verdict]} {verdict}" for verdict in Verdict)],
        (
            [code(family), *(str(counts[family, verdict] or "") for verdict in Verdict)]
            for family in sorted({family for family, _ in counts})
        ),
    )
