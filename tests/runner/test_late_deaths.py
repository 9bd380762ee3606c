"""A death that only the log shows, or that comes a request late, goes to the case that did it."""

import shlex
import sys
from pathlib import Path

import pytest

from vlm_conform.judge.phrases import means
from vlm_conform.vocabulary import Kind, Verdict
from wire.raw_server import RESET

WEBP, GIF = b"image/webp", b"image/gif"
DEATH = "INFO:     Child process [4242] died"


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "server.log").touch()
    return path


@pytest.fixture
def formats(tmp_path):
    (path := tmp_path / "formats.yaml").write_text(
        "id: mine/${format}\n"
        "vary: {format: [webp, gif]}\n"
        "images: {a: {card: number, format: '${format}'}}\n"
        "steps: [{read: a}]\n"
    )
    return [path]


def write(log, line):
    with log.open("a") as file:
        print(line, file=file)


def outcomes(results):
    return [(case.findings[0].kind if case.findings else case.verdict) for case in results.cases]


@pytest.mark.parametrize("answer", [None, RESET], ids=["answered", "dropped"])
def test_a_death_in_the_log_is_a_crash(gateway, conform, log, formats, answer):
    def intercept(request, forward):
        if WEBP in request.body:
            write(log, DEATH)
            return answer
        return None

    write(log, "Segmentation fault, before the run began")
    results = conform(gateway(intercept), cases=formats, server_log=str(log))
    assert outcomes(results) == [Kind.CRASH, Verdict.PASS]
    assert f"Log: {DEATH}" in results.cases[0].findings[0].evidence


def test_a_death_that_is_logged_late_goes_to_the_case_before(gateway, conform, log, formats):
    pending = []

    def intercept(request, forward):
        if pending:
            write(log, pending.pop())
        if WEBP in request.body:
            pending.append(DEATH)

    results = conform(gateway(intercept), cases=formats, server_log=str(log))
    assert outcomes(results) == [Kind.CRASH, Verdict.PASS]


def test_a_death_that_does_not_recur_is_flaky(gateway, conform, log, formats):
    def intercept(request, forward):
        if GIF in request.body and not log.read_text():
            write(log, DEATH)

    results = conform(gateway(intercept), cases=formats, server_log=str(log))
    assert outcomes(results) == [Verdict.PASS, Kind.CRASH]
    assert results.cases[1].flaky


def test_a_prompt_echoed_in_the_log_is_no_death(gateway, conform, log, tmp_path):
    (tmp_path / "case.yaml").write_text(
        'id: mine/echo\nsteps: [{user: "Why?\\nIt says \\"Segmentation fault\\" here."}]\n'
    )
    url = gateway(lambda request, forward: write(log, f"Received {request.body.decode()}"))
    results = conform(url, cases=[tmp_path / "case.yaml"], server_log=str(log))
    assert "Segmentation fault" in log.read_text()
    assert outcomes(results) == [Verdict.PASS]


def test_a_delayed_crash_goes_to_the_case_before(conform, formats):
    script = Path(__file__).with_name("dies_after_webp.py")
    command = shlex.join([sys.executable, str(script)]) + " {port}"
    results = conform("http://127.0.0.1:{port}", launch=command, cases=formats)
    assert outcomes(results) == [Kind.CRASH, Verdict.PASS]
    assert results.cases[0].reproduction
    assert "The server was restarted 2 times." in results.notes


def test_without_a_restart_the_case_before_is_named(gateway, conform, formats):
    seen = []

    def intercept(request, forward):
        if seen:
            return RESET
        seen.extend([request] if WEBP in request.body else [])
        return None

    results = conform(gateway(intercept), cases=formats, wait=0.1)
    assert outcomes(results) == [Verdict.PASS, Kind.CRASH]
    assert "mine/webp, is a suspect too" in results.cases[1].notes[-1]


@pytest.mark.parametrize(
    ("line", "is_death"),
    [
        ("[ERROR] Worker (pid:21) was sent SIGKILL! Perhaps out of memory?", True),
        ("[CRITICAL] WORKER TIMEOUT (pid:7214)", True),
        ("[WARNING] Worker with pid 7284 was terminated due to signal 9", True),
        ("[TP0] Scheduler hit an exception: Traceback (most recent call last):", True),
        ("RuntimeError: CUDA error: an illegal memory access was encountered", True),
        ("[ERROR] Worker (pid:21) was sent SIGTERM!", False),
        ("CUDA out of memory. Tried to allocate 2.00 GiB", False),
    ],
)
def test_the_lines_that_tell_of_a_death(line, is_death):
    assert means(line, "crash") is is_death


def test_a_retired_worker_is_no_death(gateway, conform, log, formats):
    def intercept(request, forward):
        if GIF in request.body:
            write(log, "Maximum request limit of 100 exceeded.\nChild process [42] died")

    results = conform(gateway(intercept), cases=formats, server_log=str(log))
    assert outcomes(results) == [Verdict.PASS, Verdict.PASS]
