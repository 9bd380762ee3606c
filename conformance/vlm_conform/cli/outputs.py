"""Guards the files that a command is told to write."""

from collections.abc import Iterable
from os.path import isdir, realpath
from pathlib import Path

from vlm_conform.errors import InputError
from vlm_conform.results.storage import results_file


def check_outputs(results: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    """Before any is written: none may replace the results that it is drawn from, or another."""
    taken = {realpath(results_file(path)): "is one of the results files" for path in results}
    for path in filter(None, outputs):
        problem = "is a folder" if isdir(path) else taken.get(realpath(path))  # noqa: PTH112
        if problem:
            raise InputError(problem, place=str(path), hint="Name another file to write.")
        taken[realpath(path)] = "is named for two outputs"
