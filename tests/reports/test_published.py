"""The results of real servers in `reports/published/`."""

import re
from pathlib import Path

import pytest

from vlm_conform.results.storage import load_results

PUBLISHED = Path(__file__).parents[2] / "reports" / "published"
RESULTS = sorted(PUBLISHED.glob("*.json"))


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.stem)
def test_each_is_a_whole_run_of_a_real_server_without_local_paths(path):
    results = load_results(path)
    assert not (results.simulated or results.interrupted or results.stopped)
    assert not re.search(r"(?<![\w/:.])/(root|home|tmp|work)/", path.read_text())


def test_the_matrix_is_drawn_from_these_results(run_cli, tmp_path):
    table = tmp_path / "matrix.md"
    run = run_cli("report", *RESULTS, "-o", tmp_path / "matrix.html", "--markdown", table)
    assert run.code == 0
    assert table.read_text() == (PUBLISHED / "matrix.md").read_text()
