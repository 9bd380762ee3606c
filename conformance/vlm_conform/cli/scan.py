"""`vlm-conform scan`."""

import json
import os
import sys
from typing import TYPE_CHECKING

import click

from vlm_conform.vocabulary import ExitCode, Kind

if TYPE_CHECKING:
    from vlm_conform.files.records import Format
    from vlm_conform.judge.garbage import Garbage

# What a shell reports for a program that a closed pipe has ended.
_PIPE_CLOSED = 141


@click.command("scan")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help='Print {"findings": [...]} for each record.')
@click.option(
    "--format",
    "form",
    type=click.Choice(["auto", "json", "text"], case_sensitive=False),
    default="auto",
    help="Read JSON records, or each file as one plain answer. By default its name and start tell.",
)
def command(files: tuple[str, ...], as_json: bool, form: "Format") -> int:
    """Look for garbage in saved answers, with no server.

    FILE holds JSON Lines of {"text": ...} or of chat completions, one JSON document, or plain
    text; - is standard input. Exits 1 if any record holds garbage, and 2 on bad input.
    """
    try:
        return _scan(files, form, as_json=as_json)
    except BrokenPipeError:
        # Python flushes once more on exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED


def _scan(files: tuple[str, ...], form: "Format", *, as_json: bool) -> int:
    from vlm_conform.errors import InputError
    from vlm_conform.files.records import read_records
    from vlm_conform.judge.garbage.saved import scan_record
    from vlm_conform.reports.terminal import say
    from vlm_conform.text import counted

    scanned = flagged = 0
    for name in files:
        for record in read_records(name, form):
            findings = scan_record(record.value, record.place)
            scanned, flagged = scanned + 1, flagged + bool(findings)
            if as_json:
                click.echo(json.dumps({"findings": [_as_json(*found) for found in findings]}))
                continue
            for field, garbage in findings:
                where = f"{field}[{garbage.start}:{garbage.end}]"
                say(f"{record.place}: {garbage.pattern} in {where}: {garbage.message}")
    if not scanned:
        raise InputError("holds no records, so nothing was checked", place=", ".join(files))
    if not as_json:
        say(f"{counted(scanned, 'record')} scanned, {flagged} with garbage")
    return ExitCode.FAILED if flagged else ExitCode.PASSED


def _as_json(field: str, garbage: "Garbage") -> dict[str, object]:
    return {"kind": Kind.GARBAGE, **vars(garbage), "field": field}
