"""Baselines in whole runs, and the action that starts them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from vlm_conform.errors import InputError

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text(encoding="utf-8"))


def test_a_refusal_that_becomes_a_crash_gates(simulator, conform, tmp_path):
    baseline = tmp_path / "baseline.yaml"
    baseline.write_text("failures: [{case: format/webp, kind: http-error}]")
    url, options = simulator("webp-kills-worker").url, {"keyword": "format/webp and not lossless"}
    results = conform(url, baseline=str(baseline), write_baseline=str(baseline), **options)
    assert (results.cases[0].baseline, results.gate.exit_code) == ("changed", 1)
    assert conform(url, baseline=str(baseline), seed=2, **options).gate.exit_code == 0


def test_a_known_crash_that_blocks_the_rest_does_not_pass(simulator, conform, tmp_path):
    (tmp_path / "cases.yaml").write_text(
        "- {id: own/dot, destructive: true, images: {a: {card: blank, size: 1x1}},"
        " steps: [{user: [{image: a}, Hello]}]}\n"
        "- {id: own/next, destructive: true, steps: [{user: Hello}]}"
    )
    baseline = tmp_path / "baseline.yaml"
    baseline.write_text("failures: [{case: own/dot, kind: crash}]\npassed: [format/gif]")
    url, cases = simulator("tiny-image-crash").url, [tmp_path / "cases.yaml"]
    results = conform(url, cases=cases, baseline=str(baseline), destructive=True)
    assert (results.cases[0].baseline, results.gate.exit_code) == ("known", 3)


def test_a_misspelt_entry_costs_no_request(simulator, conform, tmp_path):
    server, baseline = simulator(), tmp_path / "baseline.yaml"
    baseline.write_text("passed: [format/wepb]")
    with pytest.raises(InputError, match="Did you mean 'format/webp'"):
        conform(server.url, baseline=str(baseline))
    assert server.requests == 0


def test_the_action_passes_its_inputs_as_data(simulator, tmp_path):
    steps = [step for step in ACTION["runs"]["steps"] if "run" in step]
    assert not any("${{" in step["run"] for step in steps)
    program = tmp_path / "vlm-conform" / "bin" / "vlm-conform"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\nexec "$PYTHON" -m vlm_conform "$@"\n')
    program.chmod(0o755)
    environment = dict.fromkeys(steps[-1]["env"], "") | {
        "PATH": os.environ["PATH"],
        "PYTHON": sys.executable,
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "VLM_CONFORM_KEYWORD": "calibration/",
        "OPTION_ENDPOINT": simulator("blind").url,
        "OPTION_REPORT_DIR": "$(echo a) b",
    }
    command = ["bash", "-eo", "pipefail", "-c", steps[-1]["run"]]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=120)
    assert (done.returncode, (tmp_path / "output").read_text()) == (1, "exit-code=1\n")
    assert (tmp_path / "$(echo a) b" / "results.json").exists()
