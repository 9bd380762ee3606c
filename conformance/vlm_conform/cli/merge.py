"""`vlm-conform merge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vlm_conform.cli.options import run_options

if TYPE_CHECKING:
    from vlm_conform.catalog.catalogue import Catalogue
    from vlm_conform.results.model import Selection


@click.command("merge")
@click.argument("shards", nargs=-1, required=True, type=click.Path(path_type=Path))
@run_options("report_dir", "baseline", "write_baseline", "strict", "cases", "images")
def command(shards: tuple[Path, ...], **flags: Any) -> int:
    """Join the shards of a run, and gate on the whole.

    SHARDS are their results files or report folders. If they ran with --cases or --images, give
    the same here.
    """
    from vlm_conform.catalog.catalogue import load_catalogue
    from vlm_conform.configuration import resolve_values
    from vlm_conform.reports.merged_folder import write_merged_folder
    from vlm_conform.reports.summary import print_summary
    from vlm_conform.results.merge import load_shards, merge
    from vlm_conform.runner.policy import Policy
    from vlm_conform.settings import Settings

    values = resolve_values(flags)
    catalogue = load_catalogue(values.get("cases", ()), values.get("images"))
    loaded = load_shards(shards, lambda selection: _size(selection, catalogue))
    results, origins = merge(loaded, list(catalogue.cases))
    values.setdefault("strict", results.gate.strict)
    values.setdefault("expect_cache", results.gate.expect_cache)
    values["endpoint"] = results.server.endpoint
    settings = Settings(**values)
    policy = Policy(settings, catalogue, results.cases)
    policy.decide(results)
    write_merged_folder(results, Path(settings.report_dir), loaded, origins)
    policy.record(results)
    print_summary(results, Path(settings.report_dir))
    return results.gate.exit_code


def _size(selection: "Selection", catalogue: "Catalogue") -> int | None:
    """How many cases the shards were dealt, if they ran this very catalogue."""
    from vlm_conform.plugin.keyword import matching

    if catalogue.digest() != selection.catalogue:
        return None
    cases = matching(catalogue.suite(selection.suite), selection.keyword)
    return sum(selection.destructive or not case.spec.destructive for case in cases)
