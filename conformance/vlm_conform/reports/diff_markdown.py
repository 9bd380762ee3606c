"""A diff as Markdown, for a pull request or a job summary."""

import re

from vlm_conform.reports.inert_markdown import code, table
from vlm_conform.results.diff import Change, Diff, Group
from vlm_conform.text import excerpt

_LONGEST_TEXT = 600


def diff_markdown(diff: Diff) -> str:
    lines = ["## vlm-conform diff", "", f"**{_literal(diff.summary)}** ({diff.counts})", ""]
    lines += [f"- Old: {_literal(diff.old)}", f"- New: {_literal(diff.new)}"]
    lines += [f"- **Note:** {_literal(warning)}" for warning in diff.warnings]
    for group, changes in diff.groups():
        heading = f"{group.value} ({len(changes)})"
        rows = table(["Case", "Old", "New", "Change"], map(_cells, changes))
        if group is Group.UNCOMPARED:
            lines += ["", f"<details><summary>{heading}</summary>", "", *rows, "", "</details>"]
        else:
            lines += ["", f"### {heading}", "", *rows]
    return "\n".join(lines) + "\n"


def _cells(change: Change) -> list[str]:
    what = ": ".join(_literal(text) for text in (change.what, change.detail) if text)
    return [_literal(change.id), change.before, change.after, what]


def _literal(text: str) -> str:
    """Plain words read better without a code span. After a colon, a word may be an emoji."""
    line = excerpt(text, _LONGEST_TEXT)
    plain = re.fullmatch(r"[A-Za-z0-9 ,;:]*", line) and not re.search(r":\w", line)
    return line if plain else code(line, _LONGEST_TEXT)
