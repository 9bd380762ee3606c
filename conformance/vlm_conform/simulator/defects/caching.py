"""Caches whose keys leave something out."""

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.model.prompt import Prompt


class StaleCache(Engine):
    """The prefix cache is keyed on the text, so a known prompt gets its earlier images."""

    def prefill(self, prompt: Prompt) -> Prompt:
        if self.uses_cache:
            key = (StaleCache, self.salt, prompt.text, len(prompt.sights))
            prompt = self.machine.memory.setdefault(key, prompt)
        return super().prefill(prompt)
