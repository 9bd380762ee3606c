"""Lines up several runs: a row for each case, a column for each run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from vlm_conform.reports.labels import NOT_RUN, server_name
from vlm_conform.results.lineup import line_up
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.vocabulary import Verdict

_SAYS_SOMETHING_OF_THE_SERVER = {Verdict.PASS, Verdict.FAIL, Verdict.UNSUPPORTED}


@dataclass(frozen=True)
class Row:
    id: str
    cells: list[CaseResult | None]
    """One for each run; None where the case did not run."""

    @cached_property
    def case(self) -> CaseResult:
        """The record that describes the row: the last one under its present id."""
        ran = [cell for cell in self.cells if cell]
        return max(reversed(ran), key=lambda cell: cell.id == self.id)

    @property
    def former_ids(self) -> list[str]:
        names = {name for cell in self.cells if cell for name in (cell.id, *cell.aliases)}
        return sorted(names - {self.id})

    @cached_property
    def outcomes(self) -> list[str]:
        return [cell.verdict if cell else NOT_RUN for cell in self.cells]

    @property
    def disagrees(self) -> bool:
        """A run that could not judge the case disagrees with nobody."""
        return len(_SAYS_SOMETHING_OF_THE_SERVER.intersection(self.outcomes)) > 1


@dataclass(frozen=True)
class Matrix:
    runs: Sequence[Results]
    names: list[str]
    """Of the runs, all different."""
    families: dict[str, list[Row]]

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.families.values() for row in rows]

    def totals(self, family: str | None = None) -> list[Counter[str]]:
        """For each run, the outcomes of one family or of every row."""
        rows = self.rows if family is None else self.families[family]
        return [Counter(row.outcomes[column] for row in rows) for column in range(len(self.runs))]

    @property
    def caveats(self) -> list[str]:
        """What makes the columns less than comparable."""
        caveats = []
        # Ollama writes a model's name in lower case, with a tag.
        if len({run.server.model.lower().removesuffix(":latest") for run in self.runs}) > 1:
            caveats.append("The runs name different models, so they may judge different cases.")
        if len({run.selection.catalogue for run in self.runs}) > 1:
            caveats.append("The runs used different catalogues, so a case may differ between them.")
        return caveats


def build_matrix(runs: Sequence[Results]) -> Matrix:
    cells = line_up(runs)
    families: defaultdict[str, list[Row]] = defaultdict(list)
    for case_id in sorted(cells):
        families[case_id.partition("/")[0]].append(Row(case_id, cells[case_id]))
    return Matrix(runs, _distinct(map(server_name, runs)), dict(families))


def _distinct(names: Iterable[str]) -> list[str]:
    listed = list(names)
    return [
        f"{name} (run {number})" if listed.count(name) > 1 else name
        for number, name in enumerate(listed, 1)
    ]
