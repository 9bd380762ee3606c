"""The run options, as click decorators."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from vlm_conform.settings import OPTIONS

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
