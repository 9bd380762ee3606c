"""Checks an answer against what its step expects: its content, and how it ends."""

import re
from collections.abc import Sequence

from vlm_conform.dialects.neutral import Choice, Reply
from vlm_conform.judge.assessment import Assessment, Brief, Finding, Trial
from vlm_conform.judge.reading import comes_close, reads
from vlm_conform.text import excerpt
from vlm_conform.vocabulary import Kind

_OPENING = 120
_ERROR_TOPIC = re.compile("error|exception|memory|traceback", re.IGNORECASE)
# Some servers catch an exception and send its text as the answer.
_ENGINE_ERROR = re.compile(
    r"out of memory|CUDA error|Traceback \(most recent call last\)|Internal Server Error"
    r"|NETWORK ERROR DUE TO|\b(?:Runtime|Value|Type|Key|Index|Assertion|OutOfMemory)Error:"
)


def judge_expectations(
    brief: Brief, reply: Reply, choice: Choice, earlier: Sequence[Reply], assessment: Assessment
) -> None:
    answer = everything_said(choice)
    if not answer.strip() and out_of_budget(brief, reply, choice):
        if brief.expect.finish != "length":
            assessment.doubt = "the model spent its whole token budget on thinking"
        return
    if stopped_while_thinking(brief, reply, choice):
        assessment.doubt = "the stop string may have ended the thinking, before any answer"
    else:
        _judge_content(brief, choice, answer, assessment)
    _judge_finish(brief, reply, choice, earlier, assessment)


def _judge_content(brief: Brief, choice: Choice, answer: str, assessment: Assessment) -> None:
    expect, got = brief.expect, f'got "{excerpt(answer)}"'
    if has_nothing_to_read(brief, choice) and not brief.reads:
        assessment.doubt = "the answer is empty, as an OCR model's is for a picture with no text"
    if _is_an_error(brief, answer):
        assessment.find(Kind.HTTP_ERROR, f"HTTP 200, but the answer is an error: {got}")
    for name, content in brief.reads.items():
        miss = Finding(Kind.MISREAD, f"expected {content.text}, {got}")
        rivals = [text for text in brief.shown if text != content.text] if expect.first else []
        before_rivals = min(
            (answer.partition(rival)[0] for rival in rivals), key=len, default=answer
        )
        hit = reads(before_rivals, content, brief.shown)
        seen = hit or comes_close(answer, content)
        assessment.trials.append(Trial("reads", hit, miss, name, content.text, seen))
    for phrase in expect.contains:
        miss = Finding(Kind.MISREAD, f'expected "{excerpt(phrase)}", {got}')
        assessment.trials.append(
            Trial("contains", phrase.casefold() in answer.casefold(), miss, phrase)
        )


def _judge_finish(
    brief: Brief, reply: Reply, choice: Choice, earlier: Sequence[Reply], assessment: Assessment
) -> None:
    answer, expect = everything_said(choice), brief.expect
    if expect.finish == "stop":
        message = f'the answer to a short question does not end: got "{excerpt(answer)}"'
        miss = Finding(Kind.GARBAGE, message)
        assessment.trials.append(Trial("stops", choice.finish not in ("length", None), miss))
    elif expect.finish == "length" and choice.finish == "stop":
        if _was_cut(brief, reply, answer, earlier):
            assessment.find(
                Kind.PROTOCOL, "the cap cut the answer, and the finish reason is 'stop'"
            )
        else:
            assessment.doubt = "the answer ended by itself before the token cap"
    elif expect.finish and choice.finish and choice.finish != expect.finish:
        assessment.find(
            Kind.PROTOCOL,
            f"expected the finish reason '{expect.finish}', got '{excerpt(choice.finish)}'",
        )


def everything_said(choice: Choice) -> str:
    return "\n".join([choice.text, *(call.arguments for call in choice.tool_calls.values())])


def out_of_budget(brief: Brief, reply: Reply, choice: Choice) -> bool:
    if reply.is_thinking:
        return choice.finish in ("length", None)
    return brief.model_thinks and choice.finish == "length"


def stopped_while_thinking(brief: Brief, reply: Reply, choice: Choice) -> bool:
    """Servers look for stop strings in the thinking too."""
    thinks = reply.is_thinking or brief.model_thinks
    return bool(brief.options.get("stop")) and thinks and not choice.text.strip()


def has_nothing_to_read(brief: Brief, choice: Choice) -> bool:
    """A model made for OCR says nothing about a picture with no text."""
    return brief.textless and choice.finish == "stop" and not choice.text.strip()


def _is_an_error(brief: Brief, answer: str) -> bool:
    """Our own pictures show no error, and a model that rambles into one does not open with it."""
    might_be_asked = (
        brief.own_pictures or not brief.image_count or _ERROR_TOPIC.search(brief.prompt)
    )
    return not might_be_asked and bool(_ENGINE_ERROR.search(answer[:_OPENING]))


def _was_cut(brief: Brief, reply: Reply, answer: str, earlier: Sequence[Reply]) -> bool:
    """A model that had no more to say would not have gone on in an earlier answer."""
    spent, start = reply.usage.completion, answer.strip()
    longer = (one.text.strip() for one in earlier if len(one.text.split()) > len(start.split()) + 1)
    at_the_cap = spent is None or spent >= (brief.cap or 0) - 1
    return bool(start) and at_the_cap and any(text.startswith(start) for text in longer)
