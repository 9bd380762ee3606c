"""`vlm-conform merge`."""

from pathlib import Path
from typing import Any

import click

from vlm_conform.cli.options import run_options


@click.command("merge")
@click.argument("shards", nargs=-1, required=True, type=click.Path(path_type=Path))
@run_options("report_dir", "baseline", "write_baseline", "strict", "cases", "images")
def command(shards: tuple[Path, ...], **flags: Any) -> int:
    """Join the shards of a run, and gate on the whole.

    SHARDS are their results files or report folders. If they ran with --cases or --images, give
    the same here.
    """
    from functools import partial

    from vlm_conform.catalog.plan import load_catalogue
    from vlm_conform.configuration import resolve_values
    from vlm_conform.plugin.keyword import matching
    from vlm_conform.reports.merged_folder import write_merged_folder
    from vlm_conform.reports.terminal import print_summary
    from vlm_conform.results.merge import load_shards, merge, selection_size
    from vlm_conform.runner.policy import Policy
    from vlm_conform.settings import Settings

    values = resolve_values(flags)
    catalogue = load_catalogue(values.get("cases", ()), values.get("images"))
    loaded = load_shards(shards, partial(selection_size, catalogue, matching))
    results, origins = merge(loaded)
    gate = results.gate
    settings = Settings(
        **{"endpoint": "", "strict": gate.strict, "expect_cache": gate.expect_cache} | values
    )
    policy = Policy(settings, catalogue, results.cases)
    policy.decide(results)
    folder = write_merged_folder(results, Path(settings.report_dir), loaded, origins)
    policy.record(results)
    print_summary(results, folder)
    return results.gate.exit_code
