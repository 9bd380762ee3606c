"""Whole runs against raw servers: exit codes, messages, and what reaches the outputs."""

import json
import re
import shlex
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

from wire.raw_server import EVENTS, RESET, closed_port, endless, event, head, reply, routes
from wire.samples import MODELS, chat_stream, chunk, completion

KEY = "sk-Zq81xW7pLm42VvT9cRd5"


@pytest.fixture
def case_file(tmp_path):
    """A case for each name, whose prompt is that name. Without a card, none is calibrated."""

    def write(*names, **step):
        path = tmp_path / "cases.yaml"
        cases = [{"id": f"raw/{name}", "steps": [{"user": [name], **step}]} for name in names]
        path.write_text(json.dumps(cases))
        return path

    return write


def by_prompt(replies, pages=None):
    """Answers a case's prompt from `replies`, and any other request in a healthy way."""

    def script(request):
        prompt = request.json["messages"][-1]["content"]
        if isinstance(prompt, str) and prompt in replies:
            return replies[prompt]()
        return chat_stream("Hello.") if request.json["stream"] else reply(completion())

    return routes({"/v1/models": MODELS} | (pages or {}), script)


def outputs(run):
    files = (path for path in run.report_dir.rglob("*") if path.is_file())
    return {"terminal": run.out} | {str(path): path.read_text(errors="replace") for path in files}


def test_each_hostile_reply_fails_its_own_case(serve, run_cli, case_file):
    stream = head(200, EVENTS)
    huge_usage = chunk() | {"usage": {"prompt_tokens": 10**400}}
    hostile = {
        "flood": ("garbage", lambda: endless(stream, event(chunk("<unk>" * 20)))),
        "endless-line": ("protocol", lambda: endless(stream + b"data: ", b"x" * 2**16)),
        "deep": ("protocol", lambda: stream + event(b"[" * 10**5)),
        "types": ("protocol", lambda: stream + event(huge_usage) + event({"choices": 1})),
        "surrogate": ("protocol", lambda: chat_stream("a \ud800")),
        "proxy": ("http-error", lambda: reply(b"<html>\xff Bad Gateway</html>", 502)),
        "reset": ("protocol", lambda: [stream + event(chunk("It")), RESET]),
        "redirect": ("http-error", lambda: reply(b"", 307, "Location: /elsewhere")),
    }
    server = serve(by_prompt({name: script for name, (_, script) in hostile.items()}))
    run = run_cli("--endpoint", server.url, "--cases", case_file(*hostile, "healthy", stream=True))
    assert run.code == 1, run.out
    for name, (kind, _) in hostile.items():
        assert kind in [finding["kind"] for finding in run.case(f"raw/{name}")["findings"]], name
    assert run.case("raw/healthy")["verdict"] == "pass"
    assert "Traceback" not in run.out


def test_a_trickle_is_a_stall(serve, conform, case_file):
    server = serve(by_prompt({"trickle": lambda: endless(b"HTTP/1.1 200 OK\r\nX: ", b"x", 0.05)}))
    (case,) = conform(server.url, cases=[case_file("trickle")], stall_timeout=0.2).cases
    assert {finding.kind for finding in case.findings} == {"stall"}


def test_control_characters_and_workflow_commands_are_inert(serve, run_cli, case_file, tmp_path):
    nasty = (
        "\x1b]0;title\x07\x1b[2J\x9b1m\x00\ufffe\r::stop-commands::x\n ::error::x\n##[group]x]]>"
    )
    log = tmp_path / "server.log"
    log.touch()

    def logged(answer):
        with log.open("a") as file:
            file.write(f"{nasty}\n")
        return answer

    replies = {
        "answer": lambda: logged(reply(completion(nasty + "<unk>" * 50))),
        "error": lambda: logged(reply({"error": nasty}, 500)),
    }
    pages = {"/v1/models": {"data": [{"id": nasty}]}, "/api/version": {"version": nasty}}
    server = serve(by_prompt(replies, pages))
    run = run_cli("--endpoint", server.url, "--cases", case_file(*replies), "--server-log", log)
    assert run.code == 1, run.out
    junit = ElementTree.parse(run.report_dir / "junit.xml").getroot()
    attributes = (value for element in junit.iter() for value in element.attrib.values())
    for text in (run.out, "\n".join([*junit.itertext(), *attributes])):
        assert "stop-commands" in text
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]|^\s*::|##\[", text, re.MULTILINE)


