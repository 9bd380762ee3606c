"""Reads a baseline file as people edit it, and checks that it names real cases."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from vlm_conform.errors import InputError
from vlm_conform.files.disk import read_text
from vlm_conform.files.typed import convert
from vlm_conform.files.yaml_tree import (
    MAX_FILE_BYTES,
    Node,
    Table,
    line_of,
    read_documents,
    spelling,
)
from vlm_conform.results.baseline import FORMAT, Baseline
from vlm_conform.text import excerpt, shorten, suggestion

Spot = tuple[str, str]
"""A section of the file and a case in it, or "" for the section's own line."""


@dataclass(frozen=True)
class BaselineFile:
    """Its cases go by their current ids, whatever alias the file uses."""

    baseline: Baseline = field(default_factory=Baseline)
    text: str = ""
    lines: dict[Spot, int] = field(default_factory=dict)
    """Where each part starts, from 1."""


def read_baseline(
    path: Path, names: Mapping[str, str], *, may_be_new: bool = False
) -> BaselineFile:
    """`names` maps each id and alias to the current id."""
    if may_be_new and not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on bad names)
        return BaselineFile()
    if may_be_new and not path.is_file():
        raise InputError("is not a plain file", place=str(path))
    documents = read_documents(path)
    text = read_text(path, MAX_FILE_BYTES)
    if not documents and may_be_new:
        return BaselineFile(text=text)
    tree = _only_table(documents, path)
    _check_format(tree, path)
    baseline = convert(tree, Baseline, path)
    _check_dates(baseline, tree, path)
    mentions = list(_mentions(baseline, tree))
    ids = _current_ids(mentions, names, path)
    lines = {(spelling(key), ""): line_of(tree, [key]) for key in tree}
    for section, name, line in mentions:
        if (first := lines.get((section, ids[name]))) and section != "passed":
            hint = "One entry may name several kinds, as in 'kind: [crash, stall]'."
            raise InputError(
                f"'{ids[name]}' appears twice (first on line {first})",
                place=f"{path}:{line}",
                hint=hint if section == "failures" else "",
            )
        lines.setdefault((section, ids[name]), line)
    baseline = replace(
        baseline,
        failures=tuple(replace(entry, case=ids[entry.case]) for entry in baseline.failures),
        passed=tuple(dict.fromkeys(ids[name] for name in baseline.passed)),
        measurements={ids[name]: values for name, values in baseline.measurements.items()},
    )
    return BaselineFile(baseline, text, lines)


def _only_table(documents: list[Node], path: Path) -> Table:
    if len(documents) > 1:
        raise InputError("a baseline is one YAML document", place=f"{path}:{documents[1].line}")
    if not documents or not isinstance(documents[0], Table):
        raise InputError(
            "is not a baseline, which is a mapping with 'failures' and 'passed'",
            place=f"{path}:1",
            hint="--write-baseline FILE writes a new one.",
        )
    return documents[0]


def _check_format(tree: Table, path: Path) -> None:
    """First, since a newer format may hold keys that this one lacks."""
    for key, node in tree.items():
        if spelling(key) == "format" and node != str(FORMAT):
            raise InputError(
                f"has format {excerpt(str(node), 20)}, and this release reads format {FORMAT}",
                place=f"{path}:{node.line}",
                hint="Upgrade vlm-conform to read a newer one.",
            )


def _check_dates(baseline: Baseline, tree: Table, path: Path) -> None:
    for index, entry in enumerate(baseline.failures):
        try:
            if entry.expires:
                date.fromisoformat(entry.expires)
        except ValueError:
            place = f"{path}:{line_of(tree, ['failures', index, 'expires'])}"
            raise InputError(
                f"'{entry.expires}' is not a date", place=place, hint="Write YEAR-MM-DD."
            ) from None


def _mentions(baseline: Baseline, tree: Table) -> Iterator[tuple[str, str, int]]:
    for index, entry in enumerate(baseline.failures):
        yield "failures", entry.case, line_of(tree, ["failures", index])
    for index, name in enumerate(baseline.passed):
        yield "passed", name, line_of(tree, ["passed", index])
    for name in baseline.measurements:
        yield "measurements", name, line_of(tree, ["measurements", name])


def _current_ids(
    mentions: list[tuple[str, str, int]], names: Mapping[str, str], path: Path
) -> dict[str, str]:
    ids: dict[str, str] = {}
    unknown: list[tuple[int, str]] = []
    for _, name, line in mentions:
        if current := names.get(name.strip().lower()):
            ids[name] = current
        else:
            unknown.append((line, name))
    if unknown:
        (line, name), *others = sorted(unknown)
        lines = shorten(", ".join(str(other) for other, _ in others), 200)
        hint = suggestion(excerpt(name), names)
        raise InputError(
            f"'{excerpt(name)}' names no case",
            place=f"{path}:{line}",
            hint=f"{hint} More such lines: {lines}." if others else hint,
        )
    return ids
