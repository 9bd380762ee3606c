"""Judges how an exchange ended: the connection, the HTTP status and any error."""

from vlm_conform.judge.assessment import Assessment, Brief
from vlm_conform.judge.phrases import means
from vlm_conform.text import counted, excerpt
from vlm_conform.transport.exchange import Exchange
from vlm_conform.vocabulary import Kind

NO_ROUTE = (404, 405, 501)
_NOT_ALLOWED = (401, 402, 403, 407)
# Anthropic's API says 529 for overload.
_SLOW_DOWN = (429, 529)
_QUOTE = 300


def is_throttled(exchange: Exchange) -> bool:
    if exchange.status == 503:
        return "retry-after" in exchange.headers or means(exchange.reply.error, "overloaded")
    if exchange.status == 200:
        # TGI has sent a stream's headers by the time that it finds its queue full.
        return not exchange.reply.choices and means(exchange.reply.error, "overloaded")
    return exchange.status in _SLOW_DOWN


def said(exchange: Exchange) -> str:
    return (
        f"HTTP {exchange.status}: {excerpt(exchange.reply.error or '', _QUOTE) or '(no message)'}"
    )


def judge_status(
    brief: Brief, exchange: Exchange, assessment: Assessment, *, route_exists: bool = False
) -> None:
    status, error = exchange.status or 0, exchange.reply.error
    route_exists = route_exists or brief.dialect == "chat"
    if exchange.ending == "unreachable":
        assessment.unjudged = f"the server could not be reached ({exchange.detail})"
        assessment.grave = True
    elif exchange.ending == "stalled":
        assessment.find(Kind.STALL, _stall(exchange))
        assessment.grave = True
    elif exchange.ending == "dropped":
        when = "in the middle of the reply" if status else "without a reply"
        assessment.find(Kind.PROTOCOL, f"the connection broke {when} ({excerpt(exchange.detail)})")
        assessment.grave = True
    elif exchange.ending == "unreadable":
        assessment.find(Kind.PROTOCOL, exchange.detail)
    elif means(error, "crash") and not (400 <= status < 500 and means(brief.prompt, "crash")):
        assessment.find(Kind.CRASH, f"the server's worker died. {said(exchange)}")
        assessment.grave = True
    elif is_throttled(exchange):
        assessment.unjudged = f"the server kept asking us to slow down. {said(exchange)}"
    elif status in _NOT_ALLOWED and not (status == 403 and (brief.by_url or brief.may_decline)):
        assessment.unjudged = f"the request was not allowed. {said(exchange)}"
    elif status in NO_ROUTE and not route_exists and not brief.by_url:
        assessment.declined = f"the server has no {exchange.path} (HTTP {status})"
    elif 400 <= status < 500 or (status == 501 and brief.may_decline):
        _judge_refusal(brief, exchange, assessment)
    elif 300 <= status < 400:
        target = excerpt(exchange.headers.get("location", "nowhere"))
        assessment.find(
            Kind.HTTP_ERROR, f"HTTP {status} redirects to {target}, and is not followed"
        )
    elif status != 200:
        wanted = "" if brief.expect.outcome == "answer" else "a refusal must be a 4xx, not "
        assessment.find(Kind.HTTP_ERROR, _no_vision(error) + wanted + said(exchange))
    elif error is not None:
        if not _is_refused_for_lack_of_room(brief, error):
            assessment.find(Kind.HTTP_ERROR, f"{_no_vision(error)}an error inside {said(exchange)}")
    elif brief.expect.outcome == "refusal" and not exchange.reply.faults:
        _judge_acceptance(brief, exchange, assessment)


def _is_refused_for_lack_of_room(brief: Brief, error: str) -> bool:
    """A cache may fill after a stream has begun, when an error event is the only way to refuse."""
    return brief.expect.outcome == "either" and _is_large(brief) and means(error, "kv-cache-full")


def _no_vision(error: str | None) -> str:
    return "the model takes no images. " if means(error, "no-vision") else ""


def _stall(exchange: Exchange) -> str:
    pieces = counted(len(exchange.token_times), "piece")
    message = {
        "first": f"no answer began within {exchange.silence:.0f} s",
        "gap": f"the answer stopped for {exchange.silence:.0f} s after {pieces}",
        "total": f"the answer was still unfinished after {exchange.seconds:.0f} s and {pieces}",
    }[exchange.stalled_in or "first"]
    keep_alives = (
        f", though {counted(exchange.keep_alives, 'keep-alive')} came"
        if exchange.keep_alives
        else ""
    )
    return message + keep_alives


def _judge_refusal(brief: Brief, exchange: Exchange, assessment: Assessment) -> None:
    error = exchange.reply.error or ""
    if brief.expect.outcome in ("refusal", "either"):
        if sum(map(str.isalpha, error)) < 3:
            assessment.find(
                Kind.PROTOCOL, f"the refusal gives no readable reason. {said(exchange)}"
            )
    elif brief.image_count > 1 and means(error, "image-limit"):
        assessment.declined = f"the server limits the images in a request. {said(exchange)}"
    elif means(error, "context-overflow") and _is_large(brief):
        assessment.declined = f"the request does not fit the context. {said(exchange)}"
    elif brief.may_decline:
        assessment.declined = said(exchange)
    else:
        assessment.find(Kind.HTTP_ERROR, _no_vision(error) + said(exchange))


def _is_large(brief: Brief) -> bool:
    """A plain card must fit, and so must the same card in a longer file."""
    return brief.image_count > 1 or brief.long_answer or brief.large_input


def _judge_acceptance(brief: Brief, exchange: Exchange, assessment: Assessment) -> None:
    counted_tokens = exchange.reply.usage.prompt
    sent = brief.uncertain_overflow
    if sent and (not counted_tokens or counted_tokens > sent / 2):
        assessment.doubt = f"the context length is unknown, and may hold the {sent:,} tokens sent"
        return
    cut = f", after the prompt was cut to {counted_tokens:,} tokens" if sent else ""
    answer = excerpt(exchange.reply.text)
    assessment.find(Kind.ACCEPTED_BAD_INPUT, f'expected a 4xx, got HTTP 200{cut}: "{answer}"')
