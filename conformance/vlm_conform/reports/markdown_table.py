"""The matrix as Markdown, for a README or a pull request."""

from collections import Counter

from vlm_conform.reports.inert_markdown import code, table
from vlm_conform.reports.labels import NOT_RUN, SIGNS, gate_state, selection
from vlm_conform.reports.matrix import Matrix
from vlm_conform.results.model import CaseResult
from vlm_conform.vocabulary import Verdict


def markdown_table(matrix: Matrix) -> str:
    names = [code(name) for name in matrix.names]
    runs = (
        [name, code(run.server.model), code(selection(run)), gate_state(run)]
        for name, run in zip(names, matrix.runs, strict=True)
    )
    families = [[code(family), *map(_total, matrix.totals(family))] for family in matrix.families]
    families.append(["**All**", *map(_total, matrix.totals())])
    notable = [
        [code(row.id), row.case.level, *map(_cell, row.cells)]
        for row in matrix.rows
        if row.disagrees or Verdict.FAIL in row.outcomes
    ]
    blocks = [
        table(["Server", "Model", "Selection", "Gate"], runs),
        matrix.caveats,
        table(["Family", *names], families),
        [" · ".join(f"{sign} {outcome}" for outcome, sign in SIGNS.items())],
    ]
    if notable:
        blocks.append(["Cases that fail somewhere, or on which the runs disagree:"])
        blocks.append(table(["Case", "Level", *names], notable))
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _total(counts: Counter[str]) -> str:
    if counts.total() == counts[NOT_RUN]:
        return NOT_RUN
    parts = (f"{sign}\u00a0{counts[outcome]}" for outcome, sign in SIGNS.items() if counts[outcome])
    return " ".join(parts)


def _cell(case: CaseResult | None) -> str:
    if case is None:
        return f"{SIGNS[NOT_RUN]} {NOT_RUN}"
    if case.verdict is Verdict.FAIL:
        return f"{SIGNS[case.verdict]} **{case.findings[0].kind if case.findings else 'fail'}**"
    return f"{SIGNS[case.verdict]} {case.verdict}"
