"""Applies a `-k` expression without running anything. pytest has no public function for that."""

import pytest

from vlm_conform.catalog.model import Case
from vlm_conform.errors import InputError
from vlm_conform.plugin.isolation import run_isolated_pytest
from vlm_conform.plugin.items import collect_cases


class _Selector:
    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases
        self.problem = ""

    def pytest_collection(self, session: pytest.Session) -> bool:
        try:
            self.cases = [item.case for item in collect_cases(session, self.cases)]
        except pytest.UsageError as error:
            self.problem = str(error)
        return True


def matching(cases: list[Case], expression: str | None) -> list[Case]:
    if not expression:
        return cases
    selector = _Selector(cases)
    run_isolated_pytest([f"-k={expression}"], selector)
    if selector.problem:
        raise InputError(selector.problem)
    return selector.cases
