"""`vlm-conform list`."""

import json
from typing import Any

import click

from vlm_conform.cli.options import run_options


@click.command("list")
@run_options("suite", "keyword", "cases", "images")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each case.")
def command(as_json: bool, **flags: Any) -> None:
    """Show the catalogue, or the part that the options select."""
    from vlm_conform.catalog.catalogue import load_catalogue
    from vlm_conform.configuration import resolve_values
    from vlm_conform.plugin.keyword import matching
    from vlm_conform.reports.terminal import say
    from vlm_conform.text import counted, excerpt
    from vlm_conform.vocabulary import Suite

    values = resolve_values(flags)
    catalogue = load_catalogue(values.get("cases", ()), values.get("images"))
    cases = matching(catalogue.suite(values.get("suite", Suite.FULL)), values.get("keyword"))
    width = max((len(case.id) for case in cases), default=0)
    for case in sorted(cases, key=lambda case: case.family):
        spec = case.spec
        if as_json:
            fields = ("title", "level", "suite", "destructive", "why", "sources")
            say(json.dumps({"id": case.id} | {name: getattr(spec, name) for name in fields}))
        else:
            warning = " (destructive)" if spec.destructive else ""
            say(
                f"{case.id:<{width}}  {spec.suite:<8}  {spec.level:<11}  "
                f"{excerpt(spec.title)}{warning}"
            )
    if not as_json:
        say(counted(len(cases), "case"))
