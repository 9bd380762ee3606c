"""Runs pytest silently, untouched by any conftest, settings or plugins around it."""

import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pytest

_UNUSED_PLUGINS = (
    "cacheprovider", "doctest", "faulthandler", "junitxml", "legacypath", "logging", "pastebin",
    "stepwise", "terminalprogress", "terminalreporter", "threadexception", "tmpdir", "unittest",
    "unraisableexception", "warnings",
)  # fmt: skip
_SAFE_PATH = "PYTHONSAFEPATH"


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


@contextmanager
def starting_workers() -> Iterator[None]:
    """What pytest-xdist's processes inherit, and a `--launch` command must not."""
    # Ctrl-C reaches every process of the terminal. The first one reports, and ends the others.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    # They start as `python -c`, which would import from the working directory first.
    earlier = os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        del os.environ[_SAFE_PATH]
        os.environ.update({} if earlier is None else {_SAFE_PATH: earlier})
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
