"""`vlm-conform demo`."""

from typing import Any

import click

from vlm_conform.cli.options import run_options

# One for each founding failure, in a form that spares the plain card. A wider defect would
# block the cases that show the others, or spoil the experiments that confirm them.
FOUNDING_DEFECTS = (
    "prefix-cache-breaks-images",
    "frames-as-embeddings",
    "unk-flood",
    "kv-stall",
    "bare-prompt-flood",
    "placeholder-lost-at-end",
)
# The simulator answers in milliseconds, so the demo need not sit out the usual deadline.
_STALL_SECONDS = 1.5


@click.command("demo")
@run_options("seed", "report_dir")
def command(**flags: Any) -> None:
    """Run the smoke suite against a simulated faulty server. Needs no model or network."""
    import tempfile
    from pathlib import Path

    from vlm_conform.configuration import chosen_values
    from vlm_conform.plugin.standalone import run_cases
    from vlm_conform.reports.summary import print_summary
    from vlm_conform.reports.terminal import say
    from vlm_conform.settings import Settings
    from vlm_conform.simulator import Simulator
    from vlm_conform.vocabulary import ExitCode, Suite

    values = chosen_values(flags, {})
    say("This run is simulated: a built-in server replays five failures from public bug reports.")
    with (
        tempfile.NamedTemporaryFile("w", buffering=1, encoding="utf-8", suffix=".log") as log,
        Simulator(FOUNDING_DEFECTS, on_log=lambda line: print(line, file=log)) as simulator,
    ):
        settings = Settings(
            endpoint=simulator.url,
            suite=Suite.SMOKE,
            stall_timeout=_STALL_SECONDS,
            server_log=log.name,
            simulated=True,
            **values,
        )
        results = run_cases(settings)
    print_summary(results, Path(settings.report_dir))
    if results.gate.exit_code not in (ExitCode.PASSED, ExitCode.FAILED):
        raise click.exceptions.Exit(results.gate.exit_code)
    say("These failures were planted, so the demo exits with 0. To test a real server:")
    say("  vlm-conform --endpoint http://localhost:8000 --suite smoke")
