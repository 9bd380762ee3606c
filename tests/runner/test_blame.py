"""A dead or wedged server is charged to the case that did it, and to no other."""

import os
import shlex
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from vlm_conform.servers.load import Gauge
from vlm_conform.transport.client import Client
from vlm_conform.transport.endpoint import parse_endpoint
from vlm_conform.vocabulary import Kind, Verdict

LAUNCHED = "http://127.0.0.1:{port}"


def launch(*options):
    return shlex.join([sys.executable, "-m", "vlm_conform.simulator", *options]) + " --port {port}"


def failures(results):
    return {case.id: case for case in results.cases if case.verdict is Verdict.FAIL}


def wait_for(condition):
    for _ in range(2400):
        if value := condition():
            return value
        time.sleep(0.025)
    raise AssertionError("the condition never came true")


def test_a_crash_blocks_what_follows_and_fails_the_gate(simulator, conform):
    server = simulator("tiny-image-crash")
    results = conform(server.url, keyword="1x1 or 2x2 or 13x15", destructive=True, wait=0.1)
    crashed, *later = results.cases
    assert (crashed.id, crashed.findings[0].kind) == ("geometry/1x1", Kind.CRASH)
    assert {case.verdict for case in later} == {Verdict.BLOCKED}
    assert results.gate.exit_code == 1


def test_a_launched_server_is_restarted_and_its_log_is_the_evidence(conform):
    command = launch("--defect", "tiny-image-crash")
    results = conform(LAUNCHED, launch=command, keyword="geometry/1x1 or 13x15 or 26x28")
    assert [case.verdict for case in results.cases] == [Verdict.FAIL, Verdict.PASS, Verdict.PASS]
    crash = results.cases[0].findings[0]
    assert crash.kind is Kind.CRASH
    assert any("ASSERT" in line for line in crash.evidence)
    assert not [
        child for child in psutil.Process().children() if "simulator" in str(child.cmdline())
    ]


def test_with_several_in_flight_each_suspect_is_rerun_alone(run_cli, tmp_path):
    (tmp_path / "cases.yaml").write_text(
        "id: mine/${size}\n"
        "vary: {size: [100x100, 1x1, 101x101, 102x102, 103x103, 104x104]}\n"
        "images: {a: {card: colour, size: '${size}'}}\n"
        "steps: [{read: a}]\n"
    )
    command = launch("--defect", "tiny-image-crash", "--latency", "0.3")
    run = run_cli("--endpoint", LAUNCHED, "--launch", command, "--cases", "cases.yaml", "-n", 3)
    verdicts = {case["id"]: case["verdict"] for case in run.results["cases"]}
    assert run.code == 1
    assert verdicts.pop("mine/1x1") == "fail"
    assert set(verdicts.values()) == {"pass"}


def test_a_crash_hidden_by_a_restarted_worker_counts(simulator, conform):
    results = conform(simulator("webp-kills-worker").url, keyword="format/webp or format/gif")
    assert list(failures(results)) == ["format/webp"]
    assert failures(results)["format/webp"].findings[0].kind is Kind.CRASH
    assert results.count(Verdict.PASS) == 1


def test_a_wedged_server_is_charged_to_one_case(simulator, conform):
    server = simulator("overflow-wedges")
    results = conform(server.url, keyword="overflow or 1x1", destructive=True, stall_timeout=1)
    (case,) = failures(results).values()
    assert case.id == "bad-input/context-overflow"
    assert "wedged" in case.findings[0].message
    assert results.count(Verdict.BLOCKED) == 2


def test_a_server_left_broken_is_charged_to_the_case_that_broke_it(simulator, conform):
    results = conform(simulator("bad-image-breaks-server").url, keyword="bad-input/corrupt")
    (case,) = failures(results).values()
    assert "left broken" in case.findings[0].message
    assert results.count(Verdict.BLOCKED) == 1


def test_the_founding_kv_stall_is_reported_in_its_own_terms(conform):
    command = launch("--defect", "kv-stall")
    results = conform(LAUNCHED, launch=command, suite="smoke", keyword="bare", stall_timeout=2)
    (case,) = failures(results).values()
    stall = case.findings[0]
    assert stall.kind is Kind.STALL
    assert "keep-alive" in stall.message
    assert "KV cache full, nothing advancing" in stall.message
    assert any("KV cache 100% used" in line for line in stall.evidence)
    assert any("failed to find free space" in line and "times]" in line for line in case.log)


def test_a_slot_that_is_never_given_back_is_a_leak(simulator, conform):
    results = conform(simulator("slot-leak").url, keyword="abandoned", stall_timeout=2)
    assert results.cases[0].findings[0].kind is Kind.LEAK


@pytest.mark.parametrize(
    ("sent", "kind"), [(signal.SIGSTOP, Kind.STALL), (signal.SIGKILL, Kind.CRASH)]
)
def test_a_server_frozen_or_killed_in_mid_answer(conform, tmp_path, sent, kind):
    (tmp_path / "long.yaml").write_text(
        "id: mine/long\n"
        "steps: [{user: Describe a city., stream: true, options: {max_tokens: 500}}]\n"
    )
    command = [sys.executable, "-um", "vlm_conform.simulator", "--token-latency", "0.05"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        url = server.stdout.readline().split()[-1]

        def strike():
            gauge = Gauge(Client(parse_endpoint(url)))
            wait_for(lambda: (load := gauge.read()) and load.running)
            time.sleep(0.5)
            server.send_signal(sent)

        striker = threading.Thread(target=strike)
        striker.start()
        try:
            results = conform(url, cases=[tmp_path / "long.yaml"], stall_timeout=1, wait=0.1)
        finally:
            striker.join()
            server.kill()
    (case,) = results.cases
    assert case.findings[0].kind is kind
    assert case.exchanges[0].answers[0].text, "the partial answer is kept"
    assert results.gate.exit_code == 1


def test_a_command_that_dies_at_start_gives_the_end_of_its_log(run_cli):
    run = run_cli("--endpoint", LAUNCHED, "--launch", "echo no such model {port}; exit 7")
    assert run.code == 3
    assert "exited with code 7" in run.out
    assert "no such model" in run.out


def test_the_stop_command_ends_a_server_that_outlives_its_client(run_cli, tmp_path):
    start = f"{launch()} & echo $! > server.id"
    stop = "kill $(cat server.id); touch stopped"
    run = run_cli("--endpoint", LAUNCHED, "--launch", start, "--stop", stop, "-k", "calibration")
    assert run.code == 0
    assert (tmp_path / "stopped").exists()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_launched_process(tmp_path, sent):
    # The sleeper leaves the command's session and loses its parent, as a daemon does.
    sleeper = "(setsid sh -c 'echo $$ > sleeper.id; exec sleep 120' &)"
    command = f"{sleeper}; echo $$ > server.id; exec {launch('--latency', '0.5')}"
    arguments = [sys.executable, "-m", "vlm_conform", "--endpoint", LAUNCHED, "--launch", command]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
    with subprocess.Popen(
        arguments, cwd=tmp_path, env=clean, stdout=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stdout if "calibration" in line)
        started = [psutil.Process(int(file.read_text())) for file in tmp_path.glob("*.id")]
        run.send_signal(sent)
        run.communicate(timeout=60)
    assert run.returncode == 130
    assert len(started) == 2
    assert not [one for one in started if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]
    assert (tmp_path / "reports" / "results.json").exists()
