"""The shipped schemas and the pages about cases say what the code does."""

import json
import re
import runpy
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from vlm_conform.catalog.images import EmbedsSpec, ImageSpec, UrlSpec
from vlm_conform.catalog.model import CaseFile, Expect, Message, Part, Step
from vlm_conform.vocabulary import Kind, Verdict

ROOT = Path(__file__).parents[2]


def examples(page):
    return re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def validator(name):
    return Draft202012Validator(json.loads((ROOT / f"schemas/{name}.schema.json").read_text()))


def test_generated_files_are_current():
    generated = runpy.run_path(str(ROOT / "schemas/generate.py"))["generated"]()
    stale = [name for name, text in generated.items() if (ROOT / name).read_text("utf-8") != text]
    assert not stale, "run: python schemas/generate.py"


def test_the_case_schema_takes_the_catalogue_as_written():
    schema = validator("case")
    schema.check_schema(schema.schema)
    files = sorted((ROOT / "cases").rglob("*.yaml"))
    documents = [one for file in files for one in yaml.safe_load_all(file.read_text("utf-8"))]
    assert len(documents) >= len(files) > 0
    assert [one for one in documents if not schema.is_valid(one)] == []


@pytest.mark.parametrize("step", [{"usr": "hi"}, {"user": "hi", "repeat": "twice"}])
def test_the_case_schema_refuses_a_mistake(step):
    assert not validator("case").is_valid({"id": "x/y", "steps": [step]})


def test_the_reference_names_every_key():
    page = (ROOT / "docs/case-format.md").read_text()
    kinds = (CaseFile, Step, Message, Part, Expect, ImageSpec, UrlSpec, EmbedsSpec)
    assert [key for kind in kinds for key in kind.__struct_fields__ if f"`{key}`" not in page] == []


def test_the_guides_case_tells_a_faulty_server_from_a_sound_one(simulator, conform, tmp_path):
    text = examples("writing-cases.md")[0]
    assert len(text.splitlines()) <= 10
    (path := tmp_path / "logo.yaml").write_text(text)
    assert [case.verdict for case in conform(simulator().url, cases=[path]).cases] == [Verdict.PASS]

    baseline = tmp_path / "baseline.yaml"
    faulty = conform(simulator("alpha-dropped").url, cases=[path], write_baseline=str(baseline))
    assert [finding.kind for finding in faulty.cases[0].findings] == [Kind.MISREAD]
    validator("results").validate(json.loads((tmp_path / "reports/results.json").read_text()))
    validator("baseline").validate(yaml.safe_load(baseline.read_text()))
