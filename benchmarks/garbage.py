"""Measures the garbage detectors: their speed, and how often they are wrong.

    python benchmarks/garbage.py speed [--megabytes 10] [--answers FOLDER]
    python benchmarks/garbage.py accuracy [--answers FOLDER]

FOLDER holds JSON files that each map names to healthy answers, as MM-Vet's results do.
Times are CPU times, so that a busy machine matters less. Exits 1 if a speed target is missed.
"""

import argparse
import base64
import json
import random
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from vlm_conform import find_garbage

CORPORA = Path(__file__).resolve().parent.parent / "tests" / "garbage" / "data"
ANSWERS_A_SECOND = 2000
# Ten times the text may cost this much more for each character. A quadratic cost would be 10.
LINEAR_SLACK = 2.5
# Shorter times are mostly noise.
SHORTEST_SECONDS = 0.05
# A shared machine only ever adds time, so the fastest pass counts.
PASSES = 20
BLOCK = 100_000
# Where a token cap might end an answer, in characters.
CUTS = (50, 70, 100, 140, 190, 260)

Piece = Callable[[random.Random], str]

_NOUNS = ("river", "barn", "field", "window", "bicycle", "market", "lantern", "harbour", "garden")
_VERBS = ("faces", "hides", "stands by", "is far from", "looks over", "was built near")


def _name(draw: random.Random) -> str:
    return "".join(draw.choice("bdklmnrst") + draw.choice("aeiou") for _ in range(3))


# Texts that are garbage end the search early, so the worst are those that only just are not.
TEXTS: dict[str, Piece] = {
    "prose": lambda draw: (
        f"The {draw.choice(_NOUNS)} of {_name(draw).title()} {draw.choice(_VERBS)} "
        f"a {draw.choice(_NOUNS)} in {_name(draw).title()}. "
    ),
    "one character": lambda _: "!",
    "white space": lambda draw: draw.choice(" \t\n"),
    "near floods": lambda draw: _name(draw)[:2] * 4 + f" is in the {_name(draw)} {_name(draw)}, ",
    "near loops": lambda draw: f"The {_name(draw)} is by the {_name(draw)} in the sun. " * 2,
    "similar lines": lambda draw: f"- A {_name(draw)} car is parked on the left of the street.\n",
    "short lines": lambda draw: f"{draw.randrange(100)}\n",
    "unknown language": lambda draw: _name(draw) + draw.choice((" ", " ", ", ")),
    "near soup": lambda draw: f"the {draw.choice(_NOUNS)} {_name(draw).title()} , a {_name(draw)} ",
    "table": lambda draw: f"| {draw.randrange(10**6)} " + "| 0 " * 9 + "|\n",
    "base64": lambda draw: base64.b64encode(draw.randbytes(30)).decode(),
    "Chinese": lambda draw: draw.choice(
        "图片中有只橘色猫它正窗台上太阳外棵开满花树背景里可以看到，。"
    ),
    "three scripts": lambda draw: f"{_name(draw)}, {draw.choice('猫狗鸟')}, {draw.choice('джя')}; ",
    "open brackets": lambda draw: (
        draw.choice(("<|", "[", "`", "$", "<a", "(", "\\(")) + _name(draw)
    ),
    "quoted markers": lambda draw: f"`<|im_end|>` {_name(draw)} <s>{_name(draw)}</s> ",
    "transcript": lambda draw: f"User: {_name(draw)}\nAssistant: {_name(draw)}\n",
}


def _seconds(texts: Sequence[str]) -> float:
    started = time.process_time()
    for text in texts:
        find_garbage(text)
    return time.process_time() - started


def _text(piece: Piece, size: int) -> str:
    draw, block = random.Random(0), ""
    while len(block) < BLOCK:
        block += piece(draw)
    return (block * (size // len(block) + 1))[:size]


def _corpus(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _answers(folder: Path) -> list[str]:
    files = sorted(folder.glob("*.json"))
    if not files:
        sys.exit(f"{folder} holds no .json files")
    return [text for path in files for text in json.loads(path.read_bytes()).values()]


def speed(megabytes: float, folder: Path | None) -> bool:
    rows = [row for path in sorted(CORPORA.glob("model-*.jsonl")) for row in _corpus(path)]
    answers = _answers(folder) if folder else [r["text"] for r in rows if r["label"] == "healthy"]
    rate = len(answers) / min(_seconds(answers) for _ in range(PASSES))
    mean = sum(map(len, answers)) / len(answers)
    print(f"{rate:,.0f} answers a second ({len(answers)} answers of {mean:.0f} characters)")
    met, size = rate >= ANSWERS_A_SECOND, int(megabytes * 10**6)
    print(f"{'text':<18}{megabytes / 10:>7g} MB{megabytes:>7g} MB  growth")
    for name, piece in TEXTS.items():
        small, large = (_seconds([_text(piece, length)]) for length in (size // 10, size))
        growth = large / max(small, SHORTEST_SECONDS)
        met &= growth <= 10 * LINEAR_SLACK
        print(f"{name:<18}{small:>8.2f} s{large:>8.2f} s{growth:>7.1f}x", flush=True)
    return met


def _flagged(rows: list[dict[str, str]], *, cautious: bool = False) -> str:
    shares = []
    for label in ("garbage", "healthy", "unclear"):
        if labelled := [row for row in rows if row["label"] == label]:
            found = (
                find_garbage(row["text"], prompt=row.get("prompt", ""), cautious=cautious)
                for row in labelled
            )
            shares.append(f"{sum(map(bool, found))} of {len(labelled)} {label}")
    return ", ".join(shares)


def accuracy(folder: Path | None) -> None:
    for path in sorted(CORPORA.glob("*.jsonl")):
        rows = _corpus(path)
        distinct = [row for row in rows if "repeat" not in row]
        print(f"{path.name}: flagged {_flagged(distinct)}")
        if "aside" in path.stem:
            print(f"{path.name} with caution: flagged {_flagged(distinct, cautious=True)}")
        if len(distinct) < len(rows):
            print(f"{path.name} with its repeats: flagged {_flagged(rows)}")
    aside = [row for path in CORPORA.glob("model-aside*") for row in _corpus(path)]
    distinct = [row for row in aside if "repeat" not in row]
    print(f"all outputs kept aside: flagged {_flagged(distinct)}")
    print(f"all outputs kept aside, with caution: flagged {_flagged(distinct, cautious=True)}")
    if folder:
        answers = _answers(folder)
        flagged = sum(bool(find_garbage(answer)) for answer in answers)
        print(f"{folder.name}: flagged {flagged} of {len(answers)} healthy")
        cut = [text[: text.rfind(" ", 0, end)] for text in answers for end in CUTS if text[end:]]
        for name, cautious in (("cut short", False), ("cut short, with caution", True)):
            flagged = sum(bool(find_garbage(text, cautious=cautious)) for text in cut)
            print(f"{folder.name} {name}: flagged {flagged} of {len(cut)} healthy")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=("speed", "accuracy"), nargs="?", default="speed")
    parser.add_argument("--answers", type=Path, metavar="FOLDER")
    parser.add_argument("--megabytes", type=float, default=10)
    arguments = parser.parse_args()
    if arguments.measure == "accuracy":
        accuracy(arguments.answers)
    elif not speed(arguments.megabytes, arguments.answers):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