def test_no_key_reaches_any_output(serve, run_cli, case_file, tmp_path):
    others = ("HeaderK3y0001", "QueryK3y00002", "BodyK3y000003", "PasswordK3y04")
    in_header, in_query, in_body, password = others
    secrets = " ".join((KEY, *others))
    log = tmp_path / "server.log"
    log.touch()

    def script(request):
        with log.open("a") as file:
            file.write(f"{request.target} {request.headers} {secrets}\n")
        if request.method == "GET":
            model = {"id": f"m-{KEY}", "owned_by": "llamacpp"}
            return reply({"data": [model], "build_info": KEY, "media_marker": KEY})
        prompt = request.json["messages"][-1]["content"]
        if prompt == "error":
            return reply({"error": f"{request.headers} {request.json}"}, 500, f"X-Echo: {KEY}")
        return chat_stream(*secrets, "<unk>" * 50) if prompt == "deltas" else reply(completion())

    server = serve(script)
    run = run_cli(
        *("--endpoint", f"me:{password}@127.0.0.1:{server.port}/v1?key={in_query}"),
        *("--header", f"X-Gateway: {in_header}", "--server-log", log),
        *("--extra-body", json.dumps({"access_token": in_body})),
        *("--cases", case_file("error", "deltas", stream=True)),
        env={"VLM_CONFORM_API_KEY": KEY},
    )
    assert run.code == 1, run.out
    sent = server.requests[-1]
    assert (sent.headers["x-gateway"], sent.json["access_token"]) == (in_header, in_body)
    leaks = [
        (name, secret)
        for name, text in outputs(run).items()
        for secret in secrets.split()
        if secret in text
    ]
    assert leaks == []


def test_a_key_in_a_launch_command_that_dies_is_not_shown(run_cli, case_file):
    program = "import sys; sys.exit(f'bad arguments: {sys.argv}')"
    command = shlex.join([sys.executable, "-c", program, "--api-key", KEY]) + " --port {port}"
    run = run_cli("--endpoint", "127.0.0.1:{port}", "--launch", command, "--cases", case_file("a"))
    assert run.code == 3
    assert "bad arguments" in run.out
    assert not any(KEY in text for text in outputs(run).values())


def test_a_gateway_without_a_model_list_gets_nothing_unasked(serve, run_cli, case_file):
    server, proxy = serve(routes({}, lambda request: reply(completion()))), serve(reply({}, 502))
    proxies = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"), proxy.url)
    run = run_cli(
        *("--endpoint", server.url, "--model", "mine", "--cases", case_file("a")),
        env=proxies | {"OPENAI_API_KEY": KEY, "NO_PROXY": "", "no_proxy": ""},
    )
    assert run.code == 0, run.out
    assert server.requests[-1].json["model"] == "mine"
    assert KEY not in str(server.requests)
    assert proxy.requests == []


@pytest.mark.parametrize(
    ("answer", "arguments", "code", "message"),
    [
        (None, [], 3, "cannot be reached"),
        (reply({"error": f"bad key {KEY}"}, 401), ["--api-key", KEY], 3, "was refused (HTTP 401)"),
        (reply(MODELS), ["--model", "other"], 3, "Served: tiny-vlm."),
        (reply({"data": [{"id": "one"}, {"id": "two"}]}), [], 2, "2 models: one, two"),
    ],
    ids=["closed-port", "refused-key", "unknown-model", "several-models"],
)
def test_a_run_that_cannot_start_says_why_once(
    serve, run_cli, case_file, answer, arguments, code, message
):
    server = serve(answer or b"")
    endpoint = server.url if answer else f"127.0.0.1:{closed_port()}"
    run = run_cli("--endpoint", endpoint, "--cases", case_file("a"), *arguments)
    assert (run.code, run.out.count(message)) == (code, 1), run.out
    assert run.out.startswith("error: ")
    assert len(run.out.splitlines()) == 2
    assert len(server.requests) <= 1, "the run waited or tried again"


def test_throttling_is_waited_out_within_a_bound_and_never_blamed(serve, conform, case_file):
    def slow_down(retry_after):
        return reply({"error": "rate limit"}, 429, f"Retry-After: {retry_after}")

    brief = iter([slow_down(0), slow_down("Thu, 01 Jan 1970 00:00:00 GMT"), reply(completion())])
    replies = {
        "briefly": lambda: next(brief),
        "always": lambda: slow_down(0),
        "for-a-day": lambda: slow_down(86400),
    }
    server = serve(by_prompt(replies))
    results = conform(server.url, cases=[case_file(*replies)])
    assert {case.id: (case.verdict, case.findings) for case in results.cases} == {
        "raw/briefly": ("pass", []),
        "raw/always": ("blocked", []),
        "raw/for-a-day": ("blocked", []),
    }
    sent = Counter(str(r.json["messages"][0]["content"]) for r in server.requests if r.body)
    assert (sent["briefly"], sent["for-a-day"]) == (3, 1)
    assert 1 < sent["always"] <= 10
