"""`vlm-conform replay`."""

from pathlib import Path
from typing import Any

import click

from vlm_conform.cli.options import CONNECTION, run_options


@click.command("replay")
@click.argument("path", type=click.Path(path_type=Path))
@click.argument("case_ids", metavar="[CASE]...", nargs=-1)
@run_options(*CONNECTION, "launch", "stop", "media_bind", "media_url")
def command(path: Path, case_ids: tuple[str, ...], **flags: Any) -> int:
    """Send the recorded requests of failed cases again, and judge the replies.

    PATH is a report folder, its results.json, or one folder of its artifacts.
    """
    from vlm_conform.configuration import resolve_settings
    from vlm_conform.reproduce.replay import replay_all

    return replay_all(path, case_ids, resolve_settings(flags))
