"""Plain `pytest` in a server's own repository."""

import json

import pytest

OWN_TEST = """
import json, pathlib, sys

def test_own():
    pathlib.Path("modules.json").write_text(json.dumps(list(sys.modules)))
"""
MEDDLER = """
import pytest

def pytest_collection_modifyitems(items):
    items.reverse()
    items[0].add_marker(pytest.mark.skip)
"""


@pytest.fixture
def run_pytest(recorder, start, tmp_path):
    (tmp_path / "test_own.py").write_text(OWN_TEST)
    (tmp_path / "pytest.ini").write_text("[pytest]\nfilterwarnings = error\n")
    ours = ("--vlm-endpoint", recorder.url, "--vlm-cases", "cases.yaml")
    return lambda *options: start("-m", "pytest", *ours, *options).outcome()


def test_without_our_options_the_plugin_does_nothing(start, tmp_path):
    (tmp_path / "test_own.py").write_text(OWN_TEST)
    assert start("-m", "pytest").outcome()[0] == 0
    modules = set(json.loads((tmp_path / "modules.json").read_text()))
    assert "vlm_conform.plugin" in modules
    assert not modules & {"httpx", "PIL", "yaml", "msgspec", "click", "vlm_conform.runner"}
    assert not (tmp_path / "reports").exists()


def test_a_failure_that_gates_is_exit_1(run_pytest, write_cases, saved, tmp_path):
    write_cases("a", "fail")
    code, output = run_pytest()
    assert (code, saved()[1]) == (1, {"a": "pass", "fail": "fail"}), output
    assert "cases.yaml:1" in output
    assert not (tmp_path / "modules.json").exists()


def test_workers_and_expressions_apply(run_pytest, write_cases, saved):
    write_cases("a", "unwanted", fail={"level": "recommended"})
    code, output = run_pytest("-n2", "-k", "not unwanted")
    assert (code, saved()[1]) == (0, {"a": "pass", "fail": "fail"}), output
    assert "1 passed, 1 xfailed" in output


def test_collecting_touches_neither_server_nor_reports(run_pytest, write_cases, recorder, tmp_path):
    write_cases("a", "b")
    code, output = run_pytest("--collect-only", "-q", "-k", "x/b")
    assert (code, output.splitlines()[0]) == (0, "vlm-conform::x/b")
    assert recorder.prompts == []
    assert not (tmp_path / "reports").exists()


def test_a_case_that_the_project_skips_is_not_a_pass(run_pytest, write_cases, saved, tmp_path):
    (tmp_path / "conftest.py").write_text(MEDDLER)
    write_cases("a", "b", "c")
    code, output = run_pytest()
    assert (code, saved()[1]) == (3, {"a": "pass", "b": "pass", "c": "blocked"}), output


@pytest.mark.parametrize(("options", "code"), [(["-k", "none"], 3), (["--vlm-suite=smok"], 2)])
def test_mistakes_have_the_commands_exit_codes(run_pytest, write_cases, options, code):
    write_cases("a")
    outcome = run_pytest(*options)
    assert outcome[0] == code, outcome[1]
    assert "Traceback" not in outcome[1]
