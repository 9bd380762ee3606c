"""Fits the soup score, and writes it to `judge/garbage/trees.json`.

    python -m lab.fit_soup

It needs scikit-learn and tokenizers<0.23. It learns from the corpora that are not kept aside, from
made-up soup, and from healthy text found on the machine, so the trees differ between machines.
"""

import importlib
import json
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lab.found_texts import as_read_from_a_picture, found_texts, paragraphs, spliced
from lab.made_up_soup import made_up_soups, variation
from vlm_conform.judge.garbage.junctions import junctions
from vlm_conform.judge.garbage.layout import unfenced_spans
from vlm_conform.judge.garbage.leaks import find_leaks
from vlm_conform.judge.garbage.nonwords import letter_triples, nonword_signals, nonwords
from vlm_conform.judge.garbage.repeats import find_repeats
from vlm_conform.judge.garbage.score import TREES
from vlm_conform.judge.garbage.signals import (
    Signals,
    english_signals,
    glance_signals,
    surface_signals,
)
from vlm_conform.judge.garbage.words import SHORTEST, WINDOW, passage_spans, to_be_scored

# Not installed where the type checker runs.
ensemble: Any = importlib.import_module("sklearn.ensemble")

CORPORA = Path(__file__).resolve().parent.parent / "tests" / "garbage" / "data"
MADE_UP_SOUPS = 16_000
# What a mistake costs on each sort of text.
REAL_SOUP, PART_OF_A_SOUP, VARIED_SOUP, MADE_UP_SOUP = 3.0, 1.0, 0.8, 0.5
HARD_CASE, SPLICED_HARD_CASE, PART_OF_A_HARD_CASE, FOUND_TEXT = 8.0, 2.5, 1.5, 0.7
PARTS_OF_A_TEXT, VARIATIONS, SPLICES = 4, 4, 5
LOWER_CAPS = (0.5, 0.67)
# Rarer junctions count as very odd.
FEWEST_JUNCTIONS = 4
# Rarer triples of letters count as neutral.
FEWEST_TRIPLES = 25
# How many trees, how much each may correct those before it, and the share of signals for a fork.
GLANCE_TREES, WHOLE_TREES = (16, 0.5, 0.5), (300, 0.085, 0.15)
LEAVES = 28
# A loop, or the good start of a bad answer, has this many pairs of words and reads this well.
FLUENT_PAIRS, FLUENT_SHARE, FLUENT_AWKWARDNESS = 6, 0.45, 0.3
# Where the direction is plain, chance in the examples may not turn it round.
FOR_SOUP = {"mean_odds", "mean_distinct_odds", "total_odds", "worst_odds", "best_odds", "clashes"}
FOR_SOUP |= {"awkwardness", "awkward_pairs", "stumps", "tails", "glued", "fragments", "stutters"}
FOR_SOUP |= {"spelling_odds", "total_spelling_odds", "coined", "unclosed", "unopened"}
FOR_SOUP |= {"nearest_flood", "near_floods"}
AGAINST_SOUP = {"fluency", "known_pairs", "usual_junctions", "finished", "learned", "foreign_words"}
AGAINST_SOUP |= {"fluent_links", "direction", "phrases", "respaced_pairs", "learned_share"}
AGAINST_SOUP |= {"exclamations", "even_steps", "spoken", "genuine"}


class Example(NamedTuple):
    passage: str
    is_soup: bool
    cost: float


def healthy(text: str, cost: float) -> Iterator[Example]:
    """Every window of a healthy text must pass."""
    for left, right in set(passage_spans(text, unfenced_spans(text))):
        if passage := to_be_scored(text[left:right]):
            yield Example(passage, False, cost)


def is_fluent(passage: str) -> bool:
    """Taken for soup, such a passage would teach the trees to distrust good English."""
    signals = english_signals(passage)
    return (
        signals["pairs"] >= FLUENT_PAIRS
        and signals["known_pairs"] > FLUENT_SHARE
        and signals["awkwardness"] < FLUENT_AWKWARDNESS
    )


def soup(text: str, cost: float) -> Iterator[Example]:
    passage = to_be_scored(text[-WINDOW:])
    if passage and not any(find_repeats(text, "")) and not is_fluent(passage):
        yield Example(passage, True, cost)


def splices(rows: list[dict[str, str]], draw: random.Random) -> Iterator[Example]:
    """There are few hard cases of each sort, and the trees would learn them by heart."""
    sorts: dict[str, list[str]] = {}
    for row in rows:
        if row["label"] == "healthy" and len(row["text"]) <= 2 * WINDOW:
            sorts.setdefault(row["name"].partition("-")[0], []).append(row["text"])
    for texts in sorts.values():
        for text in texts * SPLICES:
            yield from healthy(spliced(text, draw.choice(texts), draw)[:WINDOW], SPLICED_HARD_CASE)


