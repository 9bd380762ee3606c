"""A server that says it is loading or busy is believed, until it is shown to be neither."""

import itertools

import pytest

from vlm_conform.vocabulary import Kind, Verdict
from wire.raw_server import EVENTS, JSON, event, head, reply

CALIBRATION = "calibration/plain-card"


def busy(message, status=503):
    return reply({"error": {"message": message}}, status, JSON, "Retry-After: 0")


def is_stream(request):
    return bool(request.body) and request.json.get("stream")


def loading_for(requests):
    count = itertools.count()

    def intercept(request, forward):
        if not request.body:
            return reply({}, 404)
        return reply({"error": "Loading model"}, 503) if next(count) < requests else None

    return intercept


def test_a_model_that_loads_behind_a_gateway_is_waited_for(gateway, conform):
    url = gateway(loading_for(4))
    assert conform(url, model="simulated-vlm", keyword=CALIBRATION, wait=30).gate.exit_code == 0


@pytest.mark.parametrize("wait", [[], ["--wait", "0.5"]])
def test_a_model_that_never_loads_is_not_judged(gateway, run_cli, wait):
    url = gateway(loading_for(1000))
    run = run_cli("--endpoint", url, "--model", "simulated-vlm", "-k", CALIBRATION, *wait)
    assert run.code == 3
    assert "not ready (HTTP 503)" in run.out


def test_a_502_for_images_alone_is_no_startup(gateway, conform):
    url = gateway(lambda request, _: reply({}, 502) if b"image_url" in request.body else None)
    assert conform(url, keyword=CALIBRATION, wait=0.1).gate.exit_code == 1


@pytest.mark.parametrize("status", [429, 503])
def test_one_kind_of_request_that_is_always_turned_away_fails(gateway, conform, status):
    url = gateway(lambda request, _: busy("later", status) if b"/webp" in request.body else None)
    case = conform(url, keyword="format/webp").cases[0]
    assert case.findings[0].kind is Kind.HTTP_ERROR


def test_a_server_that_turns_everything_away_is_not_blamed(gateway, conform):
    seen = []

    def intercept(request, forward):
        seen.extend([request] if b"/webp" in request.body else [])
        return busy("later") if seen else None

    assert conform(gateway(intercept), keyword="format/webp").cases[0].verdict is Verdict.BLOCKED


@pytest.mark.parametrize(
    ("message", "kinds"), [("no slot available", [Kind.LEAK]), ("quota exceeded", [])]
)
def test_no_room_after_abandoned_streams_is_a_leak(gateway, conform, message, kinds):
    streams = []

    def intercept(request, forward):
        if is_stream(request):
            streams.append(request)
            return None
        return busy(message) if streams and request.body else None

    case = conform(gateway(intercept), keyword="abandoned", stall_timeout=1).cases[0]
    assert [finding.kind for finding in case.findings] == kinds
    assert case.verdict is not Verdict.PASS


@pytest.mark.parametrize(
    ("grows_in", "verdict"),
    [({1, 2, 3}, Verdict.PASS), ({1}, Verdict.PASS), ({1, 3}, Verdict.FAIL)],
    ids=["prefix-cache", "once", "only-when-abandoned"],
)
def test_kv_usage_alone_must_grow_again_to_be_a_leak(gateway, conform, grows_in, verdict):
    """The streams go in pairs: abandoned, finished, abandoned."""
    streams = []

    def intercept(request, forward):
        streams.extend([request] if is_stream(request) else [])
        if request.target != "/metrics":
            return None
        usage = sum(0.1 for pair in grows_in if len(streams) >= pair * 2)
        return reply(b"x:requests_processing 0\nx:kv_cache_usage_ratio %f\n" % usage)

    assert (
        conform(gateway(intercept), keyword="abandoned", stall_timeout=1).cases[0].verdict
        is verdict
    )


def test_answers_too_short_to_abandon_prove_nothing(gateway, conform):
    choice = {"index": 0, "delta": {"content": "A card."}, "finish_reason": "stop"}
    short = head(200, EVENTS) + event({"choices": [choice]}) + event(b"[DONE]")
    url = gateway(lambda request, _: short if is_stream(request) else None)
    case = conform(url, keyword="abandoned").cases[0]
    assert case.verdict is Verdict.INCONCLUSIVE
    assert "no stream was abandoned" in case.reason


@pytest.mark.parametrize(
    ("keyword", "message", "verdict"),
    [
        ("kv-pressure", "Context size has been exceeded.", Verdict.PASS),
        ("kv-pressure", "Something went wrong.", Verdict.FAIL),
        ("long-answers", "Context size has been exceeded.", Verdict.FAIL),
    ],
)
def test_a_full_cache_may_end_a_stream_under_pressure(gateway, conform, keyword, message, verdict):
    begun = event({"choices": [{"index": 0, "delta": {"content": "The image"}}]})
    ended = head(200, EVENTS) + begun + event({"error": {"code": 500, "message": message}})
    url = gateway(lambda request, _: ended if is_stream(request) else None)
    assert conform(url, keyword=keyword, destructive=True).cases[0].verdict is verdict
