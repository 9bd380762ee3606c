"""Spans, messages and the public names."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vlm_conform
from vlm_conform import Garbage, find_garbage

START = "The image shows a red barn beside a field of wheat. "
PIECES = st.sampled_from([*"!0 \n`|<>[].,猫яĠ\0\ufffd\ud800", "<unk>", "USER:", "the ", START])
REPEATS = st.builds(str.__mul__, st.one_of(PIECES, st.text(max_size=5)), st.integers(1, 40))


def test_a_late_flood_is_pointed_at():
    text = START + "<h3>" * 30
    assert find_garbage(text) == [
        Garbage("flood", '"<h3>" repeats 30 times', len(START), len(text))
    ]


def test_a_flood_of_a_special_token_is_one_finding():
    assert [garbage.pattern for garbage in find_garbage("<unk>" * 20)] == ["flood"]


def test_a_loop_does_not_hide_a_leak():
    patterns = {garbage.pattern for garbage in find_garbage(f"{START}<|im_end|> " * 5)}
    assert patterns == {"loop", "leak"}


def test_a_looping_sentence_is_no_hard_evidence():
    assert {garbage.pattern for garbage in find_garbage("It is in the of the room. " * 9)} == {
        "loop"
    }


def test_only_the_marker_that_the_prompt_quotes_is_excused():
    text = "<image> A barn.<|im_end|>"
    [leak] = find_garbage(text, prompt="Describe <image>")
    assert text[leak.start : leak.end] == "<|im_end|>"


@pytest.mark.parametrize(("unit", "shown"), [("\0", r"\x00"), ("\n", r"\n"), ("\x1b", r"\x1b")])
def test_invisible_floods_are_spelled_out(unit, shown):
    assert find_garbage(unit * 40)[0].message == f'"{shown}" repeats 40 times'


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"bbox_2d": [i, 20, i + 45, 80], "label": "cup"} for i in range(12)]),
        json.dumps({"seats": [False] * 30}),
        "| a | b | c |\n|" + "------------------|" * 3 + "\n" + "|   |   |   |\n" * 10,
    ],
    ids=["boxes", "booleans", "table"],
)
def test_no_part_of_a_healthy_stream_is_garbage(text):
    assert [length for length in range(1, len(text)) if find_garbage(text[:length])] == []


def test_findings_are_few_however_much_garbage_there_is():
    assert 0 < len(find_garbage("".join(f"<|token_{i}|> " for i in range(500)))) < 20


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(REPEATS, max_size=6).map("".join), st.text(max_size=10))
def test_any_text_gives_ordered_spans_and_printable_messages(text, prompt):
    found = find_garbage(text, prompt=prompt)
    assert [garbage.start for garbage in found] == sorted(garbage.start for garbage in found)
    for garbage in found:
        assert 0 <= garbage.start <= garbage.end <= len(text)
        assert len(garbage.message.splitlines()) == 1
        assert len(garbage.message.encode().decode()) < 160
        assert "\x1b" not in garbage.message


def test_importing_the_package_loads_no_detector():
    code = "import sys, vlm_conform; print([name for name in sys.modules if 'garbage' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("text", "loads"),
    [(START, False), ("DRAGON 4821", False), ("ampedights insteadRepid side formss the of", True)],
)
def test_only_suspicious_text_loads_the_word_lists(text, loads):
    code = (
        "import sys; from vlm_conform import find_garbage; opened = []\n"
        "sys.addaudithook(lambda event, args: event == 'open' and opened.append(str(args[0])))\n"
        "find_garbage(sys.argv[1]); print(any('symspellpy' in path for path in opened))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, text], text=True) == f"{loads}\n"


@pytest.mark.parametrize("text", ["[CLS] a red barn", "a red barn [SEP]", "a red [UNK] by a field"])
def test_a_bert_token_that_is_no_noun_is_a_leak(text):
    assert [garbage.pattern for garbage in find_garbage(text)] == ["leak"]


@pytest.mark.parametrize("unit", ["()", "( ", "(, "])
def test_empty_brackets_are_a_flood_and_not_data(unit):
    assert [garbage.pattern for garbage in find_garbage(START + unit * 20)] == ["flood"]


@pytest.mark.parametrize(
    "data",
    [
        "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
        "00000000-0000-4000-a000-000000000001",
        "01001000011010010010000100001010",
        "q7Zk2LmX9vTb4RwYc1NhJ8sDe5Gu",
    ],
)
def test_a_key_or_a_hash_is_no_soup_of_digits(data):
    assert find_garbage(f"The label on the box reads {data}") == []


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(vlm_conform, "find_rubbish")


@pytest.mark.parametrize(
    "text",
    [
        "图片中的数字是48213907。这是一张PNG格式的图片，使用了Arial字体。",
        "画像に書かれている数字は48213907です。フォントはsans-serifで、背景はwhiteです。",
    ],
)
def test_no_part_of_a_sentence_with_english_terms_is_garbage(text):
    assert [length for length in range(1, len(text)) if find_garbage(text[:length])] == []
