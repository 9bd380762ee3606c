"""YAML as a tree that remembers its lines and leaves every scalar as it was typed.

Whether `no` or `1e3` is text, a flag or a number is decided later, by the field that holds it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn, TypeAlias

import yaml

from vlm_conform.errors import InputError
from vlm_conform.files.disk import read_text

# Each limit is far above real use, and low enough to refuse a hostile file at once.
MAX_FILE_BYTES = 4 * 2**20
MAX_DEPTH = 64
MAX_ALIASED_NODES = 100_000
# Against the limits, a long text counts as several values.
_CHARACTERS_A_VALUE = 100

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Scalar(str):
    line: int = 0
    quoted: bool = True

    @classmethod
    def at(cls, line: int, text: str, *, quoted: bool) -> "Scalar":
        scalar = cls(text)
        scalar.line, scalar.quoted = line, quoted
        return scalar


class Items(list["Node"]):
    line: int = 0


class Table(dict[str, "Node"]):
    """Its keys are Scalars, so they too know their lines."""

    line: int = 0


Node: TypeAlias = Scalar | Items | Table


def read_documents(path: Path) -> list[Node]:
    """The file's documents, without the empty ones."""
    text = read_text(path, MAX_FILE_BYTES)
    try:
        documents = list(_TreeBuilder(path, yaml.parse(text, Loader=_LOADER)).documents())
    except yaml.MarkedYAMLError as cause:
        mark = cause.problem_mark or cause.context_mark
        line = min(mark.line + 1 if mark else 1, text.count("\n") + 1)
        problem = f"is not valid YAML: {cause.problem}"
        if cause.context_mark and cause.context_mark.line + 1 != line:
            problem += f" ({cause.context} that starts on line {cause.context_mark.line + 1})"
        hint = "Indent with spaces, and quote text that holds ': ', '#', brackets or a ${variable}."
        raise InputError(problem, place=f"{path}:{line}", hint=hint) from None
    except yaml.reader.ReaderError as cause:
        line = text.count("\n", 0, max(0, text.find(chr(cause.character)))) + 1
        raise InputError(f"is not valid YAML: {cause.reason}", place=f"{path}:{line}") from None
    return [document for document in documents if document != ""]


def line_of(root: Node, path: Sequence[str | int]) -> int:
    """The line of the deepest node that the path reaches."""
    node, line = root, root.line
    for step in path:
        if isinstance(node, Items) and isinstance(step, int) and step < len(node):
            node = node[step]
            line = node.line
        elif isinstance(node, Table):
            if step == 0:
                continue  # One value stands for a list of one.
            alike = [key for key in node if spelling(key) == spelling(str(step))]
            if not alike:
                break
            key = max(alike, key=lambda key: key == step)
            node, line = node[key], getattr(key, "line", line)
    return line


def size_of(node: Node) -> int:
    if isinstance(node, Scalar):
        return 1 + len(node) // _CHARACTERS_A_VALUE
    return 1 + sum(map(size_of, node.values() if isinstance(node, Table) else node))


def spelling(word: str) -> str:
    """Fixed words match in any letter case, and with `-` or `_`."""
    return word.strip().lower().replace("_", "-")


class _TreeBuilder:
    def __init__(self, path: Path, events: Iterator[yaml.Event]) -> None:
        self._path = path
        self._events = events
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._nodes = 0
        self._aliased = 0
        self._deepest = 0

    def documents(self) -> Iterator[Node]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                yield self._node(next(self._events), 0)

    def _refuse(self, line: int, problem: str, hint: str = "") -> NoReturn:
        raise InputError(problem, place=f"{self._path}:{line}", hint=hint)

    def _reach(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            self._refuse(line, f"is nested deeper than the limit of {MAX_DEPTH} levels")
        self._deepest = max(self._deepest, depth)

    def _node(self, event: yaml.Event, depth: int) -> Node:
        line = event.start_mark.line + 1 if event.start_mark else 0
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), line, depth)
        tag = getattr(event, "tag", None)
        if tag not in (None, "tag:yaml.org,2002:str"):
            self._refuse(
                line, f"the YAML tag '{tag}' is not allowed", "Quote text that starts with '!'."
            )
        nodes_before, deepest_before = self._nodes, self._deepest
        self._nodes += 1
        self._deepest = 0
        self._reach(depth, line)
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = Scalar.at(line, event.value, quoted=bool(event.style or tag))
            self._nodes += size_of(node) - 1
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items(self._children(depth))
        else:
            node = self._table(list(self._children(depth)))
        node.line = line
        if anchor := getattr(event, "anchor", None):
            self._anchors[anchor] = (node, self._nodes - nodes_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _alias(self, name: str, line: int, depth: int) -> Node:
        if name not in self._anchors:
            self._refuse(line, f"the alias '*{name}' names no finished anchor")
        node, size, height = self._anchors[name]
        self._reach(depth + height, line)
        self._nodes += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_NODES:
            self._refuse(
                line, f"aliases expand to more than the limit of {MAX_ALIASED_NODES:,} values"
            )
        return node

    def _table(self, children: list[Node]) -> Table:
        table, inherited = Table(), Table()
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                self._refuse(
                    key.line, "a key must be plain text", "Quote text that starts with '{' or '['."
                )
            if key == "<<" and not key.quoted:
                for base in reversed(value) if isinstance(value, Items) else [value]:
                    if not isinstance(base, Table):
                        self._refuse(key.line, "'<<' merges only mappings")
                    inherited.update(base)
            elif key in table:
                first = line_of(table, [key])
                self._refuse(key.line, f"the key '{key}' appears twice (first on line {first})")
            else:
                table[key] = value
        table.update({key: value for key, value in inherited.items() if key not in table})
        return table
