"""Reads a reply's body in bounded memory, into a dialect's reader."""

import itertools
import json
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator

from vlm_conform.dialects.base import Reader, error_text
from vlm_conform.transport.events import MAX_EVENT_BYTES, EventParser, EventTooLargeError
from vlm_conform.transport.exchange import Exchange

# A hundred times the longest answer that any case asks for, log-probabilities included.
MAX_REPLY_BYTES = 16 * 2**20
# Parsed JSON takes up to 30 times its size in memory when it is all brackets.
MAX_JSON_VALUES = 500_000
MAX_JSON_DEPTH = 200
_MAX_TOKEN_TIMES = 4096
_MAX_ERROR_PAGE_BYTES = 2**16
_INFLATE_STEP = 2**16
_HTML_TAG = re.compile(r"<[^<>]{0,200}>")


class UnreadableError(Exception):
    """The body is past a limit, or cannot be decoded."""


def decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Inflate in small steps, so that a compression bomb meets the size limit."""
    size = 0
    for chunk in chunks if encoding in ("", "identity") else _inflated(chunks, encoding):
        size += len(chunk)
        if size > MAX_REPLY_BYTES:
            raise UnreadableError(
                f"the reply is larger than the limit of {MAX_REPLY_BYTES // 2**20} MiB"
            )
        yield chunk


def _inflated(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    if encoding not in ("gzip", "deflate"):
        raise UnreadableError("the reply uses a Content-Encoding that was not asked for")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        for chunk in chunks:
            while not inflater.eof and (piece := inflater.decompress(chunk, _INFLATE_STEP)):
                yield piece
                chunk = inflater.unconsumed_tail
            if inflater.eof:
                return
    except zlib.error:
        raise UnreadableError(f"the reply is not valid {encoding} data") from None


def parse_json(data: bytes) -> object:
    """Raise ValueError, with a reason that fits after "the reply", for anything but sound JSON."""
    brackets = data.count(b"[") + data.count(b"{")
    if brackets + data.count(b",") > MAX_JSON_VALUES:
        raise ValueError(f"holds more than the limit of {MAX_JSON_VALUES:,} JSON values")
    try:
        value = json.loads(data.decode("utf-8-sig", "replace"))
    except RecursionError:
        raise ValueError("is JSON nested too deeply to read") from None
    except ValueError:
        raise ValueError("is not valid JSON") from None
    if brackets > MAX_JSON_DEPTH and _is_too_deep(value):
        raise ValueError("is JSON nested too deeply to read")
    return value


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        containers = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        level = [child for children in containers for child in children]
    return bool(level)


def sniffed(chunks: Iterable[bytes]) -> tuple[bool, Iterable[bytes]]:
    """Whether a body is a JSON or HTML document rather than events, and the body. Its
    Content-Type cannot settle that, since clients read a mislabelled stream all the same."""
    rest = iter(chunks)
    first = next((chunk for chunk in rest if chunk.strip()), b"")
    return first.lstrip().startswith((b"{", b"[", b"<")), itertools.chain([first], rest)


def feed_payload(payload: bytes, reader: Reader, what: str) -> None:
    try:
        payload.decode()
    except UnicodeDecodeError:
        reader.fault(f"{what} is not valid UTF-8")
    try:
        value = parse_json(payload)
    except ValueError as cause:
        start = payload[:200].lstrip()
        if start.startswith(b"<"):
            reader.fault(f"{what} is an HTML page, perhaps a proxy's")
        elif start.startswith((b"data:", b"event:")) and not reader.streamed:
            reader.fault(f"{what} is a stream, and none was asked for")
        else:
            reader.fault(f"{what} {cause}")
    else:
        reader.feed(value)


def read_error(body: bytes, reader: Reader) -> None:
    """Find the message in an error body of any shape, and any answer that came with it."""
    try:
        value = parse_json(body)
    except ValueError:
        value = None
    if isinstance(value, dict) and error_text(value) is not None:
        reader.feed(value)
        reader.reply.faults.clear()
    elif isinstance(value, dict) and (message := value.get("message") or value.get("detail")):
        reader.reply.error = str(message)
    else:
        text = body[:_MAX_ERROR_PAGE_BYTES].decode(errors="replace")
        if text.lstrip().lower().startswith(("<!doctype", "<html", "<head", "<body")):
            text = "(an HTML page) " + " ".join(_HTML_TAG.sub(" ", text).split())
        reader.reply.error = "" if value in ({}, []) else text.strip()


def read_stream(
    chunks: Iterable[bytes],
    parser: EventParser,
    reader: Reader,
    exchange: Exchange,
    on_progress: Callable[[], None],
    has_heard_enough: Callable[[Reader], bool],
) -> None:
    def payloads() -> Iterator[bytes]:
        for chunk in chunks:
            yield from parser.feed(chunk)
        yield from parser.finish()

    try:
        for payload in payloads():
            pieces = reader.pieces
            if payload.strip() == b"[DONE]":
                reader.ended = True
            else:
                feed_payload(payload, reader, "an event of the stream")
            if reader.pieces > pieces:
                on_progress()
                if len(exchange.token_times) < _MAX_TOKEN_TIMES:
                    exchange.token_times.append(time.time() - exchange.started)
            if reader.ended or reader.reply.error is not None:
                return
            if reader.pieces > pieces and has_heard_enough(reader):
                exchange.ending = "cut"
                return
    except EventTooLargeError:
        limit = MAX_EVENT_BYTES // 2**20
        raise UnreadableError(f"one event is larger than the limit of {limit} MiB") from None
    finally:
        exchange.keep_alives = parser.keep_alives
