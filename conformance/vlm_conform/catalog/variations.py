"""Expands `vary` into one tree for each combination of values."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vlm_conform.catalog.variables import Expander
from vlm_conform.errors import InputError
from vlm_conform.files.yaml_tree import Node, Scalar, Table, line_of, spelling
from vlm_conform.text import excerpt, suggestion

MAX_VARIATIONS = 5000
_MAX_LABEL = 80


@dataclass(frozen=True)
class Variation:
    labels: tuple[str, ...]
    tree: Table
    twin: Table | None


def variations(document: Table, expander: Expander) -> Iterator[Variation]:
    path = expander.path
    vary, twin = (_mapping(document, name, path) for name in ("vary", "twin"))
    for name in twin.keys() - vary.keys():
        place = f"{path}:{line_of(twin, [name])}"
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
    identifier = next((str(node) for key, node in body.items() if spelling(key) == "id"), "")
    for combination in itertools.product(*axes.values()):
        labels = {name: label for name, (label, _) in zip(axes, combination, strict=True)}
        values = {name: value for name, (_, value) in zip(axes, combination, strict=True)}
        # A variable in the id stands there by its name, and leaves the brackets.
        in_brackets = tuple(
            label for name, label in labels.items() if f"${{{name}}}" not in identifier
        )
        tree = expander.case(body, values, labels)
        # Otherwise `format/x[webp]` could pass without a WebP ever being sent.
        for name in sorted(vary.keys() - expander.used):
            raise InputError(
                f"the variable '{name}' changes nothing in the case",
                place=f"{path}:{line_of(vary, [name])}",
                hint=f'Write "${{{name}}}" where its value belongs.',
            )
        yield Variation(
            in_brackets, tree, expander.case(body, values | twin, labels) if twin else None
        )


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", text.lower()).strip("-.")


def _mapping(document: Table, key: str, path: Path) -> Table:
    node, *others = [node for name, node in document.items() if spelling(name) == key] or [Table()]
    if others:
        raise InputError(f"the key '{key}' appears twice", place=f"{path}:{others[0].line}")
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
    if long := next((label for label in labels if len(label) > _MAX_LABEL), None):
        hint = f"Name the values, as in {name}: {{first: ..., second: ...}}."
        raise InputError(f"'{excerpt(long, 40)}' is too long for an id", place=place, hint=hint)
    return pairs
