"""A diff as Markdown, for a pull request or a job summary."""

import re

from vlm_conform.results.diff import Change, Diff, Group
from vlm_conform.text import excerpt

_BACKTICKS = re.compile("`+")


def diff_markdown(diff: Diff) -> str:
    lines = ["## vlm-conform diff", "", f"**{_literal(diff.summary)}** ({diff.counts})", ""]
    lines += [f"- Old: {_literal(diff.old)}", f"- New: {_literal(diff.new)}"]
    lines += [f"- **Note:** {_literal(warning)}" for warning in diff.warnings]
    for group, changes in diff.groups():
        heading = f"{group.value} ({len(changes)})"
        table = ["| Case | Old | New | Change |", "|---|---|---|---|", *map(_row, changes)]
        if group is Group.UNCOMPARED:
            lines += ["", f"<details><summary>{heading}</summary>", "", *table, "", "</details>"]
        else:
            lines += ["", f"### {heading}", "", *table]
    return "\n".join(lines) + "\n"


def _row(change: Change) -> str:
    what = ": ".join(_literal(text) for text in (change.what, change.detail) if text)
    cells = (_literal(change.id), change.before, change.after, what)
    # A bar ends a cell even inside a code span, and so would one after the text's own backslash.
    return "| " + " | ".join(re.sub(r"\\*\|", r"\\|", cell) for cell in cells) + " |"


def _literal(text: str) -> str:
    """Anything but plain words goes in a code span, where no link, mention or tag comes alive."""
    text = excerpt(text, 600)
    if re.fullmatch(r"[A-Za-z0-9 ,;:]*", text) and not re.search(r":\w", text):
        return text
    fence = "`" * (max(map(len, _BACKTICKS.findall(text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"
