"""Anthropic Messages."""

from collections.abc import Iterator
from itertools import groupby

from vlm_conform.simulator.apis.base import Api, field, listed, named_event, optional, renamed
from vlm_conform.simulator.job import Answer, Attachment, HttpError, Job, Json, Message, Token


class Messages(Api):
    route = "/v1/messages"

    def job(self) -> Job:
        messages = list(_messages("system", self.body["system"])) if "system" in self.body else []
        for message in field(self.body, "messages", list):
            messages += _messages(field(message, "role", str), message.get("content"))
        return Job(
            self.route,
            optional(self.body, "model", str),
            tuple(messages),
            renamed(self.body, {"stop_sequences": "stop"}),
            bool(self.body.get("stream")),
        )

    def whole(self, answer: Answer) -> Json:
        choice = answer.choices[0]
        thought = choice.said("thinking")
        content = [{"type": "thinking", "thinking": thought}] if thought else []
        content.append({"type": "text", "text": choice.said()})
        return _envelope(answer) | {"content": content} | _stop(answer)

    def events(self, answer: Answer, tokens: Iterator[Token]) -> Iterator[Json]:
        yield {"type": "message_start", "message": _envelope(answer)}
        for index, (kind, block) in enumerate(groupby(tokens, lambda token: token.channel)):
            opening = {"type": kind, kind: ""}
            yield {"type": "content_block_start", "index": index, "content_block": opening}
            for token in block:
                delta = {"type": f"{kind}_delta", kind: token.text}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        usage = {"output_tokens": answer.completion_tokens}
        yield {"type": "message_delta", "delta": _stop(answer), "usage": usage}
        yield {"type": "message_stop"}

    def framed(self, event: Json) -> str:
        return named_event(event)

    @staticmethod
    def error(error: HttpError) -> Json:
        kind = "invalid_request_error" if error.status < 500 else "api_error"
        return {"type": "error", "error": {"type": kind, "message": error.message}}


def _envelope(answer: Answer) -> Json:
    return {
        "id": f"msg-{answer.number}",
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": [],
        "stop_reason": None,
        "usage": {
            "input_tokens": max(0, answer.prompt_tokens - answer.cached_tokens),
            "cache_read_input_tokens": answer.cached_tokens,
            "output_tokens": answer.completion_tokens,
        },
    }


def _stop(answer: Answer) -> Json:
    capped = answer.choices[0].finish == "length"
    return {"stop_reason": "max_tokens" if capped else "end_turn", "stop_sequence": None}


def _messages(role: str, content: object) -> Iterator[Message]:
    parts: list[str | Attachment] = []
    for block in listed(content):
        match field(block, "type", str):
            case "text":
                parts.append(field(block, "text", str))
            case "image":
                parts.append(_image(field(block, "source", dict)))
            case "tool_result":
                yield from _messages("tool", block.get("content"))
            case kind if kind not in ("tool_use", "thinking"):
                raise HttpError(400, f"Unknown type of content block: {kind}")
    if parts:
        yield Message(role, tuple(parts))


def _image(source: Json) -> Attachment:
    if source.get("type") == "url":
        return Attachment("image", field(source, "url", str))
    mime, data = field(source, "media_type", str), field(source, "data", str)
    return Attachment("image", f"data:{mime};base64,{data}")
