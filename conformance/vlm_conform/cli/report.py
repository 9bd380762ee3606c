"""`vlm-conform report`."""

from pathlib import Path

import click

_PATH = click.Path(path_type=Path)
_DEFAULT_PAGE = Path("report.html")
_DEFAULT_MATRIX = Path("matrix.html")


@click.command("report")
@click.argument("files", metavar="RESULTS...", nargs=-1, required=True, type=_PATH)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=_PATH,
    help=f"Write the page here.  [default: {_DEFAULT_PAGE} or {_DEFAULT_MATRIX}, "
    "unless only other formats are asked for]",
)
@click.option("--markdown", metavar="FILE", type=_PATH, help="Write a Markdown table here.")
@click.option("--badge", metavar="FILE", type=_PATH, help="Write an SVG badge here.")
def command(
    files: tuple[Path, ...], output: Path | None, markdown: Path | None, badge: Path | None
) -> None:
    """Draw saved results: the page of one run, or the matrix of several.

    RESULTS are results.json files, or the report folders that hold them.
    """
    from vlm_conform.cli.outputs import check_outputs
    from vlm_conform.files.disk import write_atomically
    from vlm_conform.reports.badge import badge_svg
    from vlm_conform.reports.html.matrix_page import matrix_page
    from vlm_conform.reports.html.run_page import run_page
    from vlm_conform.reports.markdown_table import markdown_table
    from vlm_conform.reports.matrix import build_matrix
    from vlm_conform.reports.terminal import say
    from vlm_conform.results.storage import load_results

    if not (output or markdown or badge):
        output = _DEFAULT_PAGE if len(files) == 1 else _DEFAULT_MATRIX
    runs = [load_results(path) for path in files]
    check_outputs(files, (output, markdown, badge))
    matrix = build_matrix(runs)
    reports: dict[Path, str] = {}
    if output:
        reports[output] = run_page(runs[0]) if len(runs) == 1 else matrix_page(matrix)
    if markdown:
        reports[markdown] = markdown_table(matrix)
    if badge:
        reports[badge] = badge_svg(runs)
    for path, text in reports.items():
        write_atomically(path, text)
        say(f"Wrote {path}")
