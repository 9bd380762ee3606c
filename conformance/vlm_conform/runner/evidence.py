"""Turns attempts into the evidence that `results.json` keeps."""

import hashlib
from collections import Counter

from vlm_conform.dialects.base import MAX_INTEGER
from vlm_conform.dialects.neutral import Choice, Media, Piece, Request
from vlm_conform.judge.assessment import Brief, Span
from vlm_conform.media.asset import Asset
from vlm_conform.media.viewing import thumbnail
from vlm_conform.results.model import Answer, ExchangeRecord, ImageRecord
from vlm_conform.runner.attempt import Attempt, Call
from vlm_conform.text import shorten

# These keep the report of a standard run to a few megabytes, even if every case fails.
_MAX_TEXT = 1500
_MAX_PROMPT = 500
_MAX_TOKEN_TIMES = 150
_MAX_CALLS = 12
_MAX_CHOICES = 4
_THUMBNAIL_SIDE = 160
_SMALL_THUMBNAIL_SIDE = 64
_THUMBNAILS_OF_A_CASE = 5


def exchange_records(
    attempts: list[Attempt], *, passed: bool, show_own: bool
) -> list[ExchangeRecord]:
    calls = [
        (attempt, call)
        for attempt in _telling(attempts, passed)
        for call in _telling_calls(attempt)
    ]
    if not calls:
        return []
    origin = min(call.exchange.started for _, call in calls)
    thumbnails: dict[str, str | None] = {}
    images: dict[int, list[ImageRecord]] = {}
    # The few thumbnails go first to the requests that went wrong.
    for _, call in sorted(calls, key=lambda pair: pair[1].assessment.clean):
        assets = [media.asset for media in call.request.media()]
        images[id(call)] = [_image(asset) for asset in assets]
        for asset, record in zip(assets, images[id(call)], strict=True):
            room = len(thumbnails) < (1 if passed else _THUMBNAILS_OF_A_CASE)
            if room and record.sha256 not in thumbnails and (show_own or not record.own):
                side = _SMALL_THUMBNAIL_SIDE if passed else _THUMBNAIL_SIDE
                record.thumbnail = thumbnails[record.sha256] = thumbnail(asset.data, side)
    return [_record(attempt, call, origin, images[id(call)]) for attempt, call in calls]


def _telling(attempts: list[Attempt], passed: bool) -> list[Attempt]:
    """Of each role, the first attempt that went well and the first that did not."""
    firsts: dict[tuple[str, bool, bool], Attempt] = {}
    for attempt in attempts:
        if attempt.role == "case" or not passed:
            firsts.setdefault((attempt.role, attempt.clean, bool(attempt.findings)), attempt)
    return list(firsts.values())


def _telling_calls(attempt: Attempt) -> list[Call]:
    kept = sorted(attempt.calls, key=lambda call: call.assessment.clean)[:_MAX_CALLS]
    return sorted(kept, key=lambda call: call.number)


def _image(asset: Asset) -> ImageRecord:
    return ImageRecord(
        name=asset.spec.file or asset.name,
        sha256=hashlib.sha256(asset.data).hexdigest(),
        mime=asset.true_mime,
        declared_mime=asset.mime if asset.mime != asset.true_mime else None,
        width=asset.size[0],
        height=asset.size[1],
        mode=asset.mode,
        bytes=len(asset.data),
        shows=asset.content.text if asset.content else None,
        by_url=asset.url is not None,
        own=asset.spec.file is not None,
    )


def _record(
    attempt: Attempt, call: Call, origin: float, images: list[ImageRecord]
) -> ExchangeRecord:
    exchange, reply = call.exchange, call.exchange.reply
    times = exchange.token_times
    stride = len(times) // _MAX_TOKEN_TIMES + 1
    choices = list(reply.choices.items())[:_MAX_CHOICES]
    return ExchangeRecord(
        role=attempt.role,
        attempt=attempt.number,
        request=call.number,
        ok=call.assessment.clean,
        path=exchange.path,
        stream=call.request.stream,
        together=Counter(other.round for other in attempt.calls)[call.round] > 1,
        prompt=_prompt(call.request),
        images=images,
        expected=_expected(call.brief),
        status=exchange.status,
        ending=exchange.ending,
        answers=[
            _answer(choice, call.assessment.marks.get(index, [])) for index, choice in choices
        ],
        error=shorten(reply.error or exchange.detail, _MAX_TEXT) or None,
        started=round(exchange.started - origin, 3),
        seconds=round(exchange.seconds, 3),
        token_times=[round(moment, 3) for moment in times[::-stride][::-1]],
        keep_alives=exchange.keep_alives,
        prompt_tokens=_storable(reply.usage.prompt),
        completion_tokens=_storable(reply.usage.completion),
        cached_tokens=_storable(reply.usage.cached),
    )


def _storable(count: int | None) -> int | None:
    return count if count is not None and abs(count) < MAX_INTEGER else None


def _answer(choice: Choice, marks: list[Span]) -> Answer:
    # Garbage that starts late must stay in view.
    skip = max(0, marks[0].start - _MAX_TEXT // 2) if marks and len(choice.text) > _MAX_TEXT else 0
    text = shorten("…" + choice.text[skip + 1 :] if skip else choice.text, _MAX_TEXT)
    shifted = [
        Span(max(0, mark.start - skip), min(len(text), mark.end - skip), mark.label)
        for mark in marks
    ]
    calls = [
        shorten(f"{call.name}({call.arguments})", _MAX_PROMPT)
        for call in choice.tool_calls.values()
    ]
    return Answer(
        text=text,
        reasoning=shorten(choice.reasoning, _MAX_TEXT),
        tool_calls=calls[:_MAX_CHOICES],
        finish=choice.finish,
        marks=[mark for mark in shifted if mark.start < mark.end],
    )


def _prompt(request: Request) -> str:
    def shown(piece: Piece) -> str:
        if isinstance(piece, str):
            return shorten(piece, 200)
        return (
            f"[{piece.kind}]" if isinstance(piece, Media) else f"[{piece.part.get('type', 'part')}]"
        )

    lines = [f"{turn.role}: {' '.join(map(shown, turn.pieces))}" for turn in request.turns]
    return shorten("\n".join(lines), _MAX_PROMPT)


def _expected(brief: Brief) -> str:
    expect = brief.expect
    if expect.outcome == "refusal":
        return "a 4xx with a readable error"
    wanted = [*(content.text for content in brief.reads.values()), *expect.contains]
    answer = f"an answer that holds {' and '.join(wanted)}" if wanted else "a healthy answer"
    return f"{answer}, or a clean 4xx" if expect.outcome == "either" else answer
