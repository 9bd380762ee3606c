"""The page of several runs."""

from dataclasses import replace

from vlm_conform.reports.html.detail import BARE, BRIEF, REDUCED, WORDS_ONLY
from vlm_conform.reports.html.document import render
from vlm_conform.reports.matrix import Matrix

# Pictures of passes and bug reports would make up most of the file; a run's own page has them.
_DETAILS = [
    replace(detail, passing_thumbnails=0, bug_report=False)
    for detail in (REDUCED, replace(REDUCED, exchanges=2, thumbnails=1), BRIEF, WORDS_ONLY, BARE)
]
# A cell's share of the page is this part of what a case gets on the page of its own run.
_CELLS_TO_A_CASE = 7


def matrix_page(matrix: Matrix) -> str:
    cells = sum(len(run.cases) for run in matrix.runs)
    return render("matrix", _DETAILS, cells // _CELLS_TO_A_CASE, matrix=matrix)
