"""Finds the same case in several runs, though it may have been renamed between them."""

from collections import defaultdict
from collections.abc import Sequence

from vlm_conform.results.model import CaseResult, Results
from vlm_conform.vocabulary import Verdict


def line_up(runs: Sequence[Results]) -> dict[str, list[CaseResult | None]]:
    """Under each case's present id, its result in each run. Cases stand as they first appear."""
    present_ids = _present_ids(runs)
    rows: dict[str, list[CaseResult | None]] = {}
    for column, run in enumerate(runs):
        for case in run.cases:
            row = rows.setdefault(present_ids.get(case.id, case.id), [None] * len(runs))
            # Should a file hold an id twice, its pass must not cover its failure.
            if (held := row[column]) is None or held.verdict is not Verdict.FAIL:
                row[column] = case
    return rows


def _present_ids(runs: Sequence[Results]) -> dict[str, str]:
    """From each former id to the id that the case has now."""
    columns: defaultdict[str, set[int]] = defaultdict(set)
    for column, run in enumerate(runs):
        for case in run.cases:
            columns[case.id].add(column)
    renamed: dict[str, str] = {}

    def present(case_id: str) -> str:
        while case_id in renamed:
            case_id = renamed[case_id]
        return case_id

    for run in sorted(runs, key=lambda run: run.started, reverse=True):
        for case in run.cases:
            for alias in case.aliases:
                old, new = present(alias), present(case.id)
                # Two cases of one run are never the same case, whatever an alias says.
                if old != new and not columns[old] & columns[new]:
                    renamed[old] = new
                    columns[new] |= columns[old]
    return {case_id: present(case_id) for case_id in renamed}
