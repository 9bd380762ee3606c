"""Cases as pytest items."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from vlm_conform.catalog.model import Case
from vlm_conform.results.model import CaseResult
from vlm_conform.text import log_safe
from vlm_conform.vocabulary import Verdict

JUDGE = pytest.StashKey[Callable[[str], tuple[CaseResult, bool]]]()
"""Gives the result of a case, and whether it gates."""


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, **node: Any) -> None:
        super().__init__(**node)
        self.case = case

    def runtest(self) -> None:
        result, gates = self.config.stash[JUDGE](self.case.id)
        if gates:
            pytest.fail(self._failure_text(result), pytrace=False)
        if result.verdict is Verdict.FAIL:
            pytest.xfail(self._failure_text(result))
        if result.verdict is not Verdict.PASS:
            pytest.skip(log_safe(f"{result.verdict}: {result.reason}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.case.file), max(0, self.case.line - 1), self.case.id

    def _failure_text(self, result: CaseResult) -> str:
        lines = [f"{finding.kind}: {finding.message}" for finding in result.findings]
        return log_safe("\n".join([*lines, f"{self.case.file}:{self.case.line}"]))


class _CaseCollector(pytest.Collector):
    def __init__(self, *, cases: list[Case], **node: Any) -> None:
        super().__init__(**node)
        self._cases = cases

    def collect(self) -> Iterator[CaseItem]:
        return (CaseItem.from_parent(self, name=case.id, case=case) for case in self._cases)


def collect_cases(session: pytest.Session, cases: list[Case]) -> list[CaseItem]:
    """The items that pytest and its plugins select. A bad `-k` raises pytest.UsageError."""
    # Nameless, since `-k` also matches the names of an item's parents.
    collector = _CaseCollector.from_parent(session, name="", nodeid="vlm-conform", cases=cases)
    items = list(session.genitems(collector))
    session.ihook.pytest_collection_modifyitems(session=session, config=session.config, items=items)
    return [item for item in items if isinstance(item, CaseItem)]
