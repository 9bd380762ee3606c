"""Settings from flags, the environment and a file, in that order."""

from pathlib import Path

import pytest

from vlm_conform.configuration import resolve_settings
from vlm_conform.errors import InputError
from vlm_conform.options import OPTIONS

OWN, PROJECT = Path("vlm-conform.toml"), Path("pyproject.toml")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_flags_beat_the_environment_which_beats_the_file(monkeypatch):
    PROJECT.write_text('[tool.vlm-conform]\nendpoint = "project"\nwait = 1')
    assert resolve_settings({}).endpoint == "project"
    OWN.write_text('endpoint = "file"\nmodel = "file"\nseed = 1\nstrict = true')
    monkeypatch.setenv("VLM_CONFORM_MODEL", "environment")
    monkeypatch.setenv("VLM_CONFORM_SEED", "2")
    chosen = resolve_settings({"seed": "3", "strict": False})
    assert (chosen.endpoint, chosen.model, chosen.seed) == ("file", "environment", 3)
    assert (chosen.strict, chosen.wait) == (False, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("heading", ["", "[Tool.VLM_Conform]\n", "[vlm-conform]\n"])
def test_the_file_works_as_people_save_it(encoding, heading):
    text = 'Endpoint = "e"\nSUITE = "Smoke"\nStall_Timeout = 2.5\ncases = "~/é"\nstrict = "Yes"'
    OWN.write_text(heading + text, encoding=encoding, newline="\r\n")
    chosen = resolve_settings({})
    assert (chosen.suite, chosen.stall_timeout, chosen.strict) == ("smoke", 2.5, True)
    assert chosen.cases == (str(Path.home() / "é"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('# api-kye = 1\napi-kye = "SECRET"', r":2: unknown key 'api-kye'\n.*'api-key'"),
        ('\n[hedaers]\nA = "SECRET"', r":2: unknown key 'hedaers'\n.*'headers'"),
        ('seed = "SECRET"', r":1: 'seed': must be a whole number"),
        ('suite = "SECRET"', r":1: 'suite': is not a suite"),
        ('\napi-key = "SECRET\u00e9"', r":2: 'api-key': holds a character"),
        ("\napi-key = SECRET", r":2: is not valid TOML"),
        ('[headers]\n"A B" = "SECRET"', r":1: 'headers': must be 'Name: value'"),
        ('wait = ["SECRET"]', r":1: 'wait': must be one value"),
        ("model = 1.10", r":1: 'model': must be text"),
        ("extra-body = {day = 2030-01-01}", r":1: 'extra-body': holds a date"),
        ('api-key = "SECRET"\nAPI_KEY = "SECRET"', r":2: 'API_KEY' is set twice"),
    ],
)
def test_an_error_gives_the_line_and_never_the_value(text, message):
    OWN.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message) as error:
        resolve_settings({"endpoint": "e"})
    assert "SECRET" not in str(error.value)


def test_only_our_part_of_a_project_file_matters():
    PROJECT.write_text("[project\n")
    assert resolve_settings({"endpoint": "e"}).endpoint == "e"
    PROJECT.write_text('[project]\nname = "x"\n[tool.vlm-conform]\nname = "y"')
    with pytest.raises(InputError, match=r"pyproject\.toml:4: unknown key 'name'"):
        resolve_settings({"endpoint": "e"})


def test_the_manual_lists_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [option.flag for option in OPTIONS if f"`{option.flag[2:]}`" not in manual] == []
