"""llama.cpp's `/completion`, in its current and its old form, and the template for it."""

import re
from collections.abc import Iterator

from vlm_conform.simulator.apis.base import Api, field, optional, renamed
from vlm_conform.simulator.job import Answer, Attachment, HttpError, Job, Json, Message, Token

_TURN = re.compile(r"<\|im_start\|>(\w+)\n(.*?)<\|im_end\|>", re.S)
_NUMBERED_MARKER = re.compile(r"\[img-(\d+)\]")


def apply_template(messages: tuple[Message, ...], marker: str) -> str:
    def turn(message: Message) -> str:
        content = "".join(part if isinstance(part, str) else marker for part in message.parts)
        return f"<|im_start|>{message.role}\n{content}<|im_end|>\n"

    return "".join(map(turn, messages)) + "<|im_start|>assistant\n"


class Completion(Api):
    route = "/completion"

    def job(self) -> Job:
        text, images = self._prompt()
        marker = self.setup.media_marker
        turns = _TURN.findall(text)
        templated = bool(turns) or "ASSISTANT:" in text
        turns = turns or [("user", text)]
        if images and sum(content.count(marker) for _, content in turns) != len(images):
            raise HttpError(400, "Failed to tokenize prompt: each image needs one marker")
        messages = []
        for role, content in turns:
            first, *rest = content.split(marker) if images else [content]
            parts: list[str | Attachment] = [first]
            for after in rest:
                parts += [Attachment("image", str(images.pop(0))), after]
            messages.append(Message(role, tuple(filter(None, parts))))
        options = renamed(self.body, {"n_predict": "max_tokens"})
        if options.get("max_tokens") == -1:
            del options["max_tokens"]
        stream = bool(self.body.get("stream"))
        return Job(self.route, None, tuple(messages), options, stream, templated)

    def whole(self, answer: Answer) -> Json:
        return _ending(answer) | {"content": answer.choices[0].said()}

    def events(self, answer: Answer, tokens: Iterator[Token]) -> Iterator[Json]:
        for token in tokens:
            yield {"content": token.text if token.channel == "text" else "", "stop": False}
        yield _ending(answer)

    def _prompt(self) -> tuple[str, list[object]]:
        if isinstance(prompt := self.body.get("prompt"), dict):
            images = optional(prompt, "multimodal_data", list) or []
            return field(prompt, "prompt_string", str), list(images)
        text = field(self.body, "prompt", str)
        numbered = {
            str(field(entry, "id", int)): field(entry, "data", str)
            for entry in optional(self.body, "image_data", list) or ()
        }
        if not numbered:
            return text, []
        images = [numbered[name] for name in _NUMBERED_MARKER.findall(text) if name in numbered]
        return _NUMBERED_MARKER.sub(lambda _: self.setup.media_marker, text), images


def _ending(answer: Answer) -> Json:
    return {
        "content": "",
        "model": answer.model,
        "stop": True,
        "stop_type": "limit" if answer.choices[0].finish == "length" else "eos",
        "tokens_evaluated": answer.prompt_tokens,
        "tokens_predicted": answer.completion_tokens,
        "timings": {"cache_n": answer.cached_tokens},
    }
