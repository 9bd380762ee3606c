"""Who is to blame for a status, and whether a request's options were obeyed."""

import math

import pytest

from vlm_conform.catalog.model import Expect
from vlm_conform.dialects.neutral import Reply, Usage
from vlm_conform.judge.assessment import Assessment, Brief
from vlm_conform.judge.features import judge_comparisons
from vlm_conform.judge.phrases import means
from vlm_conform.transport.exchange import Exchange
from wire.samples import completion, judged, read

REFUSAL = Expect(outcome="refusal")


def outcome(assessment):
    states = [name for name in ("declined", "unjudged", "doubt") if getattr(assessment, name)]
    return " ".join([*(finding.kind for finding in assessment.findings), *states]) or "fine"


@pytest.mark.parametrize(
    ("status", "error", "facts", "expected"),
    [
        (429, "slow down", {}, "unjudged"),
        (429, "slow down", {"expect": REFUSAL}, "unjudged"),
        (529, "Overloaded", {}, "unjudged"),
        (503, "server busy", {}, "unjudged"),
        (200, "Model is overloaded", {}, "unjudged"),
        (503, "oops", {}, "http-error"),
        (401, "key expired", {"expect": REFUSAL}, "unjudged"),
        (400, "bad image", {}, "http-error"),
        (400, "bad image", {"may_decline": True}, "declined"),
        (500, "bad image", {"may_decline": True}, "http-error"),
        (400, "bad image", {"expect": REFUSAL}, "fine"),
        (400, "", {"expect": REFUSAL}, "protocol"),
        (500, "bad image", {"expect": REFUSAL}, "http-error"),
        (404, "Not Found", {"dialect": "messages"}, "declined"),
        (404, "Not Found", {}, "http-error"),
        (400, "At most 1 image(s) may be provided", {"image_count": 2}, "declined"),
        (400, "At most 0 image(s) may be provided", {"image_count": 2}, "http-error"),
        (400, "maximum context length is 512", {"large_input": True}, "declined"),
        (400, "longer than the model's context length", {"large_input": True}, "declined"),
        (400, "maximum context length is 512", {"image_count": 1}, "http-error"),
        (500, "model runner has unexpectedly stopped", {"expect": REFUSAL}, "crash"),
        (400, "bad prompt: Explain SIGSEGV", {"prompt": "Explain SIGSEGV"}, "http-error"),
    ],
)
def test_a_status_is_judged_by_what_was_asked(status, error, facts, expected):
    exchange = Exchange("/", b"", status=status, reply=Reply(error=error))
    assert outcome(judged(exchange, **facts)) == expected


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("no-vision", "SmolLM2 is not a multimodal model"),
        ("no-vision", "Model only supports text input"),
        ("no-vision", "image input is not supported - hint: provide the mmproj"),
        ("image-limit", "Image count 5 exceeds limit 4 per request"),
        ("image-limit", "this model only supports one image"),
        ("context-overflow", "request (5000 tokens) exceeds the available context size"),
        ("context-overflow", "Multimodal prompt is too long"),
        ("context-overflow", "`inputs` must have less than 4096 tokens"),
        ("unknown-model", "The model `x` does not exist."),
        ("url-refused", "image URLs are not currently supported"),
        ("url-refused", "host is not a public address"),
    ],
)
def test_a_servers_words_are_understood(meaning, message):
    assert means(message, meaning)
    assert not means(message, "crash")


def counting(body, completion_tokens, reasoning_tokens=0):
    details = {"reasoning_tokens": reasoning_tokens}
    usage = {"completion_tokens": completion_tokens, "completion_tokens_details": details}
    return body | {"usage": usage}


def with_logprob(value):
    body = completion()
    body["choices"][0]["logprobs"] = {"content": [{"logprob": value}]}
    return body


def calling(name, arguments):
    return completion(None, tool_calls=[{"function": {"name": name, "arguments": arguments}}])


