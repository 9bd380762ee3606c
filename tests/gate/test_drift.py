"""A real loss of detail is flagged, and noise is not."""

import itertools
import random

import pytest
from PIL import Image

from vlm_conform.media import cards
from vlm_conform.results.acuity import Acuity
from vlm_conform.results.diff import compare
from vlm_conform.results.drift import drifts, height_measurements


def eye_chart(limit, dice):
    """Of a model that misreads one card in five, and whose reading fades around `limit`."""
    acuity = Acuity()
    for _ in range(14):
        height = acuity.next_height()
        acuity.observe(height, read=dice.random() < 0.8 / (1 + (limit / height) ** 11))
    return height_measurements("number", *acuity.estimate())


@pytest.mark.parametrize(("limit", "least", "most"), [(11, 0, 0.02), (22, 0.8, 1), (33, 0.95, 1)])
def test_share_of_alarms_behind_a_weak_model(limit, least, most):
    dice = random.Random(0)
    old, new = ([eye_chart(side, dice) for _ in range(200)] for side in (11, limit))
    alarms = [
        any(drift.direction == "worse" for drift in drifts(*pair))
        for pair in itertools.product(old, new)
    ]
    assert least <= sum(alarms) / len(alarms) <= most


@pytest.mark.parametrize(
    ("tokens", "directions"), [(84, []), (83, ["other"]), (300, ["other"]), (36, ["worse"])]
)
def test_only_a_clear_fall_in_tokens_is_a_loss(tokens, directions):
    found = drifts({"prompt_tokens_8x8": 84}, {"prompt_tokens_8x8": tokens})
    assert [drift.direction for drift in found] == directions


def test_images_shrunk_to_a_third_gate(simulator, conform, tmp_path, monkeypatch):
    url, baseline = simulator().url, str(tmp_path / "baseline.yaml")
    first = conform(url, keyword="drift/", write_baseline=baseline)
    second = conform(url, keyword="drift/", baseline=baseline, seed=2)
    assert (second.gate.exit_code, compare(first, second).changes) == (0, [])
    assert all(case.measurements and case.requests <= 14 for case in first.cases)

    def draw_shrunk(spec, content, draw=cards.draw):
        picture = draw(spec, content)
        return picture.reduce(3).resize(picture.size, Image.Resampling.BICUBIC)

    monkeypatch.setattr(cards, "draw", draw_shrunk)
    shrunk = conform(url, keyword="drift/", baseline=baseline, seed=3)
    assert [case.id for case in shrunk.cases if case.gates] == ["drift/eye-chart"]
    assert "fine print is lost" in compare(first, shrunk).changes[0].what
