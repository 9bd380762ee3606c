"""Whatever a server sends, the exchange ends, in bounded memory, with a finding."""

import gzip
import json
import threading
import time
import tracemalloc
import zlib

import pytest

from vlm_conform.dialects.base import MAX_JUDGED_CHARACTERS
from vlm_conform.transport.body import MAX_JSON_VALUES, MAX_REPLY_BYTES
from vlm_conform.transport.watchdog import Deadlines, Watchdog
from wire.raw_server import EVENTS, JSON, RESET, endless, event, head, reply
from wire.samples import ANSWER, ask, chat_stream, chunk, completion, findings, judged

IMPATIENT = Deadlines.within(0.3)
STREAM = head(200, EVENTS)
PROXY_PAGE = b"<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>"
CHUNKED = "Transfer-Encoding: chunked"


def bomb():
    """A gigabyte of spaces, in about a megabyte. After a full flush, blocks can be repeated."""
    packer = zlib.compressobj(9, wbits=31)
    start, block = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "ab")
    return [head(200, JSON, "Content-Encoding: gzip"), start + block * 1023]


HUGE = {
    "endless-stream": lambda: endless(STREAM, event(chunk("word " * 2000))),
    "endless-tool-call": lambda: endless(
        STREAM, event(chunk(tool_calls=[{"index": 0, "function": {"arguments": "x" * 9000}}]))
    ),
    "endless-line": lambda: endless(STREAM + b"data: ", b"x" * 2**16),
    "endless-event": lambda: endless(STREAM, b"data: " + b"x" * 2**16 + b"\n"),
    "gigabyte-body": lambda: endless(head(200, JSON, f"Content-Length: {2**30}"), b"[" * 2**16),
    "gigabyte-error": lambda: endless(head(500), b"x" * 2**16),
    "compression-bomb": bomb,
}


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_reply_is_refused_in_bounded_memory(serve, client_of, name):
    server = serve(HUGE[name]())
    client = client_of(server)
    tracemalloc.start()
    try:
        exchange = ask(client, stream=name.startswith("endless"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert exchange.ending == "unreadable"
    assert "larger than the limit" in exchange.detail
    assert peak < 4 * MAX_REPLY_BYTES
    assert server.bytes_sent < 8 * MAX_REPLY_BYTES


def test_a_reply_past_the_limit_is_a_protocol_finding(client_of):
    assert findings(ask(client_of(bomb()))) == (
        "protocol: the reply is larger than the limit of 16 MiB"
    )


@pytest.mark.parametrize(
    ("start", "piece"),
    [
        pytest.param(b"", b"", id="silence"),
        pytest.param(b"HTTP/1.1 200 OK\r\nX-Slow: ", b"x", id="trickled-headers"),
        pytest.param(b"", head(100), id="endless-continue"),
        pytest.param(head(200, JSON), b" ", id="trickled-body"),
        pytest.param(head(503, JSON), b" ", id="trickled-error"),
        pytest.param(STREAM + b"data: ", b"x", id="trickled-event"),
        pytest.param(STREAM, b": keep-alive\n\n", id="keep-alives"),
        pytest.param(STREAM, event(chunk("")), id="empty-deltas"),
    ],
)
def test_bytes_without_an_answer_are_no_progress(client_of, start, piece):
    exchange = ask(client_of(endless(start, piece, 0.02)), stream=True, deadlines=IMPATIENT)
    assert findings(exchange).startswith("stall: no answer began")


def test_a_vast_answer_within_the_limit_is_judged_by_its_start(client_of):
    vast = completion("<unk>" * 2**20, reasoning="Hm. " * 2**20)
    exchange = ask(client_of(reply(vast)))
    choice = exchange.reply.choices[0]
    assert len(choice.text + choice.reasoning) <= MAX_JUDGED_CHARACTERS
    assessment = judged(exchange, cap=64)
    assert {finding.kind for finding in assessment.findings} == {"garbage", "protocol"}
    assert assessment.doubt == "the reply is too long to check in full"


def test_a_side_route_has_the_same_limits(client_of):
    trickling = client_of(endless(head(200, JSON), b" ", 0.02))
    assert trickling.fetch("/metrics", seconds=0.3).ending == "stalled"
    assert client_of(bomb()).fetch("/v1/models", seconds=60).ending == "unreadable"


def test_a_stall_keeps_the_partial_answer(client_of):
    client = client_of(endless(STREAM + event(chunk("It says")), b":\n", 0.02))
    exchange = ask(client, stream=True, deadlines=Deadlines(60, 0.2, 60))
    assert (exchange.stalled_in, exchange.reply.text) == ("gap", "It says")
    assert "stall: the answer stopped" in findings(exchange)


def test_a_slow_endless_answer_meets_the_total_deadline(client_of):
    client = client_of(endless(STREAM, event(chunk("and ")), 0.02))
    exchange = ask(client, stream=True, deadlines=Deadlines(60, 60, 0.3))
    assert "stall: the answer was still unfinished" in findings(exchange)


def test_a_token_that_comes_while_grace_is_weighed_prevents_the_stall():
    asked = threading.Semaphore(0)
    tokens = iter([True, False])

    def grace():
        if next(tokens):
            watchdog.progress()
        asked.release()
        return 0.0

    watchdog = Watchdog(Deadlines(0.01, 0.01, 60, grace))
    with watchdog:
        assert asked.acquire(timeout=30)
        assert asked.acquire(timeout=30)


def test_grace_lets_a_busy_server_finish(client_of):
    graced = threading.Event()

    def slow(request):
        graced.wait(30)
        return reply(completion())

    deadlines = Deadlines(0.2, 0.2, 0.2, lambda: graced.set() or 60.0)
    assert ask(client_of(slow), deadlines=deadlines).reply.text == ANSWER


BROKEN = {
    "deep": (b"[" * 100_000, "nested too deeply"),
    "deep-but-whole": (b'{"a":' * 300 + b"1" + b"}" * 300, "nested too deeply"),
    "wide": (b"[" + b"[]," * MAX_JSON_VALUES + b"[]]", "more than the limit"),
    "truncated": (json.dumps(completion()).encode()[:-20], "not valid JSON"),
    "huge-number": (b'{"created":' + b"9" * 10_000 + b"}", "not valid JSON"),
    "no-object": (b"[1]", "not a JSON object"),
    "invalid-utf-8": (json.dumps(chunk("@")).encode().replace(b"@", b"\xff"), "not valid UTF-8"),
    "html": (PROXY_PAGE, "an HTML page"),
}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_document_or_event_is_a_protocol_finding(client_of, name, stream):
    body, complaint = BROKEN[name]
    found = findings(ask(client_of(STREAM + event(body) if stream else reply(body)), stream=stream))
    assert found.startswith("protocol: ")
    assert complaint in found


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_error_body_is_still_an_http_error(client_of, name):
    found = findings(ask(client_of(reply(BROKEN[name][0], 500))))
    assert found.startswith("http-error: HTTP 500: ")


@pytest.mark.parametrize("field", ["content", "reasoning_content"])
def test_a_lone_surrogate_is_reported_and_replaced(client_of, field):
    exchange = ask(client_of(reply(completion(**{field: "a \ud83d b"}))))
    choice = exchange.reply.choices[0]
    assert "lone surrogate" in findings(exchange)
    assert "a \ufffd b" in (choice.text, choice.reasoning)


def test_a_surrogate_pair_split_over_events_is_one_character(client_of):
    exchange = ask(client_of(chat_stream("Hi \ud83d", "\ude00")), stream=True)
    assert (exchange.reply.text, findings(exchange)) == ("Hi 😀", "")


def test_a_proxys_error_page_is_quoted_without_its_tags(client_of):
    exchange = ask(client_of(reply(PROXY_PAGE, 502, "Content-Type: text/html")), stream=True)
    assert findings(exchange) == "http-error: HTTP 502: (an HTML page) 502 Bad Gateway nginx"


@pytest.mark.parametrize(
    ("pieces", "stream", "complaint"),
    [
        (reply(b""), False, "not valid JSON"),
        (STREAM, True, "holds no answer"),
        (STREAM + event(chunk("It says")), True, "without a finish reason"),
        (reply(completion()), True, "a stream was asked for"),
        (chat_stream("Hi"), False, "is a stream, and none was asked for"),
        (b"SSH-2.0-OpenSSH\r\n\r\n", False, "the connection broke without a reply"),
        (head(200, "X: " + "x" * 2**20), False, "the connection broke without a reply"),
        (head(200, CHUNKED) + b"zz\r\n", False, "the connection broke in the middle"),
        (reply(b"not gzip", 200, "Content-Encoding: gzip"), False, "not valid gzip"),
        (reply(b"?", 200, "Content-Encoding: br"), False, "was not asked for"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_misframed_reply_is_a_protocol_finding(client_of, pieces, stream, complaint):
    found = findings(ask(client_of(pieces), stream=stream))
    assert found.startswith("protocol: ")
    assert complaint in found


@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress])
def test_an_honest_compressed_reply_is_read_whole(client_of, pack):
    text = "long " * 50_000
    encoding = "Content-Encoding: " + ("gzip" if pack is gzip.compress else "deflate")
    client = client_of(reply(pack(json.dumps(completion(text)).encode()), 200, JSON, encoding))
    assert ask(client).reply.text == text


def test_a_mislabelled_stream_is_read_and_only_a_blemish(client_of):
    mislabelled = chat_stream(ANSWER).replace(EVENTS.encode(), JSON.encode())
    exchange = ask(client_of(mislabelled), stream=True)
    assert (exchange.reply.text, findings(exchange)) == (ANSWER, "")
    assert exchange.reply.blemishes == ["the stream's Content-Type is not text/event-stream"]


@pytest.mark.parametrize("ending", [[RESET], []], ids=["reset", "close"])
@pytest.mark.parametrize("stream", [False, True])
def test_a_connection_that_ends_at_any_point_is_a_finding(serve, client_of, stream, ending):
    events = event(chunk(ANSWER)) + event(chunk(finish="stop"))
    chunked = head(200, EVENTS, CHUNKED) + b"%x\r\n%s\r\n0\r\n\r\n" % (len(events), events)
    whole = chunked if stream else reply(completion())
    server = serve(b"")
    client = client_of(server)
    cuts = [*range(0, len(whole), 11), len(whole) - 1]
    for cut in cuts:
        server.script = lambda request, cut=cut: [whole[:cut], *ending]
        assert findings(ask(client, stream=stream)).startswith("protocol: the connection broke")
    assert len(server.requests) == len(cuts), "a broken request was sent again"


def test_a_reply_that_arrives_byte_by_byte_is_read(client_of):
    def bytewise():
        for byte in chat_stream("né", "e 😀").replace(rb"\u00e9", "é".encode()):
            yield bytes([byte])
            time.sleep(0)

    exchange = ask(client_of(bytewise()), stream=True)
    assert (exchange.reply.text, findings(exchange)) == ("née 😀", "")


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_never_followed(serve, client_of, status):
    elsewhere = serve(reply(completion()))
    client = client_of(reply(b"", status, f"Location: {elsewhere.url}/v1"), api_key="sk-12345678")
    assert f"redirects to {elsewhere.url}/v1, and is not followed" in findings(ask(client))
    assert client.fetch_json("/version") is None
    assert elsewhere.requests == []
