"""`python -m vlm_conform.simulator` serves until it is interrupted, or a defect crashes it."""

import os
import threading
from typing import Any

import click

from vlm_conform.errors import InputError
from vlm_conform.simulator import DEFECTS, Simulator

# What a shell reports for a process that aborted.
_ABORTED = 134
_SECONDS = click.FloatRange(0, 3600)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: a free one.")
@click.option("--defect", "defects", multiple=True, metavar="NAME[:CHANCE]", help="Repeatable.")
@click.option("--list-defects", is_flag=True, help="Show every defect, and exit.")
@click.option("--latency", type=_SECONDS, help="Seconds before the first token.")
@click.option("--token-latency", type=_SECONDS, help="Seconds for each token.")
@click.option("--api-key", help="Refuse requests without this key.")
@click.option("--model", "models", multiple=True, help="A name to serve. Repeatable.")
@click.option("--owned-by", help="Pose as a family of servers, such as vllm or llamacpp.")
@click.option("--version", help="The version that it then reports.")
@click.option("--thinking", type=click.Choice(["field", "tags"]), help="Think before answering.")
@click.option("--text-only", is_flag=True, help="Serve a model that takes no images.")
@click.option("--misread-rate", type=click.FloatRange(0, 1), help="Serve a weak model.")
@click.option("--seed", type=int, help="Decides misreadings, and when a defect strikes.")
def main(port: int, defects: tuple[str, ...], list_defects: bool, **options: Any) -> None:
    """A simulated vision-language-model server on 127.0.0.1."""
    if list_defects:
        width = max(map(len, DEFECTS))
        for name, defect in DEFECTS.items():
            click.echo(f"{name:<{width}}  {defect.__doc__}")
        return
    given = {name: value for name, value in options.items() if value not in (None, ())}
    try:
        simulator = Simulator(
            defects, port=port, on_log=click.echo, on_crash=lambda: os._exit(_ABORTED), **given
        )
    except InputError as error:
        raise click.UsageError(str(error)) from None
    with simulator:
        click.echo(f"The simulator is listening on {simulator.url}")
        threading.Event().wait()


if __name__ == "__main__":
    main()
