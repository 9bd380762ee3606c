"""Faults in sampling, in obeying a request's options, and in writing the reply."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from vlm_conform.simulator.defects.founding import soup
from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import Json, Token
from vlm_conform.simulator.model.prompt import Prompt, tokenize


class CapIgnored(Engine):
    """No token cap is obeyed."""

    def cap(self) -> int | None:
        return None


class NewCapIgnored(Engine):
    """`max_tokens` is obeyed, and `max_completion_tokens` is not."""

    def cap(self) -> int | None:
        cap: int | None = self.option("max_tokens", int)
        return cap


class UncappedNeverStops(Engine):
    """Without a cap the end token is ignored, and padding follows until the context is full."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        answer = super().speak(prompt, index)
        if self.cap():
            return answer
        return itertools.chain(itertools.islice(answer, 60), itertools.repeat("<pad>"))


class StopIgnored(Engine):
    """Stop strings are not looked for."""

    def stops(self) -> list[str]:
        return []


class StopEmptiesAnswer(Engine):
    """The text is held back while it may be a stop string, and is never let go."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        return () if self.stops() else super().speak(prompt, index)


class CutReportedAsStop(Engine):
    """The finish reason is "stop", even when the cap has ended the answer."""

    def generate(self, prompt: Prompt) -> Iterator[Token]:
        yield from super().generate(prompt)
        for choice in self.answer.choices:
            choice.finish = "stop"


class ErrorAsAnswer(Engine):
    """An exception on a picture that is not square is caught, and sent as the answer."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        if any(width != height for width, height in (sight.size for sight in prompt.sights)):
            return tokenize("Request failed (CUDA out of memory).")
        return super().speak(prompt, index)


class PenaltyOverflow(Engine):
    """Penalties are applied to the image's placeholder ids too, and the logits turn to NaN."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        if prompt.sights and self.job.options.get("frequency_penalty"):
            return itertools.repeat("!")
        return super().speak(prompt, index)


class SamplerBroken(Engine):
    """Greedy decoding works, and sampling draws from the wrong distribution."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        greedy = self.job.options.get("temperature") == 0
        return super().speak(prompt, index) if greedy else soup(prompt)


class LaterChoicesBlind(Engine):
    """With `n` above 1, the image is not copied to the forked sequences."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        return super().speak(prompt.showing([]) if index else prompt, index)


class LogprobsNull(Engine):
    """Log-probabilities after an image are NaN, which the JSON writer turns into null."""

    def outgoing(self, body: Json) -> Json | None:
        for choice in body.get("choices", ()) if self.job.attachments else ():
            for entry in (choice.get("logprobs") or {}).get("content", ()):
                entry["logprob"] = None
        return super().outgoing(body)


class PromptLogprobsCrash(Engine):
    """Log-probabilities over the prompt look an image's placeholders up in the vocabulary."""

    def prefill(self, prompt: Prompt) -> Prompt:
        if prompt.sights and self.job.options.get("prompt_logprobs"):
            self.crash("token_id < n_vocab")
        return super().prefill(prompt)


class GrammarIgnored(Engine):
    """With an image, neither a JSON schema nor a forced tool call constrains the answer."""

    def tool(self) -> Json | None:
        return None if self.job.attachments else super().tool()

    def schema(self) -> Any:
        return None if self.job.attachments else super().schema()


class UsageOmitsImage(Engine):
    """The prompt's token count holds its text alone."""

    def prompt_tokens(self, prompt: Prompt) -> int:
        return len(tokenize(prompt.text))


class StreamUsageMissing(Engine):
    """`stream_options.include_usage` is ignored."""

    def outgoing(self, body: Json) -> Json | None:
        return None if body.get("choices") == [] else super().outgoing(body)


class StreamLosesFirstToken(Engine):
    """A stream's first chunk carries the role in place of its text."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        return itertools.islice(super().speak(prompt, index), int(self.job.stream), None)


class StreamBeginsEarly(Engine):
    """A stream's HTTP 200 is sent before the request is checked, so refusals come inside it."""

    def prepare(self) -> Prompt:
        self.caller.keep_alive()
        return super().prepare()


class EnvelopeIncomplete(Engine):
    """Replies lack `id` and `created`."""

    def outgoing(self, body: Json) -> Json | None:
        return super().outgoing({key: body[key] for key in body if key not in ("id", "created")})
