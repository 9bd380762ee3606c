"""The simulator as a server: its options, its cache, its slots and its command line."""

import base64
import io
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.errors import InputError
from vlm_conform.media import cards
from vlm_conform.media.content import Content
from vlm_conform.simulator import DEFECTS, Simulator
from vlm_conform.simulator.apis import APIS
from vlm_conform.simulator.download import _is_loopback

CHAT = "/v1/chat/completions"
NUMBER = "48213907"


def question(text="What number is this?", size="384x384", **options):
    png = io.BytesIO()
    cards.draw(ImageSpec(size=size), Content("number", NUMBER)).save(png, "png")
    url = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": text}]
    return {"messages": [{"role": "user", "content": content}], **options}


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


def running(http, server):
    lines = http.get(server.url + "/metrics").text.splitlines()
    return int(dict(map(str.split, lines))["simulator:num_requests_running"])


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_a_key_is_required_when_one_is_set(simulator, http):
    server = simulator(api_key="sesame")

    refused = http.post(server.url + CHAT, json=question(), headers={"x-api-key": "barley"})
    let_in = http.post(
        server.url + CHAT, json=question(), headers={"Authorization": "Bearer sesame"}
    )

    assert (refused.status_code, NUMBER in let_in.text) == (401, True)
    assert "sesame" not in str(server.log) + refused.text


def test_only_the_listed_models_are_served(simulator, http):
    url = simulator(models=["small", "large"]).url

    listed = [model["id"] for model in http.get(url + "/v1/models").json()["data"]]
    statuses = [http.post(url + CHAT, json=question(model=m)).status_code for m in ("large", "x")]

    assert (listed, statuses) == (["small", "large"], [200, 404])


def test_a_text_only_model_refuses_images(simulator, http):
    reply = http.post(simulator(text_only=True).url + CHAT, json=question())

    assert (reply.status_code, "not a multimodal model" in reply.text) == (400, True)


@pytest.mark.parametrize("bypass", [{"cache_salt": "fresh"}, {"cache_prompt": False}])
def test_bypassing_the_cache_cures_the_cache_defect(bypass, simulator, http):
    url = simulator("prefix-cache-breaks-images").url + CHAT

    statuses = [http.post(url, json=question(**extra)).status_code for extra in ({}, {}, bypass)]

    assert statuses == [200, 400, 200]


@pytest.mark.parametrize("prefix_cache", [True, False])
def test_a_repeat_is_counted_as_cached(prefix_cache, simulator, http):
    url = simulator(prefix_cache=prefix_cache).url + CHAT

    cold, warm = (http.post(url, json=question()).json()["usage"] for _ in range(2))

    assert cold["prompt_tokens_details"]["cached_tokens"] == 0
    assert warm["prompt_tokens_details"]["cached_tokens"] == warm["prompt_tokens"] * prefix_cache


def test_a_typed_placeholder_cures_the_placeholder_defect(simulator, http):
    url = simulator("placeholder-required").url + CHAT

    assert http.post(url, json=question()).status_code == 500
    assert NUMBER in http.post(url, json=question("<|image|>What number is this?")).text


def test_an_uncapped_flood_ends_in_an_error_that_holds_it(simulator, http):
    reply = http.post(simulator("unk-flood").url + CHAT, json=question(size="640x480"))

    (choice,) = reply.json()["partial_response"]["choices"]
    assert (reply.status_code, choice["finish_reason"]) == (500, "error")
    assert choice["message"]["content"].startswith("<unk>" * 100)


def test_a_slot_is_released_when_its_client_hangs_up(simulator, http):
    server = simulator(token_latency=1)

    with http.stream("POST", server.url + CHAT, json=question("Describe it.", stream=True)):
        assert running(http, server) == 1

    assert eventually(lambda: running(http, server) == 0)


def test_a_defect_strikes_with_its_chance(simulator, http):
    url, body = simulator("placeholder-required:0.2").url + CHAT, question(size="64x64")

    failures = sum(http.post(url, json=body).status_code == 500 for _ in range(100))

    assert 8 <= failures <= 32


def test_any_defects_can_be_switched_on_together(simulator, http):
    server = simulator(*DEFECTS)

    assert http.post(server.url + CHAT, json=question()).status_code in (200, 400, 500)


@pytest.mark.parametrize("route", [*APIS, "/apply-template"])
@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"messages": [7], "input": [7], "prompt": 7}'], ids=bytes.decode
)
def test_a_malformed_body_gets_a_400(route, body, simulator, http):
    assert http.post(simulator().url + route, content=body).status_code == 400


@pytest.mark.parametrize(
    ("host", "allowed"),
    [("127.0.0.1", True), ("::1", True), ("192.0.2.1", False), ("example.invalid", False)],
)
def test_only_loopback_hosts_may_be_fetched(host, allowed):
    assert _is_loopback(host) is allowed


@pytest.mark.parametrize(
    ("defect", "complaint"),
    [("stale-cach", "stale-cache"), ("blind:2", "from 0 to 1"), ("blind:often", "from 0 to 1")],
)
def test_a_wrong_defect_is_explained(defect, complaint):
    with pytest.raises(InputError, match=complaint):
        Simulator([defect])


def test_a_port_in_use_is_explained(simulator):
    with pytest.raises(InputError, match="cannot listen on port"):
        Simulator(port=simulator().port)


def test_a_crash_in_this_process_stops_the_listener(simulator, http):
    server = simulator("tiny-image-crash")

    with pytest.raises(httpx.TransportError):
        http.post(server.url + CHAT, json=question(size="1x1"))

    assert server.crashed
    with pytest.raises(httpx.ConnectError):
        http.get(server.url + "/health")


@contextmanager
def launched(*arguments):
    command = [sys.executable, "-m", "vlm_conform.simulator", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_crash_of_the_program_ends_it_with_an_assertion(http):
    with launched("--defect", "tiny-image-crash") as process:
        url = process.stdout.readline().split()[-1] + CHAT
        assert NUMBER in http.post(url, json=question()).text
        with pytest.raises(httpx.TransportError):
            http.post(url, json=question(size="1x1"))

        assert process.wait(60) == 134
        assert "GGML_ASSERT" in process.stdout.read().splitlines()[-1]


def test_the_program_lists_every_defect_with_what_it_does():
    with launched("--list-defects") as process:
        listed = dict(line.split(maxsplit=1) for line in process.stdout)

    assert list(listed) == list(DEFECTS)
    assert all(text.strip().endswith(".") for text in listed.values())
