"""Turns a YAML tree into a typed value, under the JSON Schema of that type."""

import re
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from vlm_conform.errors import InputError
from vlm_conform.files.yaml_tree import Items, Node, Scalar, Table, line_of, spelling

T = TypeVar("T")
Schema = dict[str, Any]

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = {"", "~", "null"}
# JSON's numbers only: YAML 1.1 would read 010 as 8 and 1:30 as 90.
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,30})", re.ASCII)
_NUMBER = re.compile(r"-?((0|[1-9]\d{0,30})(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)


@cache
def schema_of(kind: type) -> Schema:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(kind)}


def resolve(schema: Schema, root: Schema) -> Schema:
    while "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    return schema


def convert(node: Node, kind: type[T], path: Path) -> T:
    """Raise InputError, with the line and the nearest valid spelling, if the tree does not fit."""
    schema = schema_of(kind)  # type: ignore[arg-type]
    data = _Reader(schema, path).value(node, schema)
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as cause:
        # jsonschema is slow to import and to run, so it only explains what msgspec refused.
        from vlm_conform.files.schema_errors import explain

        where, problem, hint = explain(data, schema) or ((), str(cause), "")
        raise InputError(problem, place=f"{path}:{line_of(node, where)}", hint=hint) from None


class _Reader:
    def __init__(self, root: Schema, path: Path) -> None:
        self._root = root
        self._path = path

    def value(self, node: Node, schema: Schema) -> Any:
        by_type = self._alternatives(schema)
        if isinstance(node, Table) and "object" in by_type:
            return self._table(node, by_type["object"])
        if isinstance(node, Items):
            return [self.value(item, by_type.get("array", {}).get("items", {})) for item in node]
        if "array" in by_type and "string" not in by_type:
            if isinstance(node, Scalar) and _is_null(node):
                return None if "null" in by_type else []
            # One value may stand for a list of one.
            return [self.value(node, by_type["array"].get("items", {}))]
        if isinstance(node, Table):
            return self._table(node, {})
        return _scalar(node, by_type)

    def _alternatives(self, schema: Schema) -> dict[str, Schema]:
        schema = resolve(schema, self._root)
        options = (resolve(option, self._root) for option in schema.get("anyOf", [schema]))
        return {
            "enum" if "enum" in option else option.get("type", "any"): option for option in options
        }

    def _table(self, table: Table, schema: Schema) -> dict[str, Any]:
        properties = schema.get("properties", {})
        others = schema.get("additionalProperties") or {}
        data: dict[str, Any] = {}
        for key, node in table.items():
            name = str(key)
            if properties and name not in properties:
                name = next(
                    (known for known in properties if spelling(known) == spelling(key)), name
                )
            if name in data:
                place = f"{self._path}:{getattr(key, 'line', table.line)}"
                raise InputError(f"the key '{name}' appears twice", place=place)
            data[name] = self.value(node, properties.get(name, others))
        return data


def _is_null(scalar: Scalar) -> bool:
    return not scalar.quoted and scalar.lower() in _NULLS


def _scalar(scalar: Scalar, by_type: dict[str, Schema]) -> Any:
    text, word = str(scalar), scalar.lower()
    for choice in by_type.get("enum", {}).get("enum", ()):
        if spelling(str(choice)) == spelling(text):
            return choice
    untyped = "any" in by_type and not scalar.quoted
    if _is_null(scalar):
        if untyped or "null" in by_type:
            return None
        if "object" in by_type and "string" not in by_type:
            return {}
    if word in _FLAGS and ("boolean" in by_type or (untyped and word in ("true", "false"))):
        return _FLAGS[word]
    if untyped or "integer" in by_type or "number" in by_type:
        if _INTEGER.fullmatch(text):
            return int(text)
        if _NUMBER.fullmatch(text):
            number = float(text)
            return int(number) if number.is_integer() and "." not in text else number
    return text
