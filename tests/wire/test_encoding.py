"""What each dialect puts on the wire."""

from dataclasses import replace

import pytest

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.dialects import DIALECTS
from vlm_conform.dialects.base import RawPrompting
from vlm_conform.dialects.neutral import Media, NotExpressibleError, Request, Turn
from vlm_conform.media.asset import Asset

ASSET = Asset("a", ImageSpec(card="word"), b"pixels", "image/png", (8, 8))
BASE64 = "cGl4ZWxz"
DATA_URL = f"data:image/png;base64,{BASE64}"
IMAGE = Media("image", ASSET)
LINKED = Media("image", replace(ASSET, url="http://127.0.0.1/a.png"))
VIDEO = Media("video", ASSET)
ASKING = Turn("user", (IMAGE, "Read."))
SYSTEM = Turn("system", ("Be brief.",))
TEMPLATING = RawPrompting("<m>", lambda body: f"<s><m>{body['messages'][-1]['content'][1]['text']}")


def encoded(dialect, *turns, raw=TEMPLATING, bare=False, **options):
    return DIALECTS[dialect].encode(Request("m", turns, options, bare=bare), raw)


def text_part(text, kind="text"):
    return {"type": kind, "text": text}


EXPECTED = {
    "chat": {
        "max_tokens": 9,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {
                "role": "user",
                "content": [
                    {"type": "image_url", "image_url": {"url": DATA_URL}},
                    text_part("Read."),
                ],
            },
        ],
    },
    "responses": {
        "max_output_tokens": 9,
        "input": [
            {"role": "system", "content": "Be brief."},
            {
                "role": "user",
                "content": [
                    {"type": "input_image", "image_url": DATA_URL, "detail": "auto"},
                    text_part("Read.", "input_text"),
                ],
            },
        ],
    },
    "messages": {
        "max_tokens": 9,
        "system": [text_part("Be brief.")],
        "messages": [
            {
                "role": "user",
                "content": [
                    {
                        "type": "image",
                        "source": {"type": "base64", "media_type": "image/png", "data": BASE64},
                    },
                    text_part("Read."),
                ],
            }
        ],
    },
    "ollama": {
        "options": {"num_predict": 9},
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Read.", "images": [BASE64]},
        ],
    },
    "ollama-generate": {
        "options": {"num_predict": 9},
        "system": "Be brief.",
        "prompt": "Read.",
        "images": [BASE64],
    },
    "completion": {
        "n_predict": 9,
        "prompt": {"prompt_string": "<s><m>Read.", "multimodal_data": [BASE64]},
    },
    "completion-legacy": {
        "n_predict": 9,
        "prompt": "<s>[img-10]Read.",
        "image_data": [{"id": 10, "data": BASE64}],
    },
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_plain_request(dialect):
    expected = {"model": "m", "stream": False} | EXPECTED[dialect]
    assert encoded(dialect, SYSTEM, ASKING, max_tokens=9) == expected


def test_without_a_template_route_the_prompt_takes_llavas_form():
    body = encoded("completion-legacy", Turn("user", (IMAGE, IMAGE, "Read.")), raw=RawPrompting())
    assert body["prompt"] == "USER: [img-10][img-11]Read.\nASSISTANT:"


def test_a_bare_prompt_has_no_template():
    assert encoded("completion", ASKING, bare=True)["prompt"]["prompt_string"] == "<m>Read."


def test_a_lone_stop_string_becomes_a_list_where_the_api_needs_one():
    assert encoded("chat", ASKING, stop="x")["stop"] == "x"
    assert encoded("messages", ASKING, stop="x")["stop_sequences"] == ["x"]
    assert encoded("ollama", ASKING, stop="x")["options"]["stop"] == ["x"]


def test_no_system_turn_is_lost():
    assert len(encoded("messages", SYSTEM, SYSTEM, ASKING)["system"]) == 2
    assert encoded("ollama-generate", SYSTEM, SYSTEM, ASKING)["system"] == "Be brief.\nBe brief."


def test_chat_carries_detail_uuid_and_video():
    turn = Turn("user", (Media("image", ASSET, "low", "u1"), VIDEO))
    assert encoded("chat", turn)["messages"][0]["content"] == [
        {"type": "image_url", "image_url": {"url": DATA_URL, "detail": "low"}, "uuid": "u1"},
        {"type": "video_url", "video_url": {"url": DATA_URL}},
    ]


def test_a_tool_result_follows_the_call_that_it_answers():
    result = Turn("tool", (IMAGE,))
    call, answer = encoded("chat", result)["messages"]
    assert answer["tool_call_id"] == call["tool_calls"][0]["id"]
    _, call, answer = encoded("responses", result)["input"]
    assert (answer["call_id"], answer["output"][0]["image_url"]) == (call["call_id"], DATA_URL)
    call, answer = encoded("messages", result)["messages"]
    assert answer["content"][0]["tool_use_id"] == call["content"][-1]["id"]
    call, answer = encoded("ollama", result)["messages"]
    assert (len(call["tool_calls"]), answer["images"]) == (1, [BASE64])


def test_a_tool_result_asks_for_an_answer_and_not_for_another_call():
    result = Turn("tool", (IMAGE,))
    choices = [encoded(name, result)["tool_choice"] for name in ("chat", "responses", "messages")]
    assert choices == ["none", "none", {"type": "none"}]


@pytest.mark.parametrize(
    ("dialect", "turns"),
    [
        ("responses", [Turn("user", (VIDEO,))]),
        ("messages", [Turn("user", (VIDEO,))]),
        ("ollama", [Turn("user", (LINKED,))]),
        ("completion", [Turn("user", (LINKED,))]),
        ("ollama-generate", [ASKING, Turn("assistant", ("DRAGON",)), ASKING]),
    ],
)
def test_what_a_dialect_cannot_say_is_not_sent(dialect, turns):
    with pytest.raises(NotExpressibleError):
        encoded(dialect, *turns)
