"""Reads and writes `results.json`."""

from pathlib import Path

import msgspec

from vlm_conform.files.disk import write_atomically
from vlm_conform.files.versioned import read_versioned
from vlm_conform.results.model import FORMAT, Results

RESULTS_FILE = "results.json"
MAX_FILE_BYTES = 512 * 2**20


def results_file(path: Path) -> Path:
    """A user may name the file, or the report folder that holds it."""
    return path / RESULTS_FILE if path.is_dir() else path


def save_results(results: Results, path: Path) -> None:
    write_atomically(path, msgspec.json.encode(results) + b"\n")


def load_results(path: Path) -> Results:
    return read_versioned(
        results_file(path),
        Results,
        version=FORMAT,
        limit=MAX_FILE_BYTES,
        misfit="is not a results file",
    )
