"""Writes the JSON Schemas and docs/catalogue.md again: python schemas/generate.py"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.catalog.model import Case, CaseFile
from vlm_conform.files.disk import bundled
from vlm_conform.files.typed import Schema, schema_of
from vlm_conform.results.baseline import Baseline
from vlm_conform.results.model import Results
from vlm_conform.vocabulary import Level, Suite

ROOT = Path(__file__).resolve().parent.parent
_VARIABLE = {"type": "string", "pattern": r"\$\{[\w.-]+\}", "description": "A variable of `vary`."}
_CATALOGUE_HEAD = """\
# The catalogue

<!-- Written by `python schemas/generate.py` from cases/. Do not edit. -->

A row is one entry of a case file, with all its variations and dialects; the link leads to its
reason and sources. `vlm-conform list` prints every id. Each suite holds the smaller ones, and
*destructive* cases run only with `--destructive` or `--launch`.
"""


def generated() -> dict[str, str]:
    schemas = {
        "case": case_schema(),
        "baseline": as_people_write(schema_of(Baseline)),
        "results": schema_of(Results),
    }
    files = {
        f"schemas/{name}.schema.json": json.dumps(schema, indent=2) + "\n"
        for name, schema in schemas.items()
    }
    return files | {"docs/catalogue.md": "\n".join(_catalogue_lines()) + "\n"}


def case_schema() -> Schema:
    schema = as_people_write(schema_of(CaseFile), {"$ref": "#/$defs/Variable"})
    schema["$defs"]["Variable"] = _VARIABLE
    case = {"$ref": schema.pop("$ref")}
    return {"anyOf": [case, {"type": "array", "items": case}], **schema}


def as_people_write(schema: Schema, *anywhere: Schema) -> Schema:
    """The types describe a file after loading; an editor checks it before."""
    definitions = dict(schema["$defs"])
    for name, definition in definitions.items():
        if fields := definition.get("properties"):
            loosened = {key: _loosened(field, anywhere) for key, field in fields.items()}
            definitions[name] = definition | {"properties": loosened}
    return schema | {"$defs": definitions}


def _loosened(field: Schema, anywhere: tuple[Schema, ...]) -> Schema:
    notes = {key: field[key] for key in ("description", "default") if key in field}
    if not field.keys() - notes.keys():
        return field
    forms = list(_forms({key: rule for key, rule in field.items() if key not in notes}, anywhere))
    distinct = list({json.dumps(form): form for form in [*forms, *anywhere]}.values())
    return notes | (distinct[0] if len(distinct) == 1 else {"anyOf": distinct})


def _forms(field: Schema, anywhere: tuple[Schema, ...]) -> Iterator[Schema]:
    if "anyOf" in field:
        for alternative in field["anyOf"]:
            yield from _forms(alternative, anywhere)
    elif field.get("type") == "array" and field.get("items"):
        yield field | {"items": _loosened(field["items"], anywhere)}
        # One value may stand for a list of one, and none for an empty list.
        yield from _forms(field["items"], anywhere)
        yield from [] if field.get("minItems") else [{"type": "null"}]
    elif field.get("type") == "object":
        values = field.get("additionalProperties")
        others = {"additionalProperties": _loosened(values, anywhere)} if values else {}
        yield field | others | {"type": ["object", "null"]}
    elif field.get("type") == "string" and not field.keys() & {"pattern", "enum"}:
        # Other YAML readers take 404 for a number, where we keep the text.
        yield field | {"type": ["string", "number", "boolean"]}
    else:
        yield field


def _catalogue_lines() -> Iterator[str]:
    cases = sorted(load_catalogue().cases.values(), key=lambda case: (case.file, case.line))
    yield _CATALOGUE_HEAD
    yield _row("Family", *(f"`{suite}`" for suite in Suite), "Of which destructive")
    yield "|---|--:|--:|--:|--:|"
    families = _grouped(sorted(cases, key=lambda case: case.family), "family")
    for members in families:
        yield _row(f"[{members[0].family}](#{members[0].family})", *_counts(members))
    yield _row("**All**", *_counts(cases))
    for members in families:
        yield f"\n## {members[0].family}\n"
        yield _row("First id", "Cases", "What it checks", "Level", "Suite")
        yield "|---|--:|---|---|---|"
        yield from map(_entry_row, _grouped(members, "file", "line"))


def _grouped(cases: Iterable[Case], *fields: str) -> list[list[Case]]:
    groups: dict[tuple[Any, ...], list[Case]] = {}
    for case in cases:
        groups.setdefault(tuple(getattr(case, field) for field in fields), []).append(case)
    return list(groups.values())


def _counts(cases: list[Case]) -> list[int]:
    held = Counter(suite for case in cases for suite in Suite if suite.holds(case.spec.suite))
    return [*(held[suite] for suite in Suite), sum(case.spec.destructive for case in cases)]


def _entry_row(cases: list[Case]) -> str:
    first, specs = cases[0], [case.spec for case in cases]
    path = Path(first.file).relative_to(bundled("cases")).as_posix()
    warning = " (*destructive*)" if any(spec.destructive for spec in specs) else ""
    return _row(
        f"[`{first.id}`](../cases/{path})",
        len(cases),
        first.spec.title.replace("<", "&lt;").replace("|", r"\|") + warning,
        ", ".join(level for level in Level if any(spec.level is level for spec in specs)),
        ", ".join(suite for suite in Suite if any(spec.suite is suite for spec in specs)),
    )


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_text(text, encoding="utf-8")
