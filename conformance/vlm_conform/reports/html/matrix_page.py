"""The page of several runs."""

from dataclasses import replace

from vlm_conform.reports.html.document import render
from vlm_conform.reports.html.evidence import BARE, BRIEF, REDUCED
from vlm_conform.reports.matrix import Matrix

# Most cells are passes, and their pictures would make up most of the file.
_RICHEST = replace(REDUCED, passing_thumbnails=0)
# A cell's share of the page is this part of what a case gets on the page of its own run.
_CELLS_TO_A_CASE = 7


def matrix_page(matrix: Matrix) -> str:
    cells = sum(len(run.cases) for run in matrix.runs)
    return render("matrix", (_RICHEST, BRIEF, BARE), cells // _CELLS_TO_A_CASE, matrix=matrix)
