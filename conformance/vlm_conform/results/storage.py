"""Reads and writes `results.json`."""

from pathlib import Path

import msgspec

from vlm_conform.errors import InputError
from vlm_conform.files.disk import read_text, write_atomically
from vlm_conform.results.model import FORMAT, Results

FILE_NAME = "results.json"
MAX_FILE_BYTES = 512 * 2**20


class _Header(msgspec.Struct):
    format: int


def save_results(results: Results, path: Path) -> None:
    write_atomically(path, msgspec.json.encode(results) + b"\n")


def load_results(path: Path) -> Results:
    """`path` is a results file, or the report folder that holds one."""
    path = path / FILE_NAME if path.is_dir() else path
    text = read_text(path, MAX_FILE_BYTES)
    try:
        version = msgspec.json.decode(text, type=_Header).format
        if version != FORMAT:
            hint = "Upgrade vlm-conform to read it." if version > FORMAT else ""
            raise InputError(
                f"has format {version}, and this release reads format {FORMAT}",
                place=str(path),
                hint=hint,
            )
        return msgspec.json.decode(text, type=Results)
    except msgspec.ValidationError as cause:
        raise InputError(f"is not a results file: {cause}", place=str(path)) from None
    except (msgspec.DecodeError, RecursionError) as cause:
        raise InputError(f"is damaged: {cause}", place=str(path)) from None
