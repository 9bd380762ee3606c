"""Shards, joined, are one run."""

from pathlib import Path

import pytest

from gate.made_up_runs import case, run
from vlm_conform.errors import InputError
from vlm_conform.reports.merged_folder import write_merged_folder
from vlm_conform.results.merge import load_shards, merge
from vlm_conform.results.model import Reproduction
from vlm_conform.results.storage import load_results, save_results

CALIBRATION = "calibration/plain-card"
KEYWORD = "calibration or format/webp or format/gif or exif-180 or png-labelled-jpeg"


@pytest.fixture
def shard(tmp_path):
    def save(index, *cases, count=2, selection=None, **fields):
        folder = tmp_path / f"shard-{len(list(tmp_path.iterdir()))}"
        selection = {"shard": (index, count)} | (selection or {})
        save_results(run(*cases, selection=selection, **fields), folder / "results.json")
        return folder

    return save


def loaded(*paths):
    return load_shards(paths, lambda selection: None)


def test_three_shards_give_the_verdicts_of_one_run(simulator, conform, run_cli, tmp_path):
    url = simulator("mime-trusted").url
    whole = conform(url, keyword=KEYWORD, write_baseline=str(tmp_path / "whole.yaml"))
    for index in (1, 2, 3):
        conform(
            url, keyword=KEYWORD, shard=(index, 3), seed=index, report_dir=tmp_path / f"{index}"
        )
    done = run_cli("merge", 3, 1, 2, "--report-dir", "all", "--write-baseline", "merged.yaml")
    merged = load_results(done.report_dir)
    assert done.code == whole.gate.exit_code == 1
    assert [(c.id, c.verdict) for c in merged.cases] == [(c.id, c.verdict) for c in whole.cases]
    assert (tmp_path / "merged.yaml").read_text() == (tmp_path / "whole.yaml").read_text()
    assert run_cli("merge", 1, 2, 3, "--baseline", "whole.yaml").code == 0


def test_a_shard_that_was_dealt_no_case_is_not_missing(simulator, conform, run_cli, tmp_path):
    conform(simulator().url, keyword="format/gif", shard=(1, 3), report_dir=tmp_path / "1")
    (tmp_path / "2").mkdir()
    assert run_cli("merge", 1, 2).code == 0


@pytest.mark.parametrize(
    ("index", "second", "message"),
    [
        (1, {}, "shard 1/2 is given twice"),
        (2, {"count": 3}, "number of shards differs"),
        (2, {"model": "other"}, "model differs"),
        (2, {"selection": {"catalogue": "other"}}, "catalogue differs"),
        (2, {"selection": {"keyword": "webp"}}, "-k differs"),
        (2, {"selection": {"destructive": True}}, "--destructive differs"),
        (2, {"selection": {"shard": None}}, "not the result of a run with --shard"),
    ],
)
def test_shards_of_different_runs_are_refused(shard, index, second, message):
    with pytest.raises(InputError, match=message):
        loaded(shard(1), shard(index, **second))


def test_a_missing_shard_is_named(shard):
    with pytest.raises(InputError, match="shard 2/3 is missing"):
        loaded(shard(1, count=3), shard(3, count=3))


def test_a_prerequisite_that_failed_in_one_shard_stays_failed(shard):
    first = shard(1, case(CALIBRATION), case("a/one"))
    second = shard(2, case(CALIBRATION, "garbage"), case("a/two", "blocked"), stopped="down")
    results, _ = merge(loaded(first, second), [])
    assert [(c.verdict, c.flaky) for c in results.cases if c.id == CALIBRATION] == [("fail", True)]
    assert results.stopped == "in shard 2, down"


def test_artifacts_are_carried_and_nothing_outside_them(shard, tmp_path):
    def failure(name, folder):
        return case(name, "crash", reproduction=Reproduction(folder=folder, curl="", bug_report=""))

    first = shard(1, failure("a/one", "artifacts/one"), failure("a/two", "../private"), count=1)
    for file in (first / "artifacts/one/request.json", tmp_path / "private/key"):
        file.parent.mkdir(parents=True)
        file.write_text("content")
    (first / "artifacts/one/link").symlink_to(tmp_path / "private/key")
    shards, target = loaded(first), tmp_path / "out" / "merged"
    results, origins = merge(shards, [])
    write_merged_folder(results, target, shards, origins)
    files = [file for file in target.parent.rglob("*") if file.is_file()]
    carried = [file.relative_to(target) for file in files if file.read_text() == "content"]
    assert carried == [Path("artifacts/one/request.json")]


def test_an_input_is_never_replaced(shard):
    first = shard(1, case("a/one"), count=1)
    before, shards = (first / "results.json").read_bytes(), loaded(first)
    results, origins = merge(shards, [])
    with pytest.raises(InputError, match="holds shard 1/1"):
        write_merged_folder(results, first, shards, origins)
    assert (first / "results.json").read_bytes() == before
