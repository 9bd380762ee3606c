"""Weighs a passage's signals with the decision trees that `lab/fit_soup.py` fitted."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from vlm_conform.judge.garbage.nonwords import nonword_signals
from vlm_conform.judge.garbage.signals import (
    Signals,
    closer_signals,
    english_signals,
    glance_signals,
)

TREES = Path(__file__).with_name("trees.json")
# Most healthy passages fall this far short at a glance, and hardly any soup does.
_SUSPICIOUS = -5.0
# The later trees only refine what the first have said.
_FIRST_TREES, _BEYOND_CORRECTION = 80, -4.0
# Ordinary sentences keep within these, and none of the labelled soups does.
_FLUENT, _AWKWARD, _SHARE_IN_PAIRS, _NAMES, _PAIRS_A_WORD = 0.6, 0.2, 0.5, 3, 1.2
_LETTER_SHARE, _WORD_LENGTH = 0.55, 8


def soup_score(passage: str, needed: float = 0.0) -> float:
    """The log of the odds that a passage is soup. The fit has made false alarms the dearer.

    A score far below `needed` is a rough one.
    """
    fitted = _fitted()
    signals = glance_signals(passage, fitted["junctions"])
    if (first_look := _vote(fitted["glance"], signals)) < needed + _SUSPICIOUS:
        return first_look
    signals |= closer_signals(passage) | english_signals(passage)
    signals |= nonword_signals(passage, fitted["triples"])
    if _reads_as_english(signals):
        return _SUSPICIOUS
    rough = _vote(fitted["whole"][:_FIRST_TREES], signals)
    if rough < needed + _BEYOND_CORRECTION:
        return rough
    return rough + _vote(fitted["whole"][_FIRST_TREES:], signals)


def _reads_as_english(signals: Signals) -> bool:
    """Odd names and quotation marks can sway the trees. They never make a sentence soup."""
    return (
        signals["fluency"] >= _FLUENT
        and signals["awkwardness"] <= _AWKWARD
        and signals["pairs"] >= _SHARE_IN_PAIRS * signals["words"]
        and signals["unknown"] <= _NAMES
        and signals["pairs_a_word"] <= _PAIRS_A_WORD
        and signals["letters"] >= _LETTER_SHARE
        and signals["word_length"] <= _WORD_LENGTH
        and not (signals["clashes"] or signals["doubled_words"])
    )


def _vote(trees: list[Any], signals: Signals) -> float:
    """A tree is a number, or `[signal, limit, tree up to the limit, tree above it]`."""
    total = 0.0
    for tree in trees:
        while type(tree) is list:
            tree = tree[2] if signals[tree[0]] <= tree[1] else tree[3]
        total += tree
    return total


@cache
def _fitted() -> dict[str, Any]:
    fitted: dict[str, Any] = json.loads(TREES.read_bytes())
    return fitted
