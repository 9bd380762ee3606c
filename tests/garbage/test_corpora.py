"""The detectors against the labelled corpora. `docs/detectors.md` says how each was made."""

import json
from pathlib import Path

import pytest

from vlm_conform import find_garbage

DATA = Path(__file__).parent / "data"
PATTERNS = {"mojibake": "soup"}
# What is caught today of each corpus's garbage. A change should not lower their sum.
CAUGHT = {"model-1": 144, "model-2": 115, "model-3": 106, "model-4": 95, "model-5": 168}
CAUGHT |= {"model-6": 168, "model-7": 173, "model-8": 314, "model-9": 243, "model-10": 244}
CAUGHT |= {"model-11": 3115, "model-12": 465, "model-13": 581, "written-garbage": 86}
CAUGHT |= {"model-aside": 974, "model-aside-500m": 458, "model-aside-smolvlm2": 505}
# The healthy texts that are flagged today. A change should not add to them.
FALSE_ALARMS = {"written-runs": 3, "written-aside": 4, "written-endings": 1}
FALSE_ALARMS |= {"written-lookalikes": 1, "model-aside": 1}


def corpus(name, label):
    with (DATA / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if row["label"] == label]


def scan(row):
    return find_garbage(row["text"], prompt=row.get("prompt", ""))


@pytest.mark.parametrize("name", sorted(path.stem for path in DATA.glob("*.jsonl")))
def test_healthy_text_is_left_alone(name):
    flagged = [row["name"] for row in corpus(name, "healthy") if scan(row)]
    assert len(flagged) <= FALSE_ALARMS.get(name, 0), flagged


@pytest.mark.parametrize("row", corpus("written", "garbage"), ids=lambda row: row["name"])
def test_each_sort_of_garbage_gets_its_pattern(row):
    sort = row["name"].removeprefix("late-").partition("-")[0]
    assert PATTERNS.get(sort, sort) in {garbage.pattern for garbage in scan(row)}


@pytest.mark.parametrize("name", CAUGHT)
def test_a_broken_models_garbage_is_caught(name):
    assert sum(bool(scan(row)) for row in corpus(name, "garbage")) >= CAUGHT[name]


def test_caution_spares_doubtful_soup_and_nothing_plainer():
    texts = [row["text"] for row in corpus("model-6", "garbage")]
    spared = [text for text in texts if not find_garbage(text, cautious=True)]
    assert 0 < len(spared) < len(texts) / 10
    assert {found.pattern for text in spared for found in find_garbage(text)} == {"soup"}
