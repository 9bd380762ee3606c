"""How often the gate is wrong about a simulated server: `python benchmarks/verdicts.py`."""

import argparse
import tempfile
from typing import Any

from vlm_conform.plugin.standalone import run_cases
from vlm_conform.results.model import Results
from vlm_conform.settings import Settings
from vlm_conform.simulator import Simulator
from vlm_conform.vocabulary import ExitCode, Kind, Suite, Verdict


def _run(
    suite: Suite, seed: int, defects: list[str], keyword: str | None = None, **options: Any
) -> Results:
    with (
        Simulator(defects, seed=seed, **options) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        settings = Settings(
            endpoint=server.url, suite=suite, seed=seed, keyword=keyword, report_dir=folder
        )
        return run_cases(settings, quiet=True)


def weak_model(seeds: range) -> None:
    runs = [_run(Suite.SMOKE, seed, [], misread_rate=0.2) for seed in seeds]
    failed = sum(run.gate.exit_code != ExitCode.PASSED for run in runs)
    unjudged = [run.count(Verdict.INCONCLUSIVE) + run.count(Verdict.BLOCKED) for run in runs]
    cases = len(runs[0].cases)
    print(f"weak model: the smoke gate did not pass in {failed} of {len(runs)} seeds")
    overall, worst = 1 - sum(unjudged) / cases / len(runs), 1 - max(unjudged) / cases
    print(f"  judged: {overall:.1%}, at worst {worst:.1%}")
    print(f"  requests: {sum(run.requests for run in runs) / len(runs):.0f} on average")


def stale_cache(seeds: range) -> None:
    caught = 0
    for seed in seeds:
        # No later case can erase a finding, so what one family catches, the whole suite catches.
        run = _run(Suite.STANDARD, seed, ["stale-cache:0.2"], "format/")
        kinds = {finding.kind for case in run.cases if case.gates for finding in case.findings}
        caught += run.gate.exit_code == ExitCode.FAILED and Kind.WRONG_IMAGE in kinds
    print(f"stale cache: the format cases of standard caught it in {caught} of {len(seeds)} seeds")


if __name__ == "__main__":
    rows = {"weak-model": weak_model, "stale-cache": stale_cache}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(rows))
    parser.add_argument("--seeds", type=int, default=50)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else rows:
        rows[name](range(1, arguments.seeds + 1))
