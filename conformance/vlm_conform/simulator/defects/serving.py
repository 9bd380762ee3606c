"""Faults that outlive their request, or pass from one request to another."""

from dataclasses import replace
from typing import Any

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.model.prompt import Prompt

# Long enough for requests that were sent together to meet.
_BATCH_WINDOW = 0.15


class OverflowWedges(Engine):
    """A prompt beyond the context gets no answer, and nor does any later request."""

    def fitted(self, prompt: Prompt) -> Prompt:
        if prompt.tokens >= self.setup.context_length:
            self.machine.memory[OverflowWedges] = True
        if OverflowWedges in self.machine.memory:
            self.hang()
        return super().fitted(prompt)


class SlotLeak(Engine):
    """A request whose client hangs up keeps its slot and its share of the KV cache."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # An instant answer would be over before anyone could hang up.
        self.setup = replace(self.setup, token_latency=max(self.setup.token_latency, 0.005))

    def release(self, *, abandoned: bool) -> None:
        if not abandoned:
            super().release(abandoned=abandoned)


class CrossTalk(Engine):
    """Requests that are prefilled together all get the images of the first."""

    def prefill(self, prompt: Prompt) -> Prompt:
        batch: dict[int, Prompt] = self.machine.memory.setdefault(CrossTalk, {})
        with self.machine.lock:
            batch[self.answer.number] = prompt
            first = next((other for other in batch.values() if other.sights), prompt)
        try:
            self.wait(_BATCH_WINDOW)
        finally:
            with self.machine.lock:
                del batch[self.answer.number]
        return super().prefill(prompt.showing(first.sights))
