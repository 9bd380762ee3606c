"""Anthropic Messages."""

import json

from vlm_conform.dialects import neutral
from vlm_conform.dialects.base import Dialect, Json, RawPrompting, Reader, renamed
from vlm_conform.dialects.neutral import NotExpressibleError, Piece, Request, Verbatim

_OPTIONS = {"max_completion_tokens": "max_tokens", "stop": "stop_sequences"}
_FINISHES = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
# The API has no request without a cap.
_LARGE_CAP = 1024


class MessagesReader(Reader):
    def read(self, body: Json) -> None:
        if not self.streamed:
            self.require(body, id=str, model=str)
            if "content" not in body:
                self.fault("the reply has no 'content'")
            for position, block in enumerate(self.objects(body, "content")):
                self._read_block(block, position)
            self._read_stop(body)
            self._read_usage(body)
            return
        position = self.get(body, "index", int) or 0
        delta = self.get(body, "delta", dict) or {}
        self._read_block(self.get(body, "content_block", dict) or delta, position)
        self._read_stop(delta)
        self._read_usage(self.get(body, "message", dict) or body)
        self.ended = body.get("type") == "message_stop"

    def _read_block(self, block: Json, position: int) -> None:
        self.say(self.get(block, "text", str))
        self.say(self.get(block, "thinking", str), channel="reasoning")
        if block.get("type") in ("tool_use", "input_json_delta"):
            given = self.get(block, "input", dict)
            arguments = self.get(block, "partial_json", str) if self.streamed else json.dumps(given)
            self.call(position, self.get(block, "name", str), arguments)

    def _read_stop(self, body: Json) -> None:
        if reason := self.get(body, "stop_reason", str):
            self.choice().finish = _FINISHES.get(reason, reason)

    def _read_usage(self, body: Json) -> None:
        usage, counts = self.reply.usage, self.get(body, "usage", dict)
        usage.completion = self.get(counts, "output_tokens", int) or usage.completion
        uncached = self.get(counts, "input_tokens", int)
        cached = self.get(counts, "cache_read_input_tokens", int)
        stored = self.get(counts, "cache_creation_input_tokens", int)
        # A stream reports usage at its start and at its end, and either may hold mere zeros.
        if uncached is not None and (uncached or cached or usage.prompt is None):
            usage.cached = usage.cached if cached is None else cached
            usage.prompt = uncached + (usage.cached or 0) + (stored or 0)


class Messages(Dialect):
    path = "/v1/messages"
    reader = MessagesReader

    def encode(self, request: Request, raw: RawPrompting) -> Json:
        turns: list[Json] = []
        body: Json = {
            "model": request.model,
            "messages": turns,
            "stream": request.stream,
            "max_tokens": _LARGE_CAP,
        }
        for turn in request.turns:
            blocks = list(map(_block, turn.pieces))
            if turn.role == "system":
                body["system"] = body.get("system", []) + blocks
            elif turn.role == "tool":
                call = {
                    "type": "tool_use",
                    "id": neutral.TOOL_CALL_ID,
                    "name": neutral.TOOL_NAME,
                    "input": {},
                }
                result = {
                    "type": "tool_result",
                    "tool_use_id": neutral.TOOL_CALL_ID,
                    "content": blocks,
                }
                turns += [
                    {"role": "assistant", "content": [_block(neutral.TOOL_CALL_TEXT), call]},
                    {"role": "user", "content": [result]},
                ]
                tool = {"name": neutral.TOOL_NAME, "description": neutral.TOOL_DESCRIPTION}
                body["tools"] = [tool | {"input_schema": neutral.TOOL_PARAMETERS}]
                body["tool_choice"] = {"type": "none"}
            else:
                turns.append({"role": turn.role, "content": blocks})
        return body | renamed(request.options, _OPTIONS)


def _block(piece: Piece) -> Json:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    if isinstance(piece, Verbatim):
        return piece.part
    if piece.kind == "video":
        raise NotExpressibleError("the Messages API has no video block")
    asset = piece.asset
    if asset.url:
        return {"type": "image", "source": {"type": "url", "url": asset.url}}
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": asset.mime, "data": asset.base64()},
    }
