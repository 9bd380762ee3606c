"""Fixtures for every test: a simulated server, and two ways to run the suite against one."""

import itertools
import json
import os
import shutil
import ssl
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from vlm_conform.plugin.standalone import run_cases
from vlm_conform.results.model import Results
from vlm_conform.settings import Settings
from vlm_conform.simulator import Simulator
from vlm_conform.vocabulary import Suite

_OUTSIDE_INFLUENCES = ("VLM_CONFORM_", "GITHUB_", "PYTEST_", "FORCE_COLOR")


@dataclass
class CliRun:
    code: int
    out: str
    """Standard output and standard error together."""
    report_dir: Path

    @cached_property
    def results(self) -> dict[str, Any]:
        path = self.report_dir / "results.json"
        assert path.exists(), f"the run wrote no results:\n{self.out}"
        return json.loads(path.read_text(encoding="utf-8"))

    def case(self, case_id: str) -> dict[str, Any]:
        return {case["id"]: case for case in self.results["cases"]}[case_id]


@pytest.fixture
def simulator() -> Iterator[Callable[..., Simulator]]:
    """`simulator(*defects, **options)` starts a server that lasts until the test ends."""
    with ExitStack() as servers:
        yield lambda *defects, **options: servers.enter_context(Simulator(defects, **options))


@pytest.fixture
def run_cli(tmp_path: Path) -> Callable[..., CliRun]:
    """`run_cli(*args)` runs `vlm-conform` as a user would, in the test's own folder."""

    def run(
        *args: object,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        timeout: float = 300,
    ) -> CliRun:
        words, folder = list(map(str, args)), Path(cwd or tmp_path)
        clean = {k: v for k, v in os.environ.items() if not k.startswith(_OUTSIDE_INFLUENCES)}
        process = subprocess.run(
            [sys.executable, "-m", "vlm_conform", *words],
            cwd=folder,
            env=clean | dict(env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
        report_dir = dict(itertools.pairwise(words)).get("--report-dir", "reports")
        return CliRun(process.returncode, process.stdout, folder / report_dir)

    return run


@pytest.fixture
def conform(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Callable[..., Results]:
    """`conform(url, **settings)` runs in this process, which is quicker. The seed defaults to 1."""
    for name in list(os.environ):
        if name.startswith(("VLM_CONFORM_", "GITHUB_")):
            monkeypatch.delenv(name)

    def run(url: str, **settings: Any) -> Results:
        settings = {"seed": 1, "report_dir": tmp_path / "reports", **settings}
        settings["report_dir"] = str(settings["report_dir"])
        settings["suite"] = Suite(settings.get("suite", Suite.STANDARD))
        settings["cases"] = tuple(map(str, settings.get("cases", ())))
        return run_cases(Settings(endpoint=url, **settings), quiet=True)

    return run


@pytest.fixture(scope="session")
def certificate(tmp_path_factory: pytest.TempPathFactory) -> tuple[ssl.SSLContext, str]:
    """A server's TLS context for 127.0.0.1, and the bundle with which a client trusts it."""
    if not shutil.which("openssl"):
        pytest.skip("making a certificate needs the openssl command")
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -days 2"
        " -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context, str(folder / "certificate.pem")
