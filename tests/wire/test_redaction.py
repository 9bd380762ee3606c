"""Keys are masked wherever they come from, and ordinary text is not."""

import html
import json
from urllib.parse import quote

import pytest

from vlm_conform.redaction import MASK, Redactor
from vlm_conform.servers.identify import identify
from vlm_conform.servers.log import ServerLog
from vlm_conform.settings import Settings
from wire.raw_server import head, reply, routes
from wire.samples import ask, chat_stream, completion, findings

KEY = "sk-Zq81xW7pLm42VvT9cRd5"


def redactor(environment=None, endpoint="localhost:8000", **settings):
    return Settings(endpoint=endpoint, **settings).redactor(environment or {})


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": KEY},
        {"endpoint": f"http://me:{KEY}@localhost"},
        {"endpoint": f"{KEY}@localhost"},
        {"endpoint": f"http://{KEY}:x-oauth-basic@localhost"},
        {"endpoint": f"localhost/v1?code={KEY}&a=1"},
        {"endpoint": f"localhost/{KEY}/v1"},
        {"header": (("Authorization", f"Bearer {KEY}"),)},
        {"header": (("X-Gateway", KEY),)},
        {"header": (("Cookie", f"session={KEY}; theme=dark"),)},
        {"extra_body": {"routes": [{"api_key": KEY}]}},
        {"launch": f"serve --api-key {KEY}"},
        {"launch": f"serve --api_key='{KEY}' --port 1"},
        {"launch": f"serve --api-key first {KEY} --port 1"},
        {"launch": f"serve --api-key first,{KEY}"},
        {"launch": f"export HF_TOKEN={KEY}; serve"},
        {"launch": f"docker run -e VLLM_API_KEY={KEY} image"},
        {"launch": f"sh -c 'serve --hub http://localhost --api-key {KEY}&& wait'"},
        {"launch": f"serve --hub=https://me:{KEY}@localhost/x"},
        {"launch": f'serve "unclosed --api-key {KEY}'},
        {"launch": "serve --api-key ${MINE}", "environment": {"MINE": KEY}},
        {"launch": "serve", "environment": {"HF_TOKEN": KEY}},
        {"stop": f"curl -H 'Authorization: Bearer {KEY}' localhost/stop"},
    ],
    ids=lambda settings: str(settings).replace(KEY, "KEY"),
)
def test_a_key_is_found_wherever_it_was_given(settings):
    assert redactor(**settings)(f"got {KEY}.") == f"got {MASK}."


@pytest.mark.parametrize(
    "echo",
    [
        str,
        html.escape,
        lambda key: quote(key, safe=""),
        lambda key: json.dumps(key)[1:-1].replace("/", "\\/"),
        lambda key: key[:15],
    ],
    ids=["plain", "html", "url", "json", "cut"],
)
def test_a_key_is_masked_however_it_is_spelt(echo):
    key = 'a/b+c&d"eFgH12345678'
    assert Redactor([key])(f"<{echo(key)}>") == f"<{MASK}>"


ORDINARY = (
    "A cat on a mat, x = 1. The box is EMPTY; none of 4096 tokens, application/json, "
    "text/event-stream, <image> <image>, org/tiny-vlm of 2024-10-21, in a run by Alexandra."
)


@pytest.mark.parametrize(
    "settings",
    [
        *({"api_key": key} for key in ("a", "x", "1", "cat", "EMPTY", "none", " ")),
        {"header": (("Content-Type", "application/json"), ("Accept", "text/event-stream"))},
        {"header": (("X-Note", "a nightly run"),)},
        {"endpoint": "localhost/org/tiny-vlm/v1?api-version=2024-10-21&n=1"},
        {"extra_body": {"max_tokens": 4096, "image_token": "<image>"}},
        {"launch": "serve --max-tokens 4096 --max-token 4096 --image-token '<image>'"},
        {"launch": "serve --tokenizer org/tiny-vlm --api-key EMPTY org/tiny-vlm --no-auth 4096"},
        {"launch": "serve", "environment": {"GIT_AUTHOR_NAME": "Alexandra"}},
    ],
    ids=str,
)
def test_ordinary_text_is_left_alone(settings):
    assert redactor(**settings)(ORDINARY) == ORDINARY


@pytest.mark.parametrize(
    "echo", ["Bearer {}", "Incorrect API key provided: {}.", '{{"api_key": "{}"}}', "--api-key {}"]
)
@pytest.mark.parametrize("key", ["x", "EMPTY", "hunter2"])
def test_a_short_key_is_masked_where_it_is_named_as_one(key, echo):
    assert Redactor([key])(echo.format(key)) == echo.format(MASK)


@pytest.mark.parametrize(
    "answer",
    [
        reply(completion(KEY)),
        reply(completion(reasoning=KEY)),
        reply(completion(finish=KEY)),
        reply(completion(tool_calls=[{"function": {"name": KEY, "arguments": KEY}}])),
        chat_stream(*KEY),
        reply({"error": {"message": f"wrong key {KEY}"}}, 401),
        reply(f"<html>{KEY}</html>".encode(), 502),
        head(307, f"Location: /?key={KEY}"),
        f"{KEY}\r\n\r\n".encode(),
    ],
    ids="answer thinking finish tool deltas error page header status-line".split(),  # noqa: SIM905
)
def test_an_echoed_key_leaves_the_client_masked(client_of, answer):
    exchange = ask(client_of(answer, api_key=KEY), stream=b"data:" in answer)
    everything = repr(exchange) + findings(exchange)
    assert MASK in everything
    assert KEY[3:9] not in everything


def test_a_key_in_a_long_version_is_masked_before_the_version_is_cut(client_of):
    client = client_of(routes({"/api/version": {"version": "v" * 70 + KEY}}), api_key=KEY)
    version = identify(client, client.fetch("/v1/models"), "m").version
    assert version == "v" * 70 + MASK


def test_a_key_in_the_log_is_masked_even_if_the_excerpt_starts_inside_it(tmp_path):
    path = tmp_path / "server.log"
    path.write_text(f"{KEY} accepted\n\x1b[31m{KEY[:5]}\x1b[0m{KEY[5:]} refused\n")
    log = ServerLog(path, Redactor([KEY]))
    assert log.since(0) == [f"{MASK} accepted", f"{MASK} refused"]
    assert log.since(2) == [" accepted", f"{MASK} refused"]
