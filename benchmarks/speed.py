"""Measures speed and memory against their targets: python benchmarks/speed.py [ROW ...]

Every figure is of a whole process, start-up and reports included. Exits 1 if a target is missed.
"""

import argparse
import compileall
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from speed_servers import Period, covered, instant_server, timing_relay

import vlm_conform
from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.catalog.images import ImageSpec
from vlm_conform.media.studio import Studio
from vlm_conform.results.storage import load_results
from vlm_conform.simulator import Simulator

COMMAND = (sys.executable, "-m", "vlm_conform")
LATENCY = 0.2
CASE = """\
- id: speed/card-{number}
  images: {{a: {{file: {number}.png}}}}
  steps: [{{user: [{{image: a}}, What is this], expect: {{contains: card}}}}]
"""
BARE_LOOP = """
import base64, pathlib, sys, httpx
with httpx.Client(base_url=sys.argv[1], trust_env=False) as client:
    for path in pathlib.Path().glob("*.png"):
        url = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
        image = {"type": "image_url", "image_url": {"url": url}}
        message = {"role": "user", "content": [image, {"type": "text", "text": "What is this"}]}
        body = {"model": "instant", "messages": [message], "temperature": 0, "max_tokens": 32}
        reply = client.post("/v1/chat/completions", json=body).json()
        assert "card" in reply["choices"][0]["message"]["content"]
"""


