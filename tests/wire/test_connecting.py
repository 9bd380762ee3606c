"""Reaching a server: the endpoint's spellings, keys, headers, TLS and the first errors."""

import pytest

from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.servers.identify import choose_model, unreachable, wait_until_up
from vlm_conform.transport.client import Client
from vlm_conform.transport.endpoint import parse_endpoint
from vlm_conform.transport.watchdog import Deadlines
from wire.raw_server import RESET, closed_port, endless, head, reply
from wire.samples import ANSWER, MODELS, ask, completion, judged


@pytest.mark.parametrize(
    ("spelling", "root", "api"),
    [
        ("localhost:8000", "http://localhost:8000", "/v1"),
        (" HTTP://localhost:8000/ ", "http://localhost:8000", "/v1"),
        ("localhost:8000/v1", "http://localhost:8000", "/v1"),
        ("http://localhost:8000//v1/", "http://localhost:8000", "/v1"),
        ("http://localhost:8000/v1/chat/completions/", "http://localhost:8000", "/v1"),
        ("http://localhost:8000/v1/models", "http://localhost:8000", "/v1"),
        ("http://localhost:8080/completion", "http://localhost:8080", "/v1"),
        ("http://localhost:11434/api/chat", "http://localhost:11434", "/v1"),
        ("[::1]:8000", "http://[::1]:8000", "/v1"),
        ("https://gateway.test/team/vllm", "https://gateway.test/team/vllm", "/v1"),
        ("https://gateway.test/team/v1/chat/completions", "https://gateway.test/team", "/v1"),
        ("https://gateway.test/api/chat/completions", "https://gateway.test/api", ""),
        ("https://gateway.test/v1beta/openai/", "https://gateway.test", "/v1beta/openai"),
    ],
)
def test_each_spelling_of_an_endpoint(spelling, root, api):
    endpoint = parse_endpoint(spelling)
    assert endpoint.url("/v1/chat/completions") == f"{root}{api}/chat/completions"
    assert endpoint.url("/props") == f"{root}/props"


@pytest.mark.parametrize(
    "spelling",
    [
        "",
        "8000",
        ":8000",
        "ftp://localhost",
        "http:/localhost",
        "localhost:port",
        "localhost:99999",
        "http://[::1",
        "local host",
        "a..test",
        "999.1.1.1",
        "xn--a.test",
        "localhost/\x1b",
        "http://user:hunter/2@localhost",
    ],
)
def test_a_bad_endpoint_is_refused_without_being_quoted(spelling):
    with pytest.raises(InputError, match=r"^--endpoint: ") as refusal:
        parse_endpoint(spelling)
    assert "hunter" not in str(refusal.value)


def test_a_prefix_a_query_and_credentials_reach_the_server(serve):
    server = serve(reply(completion()))
    endpoint = parse_endpoint(f"me:p%40ss@127.0.0.1:{server.port}/team/v1?via=http://x")
    assert ask(Client(endpoint)).reply.text == ANSWER
    (request,) = server.requests
    assert request.target == "/team/v1/chat/completions?via=http://x"
    assert request.headers["authorization"] == "Basic bWU6cEBzcw=="


def test_the_key_and_extra_headers_are_sent(serve, client_of):
    server = serve(reply({}))
    client = client_of(server, api_key="k", headers={"X-Team": "vision", "user-agent": "mine"})
    ask(client)
    ask(client, "messages")
    chat, messages = (request.headers for request in server.requests)
    assert (chat["authorization"], chat["x-team"]) == ("Bearer k", "vision")
    assert chat["user-agent"] == "mine"
    assert (messages["x-api-key"], messages["anthropic-version"]) == ("k", "2023-06-01")


def test_a_header_that_would_break_every_request_is_refused(client_of):
    with pytest.raises(InputError, match="--header: 'Content-Length'"):
        client_of(b"", headers={"Content-Length": "1"})


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_the_client_never_sends_a_request_twice(serve, client_of, status):
    server = serve(reply({"error": "no"}, status, "Retry-After: 0"))
    assert ask(client_of(server)).status == status
    assert len(server.requests) == 1


