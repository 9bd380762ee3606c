"""Ollama's native routes."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime

from vlm_conform.simulator.apis.base import Api, field, optional, renamed
from vlm_conform.simulator.job import Answer, Attachment, HttpError, Job, Json, Message, Token


class OllamaChat(Api):
    route = "/api/chat"
    stream_type = "application/x-ndjson"
    keep_alive = "\n"

    def job(self) -> Job:
        options = optional(self.body, "options", dict) or {}
        return Job(
            self.route,
            optional(self.body, "model", str),
            self.messages(),
            renamed(options, {"num_predict": "max_tokens"}),
            self.body.get("stream") is not False,
        )

    def messages(self) -> tuple[Message, ...]:
        return tuple(
            _message(field(message, "role", str), message, "content")
            for message in field(self.body, "messages", list)
        )

    def saying(self, text: str, thought: str) -> Json:
        return {"message": {"role": "assistant", "content": text, "thinking": thought}}

    def whole(self, answer: Answer) -> Json:
        choice = answer.choices[0]
        return self._line(answer, choice.said(), choice.said("thinking")) | _ending(answer)

    def events(self, answer: Answer, tokens: Iterator[Token]) -> Iterator[Json]:
        for token in tokens:
            said = ("", token.text) if token.channel == "thinking" else (token.text, "")
            yield self._line(answer, *said)
        yield self._line(answer, "", "") | _ending(answer)

    def framed(self, event: Json) -> str:
        return json.dumps(event) + "\n"

    @staticmethod
    def error(error: HttpError) -> Json:
        return {"error": error.message}

    def _line(self, answer: Answer, text: str, thought: str) -> Json:
        created = datetime.fromtimestamp(self.created, UTC).isoformat()
        envelope = {"model": answer.model, "created_at": created, "done": False}
        return envelope | self.saying(text, thought)


class OllamaGenerate(OllamaChat):
    route = "/api/generate"

    def messages(self) -> tuple[Message, ...]:
        system = optional(self.body, "system", str)
        earlier = [Message("system", (system,))] if system else []
        return (*earlier, _message("user", self.body, "prompt"))

    def saying(self, text: str, thought: str) -> Json:
        return {"response": text, "thinking": thought}


def _message(role: str, holder: Json, text_field: str) -> Message:
    images = [Attachment("image", str(data)) for data in optional(holder, "images", list) or ()]
    return Message(role, (*images, optional(holder, text_field, str) or ""))


def _ending(answer: Answer) -> Json:
    return {
        "done": True,
        "done_reason": answer.choices[0].finish,
        "prompt_eval_count": answer.prompt_tokens,
        "eval_count": answer.completion_tokens,
    }
