"""Fills `${name}` and `${name.field}` into the tree of a case."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

from vlm_conform.errors import InputError
from vlm_conform.files.yaml_tree import Items, Node, Scalar, Table, size_of, spelling
from vlm_conform.text import suggestion

# A hundred times the largest built-in file.
MAX_EXPANDED_VALUES = 1_000_000
# `$${name}` is the literal text `${name}`.
_VARIABLE = re.compile(r"\$(\$?)\{([\w-]+)(?:\.([\w-]+))?\}")
# These hold ids, in which a value stands by its name.
_NAMING_KEYS = ("id", "aliases", "needs")
_WORDING_KEYS = ("title", "why", "sources")


class Expander:
    """One for each file, so that the file as a whole stays within the limit."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.used: set[str] = set()
        """The variables that made a difference to the last case, beyond its name and wording."""
        self._size = 0
        self._values: Mapping[str, Node] = {}
        self._labels: Mapping[str, str] = {}

    def case(self, body: Table, values: Mapping[str, Node], labels: Mapping[str, str]) -> Table:
        names = {name: Scalar.at(body.line, label, quoted=True) for name, label in labels.items()}
        self._labels = labels
        filled, used = Table(), set[str]()
        filled.line = body.line
        for key, node in body.items():
            word = spelling(key)
            self._values, self.used = names if word in _NAMING_KEYS else values, set()
            filled[key] = self._node(node)
            if word not in ("id", "aliases", *_WORDING_KEYS):
                used |= self.used
        self.used = used
        return filled

    def _refuse(self, line: int, problem: str, hint: str = "") -> NoReturn:
        raise InputError(problem, place=f"{self.path}:{line}", hint=hint)

    def _grow(self, size: int, line: int) -> None:
        self._size += size
        if self._size > MAX_EXPANDED_VALUES:
            self._refuse(line, f"expands to more than the limit of {MAX_EXPANDED_VALUES:,} values")

    def _node(self, node: Node) -> Node:
        if isinstance(node, Scalar):
            self._grow(size_of(node), node.line)
            return self._text(node) if "${" in node else node
        self._grow(1, node.line)
        filled = Items(map(self._node, node)) if isinstance(node, Items) else self._table(node)
        filled.line = node.line
        return filled

    def _table(self, table: Table) -> Table:
        filled = Table()
        for key, node in table.items():
            name = self._node(key) if isinstance(key, Scalar) and "${" in key else key
            if not isinstance(name, str) or name in filled:
                self._refuse(table.line, f"the key '{key}' must come to a name of its own")
            filled[name] = self._node(node)
        return filled

    def _text(self, text: Scalar) -> Node:
        def as_text(found: re.Match[str]) -> str:
            if found[1]:
                return found[0][1:]
            value = self._look_up(found, text.line)
            return value if isinstance(value, Scalar) else self._labels[found[2]]

        whole = _VARIABLE.fullmatch(text)
        if whole and not whole[1]:
            return self._look_up(whole, text.line)
        return Scalar.at(text.line, _VARIABLE.sub(as_text, text), quoted=True)

    def _look_up(self, found: re.Match[str], line: int) -> Node:
        _, name, field = found.groups()
        scope: Node | Mapping[str, Node] = self._values
        for key in filter(None, (name, field)):
            known = scope if isinstance(scope, Mapping) else {}
            if key not in known:
                hint = suggestion(key, known) or f"For the text itself, write ${found[0]}."
                self._refuse(line, f"unknown variable '{found[0]}'", hint)
            scope = value = known[key]
        self.used.add(name)
        self._grow(size_of(value), line)
        return value
