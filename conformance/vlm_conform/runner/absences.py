"""Tells a feature that is not there from one that is broken, whatever error the server chose."""

from dataclasses import replace

from vlm_conform.judge.assessment import Assessment
from vlm_conform.judge.phrases import Meaning, means
from vlm_conform.judge.status import NO_ROUTE, is_throttled, judge_status, said
from vlm_conform.runner.line import Line, Parcel
from vlm_conform.transport.exchange import Exchange
from vlm_conform.vocabulary import Kind

_NO_SUCH_ROUTE = "/vlm-conform-no-such-route"
_ROUTE_PROBE_SECONDS = 30


def allowing_for_absences(
    line: Line, parcel: Parcel, exchange: Exchange, assessment: Assessment
) -> Assessment:
    if any(finding.kind is Kind.CRASH for finding in assessment.findings) or is_throttled(exchange):
        return assessment
    if (
        assessment.declined
        and exchange.status in NO_ROUTE
        and line.has_spoken(parcel.brief.dialect)
    ):
        # The route has answered before, so the status is about this request.
        assessment = replace(assessment, declined=None)
        judge_status(parcel.brief, exchange, assessment, route_exists=True)
    if assessment.findings or assessment.unjudged or assessment.declined:
        reason = (
            _refused_role(parcel, exchange)
            or _unfetched_url(line, parcel, exchange)
            or _missing_route(line, parcel, exchange)
        )
        if reason:
            return replace(assessment, findings=[], unjudged=None, declined=reason)
    return assessment


def _refused_role(parcel: Parcel, exchange: Exchange) -> str | None:
    """The template's word is taken only if the request has what it objects to."""
    if not 400 <= (exchange.status or 0) < 500:
        return None
    error, roles = exchange.reply.error or "", [turn.role for turn in parcel.request.turns]
    has_system = "system" in roles
    dialogue = roles[1:] if roles[:1] == ["system"] and "optional system" in error else roles
    traits: dict[Meaning, bool] = {
        "system-refused": has_system,
        "system-with-images-refused": has_system and parcel.brief.image_count > 0,
        "tool-refused": "tool" in roles,
        "roles-must-alternate": any(
            role != ("user", "assistant")[turn % 2] for turn, role in enumerate(dialogue)
        ),
    }
    if any(present and means(error, meaning) for meaning, present in traits.items()):
        return f"the model's chat template refuses these roles. {said(exchange)}"
    return None


def _unfetched_url(line: Line, parcel: Parcel, exchange: Exchange) -> str | None:
    urls = [media.asset.url for media in parcel.request.media() if media.asset.url]
    lost = exchange.ending in ("unreachable", "dropped") or exchange.status == 401
    if not urls or lost or exchange.answered or any(map(line.shelf.was_fetched, urls)):
        return None
    if means(exchange.reply.error, "url-refused"):
        return f"the server refuses image URLs. {said(exchange)}"
    outcome = "It gave no answer in time." if exchange.ending == "stalled" else said(exchange)
    advice = "for a remote server, set --media-bind and --media-url"
    return f"the server never reached our media server ({advice}). {outcome}"


def _missing_route(line: Line, parcel: Parcel, exchange: Exchange) -> str | None:
    """Not every server says 404. Some answer any unknown route with 200, 401 or 500."""
    usable = exchange.answered and not exchange.reply.faults
    dialect = parcel.brief.dialect
    silent = exchange.ending in ("unreachable", "stalled")
    if dialect == "chat" or usable or silent or exchange.status == 404 or line.has_spoken(dialect):
        return None
    prefix = "/v1" if exchange.path.startswith("/v1/") else ""
    unknown = line.client.fetch(prefix + _NO_SUCH_ROUTE, parcel.body, _ROUTE_PROBE_SECONDS)
    if (unknown.status, unknown.ending) != (exchange.status, exchange.ending):
        return None
    answer = f"HTTP {exchange.status}" if exchange.status else "a closed connection"
    return f"the server has no {exchange.path}: any unknown route gets {answer} too"