def labelled(paths: Iterable[Path], draw: random.Random) -> Iterator[Example]:
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            rows = [row for row in map(json.loads, lines) if "repeat" not in row]
        if path.stem.startswith("written"):
            yield from splices(rows, draw)
        for row in rows:
            text = row["text"]
            if row["label"] == "healthy":
                yield from healthy(text, HARD_CASE)
                for _ in range(PARTS_OF_A_TEXT * math.ceil((len(text) - 2 * SHORTEST) / WINDOW)):
                    # A token cap may cut an answer anywhere.
                    cut = text[: draw.randint(SHORTEST, len(text))][-WINDOW:]
                    yield from healthy(cut, PART_OF_A_HARD_CASE)
                yield from healthy(as_read_from_a_picture(text, draw), FOUND_TEXT)
            elif row["label"] == "garbage" and (
                path.stem.startswith("model") or row["name"].startswith(("soup", "patter"))
            ):
                yield from soup(text, REAL_SOUP)
                for _ in range(PARTS_OF_A_TEXT * (len(text) > 3 * SHORTEST)):
                    start = draw.randrange(len(text) // 4)
                    yield from soup(text[start : draw.randint(-len(text) // 4, -1)], PART_OF_A_SOUP)
                repeats = {garbage.pattern for garbage in find_repeats(text, "")}
                is_soup = not repeats
                # A lower cap leaves less to go by. Loops and leaks, though, may begin well.
                opens_well = text.lstrip().startswith("The ") or any(find_leaks(text, ""))
                if "loop" not in repeats and not opens_well:
                    for share in LOWER_CAPS:
                        yield from soup(text[: int(len(text) * share)], PART_OF_A_SOUP)
                for turn in range(VARIATIONS if is_soup else VARIATIONS // 2):
                    varied = variation(text, draw, keep_order=is_soup and turn % 2 == 0)
                    yield from soup(varied, VARIED_SOUP)


def unlabelled(draw: random.Random) -> Iterator[Example]:
    prose = paragraphs(draw)
    for text in found_texts(prose, draw):
        yield from healthy(text[:WINDOW], FOUND_TEXT)
    for text in made_up_soups(draw, MADE_UP_SOUPS, prose):
        yield from soup(text, MADE_UP_SOUP)


def junction_odds(data: list[Example]) -> dict[str, float]:
    """For each junction, the log of how much likelier a soup is to have it than a healthy text."""
    counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for example in data:
        counts[example.is_soup].update(set(junctions(example.passage)))
    soups, others = counts[True], counts[False]
    balance = others.total() / soups.total()
    return {
        junction: round(math.log((soups[junction] * balance + 3) / (count + 3)), 1)
        for junction, count in sorted(others.items())
        if count >= FEWEST_JUNCTIONS
    }


def triple_odds(data: list[Example]) -> dict[str, float]:
    """Likewise for the letters of non-words. Each word counts once, or favourites would rule."""
    words: dict[bool, set[str]] = {True: set(), False: set()}
    for example in data:
        words[example.is_soup].update(nonwords(example.passage))
    soups, others = (
        Counter(triple for word in words[is_soup] for triple in set(letter_triples(word)))
        for is_soup in (True, False)
    )
    balance = others.total() / soups.total()
    return {
        triple: round(math.log((soups[triple] * balance + 3) / (others[triple] + 3)), 1)
        for triple, count in sorted((soups + others).items())
        if count >= FEWEST_TRIPLES
    }


def fit_trees(
    data: list[Example], signals: list[Signals], count: int, pace: float, share: float
) -> list[Any]:
    names = list(signals[0])
    model = ensemble.HistGradientBoostingClassifier(
        max_iter=count,
        learning_rate=pace,
        max_leaf_nodes=LEAVES,
        min_samples_leaf=40,
        l2_regularization=10,
        max_features=share,
        monotonic_cst=[(name in FOR_SOUP) - (name in AGAINST_SOUP) for name in names],
        early_stopping=False,
        random_state=0,
    ).fit(
        [list(one.values()) for one in signals],
        [example.is_soup for example in data],
        [example.cost for example in data],
    )

    def tree(nodes: Any, position: int = 0) -> Any:
        node = nodes[position]
        if node["is_leaf"]:
            return round(float(node["value"]), 3)
        branches = (tree(nodes, node[side]) for side in ("left", "right"))
        return [names[node["feature_idx"]], round(float(node["num_threshold"]), 4), *branches]

    # scikit-learn has no public way to these trees.
    start = round(model._baseline_prediction.item(), 3)
    return [start, *(tree(predictor.nodes) for (predictor,) in model._predictors)]


def write(
    odds: dict[str, float], triples: dict[str, float], glance: list[Any], whole: list[Any]
) -> None:
    parts = {"junctions": odds, "triples": triples, "glance": glance, "whole": whole}
    TREES.write_text(json.dumps(parts, separators=(",", ":")) + "\n")


def main() -> None:
    draw = random.Random(1)
    paths = [path for path in sorted(CORPORA.glob("*.jsonl")) if "aside" not in path.stem]
    data = [*unlabelled(draw), *labelled(paths, draw)]
    odds, triples = junction_odds(data), triple_odds(data)
    glance = [glance_signals(passage, odds) for passage, _, _ in data]
    whole = [
        surface_signals(text, odds) | english_signals(text) | nonword_signals(text, triples)
        for text, _, _ in data
    ]
    trees = fit_trees(data, glance, *GLANCE_TREES), fit_trees(data, whole, *WHOLE_TREES)
    write(odds, triples, *trees)


if __name__ == "__main__":
    main()
