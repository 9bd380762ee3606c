"""The command line. Each command imports what it needs when it runs, to keep `--help` quick."""

import gc
import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from vlm_conform import __version__
from vlm_conform.cli.options import run_options, write_option_sections
from vlm_conform.errors import ConformError
from vlm_conform.own_faults import describe_own_fault
from vlm_conform.text import log_safe, suggestion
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

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not args[0].startswith("-"):
            # The stray word may be a key, or a URL that holds one, so it is not repeated.
            hint = (
                "A server's address goes after --endpoint."
                if ":" in args[0]
                else suggestion(args[0], _COMMANDS)
            )
            raise click.UsageError(f"an argument is neither an option nor a command. {hint}", ctx)
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_option_sections(self.get_params(ctx), ctx, formatter)
        self.format_commands(ctx, formatter)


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
    """Test a vision-language-model server.

    \b
      vlm-conform --endpoint http://localhost:8000

    \b
    Exit codes: 0 the gate passed, 1 it failed, 2 bad arguments or files,
    3 nothing could be judged, 130 interrupted.

    An option can also be a variable, as in VLM_CONFORM_SUITE=smoke, or a line of
    vlm-conform.toml. --no-strict and the like turn such a switch off again.
    """
    if context.invoked_subcommand:
        if any(value not in (None, ()) for value in flags.values()):
            raise click.UsageError(f"put the options after '{context.invoked_subcommand}'")
        return None
    from vlm_conform.configuration import resolve_settings

    settings = resolve_settings(flags)
    from vlm_conform.plugin.standalone import run_cases
    from vlm_conform.reports.summary import print_summary

    results = run_cases(settings)
    print_summary(results, Path(settings.report_dir))
    return results.gate.exit_code


def main() -> None:
    _shut_out_the_surroundings()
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
    except Exception as error:
        # Python would exit 1, which says that the server failed the gate.
        click.echo(log_safe(f"error: {describe_own_fault(error)}"), err=True)
        code = ExitCode.UNJUDGED
    # Spares the interpreter a search for garbage on its way out.
    gc.freeze()
    sys.exit(code or 0)


def _shut_out_the_surroundings() -> None:
    # Under `python -m`, a project's own `yaml.py` or `openai/` would stand in for the library.
    with suppress(ValueError, OSError):
        sys.path.remove(str(Path.cwd()))
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
