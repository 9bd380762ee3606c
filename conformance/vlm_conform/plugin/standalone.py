"""Runs the cases for the command line, which shows its own progress in place of pytest's."""

import os

import pytest

from vlm_conform.plugin.controller import Controller
from vlm_conform.plugin.isolation import run_isolated_pytest
from vlm_conform.reports.progress import ProgressDisplay
from vlm_conform.reports.terminal import say
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.runner.facts import Connection
from vlm_conform.runner.run import Run
from vlm_conform.settings import Settings
from vlm_conform.signals import ignore_termination, interrupt_on_termination
from vlm_conform.text import counted, excerpt


def run_cases(settings: Settings, *, quiet: bool = False) -> Results:
    """Run the selected cases and write the reports."""
    restore_signals = interrupt_on_termination()
    try:
        run = Run(settings)
        try:
            controller = _StandaloneController(run, quiet)
            if settings.launch and not quiet:
                say("Starting the server...")
            try:
                run_isolated_pytest(_arguments(settings), controller)
                ignore_termination()
            except (KeyboardInterrupt, Exception) as error:
                # pytest catches nothing while it starts up and winds down.
                ignore_termination()
                controller.stop_on(error)
            return controller.finish()
        finally:
            ignore_termination()
            run.close()
    finally:
        restore_signals()


def _arguments(settings: Settings) -> list[str]:
    arguments = ["-p", "vlm_conform.plugin"]
    if settings.keyword:
        arguments.append(f"-k={settings.keyword}")
    if settings.workers > 1:
        arguments += [
            "-p",
            "xdist.plugin",
            f"-n{settings.workers}",
            "--maxschedchunk=1",
            "--max-worker-restart=0",
        ]
    return arguments


class _StandaloneController(Controller):
    def __init__(self, run: Run, quiet: bool) -> None:
        super().__init__(run)
        self._quiet = quiet
        self._display: ProgressDisplay | None = None

    def on_begin(self) -> None:
        connection = self.run.state.get("connection", Connection)
        if self._quiet or connection is None:
            return
        profile, settings = connection.profile, self.run.settings
        server = " ".join(filter(None, (profile.family, profile.version)))
        model = excerpt(settings.redactor(os.environ)(profile.model))
        say(
            f"{counted(len(self.run.selected), 'case')}; server {server}; model "
            f"{model}; seed {settings.seed}"
        )
        self._display = ProgressDisplay(len(self.run.selected))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if self._display:
            self._display.started(nodeid.partition("::")[2])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._display and report.when == "call":
            name = report.nodeid.partition("::")[2]
            if result := self.run.state.get(f"result/{name}", CaseResult):
                self._display.finished(result)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object, error: object) -> None:
        # Its results are saved, and unloading its modules would only delay the reports.
        self.end_worker(node)
        super().pytest_testnodedown(node, error)
        if error:
            # Another worker may already have taken over its case, and be deep in the same wait.
            self._stop("a worker process of vlm-conform died")

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        super().pytest_internalerror(excinfo)
        # The summary tells of it, so pytest need not print a traceback.
        return True

    def pytest_unconfigure(self) -> None:
        if self._display:
            self._display.close()
