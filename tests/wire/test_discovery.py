"""Recognising each server family, and reading its gauges."""

import json

import pytest
from msgspec import msgpack
from msgspec.structs import replace

from vlm_conform.errors import ConformError
from vlm_conform.servers.identify import Profile, choose_model, identify
from vlm_conform.servers.load import Gauge, Load
from vlm_conform.transport.exchange import Exchange
from wire.raw_server import reply, routes
from wire.samples import with_wrong_values


def listing(owner, **facts):
    return {"/v1/models": {"data": [{"id": "m", "owned_by": owner, **facts}]}}


FAMILIES = {
    "vllm": (
        listing("vllm", max_model_len=4096) | {"/version": {"version": "0.35.0"}},
        Profile(version="0.35.0", context_length=4096),
    ),
    "sglang": (
        listing("sglang", max_model_len=8192)
        | {"/server_info": {"version": "1.0.1", "limit_mm_data_per_request": {"image": 2}}},
        Profile(version="1.0.1", context_length=8192, image_limit=2),
    ),
    "llama.cpp": (
        listing("llamacpp")
        | {
            "/props": {
                "build_info": "b9222-abc",
                "default_generation_settings": {"n_ctx": 1024},
                "media_marker": "<__media_x1__>",
            }
        },
        Profile(version="b9222-abc", context_length=1024, marker="<__media_x1__>"),
    ),
    "ollama": (
        listing("library")
        | {
            "/api/version": {"version": "0.24.0"},
            "/api/ps": {
                "models": [
                    {"name": "other:latest", "context_length": 32768},
                    {"name": "m:latest", "context_length": 4096},
                ]
            },
        },
        Profile(version="0.24.0", context_length=4096),
    ),
    "mistral.rs": (
        listing("local") | {"/v1/system/info": {"build": {"version": "0.9.0"}}},
        Profile(version="0.9.0"),
    ),
    "lmdeploy": (listing("lmdeploy"), Profile()),
    "tgi": (
        listing("m")
        | {"/info": {"router": "text-generation-router", "version": "3", "max_total_tokens": 2048}},
        Profile(version="3", context_length=2048),
    ),
    "transformers": (
        listing("org") | {"/openapi.json": {"paths": {"/load_model": {"post": {}}}}},
        Profile(),
    ),
    "unknown": (
        listing("someone") | {"/version": {"version": "1"}, "/info": {"version": "1"}},
        Profile(),
    ),
}


def profile_of(client):
    models = client.fetch("/v1/models", seconds=60)
    return identify(client, models, choose_model(client, models, None))


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_recognised(client_of, family):
    pages, expected = FAMILIES[family]
    assert profile_of(client_of(routes(pages))) == replace(expected, family=family, model="m")


@pytest.mark.parametrize("family", ["sglang", "llama.cpp", "mistral.rs"])
def test_a_family_behind_a_proxys_model_list_is_known_by_its_routes(client_of, family):
    assert profile_of(client_of(routes(FAMILIES[family][0] | listing("proxy")))).family == family


class Canned:
    """A client without a connection, for tests that need thousands of replies."""

    def __init__(self, client, pages):
        self.endpoint, self.redact, self._pages = client.endpoint, client.redact, pages

    def fetch(self, path, seconds):
        return Exchange(path, b"", status=200, raw=json.dumps(self._pages.get(path)).encode())

    def fetch_json(self, path, seconds):
        return self._pages.get(path)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_wrong_type_in_any_field_gives_a_storable_profile_or_a_message(client_of, family):
    client = client_of(b"")
    for place, _, pages in with_wrong_values(FAMILIES[family][0]):
        if not place:
            continue
        try:
            profile = profile_of(Canned(client, pages))
        except ConformError as error:
            assert "lists no model" in error.problem
        else:
            assert msgpack.decode(msgpack.encode(profile), type=Profile) == profile


