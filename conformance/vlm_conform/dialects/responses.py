"""OpenAI Responses."""

from vlm_conform.dialects import neutral
from vlm_conform.dialects.base import Dialect, Json, RawPrompting, Reader, renamed
from vlm_conform.dialects.chat import TOOL
from vlm_conform.dialects.neutral import NotExpressibleError, Piece, Request, Usage, Verbatim

_OPTIONS = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class ResponsesReader(Reader):
    def read(self, body: Json) -> None:
        if not self.streamed:
            self._read_output(body)
            self._read_outcome(body)
            return
        event = self.get(body, "type", str) or ""
        if event in ("response.output_text.delta", "response.refusal.delta"):
            self.say(self.get(body, "delta", str))
        elif event.startswith("response.reasoning") and event.endswith(".delta"):
            self.say(self.get(body, "delta", str), channel="reasoning")
        elif event == "response.output_item.done":
            self._read_call(self.get(body, "item", dict) or {})
        elif event in _LAST_EVENTS:
            self.ended = True
            response = self.get(body, "response", dict) or {}
            if response.get("error"):
                self.feed({"error": response["error"]})
            self._read_outcome(response)

    def _read_output(self, body: Json) -> None:
        if "output" not in body:
            self.fault("the reply has no 'output'")
        for item in self.objects(body, "output"):
            channel = "reasoning" if item.get("type") == "reasoning" else "text"
            for part in [*self.objects(item, "content"), *self.objects(item, "summary")]:
                text = self.get(part, "text", str) or self.get(part, "refusal", str)
                self.say(text, channel=channel)
            self._read_call(item)

    def _read_call(self, item: Json) -> None:
        if item.get("type") == "function_call":
            name, arguments = (self.get(item, key, str) for key in ("name", "arguments"))
            self.call(len(self.choice().tool_calls), name, arguments)

    def _read_outcome(self, response: Json) -> None:
        self.require(response, id=str, model=str)
        status = self.get(response, "status", str) or "completed"
        self.choice().finish = {"completed": "stop", "incomplete": "length"}.get(status, "error")
        details = self.get(response, "incomplete_details", dict)
        if self.get(details, "reason", str) == "content_filter":
            self.choice().finish = "content_filter"
        usage = self.get(response, "usage", dict)
        self.reply.usage = Usage(
            self.get(usage, "input_tokens", int),
            self.get(usage, "output_tokens", int),
            self.get(self.get(usage, "input_tokens_details", dict), "cached_tokens", int),
            self.get(self.get(usage, "output_tokens_details", dict), "reasoning_tokens", int),
        )


class Responses(Dialect):
    path = "/v1/responses"
    reader = ResponsesReader

    def encode(self, request: Request, raw: RawPrompting) -> Json:
        items: list[Json] = []
        body: Json = {"model": request.model, "input": items, "stream": request.stream}
        for turn in request.turns:
            plain = all(isinstance(piece, str) for piece in turn.pieces)
            content = turn.text if plain else list(map(_part, turn.pieces))
            if turn.role == "tool":
                call = {"call_id": neutral.TOOL_CALL_ID}
                items.append({"role": "assistant", "content": neutral.TOOL_CALL_TEXT})
                items.append(
                    {"type": "function_call", "name": neutral.TOOL_NAME, "arguments": "{}", **call}
                )
                items.append({"type": "function_call_output", "output": content, **call})
                body["tools"] = [{"type": "function", **TOOL["function"]}]
                body["tool_choice"] = "none"
            else:
                items.append({"role": turn.role, "content": content})
        return body | renamed(request.options, _OPTIONS)


def _part(piece: Piece) -> Json:
    if isinstance(piece, str):
        return {"type": "input_text", "text": piece}
    if isinstance(piece, Verbatim):
        return piece.part
    if piece.kind == "video":
        raise NotExpressibleError("the Responses API has no video part")
    return {
        "type": "input_image",
        "image_url": piece.asset.location(),
        "detail": piece.detail or "auto",
    }
