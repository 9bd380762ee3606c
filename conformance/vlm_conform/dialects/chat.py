"""OpenAI Chat Completions."""

from vlm_conform.dialects import neutral
from vlm_conform.dialects.base import Dialect, Json, RawPrompting, Reader
from vlm_conform.dialects.neutral import Piece, Request, Turn, Usage, Verbatim

_FINISH_REASONS = {"stop", "length", "tool_calls", "content_filter", "function_call"}
TOOL: Json = {
    "type": "function",
    "function": {
        "name": neutral.TOOL_NAME,
        "description": neutral.TOOL_DESCRIPTION,
        "parameters": neutral.TOOL_PARAMETERS,
    },
}


class ChatReader(Reader):
    _id: object = None

    def read(self, body: Json) -> None:
        self._check_envelope(body)
        for position, entry in enumerate(self.objects(body, "choices")):
            index = self.get(entry, "index", int)
            self._read_choice(entry, position if index is None else index)
        if usage := self.get(body, "usage", dict):
            self.require(usage, prompt_tokens=int, completion_tokens=int, total_tokens=int)
            self.reply.usage = Usage(
                self.get(usage, "prompt_tokens", int),
                self.get(usage, "completion_tokens", int),
                self.get(self.get(usage, "prompt_tokens_details", dict), "cached_tokens", int),
                self.get(
                    self.get(usage, "completion_tokens_details", dict), "reasoning_tokens", int
                ),
            )

    def check_complete(self) -> None:
        super().check_complete()
        if self.streamed and not self.ended:
            self.blemish("the stream ended without 'data: [DONE]'")

    def _check_envelope(self, body: Json) -> None:
        self.require(body, id=str, created=int, model=str, choices=list)
        expected = "chat.completion.chunk" if self.streamed else "chat.completion"
        if body.get("object") != expected:
            self.blemish(f"'object' is not '{expected}'")
        if isinstance(self._id, str) and self._id != body.get("id"):
            self.blemish("'id' changes within one stream")
        self._id = body.get("id")

    def _read_choice(self, entry: Json, index: int) -> None:
        self.require(entry, index=int)
        message = self.get(entry, "delta" if self.streamed else "message", dict)
        if not self.streamed and message is None:
            self.fault("a choice has no 'message'")
        elif message and not self.streamed and message.get("role") != "assistant":
            self.blemish("the message's 'role' is not 'assistant'")
        thought = self.get(message, "reasoning_content", str) or self.get(message, "reasoning", str)
        self.say(thought, index, "reasoning")
        self.say(self.get(message, "content", str) or self.get(message, "refusal", str), index)
        for position, call in enumerate(self.objects(message, "tool_calls")):
            function = self.get(call, "function", dict)
            name, arguments = (self.get(function, key, str) for key in ("name", "arguments"))
            given = self.get(call, "index", int)
            self.call(position if given is None else given, name, arguments, index)
        choice = self.choice(index)
        tokens = self.objects(self.get(entry, "logprobs", dict), "content")
        values = (token.get("logprob") for token in tokens)
        choice.logprobs += [value if type(value) in (int, float) else None for value in values]
        if finish := self.get(entry, "finish_reason", str):
            choice.finish = finish
            if finish not in _FINISH_REASONS:
                self.blemish(f"'finish_reason' is none of {', '.join(sorted(_FINISH_REASONS))}")


class Chat(Dialect):
    path = "/v1/chat/completions"
    reader = ChatReader

    def encode(self, request: Request, raw: RawPrompting) -> Json:
        body: Json = {"model": request.model, "messages": messages(request.turns)}
        if any(turn.role == "tool" for turn in request.turns):
            # "none" asks for an answer, not another call, and needs no tool parser on the server.
            body |= {"tools": [TOOL], "tool_choice": "none"}
        # Some servers stream unless told not to.
        return body | {"stream": request.stream, **request.options}


def messages(turns: tuple[Turn, ...]) -> list[Json]:
    encoded: list[Json] = []
    for turn in turns:
        plain = all(isinstance(piece, str) for piece in turn.pieces)
        message = {
            "role": turn.role,
            "content": turn.text if plain else list(map(_part, turn.pieces)),
        }
        if turn.role == "tool":
            function = {"name": neutral.TOOL_NAME, "arguments": "{}"}
            call = {"id": neutral.TOOL_CALL_ID, "type": "function", "function": function}
            encoded.append(
                {"role": "assistant", "content": neutral.TOOL_CALL_TEXT, "tool_calls": [call]}
            )
            message["tool_call_id"] = neutral.TOOL_CALL_ID
        encoded.append(message)
    return encoded


def _part(piece: Piece) -> Json:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    if isinstance(piece, Verbatim):
        return piece.part
    source = {"url": piece.asset.location()} | ({"detail": piece.detail} if piece.detail else {})
    part: Json = {"type": f"{piece.kind}_url", f"{piece.kind}_url": source}
    return part | ({"uuid": piece.uuid} if piece.uuid else {})
