"""Ollama's native routes."""

import json

from vlm_conform.dialects import neutral
from vlm_conform.dialects.base import Dialect, Json, RawPrompting, Reader, inline_image, renamed
from vlm_conform.dialects.chat import TOOL
from vlm_conform.dialects.neutral import NotExpressibleError, Request, Turn, Usage

_OPTIONS = {"max_tokens": "num_predict", "max_completion_tokens": "num_predict"}
_TOP_LEVEL = ("tools", "format", "think", "truncate", "keep_alive")


class OllamaReader(Reader):
    def read(self, body: Json) -> None:
        self.require(body, model=str, done=bool)
        if "message" not in body and "response" not in body and not self.streamed:
            self.fault("the reply has neither 'message' nor 'response'")
        message = self.get(body, "message", dict) or body
        self.say(self.get(message, "thinking", str), channel="reasoning")
        self.say(self.get(message, "content", str) or self.get(body, "response", str))
        for call in self.objects(message, "tool_calls"):
            function = self.get(call, "function", dict)
            arguments = json.dumps(self.get(function, "arguments", dict))
            self.call(len(self.choice().tool_calls), self.get(function, "name", str), arguments)
        if self.get(body, "done", bool):
            self.ended = True
            self.choice().finish = self.get(body, "done_reason", str) or "stop"
            self.reply.usage = Usage(
                self.get(body, "prompt_eval_count", int), self.get(body, "eval_count", int)
            )


class OllamaChat(Dialect):
    path = "/api/chat"
    reader = OllamaReader
    line_delimited = True

    def encode(self, request: Request, raw: RawPrompting) -> Json:
        turns: list[Json] = []
        body = _envelope(request) | {"messages": turns}
        for turn in request.turns:
            if turn.role == "tool":
                call = {"function": {"name": neutral.TOOL_NAME, "arguments": {}}}
                turns.append({"role": "assistant", "content": "", "tool_calls": [call]})
                body["tools"] = [TOOL]
            turns.append({"role": turn.role, "content": turn.text} | _images(turn))
        return body


class OllamaGenerate(OllamaChat):
    path = "/api/generate"

    def encode(self, request: Request, raw: RawPrompting) -> Json:
        *earlier, last = request.turns
        if any(turn.role != "system" or _images(turn) for turn in earlier):
            raise NotExpressibleError("/api/generate takes one turn")
        system = {"system": "\n".join(turn.text for turn in earlier)} if earlier else {}
        return _envelope(request) | {"prompt": last.text} | system | _images(last)


def _envelope(request: Request) -> Json:
    options = renamed(request.options, _OPTIONS)
    top_level = {name: options.pop(name) for name in _TOP_LEVEL if name in options}
    return {"model": request.model, "stream": request.stream, "options": options, **top_level}


def _images(turn: Turn) -> Json:
    images = [inline_image(piece) for piece in turn.pieces if not isinstance(piece, str)]
    return {"images": images} if images else {}