METRICS = {
    "vllm": (
        """# HELP vllm:kv_cache_usage_perc KV-cache usage.
vllm:kv_cache_usage_perc{engine="0",model_name="a b"} 0.5
vllm:kv_cache_usage_perc{engine="1",model_name="a b"} 0.25
vllm:num_requests_running{engine="0"} 1.0
vllm:num_requests_running{engine="1"} 1.0
vllm:num_requests_waiting{engine="0"} 3.0
vllm:num_requests_waiting_by_reason{reason="capacity"} 3.0
vllm:generation_tokens_total{engine="0"} 100.0
vllm:prefix_cache_hits_total{engine="0"} 7.0
vllm:external_prefix_cache_hits_total{engine="0"} 9.0
""",
        Load(0.5, 2, 3, 100, 7),
    ),
    "sglang": (
        "sglang:token_usage 0.5\r\nsglang:num_running_reqs 2\r\nsglang:num_queue_reqs 3\r\n"
        "sglang:cached_tokens_total 7\r\n",
        Load(0.5, 2, 3, None, 7),
    ),
    "llama.cpp": (
        "llamacpp:requests_processing 2\nllamacpp:requests_deferred 3\n"
        "llamacpp:tokens_predicted_total 100\nllamacpp:prompt_tokens_cached_total 7",
        Load(None, 2, 3, 100, 7),
    ),
    "mistral.rs": (
        "mistralrs_kv_cache_blocks_used 8\nmistralrs_kv_cache_blocks_total 16\n"
        "mistralrs_sequences_running 2\nmistralrs_sequences_waiting 3\n"
        "mistralrs_prefix_cache_hits_total 7\n",
        Load(0.5, 2, 3, None, 7),
    ),
    "lmdeploy": (
        "lmdeploy:gpu_cache_usage_perc 0.5\nlmdeploy:num_requests_running 2\n"
        "lmdeploy:num_requests_waiting 3\nlmdeploy:cached_tokens_total 7\n",
        Load(0.5, 2, 3, None, 7),
    ),
    "tgi": ("tgi_batch_current_size 2\ntgi_queue_size 3\n", Load(None, 2, 3)),
}


@pytest.mark.parametrize("family", METRICS)
def test_each_familys_metrics_are_read(client_of, family):
    page, expected = METRICS[family]
    assert Gauge(client_of(routes({"/metrics": reply(page.encode())}))).read() == expected


@pytest.mark.parametrize(
    "junk",
    [b" NaN", b" +Inf", b" 1e999", b" " + b"9" * 400, b" x", b"  ", b'{a="', b"{}", b" \xff"],
    ids=range(9),
)
def test_a_broken_sample_is_left_out(client_of, junk):
    page = b"vllm:num_requests_running" + junk + b"\nvllm:num_requests_waiting 3\n"
    assert Gauge(client_of(routes({"/metrics": reply(page)}))).read() == Load(waiting=3)


SLOTS = [
    {"is_processing": True, "next_token": {"n_decoded": 4}},
    {"is_processing": True, "next_token": [{"n_decoded": 6}]},
    {"is_processing": False, "next_token": [{"n_decoded": 99}]},
]


def test_slots_show_work_that_the_counters_do_not_yet(client_of):
    pages = {"/slots": SLOTS, "/metrics": reply(b"llamacpp:tokens_predicted_total 100\n")}
    assert Gauge(client_of(routes(pages))).read() == Load(running=2, work_done=110)


def test_a_wrong_type_in_any_slot_field_gives_sane_numbers_or_none(client_of):
    client = client_of(b"")
    for _, _, slots in with_wrong_values(SLOTS):
        load = Gauge(Canned(client, {"/slots": slots})).read()
        assert load is None or (0 <= load.running <= 3 and 0 <= load.work_done < 2**34)


def test_routes_that_a_server_lacks_are_asked_for_once(serve, client_of):
    server = serve(routes({"/slots": reply({"error": "disabled"}, 501)}))
    gauge = Gauge(client_of(server))
    assert (gauge.read(), gauge.read()) == (None, None)
    assert [request.target for request in server.requests] == ["/metrics", "/slots"]
