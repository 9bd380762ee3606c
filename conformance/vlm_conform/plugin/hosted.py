"""Runs the cases in a project's own pytest, which keeps its output and gets the gate's code."""

from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.configuration import resolve_settings
from vlm_conform.errors import ConformError, UnjudgedError
from vlm_conform.own_faults import describe_own_fault
from vlm_conform.plugin.collection import Preview
from vlm_conform.plugin.controller import Controller
from vlm_conform.reports.summary import summary_lines
from vlm_conform.results.model import Results
from vlm_conform.runner.run import Run
from vlm_conform.signals import ignore_termination, interrupt_on_termination
from vlm_conform.text import log_safe
from vlm_conform.vocabulary import ExitCode


def take_over(config: pytest.Config, flags: Mapping[str, Any]) -> None:
    # Here pytest does the selecting, so the report must name its -k and no other.
    settings = replace(resolve_settings(flags), keyword=config.getoption("keyword") or None)
    if config.getoption("collectonly"):
        catalogue = load_catalogue(settings.cases, settings.images)
        config.pluginmanager.register(Preview(settings, catalogue))
        return
    config.add_cleanup(interrupt_on_termination())
    run = Run(settings)
    config.add_cleanup(run.close)
    config.pluginmanager.register(_HostedController(run))


class _HostedController(Controller):
    _results: Results | None = None
    _late_error: ConformError | None = None

    # The innermost wrapper: after pytest-xdist has wound down, and before the terminal's summary.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        ignore_termination()
        try:
            return (yield)
        finally:
            if self.error is None:
                self._report(session)

    def _report(self, session: pytest.Session) -> None:
        try:
            self._results = self.finish()
            session.exitstatus = self._results.gate.exit_code
        except KeyboardInterrupt:
            session.exitstatus = ExitCode.INTERRUPTED
        except ConformError as error:
            self._late_error, session.exitstatus = error, error.exit_code
        except Exception as error:
            self._late_error = UnjudgedError(describe_own_fault(error))
            session.exitstatus = ExitCode.UNJUDGED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._results:
            terminalreporter.section("vlm-conform")
            for text, _ in summary_lines(self._results, Path(self.run.settings.report_dir)):
                terminalreporter.line(log_safe(text))
        elif self._late_error:
            terminalreporter.line(log_safe(str(self._late_error)))
