"""`vlm-conform diff`."""

from pathlib import Path

import click

from vlm_conform.vocabulary import ExitCode

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command("diff")
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option("--markdown", metavar="FILE", type=_FILE, help="Also write it as Markdown.")
@click.option("--html", metavar="FILE", type=_FILE, help="Also write it as one HTML page.")
def command(old: Path, new: Path, markdown: Path | None, html: Path | None) -> ExitCode:
    """Compare two runs, and exit 1 on a regression.

    OLD and NEW are results files, or the report folders that hold them.
    """
    from vlm_conform.cli.outputs import check_outputs
    from vlm_conform.files.disk import write_atomically
    from vlm_conform.reports.diff_markdown import diff_markdown
    from vlm_conform.reports.diff_terminal import print_diff
    from vlm_conform.reports.html.diff_page import diff_page
    from vlm_conform.results.diff import compare
    from vlm_conform.results.storage import load_results

    diff = compare(load_results(old), load_results(new))
    check_outputs((old, new), (markdown, html))
    for target, render in ((markdown, diff_markdown), (html, diff_page)):
        if target:
            write_atomically(target, render(diff))
    print_diff(diff)
    return diff.exit_code
