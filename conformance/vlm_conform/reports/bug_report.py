"""A failure as a Markdown bug report. All text from a server or a user stands in a code fence."""

from collections.abc import Iterator

from vlm_conform.reports.curl import SCRIPT
from vlm_conform.reports.inert_markdown import escaped, fenced
from vlm_conform.results.model import CaseResult, ExchangeRecord, ImageRecord, Results

BUG_REPORT = "bug-report.md"
_SHOWN_REQUESTS = 3
_LONGEST_COMMAND = 40


def bug_report(results: Results, case: CaseResult, folder: str, command: str) -> str:
    return "\n\n".join(_blocks(results, case, folder, command)) + "\n"


def _blocks(results: Results, case: CaseResult, folder: str, command: str) -> Iterator[str]:
    server = results.server
    yield f"# Failed: {escaped(case.title or case.id)}"
    if case.why:
        yield escaped(case.why)
    facts = [
        f"Server: {server.family} {server.version or '(version unknown)'}"
        + (", simulated" if results.simulated else ""),
        f"Model:  {server.model}",
        f"Case:   {case.id} ({case.level})",
        f"Run:    vlm-conform {results.tool_version}, seed {results.seed}",
    ]
    if case.rate:
        facts.append(f"Failed: {case.rate.failed} of {case.rate.tries} tries")
    if case.control:
        facts.append(f"Its plain twin failed: {case.control.failed} of {case.control.tries} tries")
    yield fenced("\n".join(facts))
    yield "## What happened"
    yield fenced(
        "\n".join(
            "\n  ".join((f"{finding.kind}: {finding.message}", *finding.evidence))
            for finding in case.findings
        )
    )
    own = [exchange for exchange in case.exchanges if exchange.role == "case"]
    for exchange in ([one for one in own if not one.ok] or own)[:_SHOWN_REQUESTS]:
        yield f"Request {exchange.request} of try {exchange.attempt}:"
        yield fenced("\n".join(_exchange_lines(exchange)))
    yield "## How to reproduce it"
    yield f"With the attached folder `{folder}` under the current one:"
    short = command.count("\n") < _LONGEST_COMMAND
    yield fenced(command if short else f"sh {folder}/{SCRIPT}", "sh")
    yield f"Or, to have the replies judged: `vlm-conform replay {folder} --endpoint URL`"
    if diagnosis := case.diagnosis:
        yield f"## {'Confirmed' if diagnosis.confirmed else 'Likely'} cause"
        yield escaped(" ".join(filter(None, (diagnosis.cause, diagnosis.experiment))))
        yield f"Remedy: {escaped(diagnosis.remedy)}"
        yield f"Resembles: <{diagnosis.source}>"
    if case.log:
        yield "## Server log"
        yield fenced("\n".join(case.log))


def _exchange_lines(exchange: ExchangeRecord) -> Iterator[str]:
    yield f"POST {exchange.path}" + (" (streamed)" if exchange.stream else "")
    yield exchange.prompt
    yield from dict.fromkeys(map(_image_line, exchange.images))
    yield f"\nExpected: {exchange.expected}"
    status = f"HTTP {exchange.status}" if exchange.status else "no reply"
    yield f"Got: {status}" + ("" if exchange.ending == "complete" else f", {exchange.ending}")
    yield from filter(None, (exchange.error, *(answer.text for answer in exchange.answers)))


def _image_line(image: ImageRecord) -> str:
    facts = [
        f"{image.width}x{image.height} {image.mode} {image.mime}",
        f"labelled {image.declared_mime}" if image.declared_mime else "",
        f"showing {image.shows}" if image.shows else "",
        "by URL" if image.by_url else "",
    ]
    return f"image: {', '.join(filter(None, facts))}"
