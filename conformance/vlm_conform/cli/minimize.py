"""`vlm-conform minimize`."""

from pathlib import Path
from typing import Any

import click

from vlm_conform.cli.options import CONNECTION, run_options
from vlm_conform.vocabulary import Kind


@click.command("minimize")
@click.argument("target", metavar="CASE|IMAGE")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False),
    default="minimized.yaml",
    help="The case file to write. Default: minimized.yaml.",
)
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=200,
    metavar="N",
    help="Send at most this many requests. Default: 200.",
)
@click.option(
    "--kind",
    type=click.Choice([kind.value for kind in Kind], case_sensitive=False),
    metavar="KIND",
    help="The kind of finding to keep. Default: the first one found.",
)
@run_options(*CONNECTION, "cases", "launch", "stop", "media_bind", "media_url")
def command(target: str, output: Path, budget: int, kind: str | None, **flags: Any) -> int:
    """Shrink a failing case or picture, and save what is left as a new case.

    Name a case by its id, a file that holds one case, or an image file.
    """
    from vlm_conform.configuration import resolve_settings
    from vlm_conform.reproduce.minimize import minimize

    return minimize(target, resolve_settings(flags), output, budget, Kind(kind) if kind else None)
