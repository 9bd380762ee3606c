"""Measures of a passage's marks, digits and gaps, for soup that has few whole words in it."""

import re
from collections import Counter
from itertools import pairwise
from operator import eq, sub

from vlm_conform.judge.garbage.pairing import stray_brackets, unclosed_quotes
from vlm_conform.judge.garbage.repeats import nearness
from vlm_conform.judge.garbage.runs import short_runs

# About what a model's tokens are: a change of case starts a new piece.
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+|\s{2,}|[^ ]")
_NUMBER = re.compile(r"\d+")
_GAP = re.compile(r"\s{2,}")
_DRAWN_OUT = re.compile(r"([a-z])\1\1")
_EXCLAMATION = re.compile(r"[A-Za-z](?:[!?]+|\.\.\.)[\"”]?(?!\S)")
_VALUE = re.compile(r"[^\W_]+")
_STROKES = "/\\|_"


def texture_signals(passage: str) -> dict[str, float]:
    pieces = _PIECE.findall(passage) or [passage]
    uses = Counter(pieces)
    signals = _order(pieces, uses) | _marks(passage, uses) | _digits(passage) | _runs(passage)
    return signals | _setting(passage)


def _setting(passage: str) -> dict[str, float]:
    """Data with few values sets them all in one way, and closes what it opens."""
    values, separators = _VALUE.findall(passage), _VALUE.split(passage)[1:-1]
    sorts = len(set(separators))
    unclosed, unopened = stray_brackets(passage)
    return {
        "varied_values": (len(set(values)) + 1) / (len(values) + 1),
        "varied_separators": sorts / (len(separators) + 1),
        "separators_a_value": sorts / (len(set(values)) + 1),
        "unclosed": unclosed + unclosed_quotes(passage),
        "unopened": unopened,
    }


def _order(pieces: list[str], uses: Counter[str]) -> dict[str, float]:
    """A list or a table brings its separator back at even steps. Soup does so at any time."""
    size, favourite = len(pieces), max(uses, key=uses.__getitem__)
    places = [place for place, piece in enumerate(pieces) if piece == favourite]
    steps = list(map(sub, places[1:], places))
    pairs = len(set(pairwise(pieces)))
    return {
        "varied_pieces": len(uses) / size,
        "stuck_piece": len(places) / size,
        "doubled_pieces": sum(map(eq, pieces, pieces[1:])) / size,
        "even_steps": sum(map(eq, steps, steps[1:])) / (len(steps) or 1),
        "new_followers": (pairs + 1 - len(uses)) / (size + 1 - len(uses)),
    }


def _marks(passage: str, uses: Counter[str]) -> dict[str, float]:
    size = uses.total()
    single = [piece for piece in uses if len(piece) == 1]
    letters = [piece for piece in single if piece.isalpha() and piece not in "aAI"]
    return {
        "mark_sorts": sum(not piece.isalnum() for piece in single),
        "lone_letters": sum(map(uses.__getitem__, letters)) / size,
        "hyphens": uses["-"] / size,
        "commas": uses[","] / size,
        "stops": uses["."] / size,
        "strokes": sum(map(uses.__getitem__, _STROKES)) / size,
        "character_sorts": len(set(passage)),
        "gap_sorts": len(set(_GAP.findall(passage))),
        "drawn_out": len(set(_DRAWN_OUT.findall(passage.lower()))),
        "exclamations": len(_EXCLAMATION.findall(passage)) / size,
    }


def _runs(passage: str) -> dict[str, float]:
    """Repeats that are each too short to be a flood."""
    every = list(short_runs(passage))
    runs = [run for run in every if not run.unit.isspace()]
    shares = [nearness(passage, run) for run in every]
    is_stuck = bool(runs) and runs[-1].end >= len(passage.rstrip())
    return {
        "in_runs": sum(run.length for run in runs) / len(passage),
        "last_run": runs[-1].copies if is_stuck else 0,
        "nearest_flood": max(shares, default=0),
        "near_floods": sum(shares),
        "run_sorts": len({frozenset(run.unit) for run in every}),
        "trailing_blanks": len(passage) - len(passage.rstrip()),
    }


def _digits(passage: str) -> dict[str, float]:
    """A serial number uses all the digits. A stuck model uses a few."""
    numbers = _NUMBER.findall(passage)
    digits = "".join(numbers)
    return {
        "longest_number": max(map(len, numbers), default=0),
        "number_lengths": len(set(map(len, numbers))),
        "varied_numbers": (len(set(numbers)) + 1) / (len(numbers) + 1),
        "varied_digits": (len(set(pairwise(digits))) + 1) / (min(len(digits), 40) or 1),
    }
