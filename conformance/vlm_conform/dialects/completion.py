"""llama.cpp's `/completion`, which applies no chat template."""

from vlm_conform.dialects.base import Dialect, Json, RawPrompting, Reader, inline_image, renamed
from vlm_conform.dialects.chat import messages
from vlm_conform.dialects.neutral import Request, Turn, Usage

_OPTIONS = {"max_tokens": "n_predict", "max_completion_tokens": "n_predict"}
_FIRST_IMAGE_ID = 10


class CompletionReader(Reader):
    def read(self, body: Json) -> None:
        if "content" not in body and not self.streamed:
            self.fault("the reply has no 'content'")
        self.say(self.get(body, "content", str))
        if self.get(body, "stop", bool) or not self.streamed:
            self.ended = True
            capped = body.get("stop_type") == "limit" or body.get("stopped_limit") is True
            self.choice().finish = "length" if capped else "stop"
            self.reply.usage = Usage(
                self.get(body, "tokens_evaluated", int),
                self.get(body, "tokens_predicted", int),
                self.get(self.get(body, "timings", dict), "cache_n", int),
            )


class Completion(Dialect):
    """The current form: one marker in the prompt for each entry of `multimodal_data`."""

    path = "/completion"
    reader = CompletionReader

    def encode(self, request: Request, raw: RawPrompting) -> Json:
        pieces = (piece for turn in request.turns for piece in turn.pieces)
        images = [inline_image(piece) for piece in pieces if not isinstance(piece, str)]
        body: Json = {"model": request.model, "stream": request.stream}
        if request.bare:
            prompt = "".join(_marked(turn, raw.marker) for turn in request.turns)
        elif templated := raw.apply_template(
            {"model": request.model, "messages": messages(request.turns)}
        ):
            prompt = templated
        else:
            # Builds without /apply-template date from LLaVA, whose template this is.
            lines = [
                f"{turn.role.upper()}: {_marked(turn, raw.marker)}\n" for turn in request.turns
            ]
            prompt = "".join(lines) + "ASSISTANT:"
            body["stop"] = ["USER:"]
        return (
            body
            | self.prompt_fields(prompt, images, raw.marker)
            | renamed(request.options, _OPTIONS)
        )

    def prompt_fields(self, prompt: str, images: list[str], marker: str) -> Json:
        return {
            "prompt": {"prompt_string": prompt, "multimodal_data": images} if images else prompt
        }


class LegacyCompletion(Completion):
    """The old form: `[img-10]` in the prompt, and the picture in `image_data`."""

    def prompt_fields(self, prompt: str, images: list[str], marker: str) -> Json:
        numbered = list(enumerate(images, _FIRST_IMAGE_ID))
        for number, _ in numbered:
            prompt = prompt.replace(marker, f"[img-{number}]", 1)
        return {
            "prompt": prompt,
            "image_data": [{"id": number, "data": data} for number, data in numbered],
        }


def _marked(turn: Turn, marker: str) -> str:
    return "".join(piece if isinstance(piece, str) else marker for piece in turn.pieces)
