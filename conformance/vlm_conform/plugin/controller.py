"""Ties a Run to pytest's session, in the first process."""

import os
import signal
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn

import msgspec
import pytest

from vlm_conform.errors import ConformError, InputError, UnjudgedError
from vlm_conform.own_faults import describe_own_fault
from vlm_conform.plugin import WORKER_INPUT
from vlm_conform.plugin.collection import Collection, Handover
from vlm_conform.plugin.isolation import starting_workers
from vlm_conform.results.model import Results
from vlm_conform.runner.run import Run
from vlm_conform.text import log_safe
from vlm_conform.vocabulary import ExitCode

_ENDED_EARLY = "pytest ended before every case had run"


class Controller:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.error: ConformError | None = None
        self.interrupted = False
        self._begun = False
        self._breakdown: str | None = None
        self._worker_ids: dict[object, int] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None]:
        plugins = session.config.pluginmanager
        if not plugins.has_plugin("dsession"):
            plugins.register(Collection(self.run.settings, self.run.state, self.run.catalogue))
            return (yield)
        with starting_workers():
            return (yield)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if not node.gateway.spec.popen or node.gateway.spec.via:
            self._refuse(InputError("workers must run on this machine; use --vlm-shard for more"))
        node.workerinput[WORKER_INPUT] = self._handover
        asking = node.gateway.remote_exec("import os; channel.send(os.getpid())")
        self._worker_ids[node] = asking.receive()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self) -> None:
        self._begin()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._begin()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object, error: object) -> None:
        self._worker_ids.pop(node, None)
        if error:
            self.run.state.halt("a worker process of vlm-conform died")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest also ends a session for its own reasons, with exceptions of its own.
        if excinfo.type is KeyboardInterrupt:
            self.stop_on(excinfo.value)
        else:
            self._stop(_ENDED_EARLY)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool | None:
        self.stop_on(excinfo.value)
        return None

    def stop_on(self, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt):
            self.interrupted = True
        else:
            self._breakdown = f"pytest stopped on {describe_own_fault(error)}"
        self._stop(self._breakdown or "the run was interrupted")

    def on_begin(self) -> None:
        """The server is known, and the first case is about to run."""

    def finish(self) -> Results:
        if self.error:
            raise self.error
        state = self.run.state
        if not self.run.selected:
            if self.interrupted:
                raise KeyboardInterrupt
            raise UnjudgedError(state.halted() or _ENDED_EARLY)
        # Whatever made pytest skip a case, the run is then not a pass.
        if not all(state.has(f"result/{name}") for name in self.run.selected):
            state.halt(_ENDED_EARLY)
        results = self.run.finish(interrupted=self.interrupted)
        if self._breakdown and results.gate.exit_code == ExitCode.PASSED:
            raise UnjudgedError(self._breakdown)
        return results

    @cached_property
    def _handover(self) -> bytes:
        run = self.run
        return msgspec.json.encode(Handover(run.settings, run.catalogue, str(run.state.folder)))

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
            self._refuse(error)
        self.on_begin()

    def _refuse(self, error: ConformError) -> NoReturn:
        self.error = error
        pytest.exit(log_safe(str(error)), error.exit_code)

    def _stop(self, reason: str) -> None:
        """Workers keep nothing to themselves, and one may be deep in a long wait."""
        self.run.state.halt(reason)
        for node in list(self._worker_ids):
            self.end_worker(node)

    def end_worker(self, node: object) -> None:
        with suppress(KeyError, ProcessLookupError):
            os.kill(self._worker_ids.pop(node), signal.SIGKILL)
