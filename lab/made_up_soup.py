"""Imitates a broken model's tokens. Real ones are too slow to make by the thousand."""

import importlib
import math
import random
import string
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise
from typing import Any

from vlm_conform.judge.garbage import english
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
_COMMON_TOKENS, _SPOILT_WORDS, _FEWEST_SORTS = 20_000, 24, 5
_MARKS = (",", ",", ".", ".", " (", ")", " -", "-", ":", "\n", " ", "  ", ' "', "?", "1", "0", "2")
_STRAYS = ("\n    ", "\n\n", " *", "*", " #", " •", "’", "'s", "s", " t", " k", " D", " P", "/")


@cache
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
    novelty, habit = draw.uniform(0, 0.7), draw.uniform(0, 0.5)
    stutter = draw.uniform(0, draw.choice((0.25, 0.25, 0.25, 0.7)))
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


def _babble(draw: random.Random, words: list[str], followers: dict[str, list[str]]) -> str:
    """Everyday words in no order, but for a pair here and there that belongs together."""
    everyday = words[: draw.choice((100, 300, 1000, 3000))]
    favourites = draw.choices(everyday, k=draw.randint(4, 14))
    grammar, habit, noise = draw.uniform(0, 0.4), draw.uniform(0, 0.6), draw.uniform(0, 0.25)
    marks = draw.choices((*_MARKS, *_STRAYS), k=5)
    word, text = "", ""
    for _ in range(draw.choice(TOKENS[8:])):
        if draw.random() < noise:
            text += draw.choice(marks)
            continue
        if word in followers and draw.random() < grammar:
            word = draw.choice(followers[word])
        elif draw.random() < habit:
            word = draw.choice(favourites)
        else:
            word = everyday[int(len(everyday) * draw.random() ** 2)]
        text += f" {word}"
    return text


def _heated(draw: random.Random, prose: str, vocabulary: list[str]) -> str:
    """Moderate heat begins as a sentence, and goes on in whole words with a few endings."""
    text, endings = " ".join(prose.split()[: draw.randint(0, 5)]), draw.uniform(0.25, 0.8)
    for _ in range(draw.randint(12, 40)):
        token = ""
        while not (token.startswith(" ") or (token and draw.random() < endings)):
            token = vocabulary[int(len(vocabulary) * draw.random() ** 1.5)]
        text += token
    return text


def _stuck(draw: random.Random, soup: str) -> str:
    """A soup often turns into a flood just before the token cap."""
    start = soup[: draw.randint(25, 80)]
    return start + start[-draw.choice((1, 1, 2, 2, 3, 4)) :] * draw.randint(4, 12)


def _digits(draw: random.Random, plain: list[str]) -> str:
    """Numbers that run on with a few digits, between a few words."""
    digits = draw.choices("0000111223456789", k=draw.randint(2, 5))
    words = draw.choices(plain, k=draw.randint(3, 9))
    tokens: list[str] = []
    length = draw.choice(TOKENS[16:])
    while len(tokens) < length:
        tokens += draw.choices(words, k=draw.randint(2, 5))
        tokens += [draw.choice("   -/.:"), *draw.choices(digits, k=int(draw.expovariate(0.12)) + 1)]
    return "".join(tokens[:length])


def _strung(draw: random.Random, short: list[str], plain: list[str]) -> str:
    """A few pieces on a string of one mark, which is often dropped or doubled."""
    mark = draw.choice(("-", "-", "-", ",", ",", ".", ".", "'", "’", "/", " –", "+", ":", "\n\n"))
    pieces = [*draw.choices(short, k=draw.randint(2, 5)), *draw.choices(plain, k=3)]
    weights = [draw.expovariate(1) + 0.2 for _ in pieces]
    regularity, novelty = draw.uniform(0.45, 0.8), draw.uniform(0.1, 0.4)
    text = ""
    for _ in range(draw.randint(14, 32)):
        is_new = draw.random() < novelty
        piece = draw.choice(plain) if is_new else draw.choices(pieces, weights)[0]
        if text.endswith(mark) and mark in "-.'/+" and draw.random() < 0.85:
            piece = piece.lstrip()
        text += piece + mark * (draw.random() < regularity) * draw.choice((1,) * 9 + (2,))
    return text


def _muddled(draw: random.Random, sorts: list[list[str]]) -> str:
    """Any blend of the sorts of token, from a handful of them to hardly any two alike."""
    pools = [draw.choices(sort, k=draw.choice((1, 2, 4, 12, 60))) for sort in sorts]
    shares = [draw.gammavariate(0.7, 1) + 0.02 for _ in sorts]
    novelty, habit = draw.choice((4, 8, 16, 40, 100, 400)), draw.uniform(0, 0.4)
    tokens, followers = [draw.choice(pools[0])], dict[str, str]()
    for _ in range(draw.choice(TOKENS[12:])):
        if tokens[-1] in followers and draw.random() < habit:
            token = followers[tokens[-1]]
        elif draw.random() < novelty / (novelty + len(tokens)):
            token = draw.choice(draw.choices(pools, shares)[0])
        else:
            token = draw.choice(tokens)
        followers[tokens[-1]] = token
        tokens.append(token)
    return "".join(tokens)


def _coined(draw: random.Random, beginnings: list[str], endings: list[str]) -> str:
    """Words that do not exist, between a few that do."""
    favourites = draw.choices(endings, k=draw.choice((5, 10, 40)))
    starts = draw.choices(beginnings, k=draw.choice((8, 16, 60)))
    marks, glue = draw.choices(_MARKS, k=3), draw.uniform(0.3, 0.55)
    text = ""
    for _ in range(draw.choice(TOKENS[16:])):
        lot = draw.random()
        text += draw.choice(favourites if lot < glue else starts if lot < 0.93 else marks)
    return text


