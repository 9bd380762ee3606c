"""Copies results into `reports/published/` without this machine's paths, and redraws the matrix.

`python -m lab.publish [NAME=RESULTS[,RERUN...] ...]`. With no argument it only redraws.
A RERUN holds cases that were mended since or left out, and saves a slow server a whole run.
"""

import re
import sys
from functools import reduce
from pathlib import Path

import msgspec

from vlm_conform.catalog.model import CALIBRATION
from vlm_conform.cli import cli
from vlm_conform.results.gate import decide
from vlm_conform.results.model import Results
from vlm_conform.results.storage import load_results, save_results
from vlm_conform.vocabulary import Verdict

PUBLISHED = Path(__file__).resolve().parent.parent / "reports" / "published"
# The folders of an absolute path; the file's name is the part that tells something.
_FOLDERS = re.compile(r"(?<![\w/:.])/(?:root|home|Users|tmp|opt|var|usr|work)/(?:[\w.+@-]+/)*")


def with_rerun(results: Results, rerun: Results) -> Results:
    if rerun.server.name != results.server.name or rerun.server.model != results.server.model:
        sys.exit(f"the rerun is of {rerun.server.name} and {rerun.server.model}, and does not fit")
    cases = {case.id: case for case in results.cases}
    later = {case.id: case for case in rerun.cases if case.id != CALIBRATION}
    if later.keys() - cases.keys():
        keywords = (results.selection.keyword, rerun.selection.keyword)
        results.selection.keyword = "({}) or ({})".format(*keywords) if all(keywords) else None
    results.cases = list((cases | later).values())
    results.requests += rerun.requests
    results.seconds += rerun.seconds
    results.selection.catalogue = rerun.selection.catalogue
    results.notes.append(f"From a later run, with seed {rerun.seed}: {', '.join(later)}.")
    decide(results, strict=results.gate.strict, expect_cache=results.gate.expect_cache)
    return results


def publishable(results: Results, name: str) -> Results:
    # Some builds tell no version, or only "b1"; the lab knows what it installed.
    results.server.version = name.partition("-")[2] or results.server.version
    for case in results.cases:
        # It points into `artifacts/`, which is not published.
        case.reproduction = None
        if case.verdict is Verdict.PASS:
            case.exchanges = case.exchanges[:1]
            for image in (image for exchange in case.exchanges for image in exchange.images):
                image.thumbnail = None
    text = _FOLDERS.sub(".../", msgspec.json.encode(results).decode())
    return msgspec.json.decode(text, type=Results)


def main(arguments: list[str]) -> None:
    for name, _, sources in (argument.partition("=") for argument in arguments):
        results = reduce(with_rerun, (load_results(Path(path)) for path in sources.split(",")))
        save_results(publishable(results, name), PUBLISHED / f"{name}.json")
    saved = [str(path) for path in sorted(PUBLISHED.glob("*.json"))]
    pages = ["-o", str(PUBLISHED / "matrix.html"), "--markdown", str(PUBLISHED / "matrix.md")]
    cli.main(["report", *saved, *pages], standalone_mode=False)


if __name__ == "__main__":
    main(sys.argv[1:])
