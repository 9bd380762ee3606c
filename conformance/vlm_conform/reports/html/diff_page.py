"""The page of a diff, with no script and nothing to fetch."""

from vlm_conform.reports.html.document import template
from vlm_conform.results.diff import Diff
from vlm_conform.text import printable


def diff_page(diff: Diff) -> str:
    return printable(template("diff").render(diff=diff)) + "\n"