def in_schema(schema):
    return {"response_format": {"type": "json_schema", "json_schema": {"schema": schema}}}


NEEDS_A = {"type": "object", "required": ["a"]}
TOOLS = {
    "tools": [{"function": {"name": "f"}}, {"function": {"name": "g", "parameters": NEEDS_A}}],
    "tool_choice": {"function": {"name": "g"}},
}
TEN_WORDS = "one two three four five six seven eight nine ten"


@pytest.mark.parametrize(
    ("body", "options", "expected"),
    [
        (counting(completion(), 4), {"max_tokens": 3}, "fine"),
        (counting(completion(), 709), {"max_tokens": 3}, "protocol"),
        (completion(TEN_WORDS) | {"usage": None}, {"max_tokens": 3}, "protocol"),
        (counting(completion(reasoning="Hm."), 709), {"max_tokens": 3}, "fine"),
        (counting(completion(reasoning="Hm."), 709, 9), {"max_tokens": 3}, "protocol"),
        (completion(TEN_WORDS, reasoning="Hm."), {"max_tokens": 3}, "protocol"),
        (completion(), {"n": 2}, "protocol"),
        (completion(), {"stop": ["says"]}, "protocol"),
        (completion() | {"usage": None}, {"stream_options": {"include_usage": True}}, "protocol"),
        (with_logprob(-0.5), {"logprobs": True}, "fine"),
        (completion(), {"logprobs": True}, "protocol"),
        *((with_logprob(bad), {"logprobs": True}, "protocol") for bad in (math.nan, 2, False, [])),
        (completion('{"a": 1}'), in_schema(NEEDS_A), "fine"),
        (completion('{"b": 1}'), in_schema(NEEDS_A), "protocol"),
        (completion('{"a": NaN}'), in_schema(NEEDS_A), "protocol"),
        (completion('{"a": ', "length"), in_schema(NEEDS_A), "doubt"),
        *((completion("{}"), in_schema(bad), "doubt") for bad in (5, {"type": 5}, {"$ref": "x"})),
        (completion("{}"), in_schema({"$ref": "#"}), "doubt"),
        (calling("g", '{"a": 1}'), TOOLS, "fine"),
        (calling("g", "{}"), TOOLS, "protocol"),
        (calling("f", '{"a": 1}'), TOOLS, "protocol"),
    ],
)
def test_options_are_checked(body, options, expected):
    exchange = Exchange("/", b"", status=200, reply=read("chat", body))
    assert outcome(judged(exchange, options=options, cap=options.get("max_tokens"))) == expected


@pytest.mark.parametrize(
    ("text", "facts", "expected"),
    [
        ("", {}, "garbage"),
        ("", {"textless": True}, "doubt"),
        ("RuntimeError: bad shape", {}, "http-error"),
        ("RuntimeError: bad shape", {"own_pictures": True}, "fine"),
        ("RuntimeError: bad shape", {"prompt": "Name a Python error."}, "fine"),
    ],
)
def test_an_odd_answer_is_judged_by_what_was_shown(text, facts, expected):
    exchange = Exchange("/", b"", status=200, reply=read("chat", completion(text)))
    assert outcome(judged(exchange, image_count=1, **facts)) == expected


@pytest.mark.parametrize(
    ("expect", "tokens", "expected"),
    [
        (Expect(more_tokens_than=1), 84, "fine"),
        (Expect(more_tokens_than=1), 23, "protocol"),
        (Expect(more_tokens_than=1), None, "declined"),
        (Expect(same_tokens_as=1), 20, "fine"),
        (Expect(same_tokens_as=1), 21, "protocol"),
        (Expect(min_prompt_tokens=50), 49, "protocol"),
    ],
)
def test_token_counts_are_compared(expect, tokens, expected):
    assessment = Assessment()
    earlier = [Reply(usage=Usage(20))]
    judge_comparisons(Brief(expect=expect), Reply(usage=Usage(tokens)), earlier, assessment)
    assert outcome(assessment) == expected
