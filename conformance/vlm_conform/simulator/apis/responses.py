"""OpenAI Responses."""

from collections.abc import Iterator

from vlm_conform.simulator.apis.base import Api, field, listed, named_event, optional, renamed
from vlm_conform.simulator.job import Answer, Attachment, HttpError, Job, Json, Message, Token


class Responses(Api):
    route = "/v1/responses"

    def job(self) -> Job:
        given = self.body.get("input")
        items = (
            [{"role": "user", "content": given}]
            if isinstance(given, str)
            else field(self.body, "input", list)
        )
        return Job(
            self.route,
            optional(self.body, "model", str),
            tuple(map(_message, items)),
            renamed(self.body, {"max_output_tokens": "max_tokens"}),
            bool(self.body.get("stream")),
        )

    def whole(self, answer: Answer) -> Json:
        choice = answer.choices[0]
        capped = choice.finish == "length"
        status = "incomplete" if capped else "completed"
        output: list[Json] = []
        if thought := choice.said("thinking"):
            content = [{"type": "reasoning_text", "text": thought}]
            output.append({"type": "reasoning", "id": "rs", "summary": [], "content": content})
        output.append(_item(answer, status, [_text(choice.said())]))
        return self._response(answer, status) | {
            "output": output,
            "incomplete_details": {"reason": "max_output_tokens"} if capped else None,
            "usage": {
                "input_tokens": answer.prompt_tokens,
                "input_tokens_details": {"cached_tokens": answer.cached_tokens},
                "output_tokens": answer.completion_tokens,
                "total_tokens": answer.prompt_tokens + answer.completion_tokens,
            },
        }

    def events(self, answer: Answer, tokens: Iterator[Token]) -> Iterator[Json]:
        for number, (name, fields) in enumerate(self._events(answer, tokens)):
            yield {"type": f"response.{name}", "sequence_number": number, **fields}

    def framed(self, event: Json) -> str:
        return named_event(event)

    def _events(self, answer: Answer, tokens: Iterator[Token]) -> Iterator[tuple[str, Json]]:
        place = {"item_id": f"msg-{answer.number}", "output_index": 0, "content_index": 0}
        yield "created", {"response": self._response(answer, "in_progress")}
        yield "output_item.added", {"output_index": 0, "item": _item(answer, "in_progress", [])}
        yield "content_part.added", {**place, "part": _text("")}
        for token in tokens:
            kind = "reasoning_text" if token.channel == "thinking" else "output_text"
            yield f"{kind}.delta", {**place, "delta": token.text}
        response = self.whole(answer)
        yield "output_text.done", {**place, "text": answer.choices[0].said()}
        yield "output_item.done", {"output_index": 0, "item": response["output"][-1]}
        yield response["status"], {"response": response}

    def _response(self, answer: Answer, status: str) -> Json:
        unset = ("error", "incomplete_details", "instructions", "temperature", "top_p")
        return dict.fromkeys(unset) | {
            "id": f"resp-{answer.number}",
            "object": "response",
            "created_at": self.created,
            "model": answer.model,
            "status": status,
            "output": [],
            "tools": [],
            "tool_choice": "auto",
            "parallel_tool_calls": True,
            "metadata": {},
        }


def _item(answer: Answer, status: str, content: list[Json]) -> Json:
    identity = {"type": "message", "id": f"msg-{answer.number}", "role": "assistant"}
    return identity | {"status": status, "content": content}


def _text(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}


def _message(item: Json) -> Message:
    match optional(item, "type", str):
        case "function_call":
            return Message("assistant", ())
        case "function_call_output":
            return Message("tool", tuple(map(_part, listed(item.get("output")))))
    return Message(field(item, "role", str), tuple(map(_part, listed(item.get("content")))))


def _part(part: Json) -> str | Attachment:
    match kind := field(part, "type", str):
        case "text" | "input_text" | "output_text":
            return field(part, "text", str)
        case "input_image":
            return Attachment("image", field(part, "image_url", str), optional(part, "detail", str))
    raise HttpError(400, f"Unknown type of content part: {kind}")
