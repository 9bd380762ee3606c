"""Reads `vlm-conform.toml`, or else `[tool.vlm-conform]` of `pyproject.toml`.

A settings file may hold keys, so an error names the line and never quotes it.
"""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from vlm_conform.errors import InputError
from vlm_conform.files.disk import read_text
from vlm_conform.files.yaml_tree import spelling
from vlm_conform.options import OPTIONS, Option
from vlm_conform.text import excerpt, suggestion

OWN_FILE = "vlm-conform.toml"
PROJECT_FILE = "pyproject.toml"
MAX_FILE_BYTES = 2**20

_NAME = "vlm-conform"
_OPTIONS = {spelling(option.name): option for option in OPTIONS}
_OPTIONS["headers"] = _OPTIONS["header"]
_MENTIONS_US = re.compile(r"""^[\s\[]*tool\s*\.\s*["']?vlm[-_]conform""", re.I | re.MULTILINE)
_TOML_ERROR = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


def file_values(folder: Path) -> dict[str, Any]:
    """The options that the folder's settings file sets, parsed."""
    own = (folder / OWN_FILE).exists()
    path = folder / (OWN_FILE if own else PROJECT_FILE)
    if not (own or path.is_file()):
        return {}
    text = ""
    try:
        text = read_text(path, MAX_FILE_BYTES)
        document = _parse(text, path)
    except InputError:
        # A project's own broken file is no reason to refuse a run that takes nothing from it.
        if own or _MENTIONS_US.search(text):
            raise
        return {}
    values: dict[str, Any] = {}
    for key, given, start in _entries(document, text, path, own=own):
        place = f"{path}:{_line_of(key, text, start)}"
        if (option := _OPTIONS.get(spelling(key))) is None:
            hint = suggestion(spelling(key), _OPTIONS)
            raise InputError(f"unknown key '{excerpt(key, 60)}'", place=place, hint=hint)
        if option.name in values:
            raise InputError(f"'{key}' is set twice, in two spellings", place=place)
        values[option.name] = _value(option, given, f"{place}: '{key}'")
    # An empty text leaves an option unset, as it does in the environment.
    return {name: value for name, value in values.items() if value is not None}


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as cause:
        found = _TOML_ERROR.fullmatch(str(cause))
        problem = found[1] if found else "a value is too long or too deeply nested"
        line = (found and found[2]) or text.rstrip("\n").count("\n") + 1
        raise InputError(
            f"is not valid TOML: {excerpt(problem)}",
            place=f"{path}:{line}",
            hint="Quote text, with single quotes if it holds a backslash. Write true and false.",
        ) from None


def _entries(
    document: dict[str, Any], text: str, path: Path, *, own: bool
) -> list[tuple[str, Any, int]]:
    """Each key with its value, and the offset from which to look for its line. Our own file may
    hold the keys bare, or under the heading that they had in `pyproject.toml`."""
    tables = [table for key, table in document.items() if spelling(key) == "tool"]
    scopes = [table for table in tables if isinstance(table, dict)] + ([document] if own else [])
    heading = _MENTIONS_US.search(text)
    entries: list[tuple[str, Any, int]] = []
    for name, table in (item for scope in scopes for item in scope.items()):
        start = heading.start() if heading else 0
        if spelling(name) == _NAME and isinstance(table, dict):
            entries += [(key, given, start) for key, given in table.items()]
        elif spelling(name) == _NAME:
            place = f"{path}:{_line_of(name, text, start)}"
            raise InputError(f"'{name}' must be a table", place=place)
    if own:
        wrappers = {_NAME, "tool"} if entries or heading else {_NAME}
        entries += [(k, given, 0) for k, given in document.items() if spelling(k) not in wrappers]
    return entries


def _line_of(key: str, text: str, start: int) -> int:
    """tomllib keeps no positions, so this finds the key where a key can stand."""
    pattern = rf"""^(?:[^#\n]*?[\s\[.{{,])??["']?{re.escape(key)}["']?[ \t]*[=.\]]"""
    found = re.compile(pattern, re.MULTILINE).search(text, start)
    return text.count("\n", 0, found.end() if found else start) + 1


def _value(option: Option, given: Any, place: str) -> Any:
    if option.name == "extra_body" and isinstance(given, dict):
        try:
            given = json.dumps(given, allow_nan=False)
        except (TypeError, ValueError):
            raise InputError("holds a date or a number that JSON lacks", place=place) from None
    if option.name == "header" and isinstance(given, dict):
        given = [f"{name}: {_text(value, place)}" for name, value in given.items()]
    several = option.repeats and isinstance(given, list)
    if option.metavar and option.parse is str and not several and not isinstance(given, str):
        # 1.10 would come back as 1.1.
        raise InputError("must be text, in quotes", place=place)
    texts = [_text(item, place) for item in (given if several else [given])]
    if not (texts := [text for text in texts if text]):
        return None
    try:
        return option.value(texts if option.repeats else texts[0], place)
    except InputError as error:
        problem = error.problem
        for text in texts:
            problem = problem.replace(f", not '{text}'", "").replace(f"'{text}' is", "is")
        raise InputError(problem, place=place) from None


def _text(value: Any, place: str) -> str:
    if isinstance(value, list | dict):
        raise InputError("must be one value, not a list or a table", place=place)
    text = str(value).lower() if isinstance(value, bool) else str(value).strip()
    if "\0" in text:
        raise InputError("holds a null character", place=place)
    return text