def first_error(client, wait=0):
    return unreachable(client, wait_until_up(client, wait), wait)


def test_a_closed_port_is_no_fault_of_the_server():
    client = Client(parse_endpoint(f"127.0.0.1:{closed_port()}"))
    assessment = judged(ask(client))
    assert "could not be reached" in assessment.unjudged
    assert assessment.findings == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (reply({}, 401), "the key is missing or was refused (HTTP 401)"),
        (reply({}, 403), "the key is missing or was refused (HTTP 403)"),
        (reply({}, 503), "the server is not ready (HTTP 503)"),
        (reply(b"", 301, "Location: /login"), "redirects to /login"),
        ([RESET], "cannot be reached"),
    ],
    ids=["401", "403", "503", "redirect", "reset"],
)
def test_a_server_that_cannot_be_used_is_asked_once(serve, client_of, answer, message):
    server = serve(answer)
    assert message in str(first_error(client_of(server)))
    assert len(server.requests) == 1


def test_waiting_outlasts_refused_connections_502_and_503(serve):
    port, servers = closed_port(), []
    answers = iter([reply(b"", 502), reply({"error": "Loading model"}, 503), reply(MODELS)])

    def start_after_the_first_refusal():
        if not servers:
            servers.append(serve(lambda request: next(answers), port=port))

    client = Client(parse_endpoint(f"127.0.0.1:{port}"))
    assert wait_until_up(client, 60, start_after_the_first_refusal).status == 200
    assert len(servers[0].requests) == 3


def test_waiting_ends(client_of):
    assert "not ready (HTTP 502) after 0.1 s" in str(first_error(client_of(reply(b"", 502)), 0.1))


def chosen(client, wanted):
    return choose_model(client, wait_until_up(client, 0), wanted)


def test_the_model_is_the_only_one_or_the_one_named(client_of):
    assert chosen(client_of(reply(MODELS)), None) == "tiny-vlm"
    several = client_of(reply({"data": [{"id": "llava:latest"}, {"id": "Org/Big-VL"}]}))
    assert chosen(several, "llava") == "llava"
    with pytest.raises(UnjudgedError, match="Did you mean 'Org/Big-VL'"):
        chosen(several, "org/big-vl")


@pytest.mark.parametrize(
    "answer",
    [reply({}, 404), reply(b"<html>"), reply(b"[" * 10**5), reply({"data": [{"id": "m" * 10**5}]})],
    ids=["404", "html", "deep", "huge-name"],
)
def test_without_a_list_of_models_one_must_be_named(client_of, answer):
    client = client_of(answer)
    assert chosen(client, "mine") == "mine"
    with pytest.raises(UnjudgedError, match="name the model with --model"):
        chosen(client, None)


def test_https_needs_a_trusted_certificate(serve, client_of, certificate):
    context, bundle = certificate
    server = serve(reply(completion()), tls=context)
    assert "--ca-bundle" in first_error(client_of(server)).hint
    assert server.requests == []
    assert ask(client_of(server, ca_bundle=bundle)).reply.text == ANSWER


def test_a_deadline_holds_over_https(serve, client_of, certificate):
    context, bundle = certificate
    server = serve(endless(head(200), b" ", 0.02), tls=context)
    exchange = ask(client_of(server, ca_bundle=bundle), deadlines=Deadlines.within(0.3))
    assert exchange.ending == "stalled"


@pytest.mark.parametrize("name", ["missing.pem", "text.pem"])
def test_a_bad_bundle_is_named(client_of, tmp_path, name):
    (tmp_path / "text.pem").write_text("no certificate")
    with pytest.raises(InputError, match=f"{name}: is not a readable PEM bundle"):
        client_of(b"", ca_bundle=str(tmp_path / name))
