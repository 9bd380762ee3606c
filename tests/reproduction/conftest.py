import os
import shutil
import subprocess

import pytest


@pytest.fixture
def failed(conform):
    """`failed(server, case_id)` runs one case, and gives its result."""

    def run(server, case_id, **settings):
        url = settings.pop("url", server.url)
        results = conform(url, suite="full", keyword=case_id, **settings)
        case = next(case for case in results.cases if case.id == case_id)
        assert case.verdict == "fail", case
        return case

    return run


@pytest.fixture
def shell(tmp_path):
    """Runs a command in the report folder, with nothing but these variables."""
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")

    def run(command, **variables):
        process = subprocess.run(
            ["sh", "-c", command],
            cwd=tmp_path / "reports",
            env={"PATH": os.environ["PATH"], **variables},
            capture_output=True,
            text=True,
            timeout=120,
        )
        return process.stdout + process.stderr

    return run
