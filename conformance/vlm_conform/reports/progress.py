"""Shows how far a run has come."""

from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

from vlm_conform.reports.terminal import is_terminal, say
from vlm_conform.results.model import CaseResult
from vlm_conform.text import log_safe
from vlm_conform.vocabulary import Verdict

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressDisplay:
    """A live bar on a terminal, and one plain line for each case elsewhere."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._counts: Counter[Verdict] = Counter()
        self._bar: Progress | None = None
        if is_terminal():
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
