"""The sequence of text and pictures that the model is given."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from vlm_conform.simulator.model.sight import Sight

_TOKEN = re.compile(r"\s*(?:\w{1,24}|[^\w\s])|\s+")
_TEMPLATE_TOKENS = 8
_BLOCK_TOKENS = 16


def tokenize(text: str) -> list[str]:
    return _TOKEN.findall(text)


@dataclass(frozen=True)
class Prompt:
    items: tuple[str | Sight, ...]
    question: str
    """The text of the user's last turn."""

    @property
    def sights(self) -> list[Sight]:
        return [item for item in self.items if isinstance(item, Sight)]

    @property
    def text(self) -> str:
        return "".join(item for item in self.items if isinstance(item, str))

    @property
    def tokens(self) -> int:
        return _TEMPLATE_TOKENS + sum(
            item.tokens if isinstance(item, Sight) else len(tokenize(item)) for item in self.items
        )

    @property
    def tokens_before_image(self) -> int:
        first = self.items.index(self.sights[0]) if self.sights else len(self.items)
        return Prompt(self.items[:first], "").tokens

    def showing(self, sights: list[Sight]) -> "Prompt":
        """The same text, with these pictures in the places of its own."""
        others = iter(sights)
        items = (next(others, None) if isinstance(item, Sight) else item for item in self.items)
        return Prompt(tuple(item for item in items if item is not None), self.question)

    def prefixes(self, salt: str) -> Iterator[tuple[bytes, int]]:
        """The hash and length of each prefix that a cache may hold."""
        chain, length = hashlib.sha1(ascii(salt).encode()), _TEMPLATE_TOKENS
        yield chain.digest(), length
        for content, tokens in self._blocks():
            chain.update(content)
            length += tokens
            yield chain.digest(), length

    def _blocks(self) -> Iterator[tuple[bytes, int]]:
        for item in self.items:
            if isinstance(item, Sight):
                yield item.digest, item.tokens
                continue
            tokens = tokenize(item)
            for start in range(0, len(tokens), _BLOCK_TOKENS):
                block = tokens[start : start + _BLOCK_TOKENS]
                yield ascii(block).encode(), len(block)
