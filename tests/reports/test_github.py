"""The job summary and annotations of GitHub Actions."""

import os
import re
from contextlib import redirect_stdout
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from reports.sample_results import case, failure, hostile_run, run, varied_run
from vlm_conform.reports.folder import write_reports
from vlm_conform.reports.github import annotations, job_summary
from vlm_conform.vocabulary import Kind


@pytest.fixture
def summary(tmp_path, monkeypatch):
    path = tmp_path / "summary.md"
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path))
    return path


def test_a_closed_output_does_not_cost_the_summary(summary, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, redirect_stdout(pipe):
        write_reports(varied_run(), tmp_path)
    assert "vlm-conform: failed" in summary.read_text(encoding="utf-8")


def test_a_job_gets_a_summary_and_an_annotation_for_each_gating_case(summary, tmp_path, capsys):
    summary.write_text("earlier")
    write_reports(varied_run(), tmp_path)
    assert capsys.readouterr().out.splitlines() == [
        "",
        "::error title=load/four-at-once::stall: it went wrong",
        "::error title=format/webp[responses]::garbage: one character repeats",
        "::error title=geometry/wide::garbage: it went wrong",
    ]
    text = summary.read_text(encoding="utf-8")
    assert text.startswith("earlier\n## ❌ vlm-conform: failed\n")
    assert "`format/exif-180` (does not gate, recommended)" in text
    assert "2 cases: `it depends on load/four-at-once`" in text


def test_annotations_reach_the_log_of_a_whole_run(simulator, run_cli, tmp_path):
    job = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    url = simulator("unk-flood").url
    done = run_cli("--endpoint", url, "--suite", "smoke", "-k", "format", "--seed", 1, env=job)
    gating = {case["id"] for case in done.results["cases"] if case.get("gates")}
    assert gating
    assert set(re.findall("^::error title=([^:]+)::", done.out, re.MULTILINE)) == gating
    assert (tmp_path / "summary.md").read_text(encoding="utf-8").count("vlm-conform: failed") == 1


def test_nothing_is_published_elsewhere(summary, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("GITHUB_ACTIONS")
    write_reports(varied_run(), tmp_path)
    assert capsys.readouterr().out == ""
    assert not summary.exists()


def test_a_simulated_run_is_labelled_and_annotates_nothing(summary, tmp_path, capsys):
    write_reports(run(failure("a/b"), simulated=True), tmp_path)
    assert capsys.readouterr().out == ""
    assert "(simulated run)" in summary.read_text(encoding="utf-8")


def test_an_unwritable_summary_costs_no_report(summary, tmp_path, capsys):
    summary.mkdir()
    write_reports(run(case("a/b")), tmp_path)
    assert "The job summary was not written" in capsys.readouterr().out
    assert (tmp_path / "report.html").exists()


def test_annotations_stay_within_what_github_shows_and_cover_each_cause():
    crashes = [failure(f"a/{number}", Kind.CRASH) for number in range(30)]
    lines = annotations(run(*crashes, failure("b/misread")))
    assert len(lines) == 10
    assert "title=b/misread" in lines[1]
    assert lines[-1].startswith("::error title=22 more cases gate::")


def test_hostile_text_cannot_forge_a_command():
    lines = annotations(hostile_run())
    assert len(lines) == 2
    for line in lines:
        title, message = line.removeprefix("::error title=").split("::", 1)
        assert line.isprintable()
        assert not {",", ":"} & set(title)
        assert "##[" not in line
        assert "%250A" in message


def test_hostile_text_cannot_add_markup_to_the_summary():
    rendered = MarkdownIt().enable("table").render(job_summary(hostile_run()))
    page = ElementTree.fromstring(f"<div>{rendered}</div>")
    assert not {"a", "img", "script", "textarea"} & {element.tag for element in page.iter()}
    holders = {element.tag for element in page.iter() if "@team" in (element.text or "")}
    assert holders == {"code"}
    assert not any("@team" in (element.tail or "") for element in page.iter())
