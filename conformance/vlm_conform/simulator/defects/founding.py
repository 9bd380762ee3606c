"""The five founding failures, and their close relatives."""

import itertools
import random
from collections.abc import Iterable, Iterator

from PIL import Image

from vlm_conform.simulator.apis.chat import Chat
from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import HttpError, Message, Token
from vlm_conform.simulator.model.prompt import Prompt

_PLACEHOLDER = "<|image|>"
_FRAMES_IN_A_BATCH = 8
_TOKENS_UNTIL_OUT_OF_MEMORY = 400
_SOUP = "the of , and . to 1 in a 0 ( is - 2 for ) that : on 3 with ; as 9 by it 5 at"


class PrefixCacheBreaksImages(Engine):
    """A cached prefix that covers an image leaves no placeholders for it: HTTP 400."""

    def prefill(self, prompt: Prompt) -> Prompt:
        if self.hits_an_image(prompt):
            tokens = prompt.sights[0].tokens
            raise HttpError(
                400, f"Attempted to assign 1 x {tokens} = {tokens} image tokens to 0 placeholders"
            )
        return super().prefill(prompt)


class FramesAsEmbeddings(Engine):
    """Many frames, or images with processor options, are taken for embeddings: HTTP 500."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        images = sum(part.kind == "image" for part in self.job.attachments)
        if images > _FRAMES_IN_A_BATCH or (images and self.job.options.get("mm_processor_kwargs")):
            raise HttpError(500, "In correct type of image_embeds. Got type: <class 'list'>")
        return super().prompt(messages)


class _BreaksOnOtherShapes(Engine):
    """Only the example's shape, a square, was ever tried."""

    def is_broken_by(self, prompt: Prompt) -> bool:
        return any(width != height for width, height in (sight.size for sight in prompt.sights))


class UnkFlood(_BreaksOnOtherShapes):
    """A picture that is not square gives `<unk>` until the cap, or until memory runs out."""

    _flooding = False

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        self._flooding = self.is_broken_by(prompt)
        return itertools.repeat("<unk>") if self._flooding else super().speak(prompt, index)

    def generate(self, prompt: Prompt) -> Iterator[Token]:
        for count, token in enumerate(super().generate(prompt)):
            if self._flooding and count >= _TOKENS_UNTIL_OUT_OF_MEMORY:
                self.answer.choices[-1].finish = "error"
                partial = None if self.job.stream else Chat({}, self.setup).whole(self.answer)
                raise HttpError(500, "CUDA_ERROR_OUT_OF_MEMORY", partial_response=partial)
            yield token


class WordSoup(_BreaksOnOtherShapes):
    """A picture that is not square gives stop words, digits and punctuation, with no loop."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        if not self.is_broken_by(prompt):
            return super().speak(prompt, index)
        return soup(prompt)


class BarePromptFlood(Engine):
    """A raw prompt without the chat template gives a flood of `<h3>`."""

    def lacks_template(self) -> bool:
        return not self.job.templated

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        if prompt.sights and self.lacks_template():
            return itertools.repeat("<h3>", 600)
        return super().speak(prompt, index)


class NoChatTemplate(BarePromptFlood):
    """The chat routes apply no template either, so every image gives a flood of `<h3>`."""

    def lacks_template(self) -> bool:
        return self.job.route != "/completion" or super().lacks_template()


class KvStall(Engine):
    """A bare prompt at temperature 0 fills the KV cache; then only keep-alives come."""

    def prefill(self, prompt: Prompt) -> Prompt:
        if self.job.templated or self.job.options.get("temperature") != 0:
            return super().prefill(prompt)
        self.hold(self.setup.context_length)
        while True:
            for batch in (256, 128, 64):
                self.machine.log(
                    "update_slots : failed to find free space in the KV cache, "
                    f"retrying with smaller n_batch = {batch}"
                )
            self.machine.log("update_slots : failed to decode the batch, n_batch = 1, ret = 1")
            self.caller.keep_alive()
            self.wait(0.2)


class PlaceholderRequired(Engine):
    """The client must type `<|image|>` for its image to be given a place."""

    def forgets_placeholder(self, message: Message) -> bool:
        return bool(message.attachments)

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        if any(map(self.forgets_placeholder, messages)) and _PLACEHOLDER not in self.job.text:
            raise HttpError(
                500,
                "The number of images in each batch [0] should be the same as the number of "
                f"images [{len(self.job.attachments)}]. Perhaps you forgot a `{_PLACEHOLDER}` tag?",
            )
        return super().prompt(messages)


class PlaceholderLostAfterText(PlaceholderRequired):
    """The placeholder is inserted only if the image comes first in its message."""

    def forgets_placeholder(self, message: Message) -> bool:
        return bool(message.attachments) and isinstance(message.parts[0], str)


class PlaceholderLostAtEnd(PlaceholderRequired):
    """The placeholder is joined to the text that follows, so an image after all text gets none."""

    def forgets_placeholder(self, message: Message) -> bool:
        return bool(message.text) and not isinstance(message.parts[-1], str)


class MimeTrusted(Engine):
    """The decoder is chosen by the declared type, not by the bytes."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        image = super().decode(data, mime)
        if mime and mime != image.get_format_mimetype():  # type: ignore[attr-defined]
            raise self.undecodable(f"the bytes are not {mime}")
        return image


class Blind(Engine):
    """Images are accepted and never reach the model."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        return super().prompt(messages).showing([])


def soup(prompt: Prompt) -> Iterator[str]:
    dice, words = random.Random(b"".join(sight.digest for sight in prompt.sights)), _SOUP.split()
    return (" " + dice.choice(words) for _ in range(600))
