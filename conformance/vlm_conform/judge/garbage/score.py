"""Adds the signs of soup up to one verdict, with the weights that `lab/fit_soup.py` fitted."""

import tomllib
from functools import cache
from pathlib import Path

from vlm_conform.judge.garbage.signals import Signals, english_signals, surface_signals

# The score is the log of the odds of soup. The fit has already made false alarms the dearer.
THRESHOLD = 0.0
# Plain sentences weigh less than this on the surface, and no fitted soup does.
_SUSPICIOUS = 0.0


def is_soup(passage: str) -> bool:
    surface = surface_signals(passage)
    # Keywords, rare terms and a small model's repeats come in good order. Soup never does.
    if surface["flawless"] or (score := _weigh(surface)) < _SUSPICIOUS:
        return False
    return _weights()["start"] + score + _weigh(english_signals(passage, surface)) > THRESHOLD


def _weigh(signals: Signals) -> float:
    weights = _weights()
    return sum(weights[name] * strength for name, strength in signals.items())


@cache
def _weights() -> dict[str, float]:
    return tomllib.loads(Path(__file__).with_name("weights.toml").read_text(encoding="utf-8"))
