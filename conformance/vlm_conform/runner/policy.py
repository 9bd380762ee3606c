"""What gates in this run, given its settings and its baseline."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from vlm_conform.catalog.catalogue import Catalogue
from vlm_conform.files.disk import check_writable, write_atomically
from vlm_conform.results.baseline import Baseline, Ruling, is_lost, rule_on, updated, why_unchecked
from vlm_conform.results.baseline_file import BaselineFile, read_baseline
from vlm_conform.results.baseline_text import baseline_text
from vlm_conform.results.case_names import CaseNames
from vlm_conform.results.gate import decide, fails_gate, why_nothing_was_judged, why_unjudged
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.settings import Settings
from vlm_conform.text import counted, excerpt
from vlm_conform.vocabulary import ExitCode


class Policy:
    """Built before the first request, in every process, so a bad baseline costs no run."""

    def __init__(
        self, settings: Settings, catalogue: Catalogue, judged: Sequence[CaseResult] = ()
    ) -> None:
        """A merge has `judged` cases, which its own catalogue may lack."""
        self._settings = settings
        self._today = datetime.now(UTC).date()
        self._names = CaseNames([*catalogue.cases.values(), *judged])
        self._target = Path(settings.write_baseline) if settings.write_baseline else None
        self._source: BaselineFile | None = None
        if settings.baseline:
            path = Path(settings.baseline)
            is_target = self._target is not None and path.resolve() == self._target.resolve()
            self._source = read_baseline(path, self._names, may_be_new=is_target)
        if self._target:
            read_baseline(self._target, self._names, may_be_new=True)
            check_writable(self._target)

    def gates(self, result: CaseResult) -> bool:
        return self._ruling(result).gates

    def would_be_lost(self, result: CaseResult) -> bool:
        return self._source is not None and is_lost(result, self._source.baseline)

    def decide(self, results: Results) -> None:
        settings = self._settings
        for case in results.cases:
            ruling = self._ruling(case)
            case.baseline, case.baseline_note = ruling.standing, ruling.note
        decide(
            results,
            strict=settings.strict,
            expect_cache=settings.expect_cache,
            gates=self.gates,
            unchecked=why_unchecked(results, self._source.baseline) if self._source else None,
        )
        results.gate.baseline = settings.baseline and Path(settings.baseline).name
        if self._source:
            results.notes += _remarks(self._source.baseline, results)

    def record(self, results: Results) -> None:
        """Runs once the reports are written, so only the terminal shows what it notes."""
        if self._target is None:
            return
        if results.gate.exit_code not in (ExitCode.PASSED, ExitCode.FAILED) or (
            why_nothing_was_judged(results)
        ):
            reason = why_unjudged(results) or "some of the baseline's passes could not be checked"
            results.notes.append(f"{self._target} was not written: {reason}.")
            return
        # Read again, since a person may have edited it during the run.
        old = read_baseline(self._target, self._names, may_be_new=True)
        if self._source and not old.text.strip():
            old = self._source
        new = updated(old.baseline, results)
        if new != old.baseline or old is self._source or not old.lines:
            write_atomically(self._target, baseline_text(new, old))
        results.notes.append(
            f"{self._target} now lists {counted(len(new.failures), 'known failure')} "
            f"and {counted(len(new.passed), 'passing case')}."
        )

    def _ruling(self, case: CaseResult) -> Ruling:
        strict = self._settings.strict
        if self._source is None:
            return Ruling(None, fails_gate(case, strict=strict))
        return rule_on(case, self._source.baseline, strict=strict, today=self._today)


def _remarks(baseline: Baseline, results: Results) -> list[str]:
    """A change that does not gate has no other line in the summary."""
    remarks = [
        f"{case.id}: {case.baseline_note}"
        for case in results.cases
        if case.baseline_note and not case.baseline
    ]
    if baseline.model and baseline.model != results.server.model:
        remarks.append(
            f"The baseline was written with another model ({excerpt(baseline.model)}), "
            "so a change may be the model's."
        )
    return remarks
