"""Reads a log as a stream of records: JSON Lines, JSON documents, or one plain text."""

import codecs
import json
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import Literal, cast

from vlm_conform.errors import InputError
from vlm_conform.files.disk import encoding_of

Format = Literal["auto", "json", "text"]

_CHUNK = 2**16
# A log may be any size, but one record is held in memory.
_LARGEST_RECORD = 256 * 2**20
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_TEXT_SUFFIXES = {".txt", ".md"}
_LOOKS_LIKE_JSON = re.compile(r'\s*(?:\[\s*)?(?:\{\s*(?:["}]|$)|(?<=\[)\s*$)|\s*\[\s*$')
_GAP = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,?\s*")
# Raw control characters are what a broken server's log holds.
_DECODER = json.JSONDecoder(strict=False)
_AS_TEXT = "To scan the file as one plain answer, add --format text."


@dataclass(frozen=True)
class Record:
    place: str
    value: object


def read_records(name: str, form: Format = "auto") -> Iterator[Record]:
    """`-` is standard input. A plain text is the one record `{"text": ...}`."""
    place, suffix = "<stdin>" if name == "-" else name, Path(name).suffix.lower()
    lines = _lines(name, place)
    opening: list[str] = []
    for line in lines:
        opening.append(line)
        if line.strip():
            break
    first = opening[-1] if opening else ""
    if form == "auto":
        is_record = bool(_LOOKS_LIKE_JSON.match(first)) and (
            suffix not in _TEXT_SUFFIXES or '"text"' in first or '"choices"' in first
        )
        form = "json" if is_record or suffix in _JSON_SUFFIXES else "text"
    if form == "text":
        yield Record(place, {"text": _whole(chain(opening, lines), place)})
    else:
        yield from _json_records(chain(opening, lines), place)


def _lines(name: str, place: str) -> Iterator[str]:
    """Lines as they arrive, so that `tail -f` can feed a scan."""
    number, pending = 1, list[str]()
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as opened:
            file = cast(BufferedIOBase, opened)
            chunk = file.read(4)
            decoder = codecs.getincrementaldecoder(encoding_of(chunk))()
            while chunk:
                *ended, rest = decoder.decode(chunk).split("\n")
                for line in ended:
                    # Files joined with `cat` have a byte-order mark in the middle.
                    yield "".join([*pending, line]).lstrip("\ufeff").removesuffix("\r") + "\n"
                    number, pending = number + 1, []
                pending.append(rest)
                if len(pending) * _CHUNK > _LARGEST_RECORD < sum(map(len, pending)):
                    raise _too_large(f"{place}:{number}")
                chunk = file.read1(_CHUNK)
            if last := "".join(pending) + decoder.decode(b"", final=True):
                yield last.lstrip("\ufeff")
    except OSError as cause:
        raise InputError(f"cannot be read ({cause.strerror})", place=place) from None
    except UnicodeError as cause:
        if isinstance(cause, UnicodeDecodeError):
            number += cause.object.count(b"\n", 0, cause.start)
        raise InputError(
            "is not UTF-8 or UTF-16 text", place=f"{place}:{number}", hint="Save it as UTF-8."
        ) from None


def _too_large(place: str) -> InputError:
    return InputError(f"holds a record over the limit of {_LARGEST_RECORD >> 20} MiB", place=place)


def _whole(lines: Iterator[str], place: str) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line)) > _LARGEST_RECORD:
            raise _too_large(place)
    return "".join(kept)


def _json_records(lines: Iterator[str], place: str) -> Iterator[Record]:
    is_first = True
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if is_first and _continues(line):
            line = _whole(chain([line], lines), place)
        is_first = False
        yield from _values(line.rstrip(), place, number)


def _continues(line: str) -> bool:
    """The line opens a document that is spread over several."""
    try:
        _DECODER.decode(line)
    except json.JSONDecodeError as cause:
        return cause.pos >= len(line.rstrip())
    except (RecursionError, ValueError):
        return False
    return False


def _values(text: str, place: str, line: int) -> Iterator[Record]:
    """The values in `text`, or the items of those that are arrays, each with its own line."""
    position = counted_to = 0
    in_array = False
    while (position := _skip(_GAP, text, position)) < len(text):
        line, counted_to = line + text.count("\n", counted_to, position), position
        if text[position] == ("]" if in_array else "["):
            in_array, position = not in_array, position + 1
            continue
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as cause:
            line += text.count("\n", counted_to, cause.pos)
            problem = f"is not valid JSON ({cause.msg.removesuffix(' at')}, column {cause.colno})"
            raise InputError(problem, place=f"{place}:{line}", hint=_AS_TEXT) from None
        except (RecursionError, ValueError):
            problem = "is nested too deeply, or holds too long a number"
            raise InputError(problem, place=f"{place}:{line}") from None
        yield Record(f"{place}:{line}", value)
        position = _skip(_COMMA, text, position)
    if in_array:
        raise InputError("ends before its array is closed", place=f"{place}:{line}")


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
