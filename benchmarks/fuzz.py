"""Fuzzes the parsers that this project wrote. It needs `pip install atheris`, and is not run in CI.

    python benchmarks/fuzz.py TARGET [libFuzzer options, such as -max_total_time=20]

A target fails on any exception but a clear refusal, and saves the input under `reports/fuzz`.
"""

import gzip
import importlib
import json
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

atheris = importlib.import_module("atheris")

with atheris.instrument_imports(include=["vlm_conform"]):
    from vlm_conform.catalog.loader import load_cases
    from vlm_conform.catalog.model import Expect
    from vlm_conform.dialects import DIALECTS
    from vlm_conform.errors import InputError
    from vlm_conform.files.disk import bundled
    from vlm_conform.judge.assessment import Assessment, Brief
    from vlm_conform.judge.features import judge_options
    from vlm_conform.redaction import Redactor, secrets_in_command, secrets_in_url
    from vlm_conform.transport import body
    from vlm_conform.transport.endpoint import parse_endpoint
    from vlm_conform.transport.events import EventParser
    from vlm_conform.transport.exchange import Exchange

_CALL = {"index": 0, "function": {"name": "f", "arguments": "{}"}}
_MESSAGE = {"content": "<think>a</think>b", "reasoning": "c", "tool_calls": [_CALL]}
_CHOICE = {"index": 0, "delta": _MESSAGE, "message": _MESSAGE, "logprobs": {"content": [{}]}}
_REPLIES = [
    json.dumps(reply).encode()
    for reply in (
        {"choices": [_CHOICE], "usage": {"prompt_tokens": 1, "completion_tokens": 1}},
        {"type": "response.completed", "response": {"status": "failed"}, "output": [_MESSAGE]},
        {"content": [{"type": "tool_use", "input": {}, "text": "a"}], "stop_reason": "end_turn"},
        {"message": _MESSAGE, "done": True, "content": "a", "stop": True},
        {"error": {"message": "a"}, "partial_response": {"choices": [_CHOICE]}},
    )
]
_STREAMS = [b": hi\r\ndata: " + reply + b"\n\ndata: [DONE]\n\n" for reply in _REPLIES]
_ENDPOINTS = [b"https://me:pw@[::1]:80/a/v1/models?key=1", b"A_KEY=1 sh -c 'a --api-key $B'"]


def events(data: bytes, _: Path) -> None:
    def parsed(step: int) -> list[bytes]:
        parser = EventParser()
        chunks = (data[start : start + step] for start in range(0, len(data), step))
        return [*(payload for chunk in chunks for payload in parser.feed(chunk)), *parser.finish()]

    assert parsed(1) == parsed(3) == parsed(len(data) + 1)


def bodies(data: bytes, _: Path) -> None:
    with suppress(body.UnreadableError):
        assert sum(map(len, body.decoded([data[:9], data[9:]], "gzip"))) <= body.MAX_REPLY_BYTES
    reader = DIALECTS["chat"].reader(streamed=False)
    body.read_error(data, reader)
    assert isinstance(reader.close().error, str)


def readers(data: bytes, _: Path) -> None:
    options = {"logprobs": True, "response_format": {"type": "json_object"}}
    brief = Brief(expect=Expect(), cap=8, options=options)
    for dialect in DIALECTS.values():
        whole, streamed = dialect.reader(streamed=False), dialect.reader(streamed=True)
        body.feed_payload(data, whole, "the reply")
        parser = EventParser(line_delimited=dialect.line_delimited)
        body.read_stream([data], parser, streamed, Exchange("", b""), lambda: None, lambda _: False)
        for reader in (whole, streamed):
            reader.check_complete()
            judge_options(brief, reader.close(), Assessment(), complete=True)


def endpoints(data: bytes, _: Path) -> None:
    text = data.decode(errors="surrogateescape")
    Redactor([*secrets_in_url(text), *secrets_in_command(text, {})])(text)
    with suppress(InputError):
        assert parse_endpoint(text).url("/v1/models").startswith(("http://", "https://"))


def cases(data: bytes, folder: Path) -> None:
    path = folder / "case.yaml"
    path.write_bytes(data)
    with suppress(InputError):
        load_cases([path])


def _targets() -> dict[str, tuple[Callable[[bytes, Path], None], list[bytes]]]:
    """Each target, with the inputs that its mutations start from."""
    case_files = [path.read_bytes() for path in sorted(bundled("cases").rglob("*.yaml"))]
    return {
        "events": (events, _STREAMS),
        "bodies": (bodies, [*_REPLIES, gzip.compress(_REPLIES[0]), b"<html><b>502</b>"]),
        "readers": (readers, _REPLIES + _STREAMS),
        "endpoints": (endpoints, _ENDPOINTS),
        "cases": (cases, case_files),
    }


def main() -> None:
    targets = _targets()
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        sys.exit(f"{__doc__}\nTargets: {', '.join(targets)}")
    target, seeds = targets[sys.argv[1]]
    # libFuzzer ends the process without unwinding, so each run clears what the last one left.
    folder = Path("reports", "fuzz", sys.argv[1])
    shutil.rmtree(folder, ignore_errors=True)
    (corpus := folder / "corpus").mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/", *sys.argv[2:]]
    atheris.Setup(arguments, lambda data: target(data, folder))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
