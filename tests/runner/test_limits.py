"""A model's context, template and way of thinking are not the server's faults."""

import itertools

import pytest

from vlm_conform.vocabulary import Kind, Verdict
from wire.raw_server import EVENTS, event, head, reply
from wire.samples import completion

CASES = "calibration or generation/max or format/webp"


def refusal(message, status=400):
    return reply({"error": {"message": message}}, status)


def cap_of(request):
    body = request.json if request.body else {}
    return body.get("max_tokens") or body.get("max_completion_tokens") or 0


def empty_at_cap():
    body = completion()
    body["choices"][0]["message"]["content"] = ""
    body["choices"][0]["finish_reason"] = "length"
    return reply(body)


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("no", {"owned_by": "vllm", "context_length": 2048}),
        ("This model's maximum context length is 2048 tokens.", {}),
        ("The prompt is too long.", {}),
    ],
    ids=["listed", "stated", "unstated"],
)
def test_the_room_to_think_fits_the_context(gateway, conform, message, options):
    url = gateway(
        lambda request, _: refusal(message) if cap_of(request) > 1900 else None,
        thinking="field",
        **options,
    )
    assert {case.verdict for case in conform(url, keyword=CASES).cases} == {Verdict.PASS}


def test_hidden_thinking_gets_room(gateway, conform):
    def intercept(request, forward):
        if request.target != "/v1/chat/completions" or not 0 < cap_of(request) < 300:
            return None
        if not request.json.get("stream"):
            return empty_at_cap()
        choice = {"index": 0, "delta": {"content": ""}, "finish_reason": "length"}
        return head(200, EVENTS) + event({"choices": [choice]}) + event(b"[DONE]")

    url = gateway(intercept)
    assert {case.verdict for case in conform(url, keyword=CASES).cases} == {Verdict.PASS}


@pytest.mark.parametrize("times", [1, 1000])
def test_an_empty_answer_that_the_cap_does_not_explain_fails(gateway, conform, times):
    count = itertools.count()
    url = gateway(
        lambda request, _: empty_at_cap() if request.body and next(count) < times else None
    )
    assert conform(url, keyword="calibration").cases[0].findings[0].kind is Kind.GARBAGE


@pytest.mark.parametrize(
    "message",
    [
        "Prompting with images is incompatible with system messages.",
        "System role not supported",
        "Conversation roles must alternate user/assistant/user/assistant/...",
    ],
)
def test_a_refused_role_is_unsupported_only_if_it_was_sent(gateway, conform, message):
    def intercept(request, forward):
        return refusal(message) if b'"system"' in request.body or b"/webp" in request.body else None

    results = conform(gateway(intercept), keyword="template/system-prompt or format/webp")
    verdicts = {case.id: case.verdict for case in results.cases}
    assert (verdicts["template/system-prompt"], verdicts["format/webp"]) == ("unsupported", "fail")


def test_a_404_from_a_route_that_has_answered_is_an_error(gateway, conform, tmp_path):
    (tmp_path / "case.yaml").write_text(
        "id: mine/second\n"
        "dialects: [responses]\n"
        "images: {a: {card: number}, b: {card: number, format: webp}}\n"
        "steps: [{read: a}, {read: b}]\n"
    )
    url = gateway(lambda request, _: refusal("Gone", 404) if b"/webp" in request.body else None)
    (case,) = conform(url, cases=[tmp_path / "case.yaml"]).cases
    assert case.findings[0].kind is Kind.HTTP_ERROR


def test_a_stop_string_that_ends_the_thinking_blames_nobody(gateway, conform):
    def intercept(request, forward):
        if request.body and request.json.get("stop"):
            return reply(completion(None, reasoning_content="I can see a "))
        return None

    (case,) = conform(gateway(intercept, thinking="field"), keyword="stop-string").cases
    assert (case.verdict, case.findings) == (Verdict.INCONCLUSIVE, [])


@pytest.mark.parametrize(("true_limit", "verdict"), [(4, Verdict.PASS), (1, Verdict.FAIL)])
def test_a_stated_limit_on_images_must_be_true(gateway, conform, true_limit, verdict):
    def intercept(request, forward):
        if request.body.count(b"data:image") > true_limit:
            return refusal("At most 4 image(s) may be provided. Model group: gemma-3-27b")
        return None

    (case,) = conform(gateway(intercept), keyword="multi-image/limit").cases
    assert case.verdict is verdict
