"""A diff as one HTML page, with no script and nothing to fetch."""

from importlib import resources

import jinja2

from vlm_conform.results.diff import Diff
from vlm_conform.text import printable


def diff_html(diff: Diff) -> str:
    source = resources.files("vlm_conform.reports").joinpath("diff.html.jinja").read_text("utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return printable(environment.from_string(source).render(diff=diff)) + "\n"
