"""Runs pytest silently, untouched by any conftest, settings or plugins around it."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pytest

_UNUSED_PLUGINS = (
    "cacheprovider", "doctest", "faulthandler", "junitxml", "legacypath", "logging", "pastebin",
    "stepwise", "terminalprogress", "terminalreporter", "threadexception", "tmpdir", "unittest",
    "unraisableexception", "warnings",
)  # fmt: skip


def run_isolated_pytest(arguments: Sequence[str], plugin: object) -> None:
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PYTEST_")}
    try:
        with tempfile.TemporaryDirectory(prefix="vlm-conform-") as folder:
            settings = Path(folder) / "pytest.ini"
            settings.write_text("[pytest]\n")
            isolation = [folder, "-c", str(settings), f"--rootdir={folder}", "--noconftest"]
            isolation += [
                "--disable-plugin-autoload",
                "--assert=plain",
                "--capture=no",
                "--tb=short",
            ]
            isolation += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
            pytest.main([*isolation, *arguments], [plugin])
    finally:
        os.environ.update(hidden)
