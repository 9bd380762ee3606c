"""Collects the cases in place of the project's own tests, in each process that runs them."""

import os
from pathlib import Path
from typing import Self

import msgspec
import pytest

from vlm_conform.catalog.catalogue import Catalogue, shard_of
from vlm_conform.own_faults import describe_own_fault
from vlm_conform.plugin.items import JUDGE, CaseItem, collect_cases
from vlm_conform.results.model import CaseResult
from vlm_conform.runner.policy import Policy
from vlm_conform.runner.state import RunState
from vlm_conform.runner.worker import Worker
from vlm_conform.settings import Settings
from vlm_conform.text import log_safe


class Handover(msgspec.Struct, frozen=True):
    """What a worker process is told. It travels over a pipe, since the settings hold the key."""

    settings: Settings
    catalogue: Catalogue
    folder: str


class Preview:
    """For `--collect-only`, which leaves the server and the report folder alone."""

    def __init__(self, settings: Settings, catalogue: Catalogue) -> None:
        self._settings = settings
        self._catalogue = catalogue

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        _announce(session, _select(session, self._settings, self._catalogue)[0])
        return True


class Collection:
    def __init__(self, settings: Settings, state: RunState, catalogue: Catalogue) -> None:
        self._settings = settings
        self._state = state
        self._catalogue = catalogue

    @classmethod
    def in_worker(cls, encoded: bytes) -> Self:
        handover = msgspec.json.decode(encoded, type=Handover)
        return cls(handover.settings, RunState(Path(handover.folder)), handover.catalogue)

    def pytest_collection(self, session: pytest.Session) -> bool:
        settings = self._settings
        try:
            items, left_out = _select(session, settings, self._catalogue)
        except pytest.UsageError as error:
            self._state.put("bad-expression", str(error))
            items, left_out = [], 0
        names = [item.name for item in items]
        self._state.put("selection", (names, left_out))
        policy = Policy(settings, self._catalogue)
        worker = Worker(settings, self._state, self._catalogue, names, policy)

        def judge(name: str) -> tuple[CaseResult, bool]:
            try:
                result = worker.result_of(name)
                return result, policy.gates(result)
            except Exception as error:
                # pytest's own traceback would print the arguments, and the key among them.
                reason = settings.redactor(os.environ)(f"{name} met {describe_own_fault(error)}")
            self._state.halt(reason)
            pytest.fail(log_safe(reason), pytrace=False)

        session.config.stash[JUDGE] = judge
        _announce(session, items)
        return True


def _select(
    session: pytest.Session, settings: Settings, catalogue: Catalogue
) -> tuple[list[CaseItem], int]:
    """The items to run, in order, and how many were left out for being destructive."""
    items = collect_cases(session, catalogue.suite(settings.suite))
    harmless = not (settings.destructive or settings.launch)
    allowed = {item.name: item for item in items if not (harmless and item.case.spec.destructive)}
    # Another plugin may have shuffled them.
    names = [name for name in catalogue.cases if name in allowed]
    names = shard_of(names, *settings.shard) if settings.shard else names
    return [allowed[name] for name in names], len(items) - len(allowed)


def _announce(session: pytest.Session, items: list[CaseItem]) -> None:
    session.items = list(items)
    session.testscollected = len(items)
    session.ihook.pytest_collection_finish(session=session)
