"""The run options, as click decorators."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from vlm_conform.options import OPTIONS

Command = TypeVar("Command", bound=Callable[..., Any])

# What any command needs in order to talk to a server.
CONNECTION = (
    "endpoint",
    "model",
    "api_key",
    "wait",
    "stall_timeout",
    "header",
    "extra_body",
    "ca_bundle",
)
# The sections of `--help`. The rest are about reports and gating.
_SECTIONS = {
    "The server": (*CONNECTION, "launch", "stop", "server_log", "media_bind", "media_url"),
    "What to run": (
        "suite", "keyword", "cases", "images", "destructive", "seed", "workers", "shard",
    ),
}  # fmt: skip
_LAST_SECTION = "The gate and the reports"
_FLAG_WIDTH = 27


def run_options(*names: str) -> Callable[[Command], Command]:
    """Add the named options, or all. They reach the command as text, and as None if not given."""

    def decorate(command: Command) -> Command:
        for option in reversed(OPTIONS):
            if names and option.name not in names:
                continue
            flags = [option.flag] if option.metavar else [f"{option.flag}/--no-{option.flag[2:]}"]
            command = click.option(
                *filter(None, (option.short, *flags, option.name)),
                metavar=option.metavar,
                multiple=option.repeats,
                default=None,
                help=option.help,
            )(command)
        return command

    return decorate


def write_option_sections(
    parameters: Sequence[click.Parameter], context: click.Context, formatter: click.HelpFormatter
) -> None:
    titles = dict.fromkeys((option.name for option in OPTIONS), _LAST_SECTION)
    titles |= {name: title for title, names in _SECTIONS.items() for name in names}
    rows: dict[str, list[tuple[str, str]]] = {title: [] for title in (*_SECTIONS, _LAST_SECTION)}
    for parameter in parameters:
        if record := parameter.get_help_record(context):
            flags = record[0].partition(" / ")[0]
            title = titles.get(str(parameter.name), "Other")
            rows.setdefault(title, []).append((f"{flags:<{_FLAG_WIDTH}}", record[1]))
    for title, section in rows.items():
        with formatter.section(title):
            formatter.write_dl(section)
