"""The command line. Each command imports what it needs when it runs, to keep `--help` quick."""

import importlib
import sys
from pathlib import Path
from typing import Any

import click

from vlm_conform import __version__
from vlm_conform.cli.options import run_options
from vlm_conform.errors import ConformError
from vlm_conform.text import log_safe
from vlm_conform.vocabulary import ExitCode

# Each is the `command` of the module with its name.
_COMMANDS = ("demo", "list", "scan", "report", "diff", "merge", "replay", "minimize")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="| COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@run_options()
@click.version_option(__version__, message="vlm-conform %(version)s")
@click.pass_context
def cli(context: click.Context, /, **flags: Any) -> int | None:
    """Test a vision-language-model server: vlm-conform --endpoint http://localhost:8000

    \b
    Exit codes: 0 the gate passed, 1 it failed, 2 bad arguments or files,
    3 nothing could be judged, 130 interrupted.
    """
    if context.invoked_subcommand:
        if any(value not in (None, ()) for value in flags.values()):
            raise click.UsageError(f"put the options after '{context.invoked_subcommand}'")
        return None
    from vlm_conform.configuration import resolve_settings

    settings = resolve_settings(flags)
    from vlm_conform.plugin.standalone import run_cases
    from vlm_conform.reports.terminal import print_summary

    results = run_cases(settings)
    print_summary(results, Path(settings.report_dir))
    return results.gate.exit_code


def main() -> None:
    try:
        code = cli.main(prog_name="vlm-conform", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        code = ExitCode.BAD_INPUT
    except ConformError as error:
        click.echo(log_safe(f"error: {error}"), err=True)
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        code = ExitCode.INTERRUPTED
    sys.exit(code or 0)
