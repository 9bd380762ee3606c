"""Chooses what a page shows of one case's exchanges, within a level of detail."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from vlm_conform.reports.html.detail import Detail
from vlm_conform.reports.html.timeline import Timeline, timeline_of
from vlm_conform.results.model import Answer, CaseResult, ExchangeRecord, ImageRecord
from vlm_conform.text import counted, shorten
from vlm_conform.vocabulary import Kind, Verdict

# No SVG and no address: a results file may come from anyone.
_THUMBNAIL = re.compile(r"data:image/(?:jpeg|png|webp|gif);base64,[A-Za-z0-9+/]+={0,2}")
_MAX_THUMBNAIL = 40_000
_IMAGES_OF_A_REQUEST = 4
_ROLES = {
    "case": "This case",
    "control": "Control: its plain twin",
    "experiment": "Experiment",
    "health": "Health check afterwards",
}
_ENDINGS = {"complete": "", "cut": "cut short by the client", "dropped": "connection dropped"}


Piece = tuple[str, str | None]
"""Part of an answer, and the name of the garbage that it is."""


@dataclass(frozen=True)
class Shown:
    exchange: ExchangeRecord
    images: list[tuple[ImageRecord, str | None]]
    answers: list[tuple[Answer, list[Piece]]]

    @property
    def role(self) -> str:
        return _ROLES[self.exchange.role]

    @property
    def outcome(self) -> str:
        """The first answer, or the error that came in its place."""
        texts = (answer.text or " ".join(answer.tool_calls) for answer, _ in self.answers)
        return self.exchange.error or next(texts, "") or "(no text)"

    @property
    def wire(self) -> str:
        """What happened on the connection, in a few words each."""
        sent = self.exchange
        finishes = dict.fromkeys(answer.finish for answer, _ in self.answers if answer.finish)
        tokens = {
            "prompt": sent.prompt_tokens,
            "cached": sent.cached_tokens,
            "output": sent.completion_tokens,
        }
        usage = ", ".join(f"{count} {name}" for name, count in tokens.items() if count is not None)
        facts = (
            sent.path,
            "no HTTP status" if sent.status is None else f"HTTP {sent.status}",
            "streamed" if sent.stream else "",
            "concurrent" if sent.together else "",
            _ENDINGS.get(sent.ending, sent.ending),
            *(f"finish: {finish}" for finish in finishes),
            f"{usage} tokens" if usage else "",
            counted(sent.keep_alives, "keep-alive") if sent.keep_alives else "",
        )
        return shorten(" · ".join(filter(None, facts)), 300)


@dataclass(frozen=True)
class Evidence:
    leading: list[Shown]
    """The request that tells most, and the one to compare it with."""
    others: list[Shown]
    omitted: int
    timeline: Timeline | None
    plain: bool
    """A pass with nothing to tell beyond its answers."""


def evidence_of(case: CaseResult, detail: Detail) -> Evidence:
    passed = case.verdict is Verdict.PASS
    ranked = _by_interest(case.exchanges)
    kept = ranked[: detail.passing_exchanges if passed else detail.exchanges]
    # Only the first record of a picture holds its thumbnail.
    thumbnails = {
        image.sha256: thumbnail
        for exchange in case.exchanges
        for image in exchange.images
        if (thumbnail := image.thumbnail)
        and len(thumbnail) <= _MAX_THUMBNAIL
        and _THUMBNAIL.fullmatch(thumbnail)
    }
    room = detail.passing_thumbnails if passed else detail.thumbnails
    shown = []
    for exchange in kept:
        images = []
        for image in exchange.images[: min(_IMAGES_OF_A_REQUEST, detail.lines)]:
            thumbnail = thumbnails.get(image.sha256) if room else None
            room -= thumbnail is not None
            images.append((image, thumbnail))
        answers = exchange.answers
        if len(answers) > detail.choices:
            answers = sorted(answers, key=lambda answer: not answer.marks)[: detail.choices]
        pieces = [(answer, marked(answer, detail.characters)) for answer in answers]
        shown.append(Shown(exchange, images, pieces))
    stalled = any(finding.kind is Kind.STALL for finding in case.findings)
    drawn = detail.timelines or (stalled and detail.exchanges > 1)
    timeline = timeline_of(case.exchanges, stalled) if drawn else None
    remarkable = timeline or case.findings or case.baseline or case.cache or case.measurements
    return Evidence(
        leading=shown[:2],
        others=sorted(shown[2:], key=lambda one: one.exchange.started),
        omitted=len(ranked) - len(kept),
        timeline=timeline,
        plain=passed and not remarkable and all(one.ok for one in case.exchanges),
    )


def _by_interest(exchanges: Sequence[ExchangeRecord]) -> list[ExchangeRecord]:
    """What went wrong, its control, an experiment, a health check; then the next of each."""
    queues = [
        sorted((one for one in exchanges if one.role == role), key=lambda one: one.ok != good)
        for role, good in (
            ("case", False),
            ("control", _control_held(exchanges)),
            ("experiment", True),
            ("health", False),
        )
    ]
    return [one for turn in zip_longest(*queues) for one in turn if one]


def _control_held(exchanges: Sequence[ExchangeRecord]) -> bool:
    """If the case's own requests all went well, a control that did not is the evidence."""
    return any(one.role == "case" and not one.ok for one in exchanges)


def marked(answer: Answer, limit: int) -> list[Piece]:
    """At most `limit` characters, with the first garbage in view. Marks may overlap or stray."""
    text = answer.text
    marks = sorted(answer.marks, key=lambda mark: (mark.start, -mark.end))
    first = marks[0].start - limit // 3 if marks else 0
    position = max(0, min(first, len(text) - limit))
    end = min(len(text), position + limit)
    pieces: list[Piece] = [("…", None)] if position else []
    # Each mark costs the page as much as some thirty characters.
    for mark in marks[: limit // 30 + 1]:
        start, stop = max(position, mark.start), min(end, mark.end)
        if start < stop:
            pieces += [(text[position:start], None), (text[start:stop], mark.label)]
            position = stop
    pieces.append((text[position:end] + ("…" if end < len(text) else ""), None))
    return [piece for piece in pieces if piece[0]]