@dataclass(frozen=True)
class Process:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    lines: list[tuple[float, str]]
    """Its output, with the second at which each line came."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU)"


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str
    holds: bool


@dataclass(frozen=True)
class SlowRun:
    process: Process
    idle_share: float
    verdicts: dict[str, str]


def measure(command: Sequence[str], folder: Path | str) -> Process:
    clean = {key: value for key, value in os.environ.items() if not key.startswith("VLM_CONFORM_")}
    began = time.monotonic()
    with subprocess.Popen(command, cwd=folder, env=clean, stdout=subprocess.PIPE, text=True) as run:
        lines = [(time.monotonic() - began, line) for line in run.stdout or ()]
        _, status, usage = os.wait4(run.pid, 0)
        seconds, run.returncode = time.monotonic() - began, os.waitstatus_to_exitcode(status)
    if run.returncode:
        sys.exit(f"exit {run.returncode}:\n" + "".join(line for _, line in lines[-30:]))
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Process(seconds, usage.ru_utime + usage.ru_stime, peak, lines)


def side_by_side(
    commands: Sequence[Sequence[str]], folder: Path | str, tries: int
) -> list[Process]:
    """The fastest try of each. They take turns, so that a busy spell strikes them alike."""
    rounds = [[measure(command, folder) for command in commands] for _ in range(tries)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def write_cases(folder: Path, count: int) -> None:
    for number in range(count):
        card = Studio({"a": ImageSpec(card="number")}, str(number), folder).asset("a")
        (folder / f"{number}.png").write_bytes(card.data)
    (folder / "cases.yaml").write_text("".join(CASE.format(number=n) for n in range(count)))


@cache
def instant_runs(count: int, tries: int) -> list[Process]:
    with tempfile.TemporaryDirectory() as folder, instant_server() as url:
        write_cases(Path(folder), count)
        ours = [*COMMAND, "--endpoint", url, "--cases", "cases.yaml"]
        runs = side_by_side([ours, [sys.executable, "-c", BARE_LOOP, url]], folder, tries)
        if load_results(Path(folder, "reports")).requests != count:
            sys.exit("the two sides did not send the same requests")
        return runs


@cache
def slow_run(workers: int, suite: str) -> SlowRun:
    busy: list[Period] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Simulator(latency=LATENCY) as server,
        timing_relay(server.port, busy) as url,
    ):
        options = ["--endpoint", url, "--suite", suite, "--seed", "1", "-n", str(workers)]
        process = measure([*COMMAND, *options], folder)
        cases = load_results(Path(folder, "reports")).cases
    verdicts = {case.id: str(case.verdict) for case in cases}
    return SlowRun(process, 1 - covered(busy) / process.seconds, verdicts)


def overhead(options: argparse.Namespace) -> Iterator[Figure]:
    ours, bare = instant_runs(400, options.tries)
    ratio = ours.seconds / bare.seconds
    measured = f"{ratio:.1f} times a bare httpx loop: {ours} against {bare}"
    yield Figure("400 cases", measured, "at most 5 times", ratio <= 5)
    yield Figure("400 cases", f"{ours.mebibytes:.0f} MiB", "under 150 MiB", ours.mebibytes < 150)


def scale(options: argparse.Namespace) -> Iterator[Figure]:
    few, many = instant_runs(400, options.tries)[0], instant_runs(4000, 1)[0]
    ratio = many.seconds / few.seconds
    measured = f"{ratio:.1f} times 400 cases: {many} against {few}"
    yield Figure("4,000 cases", measured, "at most 11 times", ratio <= 11)
    yield Figure("4,000 cases", f"{many.mebibytes:.0f} MiB", "under 300 MiB", many.mebibytes < 300)


def idle(options: argparse.Namespace) -> Iterator[Figure]:
    run = slow_run(1, options.suite)
    measured = f"server idle for {run.idle_share:.1%} of {run.process}"
    yield Figure(
        f"`{options.suite}`, 200 ms a request", measured, "under 10%", run.idle_share < 0.1
    )


def parallel(options: argparse.Namespace) -> Iterator[Figure]:
    one, eight = slow_run(1, options.suite), slow_run(8, options.suite)
    work = f"`{options.suite}`, `-n 8`"
    ratio = one.process.seconds / eight.process.seconds
    measured = f"{ratio:.1f} times as fast: {eight.process.seconds:.1f} s against {one.process}"
    yield Figure(work, measured, "at least 2 times", ratio >= 2)
    # These run first, so their time is from the start to the last of their progress lines.
    sharing = {case.id for case in load_catalogue().cases.values() if not case.runs_alone}
    slow, fast = (
        max(at for at, line in run.process.lines if line[0] == "[" and line.split()[-1] in sharing)
        for run in (one, eight)
    )
    measured = f"{slow / fast:.1f} times as fast: {fast:.1f} s against {slow:.1f} s"
    yield Figure(f"{work}, cases that share", measured, "at least 4 times", slow / fast >= 4)
    differing = sorted({name for name, _ in one.verdicts.items() ^ eight.verdicts.items()})
    measured = f"{len(differing)} of {len(one.verdicts)} verdicts differ {' '.join(differing)}"
    yield Figure(work, measured.strip(), "none", not differing)


def start(options: argparse.Namespace) -> Iterator[Figure]:
    flags = ("--help", "--version")
    commands = [[sys.executable, "-c", "import httpx"], *([*COMMAND, flag] for flag in flags)]
    with tempfile.TemporaryDirectory() as folder:
        bare, *ours = side_by_side(commands, folder, options.tries)
    for flag, run in zip(flags, ours, strict=True):
        ratio = run.seconds / bare.seconds
        measured = f"{ratio:.1f} times `import httpx`: {run} against {bare}"
        yield Figure(f"`{flag}`", measured, "at most 2 times", ratio <= 2)


# A child inherits the peak memory of this process, so those rows precede the simulator's.
ROWS: dict[str, Callable[[argparse.Namespace], Iterator[Figure]]] = {
    row.__name__: row for row in (overhead, scale, idle, parallel, start)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}. Default: all.")
    parser.add_argument("--tries", type=int, default=5, help="For the short rows. Default: 5.")
    parser.add_argument("--suite", default="standard", choices=("smoke", "standard"))
    options = parser.parse_args()
    if not set(options.rows) <= ROWS.keys() or options.tries < 1:
        parser.error(f"the rows are {', '.join(ROWS)}, and --tries is at least 1")
    # An installed package has its bytecode, even where PYTHONDONTWRITEBYTECODE is set.
    compileall.compile_dir(Path(vlm_conform.__file__).parent, quiet=2)
    load = os.getloadavg()[0]
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {load:.1f}\n")
    print("| Work | Measured | Target | Holds |\n|---|---|---|---|", flush=True)
    missed = False
    for name in [name for name in ROWS if name in (options.rows or ROWS)]:
        for figure in ROWS[name](options):
            verdict = "yes" if figure.holds else "**no**"
            print(
                f"| {figure.work} | {figure.measured} | {figure.target} | {verdict} |", flush=True
            )
            missed |= not figure.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
