"""Expands `vary` into one tree for each combination of values."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vlm_conform.errors import InputError
from vlm_conform.files.yaml_tree import Items, Node, Scalar, Table, spelling
from vlm_conform.text import suggestion

MAX_VARIATIONS = 5000
# `$${name}` is the literal text `${name}`.
_VARIABLE = re.compile(r"\$(\$?)\{([\w-]+)(?:\.([\w-]+))?\}")


@dataclass(frozen=True)
class Variation:
    labels: tuple[str, ...]
    tree: Table
    twin: Table | None


def variations(document: Table, path: Path) -> Iterator[Variation]:
    keys = {spelling(key): key for key in document}
    vary, twin = (_mapping(document, keys.get(name), path) for name in ("vary", "twin"))
    if not vary and not twin:
        yield Variation((), document, None)
        return
    for name in twin.keys() - vary.keys():
        place = f"{path}:{twin.line}"
        raise InputError(
            f"'twin' sets '{name}', which 'vary' lacks", place=place, hint=suggestion(name, vary)
        )
    axes = {name: _labelled(name, values, path) for name, values in vary.items()}
    if math.prod(map(len, axes.values())) > MAX_VARIATIONS:
        problem = f"'vary' makes more than the limit of {MAX_VARIATIONS} variations"
        raise InputError(problem, place=f"{path}:{vary.line}")
    body = Table(
        {key: node for key, node in document.items() if spelling(key) not in ("vary", "twin")}
    )
    body.line = document.line
    identifier = str(document.get(keys.get("id", ""), ""))
    for combination in itertools.product(*axes.values()):
        labels = {name: label for name, (label, _) in zip(axes, combination, strict=True)}
        values = {name: value for name, (_, value) in zip(axes, combination, strict=True)}
        # A variable in the id stands there by its name, and leaves the brackets.
        in_brackets = tuple(
            label for name, label in labels.items() if f"${{{name}}}" not in identifier
        )
        yield Variation(
            in_brackets,
            _fill_case(body, values, labels, path),
            _fill_case(body, values | twin, labels, path) if twin else None,
        )


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", text.lower()).strip("-.")


def _mapping(document: Table, key: str | None, path: Path) -> Table:
    node = document[key] if key else Table()
    if not isinstance(node, Table):
        raise InputError(
            f"'{key}' must map each variable to its values", place=f"{path}:{node.line}"
        )
    return node


def _labelled(name: str, values: Node, path: Path) -> list[tuple[str, Node]]:
    place = f"{path}:{values.line}"
    if isinstance(values, Scalar) or not values:
        raise InputError(
            f"'{name}' needs a list of values, or a mapping of names to values", place=place
        )
    if isinstance(values, Table):
        pairs = [(slug(label), value) for label, value in values.items()]
    else:
        pairs = [(slug(value) if isinstance(value, Scalar) else "", value) for value in values]
    labels = [label for label, _ in pairs]
    if not all(labels) or len(set(labels)) < len(labels):
        hint = f"Name them, as in {name}: {{first: ..., second: ...}}."
        raise InputError(
            f"the values of '{name}' give no distinct names for ids", place=place, hint=hint
        )
    return pairs


def _fill_case(body: Table, values: dict[str, Node], labels: dict[str, str], path: Path) -> Table:
    names: dict[str, Node] = {name: Scalar(label) for name, label in labels.items()}
    filled = Table()
    filled.line = body.line
    for key, node in body.items():
        filled[key] = _fill(
            node, names if spelling(key) in ("id", "aliases", "needs") else values, labels, path
        )
    return filled


def _fill(node: Node, values: dict[str, Node], labels: dict[str, str], path: Path) -> Node:
    filled: Node
    if isinstance(node, Table):
        filled = Table({key: _fill(child, values, labels, path) for key, child in node.items()})
    elif isinstance(node, Items):
        filled = Items(_fill(child, values, labels, path) for child in node)
    else:
        return _fill_text(node, values, labels, path) if "${" in node else node
    filled.line = node.line
    return filled


def _fill_text(text: Scalar, values: dict[str, Node], labels: dict[str, str], path: Path) -> Node:
    def look_up(found: re.Match[str]) -> Node:
        _, name, field = found.groups()
        scope: Node | dict[str, Node] = values
        for key in filter(None, (name, field)):
            if not isinstance(scope, dict) or key not in scope:
                hint = suggestion(key, scope if isinstance(scope, dict) else ())
                raise InputError(
                    f"unknown variable '{found[0]}'", place=f"{path}:{text.line}", hint=hint
                )
            scope = value = scope[key]
        return value

    def as_text(found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        value = look_up(found)
        return value if isinstance(value, Scalar) else labels[found[2]]

    whole = _VARIABLE.fullmatch(text)
    if whole and not whole[1]:
        return look_up(whole)
    return Scalar.at(text.line, _VARIABLE.sub(as_text, text), quoted=True)
