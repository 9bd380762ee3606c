"""Faults in putting messages together into a prompt."""

import itertools
from collections.abc import Callable, Iterable

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import Attachment, HttpError, Message
from vlm_conform.simulator.model.prompt import Prompt, tokenize

_MARKERS = (
    "<image>", "<|image|>", "<|image_1|>", "<|image_pad|>", "<start_of_image>", "<IMG_CONTEXT>",
    "[IMG]", "<|begin_of_image|>", "<__media__>", "[img-",
)  # fmt: skip


def _images_only_in(
    messages: tuple[Message, ...], keeps: Callable[[Message], bool]
) -> tuple[Message, ...]:
    return tuple(one if keeps(one) else Message(one.role, (one.text,)) for one in messages)


class OnlyUserImages(Engine):
    """System messages and tool results are flattened to their text."""

    def messages(self) -> tuple[Message, ...]:
        return _images_only_in(super().messages(), lambda message: message.role == "user")


class HistoryImagesDropped(Engine):
    """Only the last message keeps its images."""

    def messages(self) -> tuple[Message, ...]:
        messages = super().messages()
        return _images_only_in(messages, lambda message: message is messages[-1])


class LaterImagesDropped(Engine):
    """The template places images in the first message only, even if that is a system prompt."""

    def messages(self) -> tuple[Message, ...]:
        messages = super().messages()
        return _images_only_in(messages, lambda message: message is messages[0])


class OtherRoutesDropImages(Engine):
    """Other APIs are translated to Chat Completions, and lose their images on the way."""

    def messages(self) -> tuple[Message, ...]:
        native = self.job.route == "/v1/chat/completions"
        return _images_only_in(super().messages(), lambda _: native)


class StreamDropsImages(Engine):
    """Streaming has a code path of its own, which passes on the text alone."""

    def messages(self) -> tuple[Message, ...]:
        return _images_only_in(super().messages(), lambda _: not self.job.stream)


class ImagesHoisted(Engine):
    """A message's images are all moved ahead of its text."""

    def messages(self) -> tuple[Message, ...]:
        return tuple(Message(one.role, (*one.attachments, one.text)) for one in super().messages())


class ImagesReversed(Engine):
    """A message's images are taken from a stack, so they fill their places backwards."""

    def messages(self) -> tuple[Message, ...]:
        def backwards(message: Message) -> Message:
            stack = message.attachments
            parts = (stack.pop() if isinstance(p, Attachment) else p for p in message.parts)
            return Message(message.role, tuple(parts))

        return tuple(map(backwards, super().messages()))


class OnlyFirstImage(Engine):
    """Every image after the first is dropped."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        prompt = super().prompt(messages)
        return prompt.showing(prompt.sights[:1])


class OnlyLastImage(Engine):
    """Each image overwrites the one before it."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        prompt = super().prompt(messages)
        return prompt.showing(prompt.sights[-1:])


class OnlyFirstFewImages(Engine):
    """Images past a limit of three are dropped, where the request should be refused."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        prompt = super().prompt(messages)
        return prompt.showing(prompt.sights[:3])


class OldTurnsImageReused(Engine):
    """A conversation is cached with its first image, which then fills the later turns' places."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        prompt = super().prompt(messages)
        if sum(bool(message.attachments) for message in messages) < 2:
            return prompt
        return prompt.showing(prompt.sights[:1] * len(prompt.sights))


class SameSizeImagesMerged(Engine):
    """Neighbouring images of one size are taken for frames of a clip, and only one is kept."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        prompt = super().prompt(messages)
        runs = itertools.groupby(prompt.sights, lambda sight: sight.size)
        return prompt.showing([next(run) for _, run in runs])


class TypedMarkerCounted(Engine):
    """A marker in the text counts as a place for an image, and none is left for it: HTTP 400."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        if any(marker in self.job.text for marker in (*_MARKERS, self.setup.media_marker)):
            raise HttpError(400, "Found more placeholders in input prompt than multimodal items")
        return super().prompt(messages)


class TextRequired(Engine):
    """The template reads a message's text part without checking that there is one: HTTP 500."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        if any(message.attachments and not message.text for message in messages):
            raise HttpError(500, "IndexError: list index out of range")
        return super().prompt(messages)


class TextSkipsTemplate(Engine):
    """Only the image processor applies the template, so plain text goes in bare and floods."""

    def prompt_tokens(self, prompt: Prompt) -> int:
        return super().prompt_tokens(prompt) if prompt.sights else len(tokenize(prompt.text))

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        return super().speak(prompt, index) if prompt.sights else itertools.repeat("<h3>", 600)


class OverflowTruncated(Engine):
    """A prompt beyond the context is cut down to its question, without a word."""

    def fitted(self, prompt: Prompt) -> Prompt:
        if prompt.tokens < self.setup.context_length:
            return prompt
        return Prompt((prompt.question[-200:],), prompt.question[-200:])
