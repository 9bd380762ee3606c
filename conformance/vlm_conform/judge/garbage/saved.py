"""Finds garbage in a saved record: a bare text, or a chat completion with all its parts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from vlm_conform.errors import InputError
from vlm_conform.judge.garbage import Garbage, find_garbage
from vlm_conform.text import excerpt

_SHAPES = (
    'A record is {"text": "..."} or a saved chat completion. '
    "To scan the file as one plain answer, add --format text."
)
_THINKING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_SILENT_FINISHES = ("content_filter", "tool_calls", "function_call")


@dataclass(frozen=True)
class _Passage:
    field: str
    text: str
    may_be_empty: bool = False


def scan_record(record: object, place: str) -> list[tuple[str, Garbage]]:
    """Each finding, after the path of the field that its span refers to."""
    try:
        body = {"text": record} if isinstance(record, str) else _object(record, "the record")
        prompt = _text(body.get("prompt"), "prompt")
        passages = list(_passages(body, ""))
    except InputError as error:
        raise InputError(error.problem, place=place, hint=_SHAPES) from None
    return [
        (passage.field, garbage)
        for passage in passages
        for garbage in find_garbage(passage.text, prompt=prompt)
        if not (garbage.pattern == "empty" and passage.may_be_empty)
    ]


def _passages(body: Mapping[str, Any], path: str) -> Iterator[_Passage]:
    error = body.get("error")
    partial = body.get("partial_response") or (
        error.get("partial_response") if isinstance(error, dict) else None
    )
    if partial and not path:
        cut_short = _object(partial, "partial_response")
        for passage in _passages(cut_short, "partial_response."):
            yield replace(passage, may_be_empty=True)
    elif "choices" in body:
        choices = _array(body["choices"], f"{path}choices")
        is_chunk = body.get("object") == "chat.completion.chunk"
        if not choices and not is_chunk:
            yield _Passage(f"{path}choices", "")
        for index, choice in enumerate(choices):
            yield from _choice(choice, f"{path}choices[{index}]")
    elif "text" in body:
        yield _Passage(f"{path}text", _text(body["text"], f"{path}text"))
    elif not error and body.get("object") != "error":
        keys = excerpt(", ".join(body), 80) or "nothing"
        raise InputError(f"the record has neither 'text' nor 'choices' (it has {keys})")


def _choice(value: object, path: str) -> Iterator[_Passage]:
    choice = _object(value, path)
    key = next((key for key in ("message", "delta") if choice.get(key) is not None), None)
    if key is None:
        if "text" not in choice:
            raise InputError(f"{path} has neither 'message' nor 'text'")
        yield _Passage(f"{path}.text", _text(choice["text"], f"{path}.text"))
        return
    path = f"{path}.{key}"
    message = _object(choice[key], path)
    asides = [
        _Passage(f"{path}.{name}", message[name], may_be_empty=True)
        for name in _THINKING_FIELDS
        if isinstance(message.get(name), str) and message[name]
    ]
    # Some servers send the same thinking under two names.
    asides = list({aside.text: aside for aside in reversed(asides)}.values())
    for index, call in enumerate(_array(message.get("tool_calls") or [], f"{path}.tool_calls")):
        match call:
            case {"function": {"arguments": str(arguments)}}:
                field = f"{path}.tool_calls[{index}].function.arguments"
                asides.append(_Passage(field, arguments, may_be_empty=True))
    silent_by_right = (
        bool(asides)
        or key == "delta"
        or choice.get("finish_reason") in _SILENT_FINISHES
        or any(message.get(name) for name in ("tool_calls", "function_call", "refusal", "audio"))
    )
    content = _text(message.get("content"), f"{path}.content")
    yield _Passage(f"{path}.content", content, silent_by_right)
    yield from asides


def _text(value: object, path: str) -> str:
    """A string, null, or a list of content parts."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(part, dict) for part in value):
        return "".join(part["text"] for part in value if isinstance(part.get("text"), str))
    raise InputError(f"{path} must be a string")


def _object(value: object, path: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{path} must be an object")
    return value


def _array(value: object, path: str) -> list[object]:
    if not isinstance(value, list):
        raise InputError(f"{path} must be an array")
    return value
