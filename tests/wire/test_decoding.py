"""What each dialect makes of replies: healthy ones, errors, thinking and wrong types."""

import functools
import operator

import pytest

from vlm_conform.catalog.model import Expect
from vlm_conform.dialects import DIALECTS
from vlm_conform.dialects.neutral import ToolCall
from vlm_conform.transport.exchange import Exchange
from wire.raw_server import EVENTS, event, head, reply
from wire.samples import (
    ANSWER,
    BODIES,
    STREAMS,
    ask,
    chunk,
    completion,
    findings,
    read,
    stream_of,
    with_wrong_values,
)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_healthy_reply(serve, client_of, dialect, stream):
    server = serve(stream_of(dialect, STREAMS[dialect]) if stream else reply(BODIES[dialect]))
    exchange = ask(client_of(server), dialect, stream=stream)
    usage = exchange.reply.usage
    assert (exchange.reply.text, exchange.reply.choices[0].finish) == (ANSWER, "stop")
    assert (usage.prompt, usage.completion) == (80, 5)
    assert len(exchange.token_times) == (2 if stream else 0)
    assert findings(exchange, Expect(shape="strict")) == ""
    assert [request.target for request in server.requests] == [DIALECTS[dialect].path]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_stream_that_breaks_off_is_a_fault(client_of, dialect):
    events = STREAMS[dialect][: 3 if dialect in ("responses", "messages") else 1]
    unfinished = stream_of(dialect, events).replace(event(b"[DONE]"), b"")
    exchange = ask(client_of(unfinished), dialect, stream=True)
    assert findings(exchange) == "protocol: the reply ended without a finish reason"


@pytest.mark.parametrize(
    ("dialect", "change"),
    [
        ("responses", {"status": "incomplete"}),
        ("messages", {"stop_reason": "max_tokens"}),
        ("ollama", {"done_reason": "length"}),
        ("completion", {"stop_type": "limit"}),
        ("completion-legacy", {"stopped_limit": True}),
    ],
)
def test_reaching_the_cap_is_called_length(dialect, change):
    assert read(dialect, BODIES[dialect] | change).choices[0].finish == "length"


ERRORS = {
    "openai": {"error": {"message": "bad image", "type": "x", "param": None, "code": 400}},
    "sglang": {"object": "error", "message": "bad image", "type": "x", "code": 400},
    "anthropic": {"type": "error", "error": {"type": "x", "message": "bad image"}},
    "responses": {"type": "error", "message": "bad image"},
    "ollama-and-tgi": {"error": "bad image", "error_type": "validation"},
}
ONLY_BEFORE_A_STREAM = {
    "mistral.rs": {"message": "bad image"},
    "fastapi": {"detail": "bad image"},
    "text": b"bad image\n",
}


@pytest.mark.parametrize("shape", ERRORS | ONLY_BEFORE_A_STREAM)
def test_the_message_is_found_in_each_error_shape(client_of, shape):
    client = client_of(reply((ERRORS | ONLY_BEFORE_A_STREAM)[shape], 400))
    assert findings(ask(client, stream=True)) == "http-error: HTTP 400: bad image"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_error_in_a_stream_is_found_in_each_shape(serve, client_of, dialect):
    errors = iter(ERRORS.values())
    client = client_of(lambda request: stream_of(dialect, [STREAMS[dialect][0], next(errors)]))
    found = {findings(ask(client, dialect, stream=True)) for _ in ERRORS}
    assert found == {"http-error: an error inside HTTP 200: bad image"}


def test_old_llama_cpp_reports_an_error_in_a_field_of_its_own(client_of):
    client = client_of(head(200, EVENTS) + b'error: {"code":500,"message":"bad image"}\n\n')
    assert ask(client, stream=True).reply.error == "bad image"


def test_a_failed_response_is_an_error():
    failed = {"type": "response.failed", "response": {"error": {"message": "bad image"}}}
    assert read("responses", failed, stream=True).error == "bad image"


def test_an_answer_inside_an_error_is_checked_too(client_of):
    body = {"message": "model failed", "partial_response": completion("<unk>" * 64)}
    found = findings(ask(client_of(reply(body, 500))))
    assert "http-error: HTTP 500: model failed" in found
    assert "garbage: inside the error" in found


THOUGHTFUL = [
    ("chat", completion(reasoning="Hm.")),
    ("chat", completion(reasoning_content="Hm.")),
    ("chat", completion(f"<think>Hm.</think>\n{ANSWER}")),
    ("chat", completion(f"Hm.</think>{ANSWER}")),
    ("chat", completion(f"[THINK]Hm.[/THINK]{ANSWER}")),
    ("ollama", {"message": {"content": ANSWER, "thinking": "Hm."}}),
    ("ollama-generate", {"response": ANSWER, "thinking": "Hm."}),
    ("messages", {"content": [{"type": "thinking", "thinking": "Hm."}, {"text": ANSWER}]}),
    (
        "responses",
        {
            "output": [
                {"type": "reasoning", "summary": [{"text": "Hm."}]},
                *BODIES["responses"]["output"],
            ]
        },
    ),
]


@pytest.mark.parametrize(("dialect", "body"), THOUGHTFUL)
def test_thinking_is_kept_apart_from_the_answer(dialect, body):
    choice = read(dialect, body).choices[0]
    assert (choice.reasoning, choice.text) == ("Hm.", ANSWER)


def test_thinking_that_the_cap_cut_short_is_no_answer():
    cut = read("chat", completion("<think>It may say DRAGON", "length"))
    assert (cut.is_thinking, cut.text) == (True, "")


def test_empty_thinking_tags_are_no_thinking():
    plain = read("chat", completion(f"<think>\n\n</think>\n\n{ANSWER}"))
    assert (plain.is_thinking, plain.text) == (False, ANSWER)


def test_streamed_tool_calls_are_put_together_by_index():
    def piece(index, **function):
        return {"index": index, "function": function}

    events = [
        chunk(tool_calls=[piece(1, name="b", arguments="["), piece(0, name="a", arguments="{")]),
        chunk(tool_calls=[piece(0, arguments="}")]),
        chunk(tool_calls=[piece(1, arguments="]")]),
    ]
    calls = read("chat", *events, stream=True).choices[0].tool_calls
    assert calls == {0: ToolCall("a", "{}"), 1: ToolCall("b", "[]")}


@pytest.mark.parametrize(
    ("dialect", "body"),
    [
        ("chat", completion(None, tool_calls=[{"function": {"name": "f", "arguments": "{}"}}])),
        ("responses", {"output": [{"type": "function_call", "name": "f", "arguments": "{}"}]}),
        ("messages", {"content": [{"type": "tool_use", "name": "f", "input": {}}]}),
        ("ollama", {"message": {"tool_calls": [{"function": {"name": "f", "arguments": {}}}]}}),
    ],
)
def test_a_tool_call(dialect, body):
    assert read(dialect, body).choices[0].tool_calls == {0: ToolCall("f", "{}")}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_wrong_type_in_any_field_is_reported_or_harmless(dialect, stream):
    values = STREAMS[dialect] if stream else [BODIES[dialect]]
    for place, wrong, changed in with_wrong_values(values):
        if not place:
            continue
        result = read(dialect, *changed, stream=stream)
        original = functools.reduce(operator.getitem, place, values)
        found = findings(Exchange("/", b"", status=200, reply=result), cap=64)
        retyped = None not in (wrong, original) and type(wrong) is not type(original)
        if retyped and result.text != ANSWER:
            assert found, f"{wrong!r} at {place} spoilt the answer unnoticed"
        assert all(abs(count or 0) < 2**55 for count in vars(result.usage).values())
