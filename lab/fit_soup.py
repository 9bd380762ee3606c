"""Fits the weights of the soup score, and prints them as `judge/garbage/weights.toml`.

    python lab/fit_soup.py [--locales /usr/share/locale] [--without model-5 ...]

It needs numpy. Soup comes from the `model` corpora. Healthy text comes from all the corpora, from
the translations of the system's programs, and from the installed packages' descriptions, so the
weights differ a little between machines.
"""

import argparse
import gettext
import importlib
import importlib.metadata
import json
import random
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from vlm_conform.judge.garbage.layout import prose_spans
from vlm_conform.judge.garbage.lexicon import entries
from vlm_conform.judge.garbage.repeats import find_repeats
from vlm_conform.judge.garbage.signals import AGAINST, Signals, english_signals, surface_signals
from vlm_conform.judge.garbage.words import passage_spans, read_passage

# Not installed where the type checker runs.
numpy: Any = importlib.import_module("numpy")

CORPORA = Path(__file__).resolve().parent.parent / "tests" / "garbage" / "data"
# What a mistake on each sort of text costs, where a missed soup costs 1.
HARD_CASE, FOUND_TEXT = 4.0, 0.4
MESSAGES_A_LANGUAGE, CATALOGS_A_LANGUAGE = 90, 5
LENGTHS = range(50, 600)
FEWEST_KEYWORDS, MOST_KEYWORDS = 10, 24
# Keeps weights small where few examples speak for them.
RIDGE = 0.03
FREE_STEPS, SIGNED_STEPS, SIGNED_PACE = 8, 24, 0.6


class Example(NamedTuple):
    signals: Signals
    is_soup: bool
    cost: float


def examples(text: str, *, is_soup: bool, cost: float) -> list[Example]:
    spans = list(passage_spans(text, prose_spans(text)))
    # Every window of a healthy text must pass, but a soup need only be caught once.
    if is_soup:
        spans = sorted(spans, key=lambda span: span[0] - span[1])[:1]
    found = []
    for left, right in spans:
        if passage := read_passage(text[left:right]):
            surface = surface_signals(passage.text)
            found.append(Example(surface | english_signals(passage.text, surface), is_soup, cost))
    return found


def labelled(without: Collection[str]) -> Iterator[Example]:
    for path in sorted(CORPORA.glob("*.jsonl")):
        if path.stem in without:
            continue
        with path.open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                text, repeats = row["text"], any(find_repeats(row["text"], row.get("prompt", "")))
                if row["label"] == "healthy":
                    yield from examples(text, is_soup=False, cost=HARD_CASE)
                elif row["label"] == "garbage" and path.stem.startswith("model") and not repeats:
                    yield from examples(text, is_soup=True, cost=1)


def translations(locales: Path, draw: random.Random) -> Iterator[str]:
    for language in sorted(locales.glob("[a-z]*")):
        paths = sorted(language.glob("LC_MESSAGES/*.mo"))
        messages: list[str] = []
        for path in draw.sample(paths, min(len(paths), CATALOGS_A_LANGUAGE)):
            with path.open("rb") as file:
                try:
                    messages += vars(gettext.GNUTranslations(file))["_catalog"].values()
                except (OSError, ValueError, LookupError):
                    continue
        # Format strings, usage lines and the catalog's header are not language.
        messages = [
            message
            for message in messages
            if len(message) in LENGTHS
            and not any(m in message for m in ("%", "--", "\x1b", "MIME"))
        ]
        yield from draw.sample(messages, min(len(messages), MESSAGES_A_LANGUAGE))


def descriptions() -> list[str]:
    texts = (package.read_text("METADATA") or "" for package in importlib.metadata.distributions())
    paragraphs = {paragraph for text in texts for paragraph in text.split("\n\n")[1:]}
    return sorted(text for text in paragraphs if len(text) in LENGTHS)


def keywords(paragraphs: list[str]) -> Iterator[str]:
    """Paragraphs without their grammar, as tags, headings and flattened OCR are."""
    filler = entries("function_words")
    for paragraph in paragraphs:
        words = [word.strip(".,:;") for word in paragraph.split()]
        kept = [word for word in words if word.isalpha() and word.lower() not in filler]
        if len(kept) >= FEWEST_KEYWORDS:
            yield " ".join(list(dict.fromkeys(kept))[:MOST_KEYWORDS])


def found_texts(locales: Path) -> list[str]:
    paragraphs = descriptions()
    return [*translations(locales, random.Random(1)), *paragraphs, *keywords(paragraphs)]


def fit(data: list[Example]) -> dict[str, float]:
    """Logistic regression by Newton's method. No sign may count for the side that it is not on."""
    names = [*data[0].signals, "start"]
    signals = numpy.array([[*example.signals.values(), 1] for example in data], float)
    truth = numpy.array([example.is_soup for example in data], float)
    costs = numpy.array([example.cost for example in data])
    sides = numpy.array([-1 if name in AGAINST | {"start"} else 1 for name in names])
    ridge = numpy.array([0 if name == "start" else RIDGE for name in names])
    weights = numpy.zeros(len(names))
    for step in range(FREE_STEPS + SIGNED_STEPS):
        chance = 1 / (1 + numpy.exp(-signals @ weights))
        slope = signals.T @ (costs * (chance - truth)) + ridge * weights
        curve = (signals.T * (costs * chance * (1 - chance))) @ signals + numpy.diag(ridge)
        if step < FREE_STEPS:
            weights -= numpy.linalg.solve(curve, slope)
            continue
        free = (weights * sides > 0) | (slope * sides < 0)
        weights[free] -= SIGNED_PACE * numpy.linalg.solve(curve[numpy.ix_(free, free)], slope[free])
        weights[weights * sides < 0] = 0
    return dict(zip(names, weights.tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--without", nargs="*", default=["model-5"], metavar="CORPUS")
    arguments = parser.parse_args()
    data = list(labelled(arguments.without))
    for text in found_texts(arguments.locales):
        data += examples(text, is_soup=False, cost=FOUND_TEXT)
    print("# Written by lab/fit_soup.py: what each sign in signals.py adds to the soup score.")
    for name, weight in fit(data).items():
        print(f"{name} = {weight:.2f}")


if __name__ == "__main__":
    main()
