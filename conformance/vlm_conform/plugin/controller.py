"""Ties a Run to pytest's session, in the first process."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import pytest

from vlm_conform.errors import ConformError, InputError
from vlm_conform.plugin import WORKER_INPUT
from vlm_conform.plugin.collection import Collection, Handover
from vlm_conform.reports.terminal import summary_lines
from vlm_conform.results.model import Results
from vlm_conform.runner.run import Run
from vlm_conform.signals import interrupt_on_termination
from vlm_conform.text import log_safe


class Controller:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.error: ConformError | None = None
        self.interrupted = False
        self._begun = False
        self._worker_ids: set[int] = set()

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager
        if not plugins.has_plugin("dsession"):
            plugins.register(Collection(self.run.settings, self.run.state, self.run.catalogue))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        handover = Handover(self.run.settings, self.run.catalogue, str(self.run.state.folder))
        node.workerinput[WORKER_INPUT] = msgspec.msgpack.encode(handover)
        self._worker_ids.add(
            node.gateway.remote_exec("import os; channel.send(os.getpid())").receive()
        )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not session.config.getoption("collectonly"):
            self._begin()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._begin()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self.run.state.halt("a worker process of vlm-conform died")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest also ends a session for its own reasons with subclasses of KeyboardInterrupt.
        self.interrupted = excinfo.type is KeyboardInterrupt
        self.run.state.halt("the run was interrupted")
        for process_id in self._worker_ids:
            with suppress(ProcessLookupError):
                os.kill(process_id, signal.SIGKILL)

    def on_begin(self) -> None:
        """The server is known, and the first case is about to run."""

    def finish(self) -> Results:
        if self.error:
            raise self.error
        if not self.run.selected:
            raise KeyboardInterrupt
        return self.run.finish(interrupted=self.interrupted)

    def _begin(self) -> None:
        if self._begun:
            return
        self._begun = True
        state = self.run.state
        try:
            if problem := state.get("bad-expression", str):
                raise InputError(problem)
            self.run.begin(*(state.get("selection", tuple[list[str], int]) or ([], 0)))
        except ConformError as error:
            self.error = error
            pytest.exit(log_safe(str(error)), error.exit_code)
        self.on_begin()


class HostedController(Controller):
    """In a project's own pytest, which keeps its output and gets the gate's exit code."""

    _results: Results | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.add_cleanup(interrupt_on_termination())

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.run.selected:
            return
        try:
            self._results = self.finish()
            session.exitstatus = self._results.gate.exit_code
        except ConformError as error:
            self.error, session.exitstatus = error, error.exit_code

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._results:
            terminalreporter.section("vlm-conform")
            for text, _ in summary_lines(self._results, Path(self.run.settings.report_dir)):
                terminalreporter.line(log_safe(text))
        elif self.error:
            terminalreporter.line(log_safe(str(self.error)))
