"""However a run ends, finished results are kept, and an unfinished run never passes."""

import os
import signal
import time

import psutil
import pytest

from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.plugin.standalone import _StandaloneController
from vlm_conform.runner import worker
from vlm_conform.runner.line import Line
from vlm_conform.vocabulary import Verdict

COMMAND = ("-m", "vlm_conform", "--stall-timeout", "600", "--cases", "cases.yaml", "--endpoint")
HOSTED = ("-m", "pytest", "--vlm-stall-timeout=600", "--vlm-cases=cases.yaml", "--vlm-endpoint")
UNFINISHED = {"a": "pass", "b": "pass", "c": "pass", "hold": "blocked", "late": "blocked"}


@pytest.fixture
def held(recorder, write_cases, start):
    """Starts a run, and gives it with its workers once three cases are done and one hangs."""

    def run(command, *options):
        write_cases("a", "b", "c", hold={"exclusive": True}, late={"exclusive": True})
        process = start(*command, recorder.url, *options)
        assert recorder.holding.wait(180)
        return process, psutil.Process(process.pid).children(recursive=True)

    return run


def is_gone(process):
    for _ in range(600):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("command", "workers", "send", "number"),
    [
        (COMMAND, 0, os.killpg, signal.SIGINT),
        (COMMAND, 0, os.kill, signal.SIGTERM),
        (COMMAND, 2, os.killpg, signal.SIGINT),
        (COMMAND, 2, os.kill, signal.SIGTERM),
        (HOSTED, 0, os.kill, signal.SIGTERM),
    ],
    ids=["ctrl-c", "sigterm", "ctrl-c-workers", "sigterm-workers", "sigterm-pytest"],
)
def test_an_interrupted_run_reports(held, saved, command, workers, send, number):
    process, children = held(command, "-n", workers)
    send(process.pid, number)
    code, output = process.outcome()
    results, verdicts = saved()
    assert (code, results["interrupted"], verdicts) == (130, True, UNFINISHED), output
    assert "Traceback" not in output
    assert len(children) == workers
    assert all(map(is_gone, children))


def test_a_dead_worker_ends_the_run_unjudged(held, saved):
    process, children = held(COMMAND, "-n", 2)
    (sender,) = [child for child in children if child.net_connections()]
    sender.kill()
    code, output = process.outcome()
    assert (code, saved()[1]) == (3, UNFINISHED), output
    assert "a worker process of vlm-conform died" in output
    assert all(map(is_gone, children))


def test_a_defect_of_ours_is_no_verdict(recorder, write_cases, conform, monkeypatch):
    def hear(line, case, *arguments, real=worker.hear):
        return real(line, case, *arguments) if case.id != "x/c" else {}["sk-not-for-print"]

    monkeypatch.setattr(worker, "hear", hear)
    results = conform(recorder.url, cases=[write_cases("a", "b", "c")])
    assert (results.gate.exit_code, results.count(Verdict.PASS)) == (3, 2)
    assert "x/c met a defect in vlm-conform itself: KeyError" in results.stopped
    assert "sk-not-for-print" not in results.stopped


def test_nor_is_one_among_concurrent_requests(recorder, write_cases, conform, monkeypatch):
    monkeypatch.setattr(Line, "send", lambda *_, **__: int("sk-not-for-print"))
    cases = write_cases(a={"steps": [{"together": [{"user": "a", "repeat": 2}]}]})
    results = conform(recorder.url, cases=[cases])
    assert "x/a met a defect in vlm-conform itself: ValueError" in results.stopped


def test_an_internal_pytest_error_never_passes(recorder, write_cases, conform, monkeypatch):
    def break_down(self, report):
        assert not (report.nodeid.endswith("x/c") and report.when == "call")

    monkeypatch.setattr(_StandaloneController, "pytest_runtest_logreport", break_down)
    results = conform(recorder.url, cases=[write_cases("a", "b", "c", "d")])
    assert (results.gate.exit_code, results.count(Verdict.PASS)) == (3, 3)
    with pytest.raises(UnjudgedError, match="pytest stopped"):
        conform(recorder.url, cases=[write_cases("a", "b", "c")])


def test_an_unwritable_folder_is_found_first(recorder, write_cases, conform):
    path = write_cases("a")
    with pytest.raises(InputError, match="cannot be written"):
        conform(recorder.url, cases=[path], report_dir=path / "reports")
    assert recorder.prompts == []


@pytest.mark.parametrize("mistake", [{"keyword": "none"}, {"images": "nowhere"}, {"keyword": "("}])
def test_older_reports_do_not_outlive_a_run(recorder, write_cases, conform, tmp_path, mistake):
    conform(recorder.url, cases=[write_cases("a")])
    with pytest.raises((InputError, UnjudgedError)):
        conform(recorder.url, cases=[write_cases("a")], **mistake)
    assert [path.name for path in (tmp_path / "reports").iterdir() if path.is_file()] == []
