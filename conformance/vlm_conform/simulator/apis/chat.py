"""OpenAI Chat Completions."""

from collections.abc import Iterator

from vlm_conform.simulator.apis.base import Api, field, listed, optional
from vlm_conform.simulator.job import (
    Answer,
    Attachment,
    Choice,
    HttpError,
    Job,
    Json,
    Message,
    Token,
)


class Chat(Api):
    route = "/v1/chat/completions"
    stream_end = "data: [DONE]\n\n"

    def job(self) -> Job:
        model, stream = optional(self.body, "model", str), bool(self.body.get("stream"))
        return Job(self.route, model, read_messages(self.body), self.body, stream)

    def whole(self, answer: Answer) -> Json:
        choices = [
            {
                "index": index,
                "message": _message(answer, choice),
                "logprobs": self._logprobs(choice.tokens),
                "finish_reason": choice.finish,
            }
            for index, choice in enumerate(answer.choices)
        ]
        return self._envelope(answer, "chat.completion", choices) | {"usage": _usage(answer)}

    def events(self, answer: Answer, tokens: Iterator[Token]) -> Iterator[Json]:
        def chunk(index: int, delta: Json, **fields: object) -> Json:
            choice = {"index": index, "delta": delta, "finish_reason": None, **fields}
            return self._envelope(answer, "chat.completion.chunk", [choice])

        begun: set[int] = set()
        calling: set[int] = set()
        for token in tokens:
            if token.choice not in begun:
                begun.add(token.choice)
                yield chunk(token.choice, {"role": "assistant", "content": ""})
            delta: Json = {"content" if token.channel == "text" else "reasoning": token.text}
            if token.channel == "tool":
                going_on = {"function": {"arguments": token.text}}
                call = going_on if token.choice in calling else _call(answer, token.text)
                calling.add(token.choice)
                delta = {"tool_calls": [{"index": 0, **call}]}
            yield chunk(token.choice, delta, logprobs=self._logprobs([token]))
        for index, choice in enumerate(answer.choices):
            yield chunk(index, {}, finish_reason=choice.finish)
        match self.body:
            case {"stream_options": {"include_usage": True}}:
                yield self._envelope(answer, "chat.completion.chunk", []) | {
                    "usage": _usage(answer)
                }

    def _envelope(self, answer: Answer, kind: str, choices: list[Json]) -> Json:
        return {
            "id": f"chatcmpl-{answer.number}",
            "object": kind,
            "created": self.created,
            "model": answer.model,
            "choices": choices,
        }

    def _logprobs(self, tokens: list[Token]) -> Json | None:
        if not self.body.get("logprobs"):
            return None
        entries = [
            {"token": token.text, "logprob": -0.01 * len(token.text), "bytes": None}
            for token in tokens
        ]
        wanted = bool(self.body.get("top_logprobs"))
        return {"content": [{**entry, "top_logprobs": [entry] * wanted} for entry in entries]}


def read_messages(body: Json) -> tuple[Message, ...]:
    return tuple(
        Message(field(message, "role", str), tuple(map(_part, listed(message.get("content")))))
        for message in field(body, "messages", list)
    )


def _part(part: Json) -> str | Attachment:
    match kind := field(part, "type", str):
        case "text":
            return field(part, "text", str)
        case "image_url" | "video_url":
            source = field(part, kind, dict)
            return Attachment(
                "image" if kind == "image_url" else "video",
                optional(source, "url", str) or "",
                optional(source, "detail", str),
                optional(part, "uuid", str),
            )
        case "image_embeds":
            return Attachment("embeds", part.get(kind))
    raise HttpError(400, f"Unknown type of content part: {kind}")


def _message(answer: Answer, choice: Choice) -> Json:
    message: Json = {"role": "assistant", "content": choice.said(), "refusal": None}
    if thought := choice.said("thinking"):
        message["reasoning"] = thought
    if arguments := choice.said("tool"):
        message["tool_calls"] = [_call(answer, arguments)]
    return message


def _call(answer: Answer, arguments: str) -> Json:
    function = {"name": answer.tool, "arguments": arguments}
    return {"id": f"call-{answer.number}", "type": "function", "function": function}


def _usage(answer: Answer) -> Json:
    return {
        "prompt_tokens": answer.prompt_tokens,
        "completion_tokens": answer.completion_tokens,
        "total_tokens": answer.prompt_tokens + answer.completion_tokens,
        "prompt_tokens_details": {"cached_tokens": answer.cached_tokens},
    }
