"""Properties of the stream parser and the readers, over generated input."""

import itertools
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vlm_conform.dialects import DIALECTS
from vlm_conform.text import log_safe, well_formed
from vlm_conform.transport.events import EventParser
from wire.samples import chunk, read

repeatable = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
line_endings = st.sampled_from([b"\n", b"\r", b"\r\n"])
cut_points = st.lists(st.integers(0, 200), max_size=30)
payload_lines = st.binary(max_size=20).map(lambda line: b"x" + line.translate(None, b"\r\n"))
FIELDS = """choices index delta message content text tool_calls function name arguments usage
finish_reason logprobs error type response output item done stop thinking content_block""".split()  # noqa: SIM905
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "a", "error"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=12,
)


def parsed(data, cuts=(), **options):
    parser = EventParser(**options)
    bounds = itertools.pairwise([0, *sorted(cuts), None])
    payloads = [payload for start, end in bounds for payload in parser.feed(data[start:end])]
    return [*payloads, *parser.finish()]


@repeatable
@given(
    events=st.lists(st.lists(payload_lines, min_size=1, max_size=3), max_size=5),
    ending=line_endings,
    field=st.sampled_from([b"data:", b"data: "]),
    extra=st.sampled_from([b":", b": keep-alive", b"event: x", b"id: 1", b"retry: 5"]),
    start=st.sampled_from([b"", b"\xef\xbb\xbf"]),
    cuts=cut_points,
)
def test_events_survive_any_split_and_line_ending(events, ending, field, extra, start, cuts):
    lines = [line for data in events for line in (*(field + part for part in data), extra, b"")]
    stream = start + b"".join(line + ending for line in lines)
    assert parsed(stream, cuts) == [b"\n".join(data) for data in events]


@repeatable
@given(st.lists(st.tuples(payload_lines, line_endings), max_size=6), cut_points)
def test_json_lines_survive_any_split_and_line_ending(lines, cuts):
    stream = b"".join(line + ending for line, ending in lines)
    assert parsed(stream, cuts, line_delimited=True) == [line for line, _ in lines]


@repeatable
@given(st.lists(st.sampled_from([b"data:", b"error:", b":", b"\r", b"\n", b" ", b"x"])))
def test_even_a_malformed_stream_parses_the_same_byte_by_byte(parts):
    stream = b"".join(parts)
    assert parsed(stream, range(len(stream))) == parsed(stream)


def test_separators_of_unicode_do_not_end_a_line():
    payload = json.dumps("a\u2028b\x85c", ensure_ascii=False).encode()
    assert parsed(b"data: " + payload + b"\n\n") == [payload]


def test_the_last_event_needs_no_blank_line():
    assert parsed(b"data: 1\n\ndata: 2") == [b"1", b"2"]


@pytest.mark.parametrize("stream", [False, True])
@repeatable
@given(values=st.lists(json_values, max_size=3))
def test_any_json_gives_a_well_typed_reply_in_every_dialect(values, stream):
    for dialect in DIALECTS:
        reply = read(dialect, *values, stream=stream)
        assert isinstance(reply.error, str | None)
        assert all(isinstance(count, int | None) for count in vars(reply.usage).values())
        for choice in reply.choices.values():
            assert isinstance(choice.text + choice.reasoning + (choice.finish or ""), str)


@repeatable
@given(st.lists(st.sampled_from(["<think>", "</think>", "<", "think>", " ", "a", "é"])))
def test_an_answer_is_the_same_in_pieces_as_whole(pieces):
    in_pieces = read("chat", chunk(""), *map(chunk, pieces), stream=True)
    assert in_pieces == read("chat", chunk("".join(pieces)), stream=True)


@repeatable
@given(st.lists(st.sampled_from([*":#[ \t\n\r\x1b\x85\x9b\u2028\xa0a\ud800", "::", "##["])))
def test_any_text_can_be_made_inert(parts):
    safe = log_safe("".join(parts))
    assert "##[" not in safe
    assert not any(line.lstrip().startswith("::") for line in safe.splitlines())
    assert not set(safe) & set("\r\x1b\x85\x9b\u2028\ud800")
    assert "\ud800" not in well_formed("".join(parts))
