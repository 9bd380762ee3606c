"""Writes a baseline over its earlier text, so that nothing a person wrote is lost.

The old text is cut into passages, one for each section and case. A passage whose meaning stays is
copied. Any other is written anew under its comments, and one that goes leaves its notes behind.
"""

import itertools
import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
import yaml

from vlm_conform.results.baseline import Baseline, Entry
from vlm_conform.results.baseline_file import BaselineFile, Spot
from vlm_conform.text import printable

_HEADING = [
    "# What vlm-conform knows of this server. The failures listed here do not gate.",
    "# An entry may also have: reason, link, expires (YEAR-MM-DD), flaky (true if it may pass).",
]
_INDENT = "  "
# YAML ends a line at each of these, and counts its lines by them.
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")


@dataclass
class _Passage:
    above: list[str] = field(default_factory=list)
    """Comments on the lines before it."""
    lines: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    """Comments on its own lines."""


class _Dumper(yaml.SafeDumper):
    """Keeps each value on one line, where an indent cannot change it."""

    def represent_text(self, text: str) -> yaml.Node:
        style = '"' if _LINE_BREAK.search(text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def represent_tuple(self, values: tuple[Any, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", values, flow_style=True)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(tuple, _Dumper.represent_tuple)


def baseline_text(new: Baseline, old: BaselineFile) -> str:
    passages, footer = _passages(old)
    before, after = _parts(old.baseline), _parts(new)
    lines = [] if old.lines else footer or list(_HEADING)
    for section in Baseline.__struct_fields__:
        # Parts keep their order, and so the comments above them keep their sense.
        spots = [(section, ""), *(spot for spot in [*before, *after] if spot[0] == section)]
        for spot in dict.fromkeys(spots):
            passage = passages.get(spot, _Passage())
            if spot in after:
                written = _kept(passage, after[spot], unchanged=before.get(spot) == after[spot])
            else:
                written = _left_behind(passage, spot, old.baseline.entry(spot[1]))
            indent = _INDENT if spot[1] else ""
            lines += [line and indent + line for line in [*passage.above, *written]]
    return "\n".join([*lines, *(footer if old.lines else [])]).strip("\n") + "\n"


def _parts(baseline: Baseline) -> dict[Spot, str]:
    """Each part as YAML, without its indent."""
    parts = {
        ("format", ""): _dump({"format": baseline.format}),
        ("model", ""): _dump({"model": baseline.model}),
        ("failures", ""): "failures:" if baseline.failures else "failures: []",
        ("passed", ""): "passed:" if baseline.passed else "passed: []",
        ("measurements", ""): "measurements:" if baseline.measurements else "measurements: {}",
    }
    for entry in baseline.failures:
        kinds = tuple(sorted(map(str, entry.kinds)))
        fields = msgspec.to_builtins(entry) | {"kind": kinds if len(kinds) > 1 else kinds[0]}
        parts["failures", entry.case] = _dump([fields])
    for name in baseline.passed:
        parts["passed", name] = _dump([name])
    for name, values in baseline.measurements.items():
        numbers = {key: int(v) if float(v).is_integer() else v for key, v in values.items()}
        parts["measurements", name] = _dump({name: numbers})
    return parts


def _dump(value: object) -> str:
    text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return text.rstrip("\n")


def _kept(passage: _Passage, fresh: str, *, unchanged: bool) -> list[str]:
    own = textwrap.dedent("\n".join(passage.lines))
    if unchanged and _says_the_same(own, fresh):
        return own.split("\n")
    return [*passage.comments, *fresh.split("\n")]


def _says_the_same(own: str, fresh: str) -> bool:
    """False for a passage that cannot stand alone, such as one line of a list in brackets."""
    try:
        same: bool = yaml.load(own, yaml.BaseLoader) == yaml.load(fresh, yaml.BaseLoader)
    except yaml.YAMLError:
        return False
    return same and not re.search(r"^(---|\.\.\.)", own, re.MULTILINE)


def _left_behind(passage: _Passage, spot: Spot, entry: Entry | None) -> list[str]:
    section, name = spot
    notes = entry.notes if entry and section == "failures" else []
    if not (notes or passage.comments or any(passage.above)):
        return []
    lines = [line for note in notes for line in printable(note).strip().split("\n")]
    remark = f"# {name} no longer {'fails' if section == 'failures' else 'passes'}."
    return [remark, *(f"#   {line}".rstrip() for line in lines), *passage.comments]


def _passages(old: BaselineFile) -> tuple[dict[Spot, _Passage], list[str]]:
    """The passages, and the comments after the last."""
    lines = _LINE_BREAK.split(old.text.rstrip("\n")) if old.text.strip() else []
    comments = dict(_comments(old.text))

    def is_aside(index: int) -> bool:
        return lines[index].strip() == comments.get(index, "")

    starts = sorted(old.lines.items(), key=lambda item: item[1])
    passages: dict[Spot, _Passage] = {}
    taken = 0
    for (spot, line), (_, following) in itertools.pairwise([*starts, (("", ""), len(lines) + 1)]):
        start, end = line - 1, following - 1
        while end > start + 1 and is_aside(end - 1) and not _is_under(lines, end - 1, start, spot):
            end -= 1
        passages[spot] = _Passage(
            above=[comments.get(index, "") for index in range(taken, start)],
            lines=lines[start:end],
            comments=[comments[index] for index in range(start, end) if index in comments],
        )
        taken = end
    return passages, [comments.get(index, "") for index in range(taken, len(lines))]


def _is_under(lines: list[str], index: int, start: int, spot: Spot) -> bool:
    """A comment that is indented below a case belongs to it, and not to the next."""
    depth, own_depth = (len(lines[i]) - len(lines[i].lstrip()) for i in (index, start))
    return bool(spot[1] and lines[index].strip()) and depth > own_depth


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Each comment with its line, from 0: what starts with '#' outside the scalars."""
    visible = list(text)
    for token in yaml.scan(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            if token.style in ("|", ">"):
                # A block's first line holds only its marker, and perhaps a comment.
                start += len(_LINE_BREAK.split(text[start:end])[0])
            visible[start:end] = text[start:end].replace("#", "_")
    for number, line in enumerate(_LINE_BREAK.split("".join(visible))):
        if "#" in line:
            yield number, line[line.index("#") :].rstrip()
