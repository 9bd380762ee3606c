"""Progress and the closing summary, for a terminal or a CI log."""

import os
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from vlm_conform.reports.folder import HTML_REPORT
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.text import counted, excerpt, log_safe, printable
from vlm_conform.vocabulary import ExitCode, Verdict

if TYPE_CHECKING:
    from rich.progress import Progress

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.FAIL: "red",
    Verdict.UNSUPPORTED: "blue",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.BLOCKED: "magenta",
}
_ANSI_CODES = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_SHOWN_FINDINGS = 2
_SHOWN_INCONCLUSIVE = 10

Line = tuple[str, str | None]
"""Text and its colour."""


def say(text: str, colour: str | None = None, file: TextIO | None = None) -> None:
    """Everything printed passes through here, so nothing from a server acts on the terminal."""
    stream = file or sys.stdout
    encoding = stream.encoding or "utf-8"
    safe = log_safe(text).encode(encoding, "replace").decode(encoding)
    if colour in _ANSI_CODES and _is_terminal(stream) and not os.environ.get("NO_COLOR"):
        safe = f"\x1b[{_ANSI_CODES[colour]}m{safe}\x1b[0m"
    try:
        stream.write(safe + "\n")
        stream.flush()
    except OSError:
        _discard_output(stream)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _discard_output(stream: TextIO) -> None:
    """The reader has gone, as `head` does. The run still owes its reports and its exit code."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


class ProgressDisplay:
    """A live bar on a terminal, and one plain line for each case elsewhere."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._counts: Counter[Verdict] = Counter()
        self._bar: Progress | None = None
        if _is_terminal(sys.stdout):
            from rich import progress, table

            self._bar = progress.Progress(
                progress.SpinnerColumn(),
                progress.BarColumn(bar_width=16),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                progress.TextColumn(
                    "{task.description}",
                    markup=False,
                    table_column=table.Column(ratio=1, no_wrap=True),
                ),
                expand=True,
                transient=True,
            )
            self._task = self._bar.add_task("", total=total)
            self._bar.start()

    def started(self, case_id: str) -> None:
        if self._bar:
            self._bar.update(
                self._task, description=f"{self._counts[Verdict.FAIL]} failed  {case_id}"
            )

    def finished(self, result: CaseResult) -> None:
        self._counts[result.verdict] += 1
        line = f"{result.verdict:<12} {result.id}"
        if self._bar is None:
            # A hundred cases blocked by one cause are one line of the summary.
            if result.requests or result.verdict is not Verdict.BLOCKED:
                say(f"[{self._counts.total():>{len(str(self._total))}}/{self._total}] {line}")
            return
        self._bar.advance(self._task)
        if result.verdict is Verdict.FAIL:
            with suppress(OSError):
                self._bar.console.out(log_safe(line), style="red", highlight=False)

    def close(self) -> None:
        # After a hang-up there is no terminal to write to.
        with suppress(OSError):
            if self._bar:
                self._bar.stop()


def print_summary(results: Results, folder: Path) -> None:
    width = shutil.get_terminal_size().columns if _is_terminal(sys.stdout) else None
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
    name = " ".join(filter(None, (server.family, server.version)))
    simulated = " (simulated)" if results.simulated else ""
    yield f"Server: {name}{simulated}, model {excerpt(server.model)}", None
    counts = ", ".join(
        f"{count} {verdict}" for verdict in Verdict if (count := results.count(verdict))
    )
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
