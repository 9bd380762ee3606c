"""The results of real servers in `reports/published/`."""

import re
from pathlib import Path

import pytest

from lab.publish import with_rerun
from vlm_conform.results.storage import load_results
from vlm_conform.vocabulary import Verdict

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


def test_a_rerun_replaces_its_cases_and_adds_those_left_out():
    first, later = (load_results(PUBLISHED / "vllm-0.32.0.json") for _ in range(2))
    expected = [case.id for case in first.cases[:4]]
    first.cases, first.selection.keyword = first.cases[:3], "one"
    later.cases, later.selection.keyword = later.cases[2:4], "two"
    later.cases[0].verdict = Verdict.BLOCKED

    joined = with_rerun(first, later)

    assert [case.id for case in joined.cases] == expected
    assert joined.cases[2].verdict is Verdict.BLOCKED
    assert joined.selection.keyword == "(one) or (two)"
