"""Finds text that is said twice word by word, as a stream that sends each piece twice gives it."""

import re
from collections.abc import Iterable, Iterator
from operator import eq

from vlm_conform.judge.garbage.finding import Garbage, quote

# People stammer on a word or two, and a chant doubles the same few.
_DIFFERENT_WORDS = 7

_DOUBLED_WORDS = re.compile(rf"(?<!\S)(?:([^\W\d_]{{1,20}}) \1(?: |$)){{{_DIFFERENT_WORDS},40}}")


def find_echoes(text: str, prose: Iterable[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    for start, end in prose:
        said = text[start:end].split()
        # Counting is several times as fast as searching.
        if sum(map(eq, said, said[1:])) < _DIFFERENT_WORDS:
            continue
        for found in _DOUBLED_WORDS.finditer(text, start, end):
            words = {word for word in found[0].split() if len(word) > 2}
            if len(words) >= _DIFFERENT_WORDS - 2 and found[0].strip() not in prompt:
                yield Garbage("loop", f"each word comes twice: {quote(found[0])}", *found.span())