def _restyled(draw: random.Random, soup: str) -> str:
    """Capitals, lines and underscores are usual in healthy text, but must excuse no soup."""
    if draw.random() < 0.35:
        start = draw.choice((0, 0, len(soup) // 2))
        return soup[:start] + soup[start:].upper()
    gaps = draw.sample(("\n", "\n", "\n", "\n\n", "_", "_", "\xa0", "-", ", ", ".\n", "\n- "), 2)
    share = draw.uniform(0.15, 0.5)
    first, *words = soup.split(" ")
    return first + "".join((draw.choice(gaps) if draw.random() < share else " ") + w for w in words)


def _mashed(draw: random.Random) -> str:
    """What a vocabulary of single bytes gives, or the first tokens of a larger one."""
    if draw.random() < 0.3:
        first = "".join(map(chr, range(33, 33 + draw.choice((20, 40, 50, 64, 94)))))
        return "".join(draw.choices(first, k=draw.randint(30, 64)))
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
    said = [[word for word in text.split() if word.isalpha()] for text in sentences]
    followers: dict[str, list[str]] = {}
    for first, second in chain.from_iterable(map(pairwise, said)):
        followers.setdefault(first, []).append(second)
    common = [token for token in vocabularies[0][:_COMMON_TOKENS] if token.isascii()]
    words = [
        token[1:] for token in common if token[0] == " " and english.is_word(token[1:].lower())
    ]
    words.sort(key=lambda word: -english.count(word.lower()) / (1 if word.islower() else 20))
    short = [token for token in common[:3000] if token.strip().isalpha() and len(token) < 5]
    short += [space + letter for space in ("", " ") for letter in string.ascii_uppercase] * 15
    everyday = [*(f" {word}" for word in words[:600]), *filler * 4, *short[::3]]
    pieces_of_words = [t for t in common[:8000] if t.strip().isalpha() and len(t.strip()) < 6]
    beginnings = [token for token in pieces_of_words if token[0] == " "]
    endings = [token for token in pieces_of_words if token[0] != " " and token.islower()]
    sorts = [
        *(beginnings, endings, endings, common, everyday, plains[1], plains[-4], plains[-2]),
        *(list("0011123456789"), ["\n", "\n", "\n\n", " ", "\xa0"], [*_MARKS, *_STRAYS, "_"]),
    ]
    for _ in range(count):
        (vocabulary,) = draw.choices(vocabularies, list(VOCABULARIES.values()))
        if (lot := draw.uniform(-0.45, 1)) < -0.15:
            soup = _muddled(draw, sorts)
        elif lot < 0:
            soup = _coined(draw, beginnings, endings)
        elif lot < 0.03:
            soup = _mashed(draw)
        elif lot < 0.09:
            soup = _spoilt(draw, draw.choice(sentences), vocabularies[0])
        elif lot < 0.21:
            soup = _babble(draw, words, followers)
        elif lot < 0.26:
            soup = _digits(draw, draw.choice((everyday, plains[0])))
        elif lot < 0.34:
            soup = _strung(draw, short, everyday)
        elif lot < 0.4:
            soup = _heated(draw, draw.choice(sentences), vocabularies[0])
        else:
            soup = "".join(_tokens(draw, vocabulary, draw.choice(plains)))
        if draw.random() < (0.4 if lot < 0 else 0.1):
            soup = _restyled(draw, soup)
        yield _stuck(draw, soup) if draw.random() < 0.06 else soup


@cache
def _tokenizer() -> Any:
    return tokenizers.Tokenizer.from_pretrained(next(iter(VOCABULARIES)))


def _shape(token: str) -> tuple[bool, ...] | None:
    """None for the tokens that give a soup its build: marks, digits and function words."""
    word = token.strip()
    if not word.isalpha() or word.lower() in entries("function_words", "english"):
        return None
    cases = (word.islower(), word.isupper())
    sizes = (len(word) > 1, len(word) > 3, len(word) > 6)
    return (token == word, word.isascii(), english.is_word(word.lower()), *cases, *sizes)


@cache
def _tokens_by_shape() -> dict[tuple[bool, ...] | None, list[str]]:
    tokens: dict[tuple[bool, ...] | None, list[str]] = {}
    for token in _vocabulary(next(iter(VOCABULARIES))):
        tokens.setdefault(_shape(token), []).append(token)
    return tokens


def variation(garbage: str, draw: random.Random, *, keep_order: bool) -> str:
    """What a model broken in the same way might say, if it had other favourites."""
    ids = _tokenizer().encode(garbage, add_special_tokens=False).ids
    tokens: list[str] = _tokenizer().decode_batch([[n] for n in ids])
    uses = Counter(tokens)
    if len(uses) < _FEWEST_SORTS:
        return ""
    if not keep_order:
        # The root keeps a flooding token from flooding again.
        weights, habit = [math.sqrt(count) for count in uses.values()], draw.uniform(0, 0.5)
        followers = dict(pairwise(tokens))
        walk = [tokens[0]]
        for _ in range(draw.choice(TOKENS[8:])):
            follows = walk[-1] in followers and draw.random() < habit
            walk += [followers[walk[-1]]] if follows else draw.choices(list(uses), weights)
        tokens = walk
    swaps, share = {}, draw.uniform(0.3, 1)
    for token in uses:
        if (shape := _shape(token)) and draw.random() < share:
            alike = _tokens_by_shape().get(shape, [token])
            swaps[token] = alike[int(len(alike) * draw.random() ** 3)]
    return "".join(swaps.get(token, token) for token in tokens)
