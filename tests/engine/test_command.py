"""The command line and its output, wherever it is run."""

import json
import os
import pty
import subprocess
from contextlib import suppress

import pytest
from click.testing import CliRunner

from vlm_conform.cli import cli
from vlm_conform.configuration import checked_settings, chosen_values
from vlm_conform.errors import InputError
from vlm_conform.options import OPTIONS

COMMAND = ("-m", "vlm_conform", "--cases", "cases.yaml", "--endpoint")


def test_the_working_directory_has_no_say(recorder, write_cases, run_cli, tmp_path):
    write_cases("a", "b")
    for name in ("conftest", "pytest", "execnet", "yaml", "httpx", "random", "meddler", "test_x"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(f'{__name__} was imported')")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = -p meddler -k nothing\n")
    variables = {"PYTEST_ADDOPTS": "--collect-only", "PYTEST_PLUGINS": "meddler"}
    run = run_cli(*COMMAND[2:], recorder.url, "-n", 2, env=variables)
    assert (run.code, sorted(recorder.prompts)) == (0, ["a", "b"]), run.out
    assert "pass         x/b" in run.out
    assert "\x1b" not in run.out
    assert not (tmp_path / ".pytest_cache").exists()


def test_a_reader_that_leaves_does_not_stop_the_run(recorder, write_cases, start, saved):
    write_cases("a", "b")
    reading, writing = os.pipe()
    os.close(reading)
    process = start(*COMMAND, recorder.url, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (process.communicate(timeout=180)[1], process.returncode) == ("", 0)
    assert saved()[1] == {"a": "pass", "b": "pass"}


def test_a_terminal_gets_a_bar_and_its_cursor_back(recorder, write_cases, start):
    write_cases("a", "fail")
    screen, terminal = pty.openpty()
    process = start(*COMMAND, recorder.url, stdout=terminal)
    os.close(terminal)
    shown = b""
    # Linux reports the other end's closing as an error.
    with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):
        while chunk := reader.read(4096):
            shown += chunk
    assert process.wait(180) == 1
    assert b"2/2" in shown
    assert b"[1/2]" not in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
    assert b"\x1b[31mGate failed" in shown


def test_help_names_every_option_and_loads_no_engine(start):
    code, output = start("-X", "importtime", "-m", "vlm_conform", "--help").outcome()
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines() if "|" in line}
    assert code == 0
    assert [option.flag for option in OPTIONS if f" {option.flag} " not in output] == []
    assert "click" in imported
    assert not imported & {"pytest", "httpx", "PIL", "yaml", "jinja2", "openai"}


def test_list_narrows_by_suite_and_expression(write_cases):
    path = write_cases("a", "b", big={"suite": "full", "title": "\x1b[2J"})
    listing = CliRunner().invoke(cli, ["list", "--cases", str(path), "-k", "x/b"]).output
    assert [line.split()[0] for line in listing.splitlines()] == ["x/b", "x/big", "2"]
    assert "\x1b" not in listing
    lines = (
        CliRunner().invoke(cli, ["list", "--cases", str(path), "--suite=SMOKE", "--json"]).output
    )
    assert [json.loads(line)["id"] for line in lines.splitlines()] == ["x/a", "x/b"]


@pytest.mark.parametrize(
    ("word", "hint"), [("lsit", "Did you mean 'list'?"), ("http://me:pw@host", "after --endpoint")]
)
def test_a_stray_word_gets_a_hint_and_is_not_repeated(word, hint):
    result = CliRunner().invoke(cli, [word])
    assert (result.exit_code, hint in result.output, word in result.output) == (2, True, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"suite": "smok"}, "--suite: .* Did you mean 'smoke'"),
        ({"workers": "many"}, "-n: must be a whole number"),
        ({"shard": "0/3"}, "--shard: must be I/N"),
        ({"wait": "nan"}, "--wait: must be a number"),
        ({"stall_timeout": "0"}, "--stall-timeout: must be above zero"),
        ({"images": ""}, "--images: needs a path"),
        ({"model": "caf\udce9"}, "--model: is not UTF-8"),
        ({"api_key": "sk-\u200b"}, "--api-key: holds a character"),
        ({"header": ["no colon"]}, "--header: must be"),
        ({"extra_body": '{"top_p": NaN}'}, "--extra-body: must be a JSON object"),
        ({"stop": "true"}, "--stop: needs --launch"),
        ({"launch": "serve {port}"}, "--endpoint: needs {port} too"),
        ({"endpoint": " "}, "no endpoint is given"),
    ],
)
def test_a_bad_option_is_named(flags, message):
    with pytest.raises(InputError, match=message):
        checked_settings(chosen_values({"endpoint": "localhost:1", **flags}, {}))


def test_a_flag_overrides_its_variable():
    variables = {"VLM_CONFORM_STRICT": "Yes", "VLM_CONFORM_SEED": " 7 ", "VLM_CONFORM_MODEL": ""}
    assert chosen_values({}, variables) == {"strict": True, "seed": 7}
    assert chosen_values({"strict": False, "seed": "0"}, variables) == {"strict": False, "seed": 0}
