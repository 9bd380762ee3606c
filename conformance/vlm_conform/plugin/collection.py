"""Collects the cases in place of the project's own tests, in each process that runs them."""

import signal
from pathlib import Path
from typing import Self

import msgspec
import pytest

from vlm_conform.catalog.plan import Catalogue, shard_of
from vlm_conform.plugin.items import JUDGE, collect_cases
from vlm_conform.results.model import CaseResult
from vlm_conform.runner.policy import Policy
from vlm_conform.runner.state import RunState
from vlm_conform.runner.worker import Worker
from vlm_conform.settings import Settings


class Handover(msgspec.Struct, frozen=True):
    """What a worker process is told. It travels over a pipe, since the settings hold the key."""

    settings: Settings
    catalogue: Catalogue
    folder: str


class Collection:
    def __init__(self, settings: Settings, state: RunState, catalogue: Catalogue) -> None:
        self._settings = settings
        self._state = state
        self._catalogue = catalogue

    @classmethod
    def in_worker(cls, encoded: bytes) -> Self:
        # Ctrl-C reaches every process of the terminal. The first one reports, and ends the others.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        handover = msgspec.msgpack.decode(encoded, type=Handover)
        return cls(handover.settings, RunState(Path(handover.folder)), handover.catalogue)

    def pytest_collection(self, session: pytest.Session) -> bool:
        settings = self._settings
        try:
            items = collect_cases(session, self._catalogue.suite(settings.suite))
        except pytest.UsageError as error:
            self._state.put("bad-expression", str(error))
            items = []
        harmless = not (settings.destructive or settings.launch)
        allowed = {
            item.name: item for item in items if not (harmless and item.case.spec.destructive)
        }
        # Another plugin may have shuffled them.
        names = [name for name in self._catalogue.cases if name in allowed]
        names = shard_of(names, *settings.shard) if settings.shard else names
        self._state.put("selection", (names, len(items) - len(allowed)))
        policy = Policy(settings, self._catalogue)
        worker = Worker(settings, self._state, self._catalogue, names, policy)

        def judge(name: str) -> tuple[CaseResult, bool]:
            result = worker.result_of(name)
            return result, policy.gates(result)

        session.config.stash[JUDGE] = judge
        session.items = [allowed[name] for name in names]
        session.testscollected = len(names)
        session.ihook.pytest_collection_finish(session=session)
        return True
