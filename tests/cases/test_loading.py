"""A case file means what its author meant, however it was saved."""

import codecs
import json

import pytest

from vlm_conform.catalog.catalogue import load_catalogue, shard_of
from vlm_conform.catalog.loader import load_cases
from vlm_conform.catalog.model import CALIBRATION, Part
from vlm_conform.vocabulary import Level, Suite

SKETCH = """\
id: cache/same-prompt-new-image
title: A new image under an unchanged prompt is really looked at
level: required
suite: smoke
why: Image placeholders have the same token ids, so a cache keyed on tokens returns the last image.
sources: [https://github.com/sgl-project/sglang-omni/issues/258]
images: {a: {card: word}, b: {card: word}}
steps:
  - {user: [{image: a}, "What word is written in the image?"], expect: {reads: a}}
  - {user: [{image: b}, "What word is written in the image?"], expect: {reads: b}}
"""
CARD = "images: {a: {card: auto}}\nsteps: [{read: a}]\n"


def test_the_long_form_loads(load):
    (case,) = load(SKETCH)
    assert (case.id, case.needs, case.line) == ("cache/same-prompt-new-image", (CALIBRATION,), 1)
    assert [step.expect.reads for step in case.script.steps] == [("a",), ("b",)]
    assert case.script.steps[1].user == (Part(image="b"), "What word is written in the image?")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
    ],
)
def test_encodings_and_line_endings(load, tmp_path, mark, encoding, newline):
    text = SKETCH.replace("What word", "Qué 词")
    (folder := tmp_path / "saved").mkdir()
    (folder / "CASE.YML").write_bytes(mark + text.replace("\n", newline).encode(encoding))
    assert load_cases([folder])[0].spec == load(text)[0].spec


def test_fixed_words_take_any_letter_case(load):
    (case,) = load("""
        ID: x/y
        Level: RECOMMENDED
        Suite: Full
        Servers: vLLM
        Exclusive: Yes
        Images: {Logo: {Card: Word, Format: PNG, Mode: Grey_Alpha, text-height: 30}}
        Steps: [{Read: Logo, Expect: {Finish: Tool-Calls}}]
    """)
    spec, image = case.spec, case.script.images["Logo"]
    assert (spec.level, spec.suite, spec.servers) == (Level.RECOMMENDED, Suite.FULL, ("vllm",))
    assert (image.card, image.format, image.mode) == ("word", "png", "grey-alpha")
    assert (spec.exclusive, image.text_height) == (True, 30)
    assert spec.steps[0].expect.finish == "tool_calls"


@pytest.mark.parametrize("text", ["no", "On", "1e3", "007", "1.10", "0x1F", "1:30", "2030-01-31"])
def test_text_stays_as_typed(load, text):
    (case,) = load(
        f"id: x/y\ntitle: {text}\nsteps:\n- user: {text}\n  expect:\n    contains: {text}"
    )
    (step,) = case.script.steps
    assert (case.spec.title, step.user, step.expect.contains) == (text, (text,), (text,))


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("no", '"no"'), ("false", "false"), ("'false'", '"false"'), ("1e3", "1000"),
        ("1.0", "1.0"), ("1e-5", "1e-05"), ("010", '"010"'), ("1:30", '"1:30"'), ("~", "null"),
        ("'5'", '"5"'), ("2030-01-31", '"2030-01-31"'), (".nan", '".nan"'), ("1٣", '"1\\u0663"'),
    ],
)  # fmt: skip
def test_body_fields_follow_json(load, typed, sent):
    (case,) = load(f"id: x/y\nsteps:\n- user: hi\n  options:\n    field: {typed}")
    assert json.dumps(case.script.steps[0].options["field"]) == sent


@pytest.mark.parametrize(
    ("typed", "meant"), [("null", None), ("~", None), ("", None), ("''", ("",)), ("'~'", ("~",))]
)
def test_null_is_never_sent_as_text(load, typed, meant):
    (case,) = load(f"id: x/y\nsteps:\n- user: hi\n  system: {typed}")
    assert case.script.steps[0].system == meant


def test_lists_documents_anchors_and_merges(load):
    first, second, third = load("""
        - &first {id: x/1, title: Shared, steps: [{user: hi}]}
        - {id: x/2, <<: *first}
        ---
        ---
        {id: x/3, steps: {user: alone}}
    """)
    assert (first.id, second.id, second.spec.title, second.line) == ("x/1", "x/2", "Shared", 2)
    assert third.script.steps[0].user == ("alone",)


def test_variations_are_named_and_filled(load):
    cases = load("""
        id: x/${shape}
        aliases: old/${shape}
        dialects: [chat, responses]
        vary:
          shape: {Wide: {size: 800x200}, tall: {size: 200x800}}
          cap: [max_tokens]
        twin: {shape: {size: 384x384}}
        images: {a: {card: auto, size: "${shape.size}"}}
        steps:
          - {user: [{image: a}, "${shape} $${shape}"], options: {"${cap}": 5}}
    """)
    assert [case.id for case in cases] == [
        "x/wide[max_tokens]", "x/wide[max_tokens-responses]",
        "x/tall[max_tokens]", "x/tall[max_tokens-responses]",
    ]  # fmt: skip
    last = cases[-1]
    assert last.aliases == ("old/tall[max_tokens-responses]",)
    assert last.needs == (CALIBRATION, "dialect/plain-card[responses]")
    assert (last.script.images["a"].size, last.twin.images["a"].size) == ("200x800", "384x384")
    assert last.script.steps[0].user[1] == "tall ${shape}"
    assert last.script.steps[0].options == {"max_tokens": 5}


def test_repeats_and_bursts(load):
    (case,) = load("""
        id: x/y
        images: {a: {card: auto}}
        steps:
          - {read: a, repeat: 2}
          - {together: [{read: a, repeat: 3, fresh: true}], repeat: 2}
    """)
    assert [len(steps) for steps in case.script.rounds] == [1, 1, 3, 3]
    assert len({step.expect.reads for step in case.script.steps}) == 7
    assert case.runs_alone


def test_cases_run_in_phases_and_after_what_they_need(load, tmp_path):
    marks = {
        "last": "destructive: true",
        "risky": "risky: true",
        "alone": "exclusive: true",
        "after": "needs: old/first",
        "first": "aliases: old/first",
    }
    load("---\n".join(f"id: x/{name}\n{mark}\n{CARD}" for name, mark in marks.items()))
    catalogue = load_catalogue([str(tmp_path)])
    assert catalogue.offered == ("x/first", "x/after", "x/alone", "x/risky", "x/last")
    assert next(iter(catalogue.cases)) == CALIBRATION


def test_own_cases_run_beside_the_catalogue_or_need_one_of_it(load, tmp_path):
    load(f"id: x/y\nneeds: format/webp\n{CARD}")
    alone, both = load_catalogue([str(tmp_path)]), load_catalogue([str(tmp_path), "builtin"])
    assert alone.offered == ("x/y",)
    assert "format/webp" in alone.cases
    assert set(both.offered) == {"x/y", *load_catalogue().offered}


def test_the_digest_follows_requests_and_not_wording(load, tmp_path):
    def digest(text):
        load(text)
        return load_catalogue([str(tmp_path)]).digest()

    assert digest(f"id: x/y\n{CARD}") == digest(f"id: x/y\ntitle: New\n{CARD}")
    assert digest(f"id: x/y\n{CARD}") != digest(f"id: x/y\n{CARD.replace('auto', 'word')}")


def test_shards_deal_every_case_once():
    names = list("abcdefg")
    assert sorted(name for index in (1, 2, 3) for name in shard_of(names, index, 3)) == names
