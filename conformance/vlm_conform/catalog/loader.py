"""Finds case files and turns them into cases, or into an error with its file and line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from vlm_conform.catalog.model import CALIBRATION, DIALECT_PROBE, Case, CaseFile, Script
from vlm_conform.catalog.rules import problems, url_clash
from vlm_conform.catalog.script import script_of
from vlm_conform.catalog.variables import Expander
from vlm_conform.catalog.variations import Variation, variations
from vlm_conform.errors import InputError
from vlm_conform.files.disk import files_under, require
from vlm_conform.files.typed import convert
from vlm_conform.files.yaml_tree import Items, Table, line_of, read_documents

# About a day of a fast server's time.
MAX_REQUESTS_IN_A_FILE = 100_000


def load_cases(paths: Sequence[Path], *, always_calibrated: bool = False) -> list[Case]:
    files = {file.resolve(): file for path in paths for file in _case_files(path)}
    return [case for file in files.values() for case in _load_file(file, always_calibrated)]


def _case_files(path: Path) -> list[Path]:
    require(path)
    if not path.is_dir():
        return [path]
    files = files_under(path, (".yaml", ".yml"))
    if not files:
        raise InputError("holds no .yaml or .yml file", place=str(path))
    return files


def _load_file(path: Path, always_calibrated: bool) -> Iterator[Case]:
    documents = read_documents(path)
    if not any(documents):
        raise InputError("holds no case", place=f"{path}:1")
    expander, requests = Expander(path), 0
    for document in documents:
        for entry in document if isinstance(document, Items) else [document]:
            if not isinstance(entry, Table):
                raise InputError(
                    "a case is a mapping with 'id' and 'steps'", place=f"{path}:{entry.line}"
                )
            for variation in variations(entry, expander):
                for case in _cases(variation, path, always_calibrated):
                    requests += len(case.script.steps)
                    if requests > MAX_REQUESTS_IN_A_FILE:
                        problem = (
                            f"sends more than the limit of {MAX_REQUESTS_IN_A_FILE:,} requests"
                        )
                        raise InputError(problem, place=f"{path}:{entry.line}")
                    yield case


def _checked(tree: Table, path: Path) -> tuple[CaseFile, Script]:
    spec = convert(tree, CaseFile, path)
    for where, problem, hint in problems(spec, path.parent):
        raise InputError(problem, place=f"{path}:{line_of(tree, where)}", hint=hint)
    script = script_of(spec)
    if clash := url_clash(script):
        hint = "Give each its own 'url: {path: ...}'."
        raise InputError(clash, place=f"{path}:{line_of(tree, ['images'])}", hint=hint)
    return replace(spec, servers=tuple(name.lower() for name in spec.servers)), script


def _cases(variation: Variation, path: Path, always_calibrated: bool) -> Iterator[Case]:
    spec, script = _checked(variation.tree, path)
    twin = _checked(variation.twin, path)[1] if variation.twin else None
    if twin and len(twin.steps) != len(script.steps):
        place = f"{path}:{variation.tree.line}"
        raise InputError("the twin must send as many requests as the case", place=place)
    # Calibration proves that cards can be read, so a case without cards does not wait for it.
    calibrated = always_calibrated or any(image.has_content for image in spec.images.values())
    for dialect in spec.dialects:
        labels = [*variation.labels, *([] if dialect == "chat" else [dialect])]
        suffix = f"[{'-'.join(labels)}]" if labels else ""
        needs = [CALIBRATION] if calibrated else []
        if dialect != "chat":
            needs.append(f"{DIALECT_PROBE}[{dialect}]")
        yield Case(
            id=spec.id + suffix,
            spec=spec,
            dialect=dialect,
            script=script,
            twin=twin,
            needs=tuple(
                need for need in dict.fromkeys([*needs, *spec.needs]) if need != spec.id + suffix
            ),
            aliases=tuple(alias if "[" in alias else alias + suffix for alias in spec.aliases),
            file=str(path),
            line=variation.tree.line,
        )
