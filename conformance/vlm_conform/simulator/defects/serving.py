"""Faults that outlive their request, or pass from one request to another."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.model.prompt import Prompt

# An instant server never has two requests in flight, nor one whose client can hang up midway.
_LEAST_LATENCY = 0.15
_LEAST_TOKEN_LATENCY = 0.005
_SOUND_TOKENS = 24


class OverflowWedges(Engine):
    """A prompt beyond the context gets no answer, and nor does any later request."""

    def fitted(self, prompt: Prompt) -> Prompt:
        if prompt.tokens >= self.setup.context_length:
            self.machine.memory[OverflowWedges] = True
        if OverflowWedges in self.machine.memory:
            self.hang()
        return super().fitted(prompt)


class _SlowDecode(Engine):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        token_latency = max(self.setup.token_latency, _LEAST_TOKEN_LATENCY)
        self.setup = replace(self.setup, token_latency=token_latency)


class SlotLeak(_SlowDecode):
    """A request whose client hangs up keeps its slot and its share of the KV cache."""

    def release(self, *, abandoned: bool) -> None:
        if not abandoned:
            super().release(abandoned=abandoned)


class _SlowPrefill(Engine):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.setup = replace(self.setup, latency=max(self.setup.latency, _LEAST_LATENCY))

    @contextmanager
    def batched(self, prompt: Prompt) -> Iterator[list[Prompt]]:
        """The prompts that were already being prefilled when this one joined them."""
        with self.machine.lock:
            batch: dict[int, Prompt] = self.machine.memory.setdefault(_SlowPrefill, {})
            ahead = [other for number, other in batch.items() if number != self.answer.number]
            batch[self.answer.number] = prompt
        try:
            yield ahead
        finally:
            with self.machine.lock:
                batch.pop(self.answer.number, None)


class CrossTalk(_SlowPrefill):
    """Requests that are prefilled together all get the images of the first."""

    def prefill(self, prompt: Prompt) -> Prompt:
        with self.batched(prompt) as ahead:
            sights = next((other.sights for other in ahead if other.sights), prompt.sights)
            return super().prefill(Prompt((*sights, prompt.text), prompt.question))


class EncoderRace(_SlowPrefill):
    """An image that another request is still encoding counts as cached, and is read as empty."""

    def prefill(self, prompt: Prompt) -> Prompt:
        with self.batched(prompt) as ahead:
            unfinished = {sight for other in ahead for sight in other.sights}
            ready = [sight for sight in prompt.sights if sight not in unfinished]
            return super().prefill(prompt.showing(ready))


class CollapsesUnderLoad(_SlowPrefill):
    """In a batch, an answer starts well and then turns into one repeated word."""

    _crowded = False

    def prefill(self, prompt: Prompt) -> Prompt:
        with self.batched(prompt) as ahead:
            self._crowded = bool(ahead)
            return super().prefill(prompt)

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        for position, token in enumerate(super().speak(prompt, index)):
            yield " the" if self._crowded and position >= _SOUND_TOKENS else token


class KvDeadlock(_SlowPrefill):
    """Requests that overfill the KV cache together each wait for the others to free it."""

    def prefill(self, prompt: Prompt) -> Prompt:
        prompt = super().prefill(prompt)
        while self.machine.kv_usage >= 1:
            self.machine.log("update_slots : failed to find free space in the KV cache")
            self.caller.keep_alive()
            self.wait(0.2)
        return prompt
