"""`vlm-conform report`, and the folder that it reads."""

import pytest

from reports.sample_results import case, run, varied_run
from vlm_conform.errors import InputError
from vlm_conform.reports.folder import prepare_folder, write_reports
from vlm_conform.results.storage import save_results


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    prepare_folder(tmp_path / "first")
    write_reports(varied_run(), tmp_path / "first")
    save_results(run(case("format/png"), version="2.0"), tmp_path / "second.json")


def test_one_run_is_redrawn_exactly_from_its_results(run_cli, tmp_path):
    assert run_cli("report", "first/results.json").code == 0
    assert (tmp_path / "report.html").read_bytes() == (tmp_path / "first/report.html").read_bytes()


def test_several_runs_give_a_matrix_a_table_and_a_badge(run_cli, tmp_path):
    outputs = ("-o", "site/index.html", "--markdown", "table.md", "--badge", "badge.svg")
    assert run_cli("report", "first", "second.json", *outputs).code == 0
    assert "Compatibility matrix" in (tmp_path / "site/index.html").read_text(encoding="utf-8")
    assert "`acme 2.0`" in (tmp_path / "table.md").read_text(encoding="utf-8")
    assert "1 of 2 runs pass" in (tmp_path / "badge.svg").read_text(encoding="utf-8")


def test_asking_for_a_badge_alone_writes_no_page(run_cli, tmp_path):
    assert run_cli("report", "first", "--badge", "badge.svg").out == "Wrote badge.svg\n"
    assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.json"], "missing.json: cannot be read"),
        (["first", "first/junit.xml"], "junit.xml: is damaged"),
        (["first", "-o", "first/results.json"], "is one of the results files"),
        (["first", "-o", "first"], "first: is a folder"),
        (["first", "-o", "x", "--badge", "./x"], "is named for two outputs"),
        (["first", "-o", "second.json/x.html"], "x.html: cannot be written"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(run_cli, tmp_path, arguments, message):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    refused = run_cli("report", *arguments)
    assert (refused.code, files()) == (2, before)
    assert message in refused.out


def test_a_new_run_clears_the_last_one_and_nothing_else(tmp_path):
    folder = tmp_path / "first"
    (folder / "artifacts/request.json").touch()
    (folder / "notes.txt").touch()
    prepare_folder(folder)
    assert {path.name for path in folder.rglob("*")} == {"artifacts", ".vlm-conform", "notes.txt"}


def test_a_strangers_artifacts_are_left_alone(tmp_path):
    theirs = tmp_path / "other/artifacts/build.zip"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    with pytest.raises(InputError, match="did not write"):
        prepare_folder(tmp_path / "other")
    assert theirs.exists()
