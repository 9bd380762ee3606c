"""The closing summary of a run, for a terminal or a CI log."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vlm_conform.reports.folder import HTML_REPORT
from vlm_conform.reports.labels import tally
from vlm_conform.reports.terminal import is_terminal, say
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.text import counted, excerpt, printable
from vlm_conform.vocabulary import ExitCode, Verdict

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.FAIL: "red",
    Verdict.UNSUPPORTED: "blue",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.BLOCKED: "magenta",
}
_SHOWN_FINDINGS = 2
_SHOWN_INCONCLUSIVE = 10

Line = tuple[str, str | None]
"""Text and its colour."""


def print_summary(results: Results, folder: Path) -> None:
    width = shutil.get_terminal_size().columns if is_terminal() else None
    for text, colour in summary_lines(results, folder):
        say(_wrapped(text, width) if width else text, colour)


def _wrapped(text: str, width: int) -> str:
    """Between words only, so that ids, paths and links can still be copied."""
    indent = " " * (len(text) - len(text.lstrip()) + 2)
    return textwrap.fill(
        printable(text),
        width,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def summary_lines(results: Results, folder: Path) -> Iterator[Line]:
    notable = [
        case for case in results.cases if case.findings or case.gates or case.baseline == "fixed"
    ]
    for case in sorted(notable, key=lambda case: not case.gates):
        yield "", None
        yield from _case_lines(case)
    yield "", None
    doubtful = [
        case
        for case in results.cases
        if case.verdict is Verdict.INCONCLUSIVE and case not in notable
    ]
    for case in doubtful[:_SHOWN_INCONCLUSIVE]:
        yield f"inconclusive  {case.id}: {excerpt(case.reason, 120)}", "yellow"
    if (unshown := len(doubtful) - _SHOWN_INCONCLUSIVE) > 0:
        yield f"inconclusive  and {unshown} more", "yellow"
    blocked = Counter(case.reason for case in results.cases if case.verdict is Verdict.BLOCKED)
    for reason, count in blocked.most_common(5):
        yield f"{counted(count, 'case')} blocked: {excerpt(reason, 300)}", "magenta"
    for note in (*results.gate.reasons, *results.notes):
        yield note, None
    if left_out := results.selection.left_out:
        yield (
            f"{counted(left_out, 'destructive case')} left out; add --destructive to run them.",
            None,
        )
    server = results.server
    simulated = " (simulated)" if results.simulated else ""
    yield f"Server: {server.name}{simulated}, model {excerpt(server.model)}", None
    counts = tally(Counter(case.verdict for case in results.cases))
    yield (
        f"{counts}; {counted(results.requests, 'request')} in {results.seconds:.0f} "
        f"s; seed {results.seed}",
        None,
    )
    yield f"Report: {folder / HTML_REPORT}", None
    yield results.gate.summary, "green" if results.gate.exit_code == ExitCode.PASSED else "red"


def _case_lines(case: CaseResult) -> Iterator[Line]:
    tags = [str(case.level), *([f"baseline: {case.baseline}"] if case.baseline else [])]
    if case.flaky:
        tags.append(
            f"flaky: {case.rate.failed} of {case.rate.tries} tries" if case.rate else "flaky"
        )
    if not case.gates:
        tags.append("does not gate")
    yield (
        f"{case.verdict.upper()} {case.id} ({', '.join(tags)})",
        _COLOURS[case.verdict] if case.gates else "yellow",
    )
    for finding in case.findings[:_SHOWN_FINDINGS]:
        yield f"  {finding.kind}: {excerpt(finding.message, 500)}", None
        for evidence in finding.evidence:
            yield f"    {excerpt(evidence, 300)}", None
    for remark in filter(None, (case.reason, case.baseline_note, *case.notes)):
        yield f"  {excerpt(remark, 300)}", None
    if diagnosis := case.diagnosis:
        yield (
            f"  {'Confirmed' if diagnosis.confirmed else 'Likely'} cause: {diagnosis.cause}",
            "cyan",
        )
        if diagnosis.experiment:
            yield f"    {excerpt(diagnosis.experiment, 300)}", None
        yield f"  Remedy: {diagnosis.remedy}", "cyan"
        yield f"  Resembles: {diagnosis.source}", None
