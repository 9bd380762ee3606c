"""Files that users saved with the first release keep opening, whole. Never edit `format-1/`."""

import json
import tomllib
from pathlib import Path

import msgspec
import yaml

from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.configuration import resolve_settings
from vlm_conform.reports.folder import write_reports
from vlm_conform.results.baseline_file import read_baseline
from vlm_conform.results.case_names import CaseNames
from vlm_conform.results.storage import load_results

SAVED = Path(__file__).parent / "format-1"


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def assert_holds(opened, saved):
    """Later releases may add fields, and may lose none."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            assert_holds(opened[key], value)
    elif isinstance(saved, list):
        for pair in zip(opened, saved, strict=True):
            assert_holds(*pair)
    else:
        assert opened == saved


def test_results(tmp_path):
    results = load_results(SAVED)
    assert_holds(as_json(results), json.loads((SAVED / "results.json").read_bytes()))
    write_reports(results, tmp_path)
    assert load_results(tmp_path) == results


def test_baseline():
    names = CaseNames(load_catalogue([str(SAVED / "case.yaml")]).cases.values())
    opened = read_baseline(SAVED / "baseline.yaml", names).baseline
    text = (SAVED / "baseline.yaml").read_text().replace("saved/old-card", "saved/card")
    text = text.replace("kind: http-error", "kind: [http-error]")
    assert_holds(as_json(opened), as_json(yaml.safe_load(text)))


def test_case():
    catalogue = load_catalogue([str(SAVED / "case.yaml")])
    assert catalogue.offered == ("saved/card[mislabelled]", "saved/card[true-type]")
    case = catalogue.cases["saved/card[mislabelled]"]
    saved = yaml.safe_load((SAVED / "case.yaml").read_text())
    plain = ("title", "level", "suite", "why", "sources", "aliases", "exclusive")
    assert_holds(as_json(case.spec), {key: saved[key] for key in plain})
    image, step = case.script.images["a"], case.script.steps[1]
    assert (image.card, image.size, image.at, image.mode) == ("number", "400x300", "top", "grey")
    assert (image.mime, case.twin.images["a"].mime) == ("image/jpeg", "image/png")
    assert (step.system, step.user[0].detail, step.stream) == (("Be brief.",), "high", True)
    assert step.options == {"max_tokens": 32}
    assert (step.expect.reads, step.expect.finish) == (("a",), "stop")


def test_settings(monkeypatch):
    monkeypatch.chdir(SAVED)
    saved = tomllib.loads((SAVED / "vlm-conform.toml").read_text())
    saved = {key.replace("-", "_"): value for key, value in saved.items()}
    saved |= {"shard": [2, 3], "header": as_json(list(saved.pop("headers").items()))}
    assert_holds(as_json(resolve_settings({})), saved)
