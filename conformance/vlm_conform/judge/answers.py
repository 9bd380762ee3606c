"""Judges one exchange: the standing checks, and then what its step expects."""

from collections.abc import Callable, Sequence

from vlm_conform.dialects.neutral import Choice, Reply
from vlm_conform.judge.assessment import Assessment, Brief, Finding, Span, Trial
from vlm_conform.judge.expectations import (
    everything_said,
    has_nothing_to_read,
    judge_expectations,
    out_of_budget,
    stopped_while_thinking,
)
from vlm_conform.judge.features import judge_comparisons, judge_options, stop_strings
from vlm_conform.judge.garbage import Garbage, find_garbage
from vlm_conform.judge.reading import numbers_in
from vlm_conform.judge.status import judge_status
from vlm_conform.transport.exchange import Exchange
from vlm_conform.vocabulary import Kind

Whose = Callable[[str], str | None]
"""Names the request in which a number was sent, if any."""

_FAILED_FINISHES = {"error", "abort", "server_interrupted", "canceled", "parse_error"}
# Fewer tokens than this may all be white space, or a piece of a character.
_TINY_CAP = 8


def assess(
    brief: Brief, exchange: Exchange, whose: Whose, earlier: Sequence[Reply] = ()
) -> Assessment:
    """`earlier` holds the replies to the case's previous requests."""
    assessment, reply = Assessment(), exchange.reply
    judge_status(brief, exchange, assessment)
    complete = exchange.answered and exchange.ending == "complete" and not reply.faults
    if exchange.answered:
        _judge_shape(brief, reply, assessment)
    for index, choice in reply.choices.items():
        may_be_empty = not complete or _is_silent_by_right(brief, reply, choice, earlier)
        _judge_garbage(brief, reply, index, assessment, may_be_empty=may_be_empty)
        _judge_strangers(brief, choice, whose, assessment)
    if reply.error and not reply.choices:
        _judge_error_text(brief, reply.error, assessment)
    if exchange.answered and not reply.faults and brief.expect.outcome != "refusal":
        judge_options(brief, reply, assessment, complete=complete)
        for choice in reply.choices.values():
            judge_expectations(brief, reply, choice, earlier, assessment)
        judge_comparisons(brief, reply, earlier, assessment)
    return assessment


def _judge_shape(brief: Brief, reply: Reply, assessment: Assessment) -> None:
    breaches = reply.faults + (reply.blemishes if brief.expect.shape == "strict" else [])
    if breaches:
        assessment.find(Kind.PROTOCOL, "; ".join(breaches))
    for finish in {choice.finish for choice in reply.choices.values()} & _FAILED_FINISHES:
        assessment.find(Kind.HTTP_ERROR, f"HTTP 200, but generation ended with '{finish}'")


def _is_silent_by_right(
    brief: Brief, reply: Reply, choice: Choice, earlier: Sequence[Reply]
) -> bool:
    return bool(
        choice.tool_calls
        or choice.finish == "content_filter"
        or out_of_budget(brief, reply, choice)
        or (choice.finish == "length" and (brief.cap or _TINY_CAP) < _TINY_CAP)
        or _may_open_with_a_stop(brief.options.get("stop"), earlier)
        or stopped_while_thinking(brief, reply, choice)
        or has_nothing_to_read(brief, choice)
        or brief.expect.outcome == "refusal"
    )


def _may_open_with_a_stop(stop: object, earlier: Sequence[Reply]) -> bool:
    """Not if an earlier answer shows that the string comes later."""
    return any(
        not any(reply.text.strip().find(string) > 0 for reply in earlier)
        for string in stop_strings(stop)
    )


def _judge_garbage(
    brief: Brief, reply: Reply, index: int, assessment: Assessment, *, may_be_empty: bool
) -> None:
    choice = reply.choices[index]
    in_answer = [
        garbage
        for garbage in find_garbage(choice.text, prompt=brief.prompt, cautious=True)
        if not (garbage.pattern == "empty" and may_be_empty)
    ]
    assessment.marks[index] = [
        Span(garbage.start, garbage.end, garbage.pattern) for garbage in in_answer
    ]
    where = f"choice {index}: " if len(reply.choices) > 1 else ""
    where += "inside the error, " if reply.error is not None else ""
    found = [(garbage, where, brief.long_answer) for garbage in in_answer]
    found += [
        (garbage, f"{where}in the thinking, ", True)
        for garbage in _garbage_in(choice.reasoning, brief)
    ]
    for call in choice.tool_calls.values():
        found += [
            (garbage, f"{where}in a tool call, ", True)
            for garbage in _garbage_in(call.arguments, brief)
        ]
    rambling: Finding | None = None
    for garbage, place, may_ramble in found:
        finding = Finding(Kind.GARBAGE, place + garbage.message)
        if brief.expect.garbage == "diagnose":
            assessment.excused.append(finding)
        elif garbage.pattern == "loop" and may_ramble and reply.error is None:
            rambling = finding
        else:
            assessment.findings.append(finding)
    if rambling or brief.long_answer or choice.reasoning:
        assessment.trials.append(
            Trial("stays-coherent", not rambling, rambling or Finding(Kind.GARBAGE, ""))
        )


def _garbage_in(text: str, brief: Brief) -> list[Garbage]:
    return find_garbage(text, prompt=brief.prompt, cautious=True) if text.strip() else []


def _judge_error_text(brief: Brief, error: str, assessment: Assessment) -> None:
    """An error may name tokens and quote the request, so only a flood that we did not send
    counts."""
    if not assessment.findings:
        return
    for garbage in _garbage_in(error, brief):
        flood = error[garbage.start : garbage.end]
        if (
            garbage.pattern == "flood"
            and flood.strip(" \n\r\t-=^~*A0\\x")
            and flood not in brief.prompt
        ):
            assessment.find(Kind.GARBAGE, f"inside the error, {garbage.message}")


def _judge_strangers(brief: Brief, choice: Choice, whose: Whose, assessment: Assessment) -> None:
    for number in sorted(numbers_in(f"{choice.reasoning}\n{everything_said(choice)}")):
        if number not in brief.shown and number not in brief.prompt and (owner := whose(number)):
            wanted = " and ".join(content.text for content in brief.reads.values())
            instead = f", where this image shows {wanted}" if wanted else ""
            message = f"the answer holds {number} from another request's image ({owner}){instead}"
            assessment.find(Kind.WRONG_IMAGE, message)
