"""Requests through the `openai` package keep our limits, and take nothing from its environment."""

import pytest

from vlm_conform.dialects import DIALECTS
from vlm_conform.transport.official_client import through_openai
from vlm_conform.transport.watchdog import Deadlines
from wire.raw_server import EVENTS, endless, head, reply
from wire.samples import (
    ANSWER,
    BODIES,
    PATIENT,
    STREAMS,
    completion,
    findings,
    stream_of,
)


def officially(client, dialect="chat", *, stream=False, deadlines=PATIENT, **fields):
    def send(body, headers):
        return client.generate(
            DIALECTS[dialect], body, deadlines, stream=stream, headers=headers, keep_raw=True
        )

    turns = {"messages" if dialect == "chat" else "input": [{"role": "user", "content": "Hi"}]}
    body = {"model": "m", "stream": stream, **turns, **fields}
    return through_openai(DIALECTS[dialect].path, body, send)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("dialect", ["chat", "responses"])
def test_the_package_builds_the_request_and_reads_the_reply(serve, client_of, dialect, stream):
    server = serve(stream_of(dialect, STREAMS[dialect]) if stream else reply(BODIES[dialect]))
    exchange = officially(client_of(server), dialect, stream=stream, top_k=1, timeout=7)
    (request,) = server.requests
    assert (exchange.reply.text, findings(exchange)) == (ANSWER, "")
    assert request.headers["user-agent"].startswith("OpenAI/Python")
    assert (request.json["top_k"], request.json["timeout"]) == (1, 7)


def test_nothing_from_the_environment_is_sent_or_dialled(serve, client_of, monkeypatch):
    server, elsewhere = serve(reply(completion())), serve(reply(completion()))
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "private-value")
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    officially(client_of(server))
    (request,) = server.requests
    assert "authorization" not in request.headers
    assert "private-value" not in str(request)
    assert elsewhere.requests == []


def test_the_package_does_not_retry(serve, client_of):
    server = serve(reply({"error": "oops"}, 500))
    assert findings(officially(client_of(server))) == "http-error: HTTP 500: oops"
    assert len(server.requests) == 1


def test_our_deadline_holds(client_of):
    client = client_of(endless(head(200, EVENTS), b":\n", 0.02))
    assert officially(client, stream=True, deadlines=Deadlines.within(0.3)).ending == "stalled"


def test_a_reply_that_only_the_package_chokes_on_is_a_finding(client_of):
    body = BODIES["responses"] | {"output": [{"content": [{"text": ANSWER}]}]}
    found = findings(officially(client_of(reply(body)), "responses"))
    assert found.startswith("protocol: the openai client ")
