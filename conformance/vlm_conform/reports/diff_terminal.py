"""A diff, for a terminal or a CI log."""

from collections import defaultdict

from vlm_conform.reports.terminal import say
from vlm_conform.results.diff import Change, Diff, Group
from vlm_conform.text import counted, excerpt
from vlm_conform.vocabulary import ExitCode

_COLOURS = {Group.REGRESSION: "red", Group.FIX: "green", Group.SUPPORT: "green"}


def print_diff(diff: Diff) -> None:
    say(f"Old: {diff.old}")
    say(f"New: {diff.new}")
    for warning in diff.warnings:
        say(warning, "yellow")
    for group, changes in diff.groups():
        say(f"\n{group.value} ({len(changes)})", _COLOURS.get(group, "yellow"))
        if group is Group.UNCOMPARED:
            _print_uncompared(changes)
            continue
        for change in changes:
            say(f"  {excerpt(change.id)}: {change.before} -> {change.after}; {change.what}")
            if change.detail:
                say(f"    {change.detail}")
    say(f"\n{diff.counts}")
    say(diff.summary, "green" if diff.exit_code is ExitCode.PASSED else "red")


def _print_uncompared(changes: list[Change]) -> None:
    """A smaller suite leaves out a hundred cases, which are not worth a line each."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for change in changes:
        names[f"{change.before} -> {change.after}"].append(change.id)
    for step, ids in names.items():
        say(f"  {step}, {counted(len(ids), 'case')}: {excerpt(', '.join(ids), 200)}")
