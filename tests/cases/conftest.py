from collections.abc import Callable
from pathlib import Path
from textwrap import dedent

import pytest

from vlm_conform.catalog.loader import load_cases
from vlm_conform.catalog.model import Case


@pytest.fixture
def load(tmp_path: Path) -> Callable[[str], list[Case]]:
    """`load(text)` saves `case.yaml` in the test's folder, and loads it."""

    def write_and_load(text: str) -> list[Case]:
        path = tmp_path / "case.yaml"
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return load_cases([path])

    return write_and_load
