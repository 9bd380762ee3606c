"""Imitates a broken model's tokens. Real ones are too slow to make by the thousand."""

import importlib
import random
import string
from collections.abc import Iterator
from typing import Any

from vlm_conform.judge.garbage.lexicon import entries

# Not installed where the type checker runs.
tokenizers: Any = importlib.import_module("tokenizers")

# Each with how often it is used. The last has many scripts.
VOCABULARIES = {
    "HuggingFaceTB/SmolVLM-256M-Instruct": 6,
    "openai-community/gpt2": 3,
    "FacebookAI/xlm-roberta-base": 1,
}
TOKENS = range(16, 65)
_COMMON_TOKENS, _SPOILT_WORDS = 20_000, 24
_MARKS = (",", ",", ".", ".", " (", ")", " -", "-", ":", "\n", " ", "  ", ' "', "?", "1", "0", "2")


def _vocabulary(name: str) -> list[str]:
    """The tokens as text, commonest first, as tokenizers happen to order them."""
    tokenizer = tokenizers.Tokenizer.from_pretrained(name)
    anchor = tokenizer.encode("a", add_special_tokens=False).ids
    tokens = tokenizer.decode_batch([[*anchor, n] for n in range(tokenizer.get_vocab_size())])
    return [token[1:] for token in tokens if token[1:]]


def _tokens(draw: random.Random, vocabulary: list[str], plain: list[str]) -> list[str]:
    """Heat draws from the whole vocabulary. Damaged weights get stuck on a few favourites."""
    skew = draw.choice((1, 1, 1.5, 2, 3, 5))
    plainness = draw.choice((0, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1))

    def fresh() -> str:
        if draw.random() < plainness:
            return draw.choice(plain)
        return vocabulary[int(len(vocabulary) * draw.random() ** skew)]

    length = draw.choice(TOKENS)
    if draw.random() < 0.35:
        return [fresh() for _ in range(length)]
    favourites = [fresh() for _ in range(draw.randint(3, 16))]
    weights = [draw.expovariate(1) for _ in favourites]
    novelty, stutter, habit = draw.uniform(0, 0.7), draw.uniform(0, 0.25), draw.uniform(0, 0.5)
    tokens, followers = [fresh()], dict[str, str]()
    while len(tokens) < length:
        last = tokens[-1]
        if draw.random() < stutter:
            token = last
        elif last in followers and draw.random() < habit:
            token = followers[last]
        else:
            token = fresh() if draw.random() < novelty else draw.choices(favourites, weights)[0]
        followers[last] = token
        tokens.append(token)
    return tokens


def _spoilt(draw: random.Random, prose: str, vocabulary: list[str]) -> str:
    """Mild damage leaves shreds of grammar between the wrong tokens."""
    words, wrong = [f" {word}" for word in prose.split()[:40]], draw.uniform(0.45, 0.7)
    skew = draw.choice((1, 2, 3))
    return "".join(
        word if draw.random() > wrong else vocabulary[int(len(vocabulary) * draw.random() ** skew)]
        for word in words
    )


def _mashed(draw: random.Random) -> str:
    """What a vocabulary of single bytes gives."""
    alphabet = draw.choice((string.ascii_lowercase, string.ascii_letters, string.printable[:94]))
    words = (draw.choices(alphabet, k=draw.randint(1, 9)) for _ in range(draw.randint(10, 36)))
    return " ".join(map("".join, words))


def _sorts_of_token(vocabulary: list[str]) -> list[list[str]]:
    """A broken model often favours one sort: marks, capitals, short tokens or word endings."""
    common = [token for token in vocabulary[:_COMMON_TOKENS] if token.isascii() and token >= "\t"]
    marks = [token for token in common if not any(map(str.isalnum, token)) and len(token) < 6]
    short = [token for token in common if len(token.strip()) <= 2]
    capitals = [token for token in common if token.isupper()]
    return [
        marks + list(_MARKS) * 20,
        short + list(_MARKS) * 10,
        capitals + ["-", "--", ".", "/", "!", "+"] * 60,
        [token for token in common if token.isalpha()],
    ]


def made_up_soups(draw: random.Random, count: int, prose: list[str]) -> Iterator[str]:
    vocabularies = [_vocabulary(name) for name in VOCABULARIES]
    sentences = [text for text in prose if len(text.split()) >= _SPOILT_WORDS]
    filler = [f" {word}" for word in sorted(entries("function_words", "english"))]
    commonest = [f" {word}" for word in ("the", "a", "of", "and", "in", "to", "is", "that", "for")]
    pieces = sorted(entries("english", "fragments"))
    plains = (
        [*filler, *commonest * 8, *_MARKS * 3],
        [*filler, *commonest * 8, *_MARKS],
        [*commonest * 3, *_MARKS],
        [*commonest * 3, *(f" {mark}" for mark in ",.,.;:")],
        [*commonest, *pieces, *(f" {piece}" for piece in pieces)],
        *_sorts_of_token(vocabularies[0]),
    )
    for _ in range(count):
        (vocabulary,) = draw.choices(vocabularies, list(VOCABULARIES.values()))
        if (lot := draw.random()) < 0.03:
            yield _mashed(draw)
        elif lot < 0.09:
            yield _spoilt(draw, draw.choice(sentences), vocabularies[0])
        else:
            yield "".join(_tokens(draw, vocabulary, draw.choice(plains)))
