"""Whatever a file holds, the loader gives cases or a located error."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vlm_conform.catalog.images import ImageSpec, UrlSpec
from vlm_conform.catalog.loader import load_cases
from vlm_conform.catalog.model import CaseFile, Expect, Part, Step
from vlm_conform.errors import InputError

quick = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
CASE = """\
id: x/${f}
vary: {f: [png, jpeg], n: {one: {k: 1}}}
twin: {f: png}
images: {a: &a {card: auto, format: "${f}", url: {path: p}}, b: {<<: *a, size: 9x9}}
steps:
  - {read: a, repeat: "${n.k}", options: {top_k: 1}}
  - together: [{user: [{image: b}, {ask: b}], expect: {reads: b}}]
"""
TYPES = (CaseFile, Step, Expect, Part, ImageSpec, UrlSpec)
keys = st.sampled_from([name for kind in TYPES for name in kind.__struct_fields__])
words = st.sampled_from(["a", "auto", "png", "${f}", "${n.k}", "", "x/y", "9x9", "\0", "-1"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=4,
)
edits = st.tuples(
    st.integers(0, len(CASE)), st.integers(0, 6), st.text("{}[]:,-&*!$'\"#|>?\n\t a1", max_size=3)
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("cases") / "case.yaml"


def assert_loads_or_is_located(path, content):
    path.write_bytes(content)
    try:
        cases = load_cases([path])
    except InputError as error:
        file, _, line = error.place.rpartition(":")
        assert file == str(path)
        assert 1 <= int(line) <= len(content.splitlines()) + 1
    else:
        assert cases
        for case in cases:
            reads = {name for step in case.script.steps for name in step.expect.reads}
            assert reads <= case.script.images.keys()


@quick
@given(st.binary(max_size=40))
def test_any_bytes(path, content):
    assert_loads_or_is_located(path, content)


@quick
@given(st.lists(edits, min_size=1, max_size=3))
def test_any_slip_of_the_hand(path, slips):
    text = CASE
    for start, length, typed in slips:
        text = text[:start] + typed + text[start + length :]
    assert_loads_or_is_located(path, text.encode())


@quick
@given(st.data())
def test_any_value_under_any_key(path, data):
    image, step = {"card": "auto"}, {"read": "a"}
    case = {"id": "x/y", "images": {"a": image}, "steps": [step]}
    part, kind = data.draw(st.sampled_from([(case, CaseFile), (image, ImageSpec), (step, Step)]))
    part[data.draw(st.sampled_from(kind.__struct_fields__))] = data.draw(values)
    assert_loads_or_is_located(path, json.dumps(case).encode())


@quick
@given(st.text(st.characters(categories=["L", "N", "P", "Zs"]), max_size=20))
def test_quoted_text_arrives_unchanged(path, text):
    case = {"id": "x/y", "steps": [{"user": text, "options": {"stop": text}}]}
    path.write_text(json.dumps(case, ensure_ascii=False), encoding="utf-8")
    (step,) = load_cases([path])[0].script.steps
    assert (step.user, step.options) == ((text,), {"stop": text})
