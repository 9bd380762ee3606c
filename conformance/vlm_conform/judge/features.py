"""Checks that the request's options were obeyed, and that token counts add up."""

import json
import math
from collections.abc import Sequence
from typing import Any, NoReturn

from vlm_conform.dialects.neutral import Choice, Reply
from vlm_conform.judge.assessment import Assessment, Brief, Finding, Trial
from vlm_conform.text import excerpt
from vlm_conform.vocabulary import Kind

# Servers differ on whether the end token and a held-back stop string count.
_CAP_SLACK = 2
# No vocabulary averages this many characters a token over a whole answer.
_LONGEST_TOKENS = 40
# The thriftiest encoders spend 36 tokens on an image; a stray marker costs a few.
MIN_IMAGE_TOKENS = 16


def is_past_cap(text: str, cap: int) -> bool:
    return (
        len(text) > (cap + _CAP_SLACK) * _LONGEST_TOKENS or len(text.split()) > 2 * cap + _CAP_SLACK
    )


def judge_options(brief: Brief, reply: Reply, assessment: Assessment, *, complete: bool) -> None:
    options = brief.options
    wanted = options["n"] if isinstance(options.get("n"), int) else 1
    if brief.cap:
        spent = _tokens_under_cap(reply)
        if spent > (brief.cap + _CAP_SLACK) * wanted:
            assessment.find(
                Kind.PROTOCOL, f"the cap was {brief.cap} tokens, and {spent:,} were generated"
            )
        elif is_past_cap(reply.text, brief.cap):
            size = f"{'over ' if reply.clipped else ''}{len(reply.text):,} characters"
            assessment.find(
                Kind.PROTOCOL,
                f"the cap was {brief.cap} tokens, and the answer ran to {size}",
            )
    if reply.clipped:
        assessment.doubt = "the reply is too long to check in full"
    if reply.clipped or not complete:
        return
    if len(reply.choices) != wanted:
        assessment.find(Kind.PROTOCOL, f"expected {wanted} choices, got {len(reply.choices)}")
    stream_options = options.get("stream_options")
    if (
        isinstance(stream_options, dict)
        and stream_options.get("include_usage")
        and not reply.usage.prompt
    ):
        assessment.find(Kind.PROTOCOL, "include_usage was set, and the stream holds no usage")
    for choice in reply.choices.values():
        _judge_stop(options.get("stop"), choice, assessment)
        if options.get("logprobs"):
            _judge_logprobs(choice, assessment)
        _judge_structure(options, choice, assessment)


def _tokens_under_cap(reply: Reply) -> int:
    """Some APIs leave thinking out of the cap, so only tokens known to be answer are counted."""
    if reply.is_thinking and not reply.usage.reasoning:
        return 0
    return (reply.usage.completion or 0) - (reply.usage.reasoning or 0)


def stop_strings(stop: object) -> list[str]:
    """The `stop` option is one string or a list of them."""
    return [one for one in (stop if isinstance(stop, list) else [stop]) if isinstance(one, str)]


def _judge_stop(stop: object, choice: Choice, assessment: Assessment) -> None:
    for string in stop_strings(stop):
        if string and string in choice.text:
            assessment.find(Kind.PROTOCOL, f'the answer holds the stop string "{excerpt(string)}"')


def _judge_logprobs(choice: Choice, assessment: Assessment) -> None:
    if not choice.logprobs:
        assessment.find(Kind.PROTOCOL, "logprobs were asked for, and the reply has none")
    elif not all(
        isinstance(value, int | float) and -math.inf < value <= 1e-3 for value in choice.logprobs
    ):
        assessment.find(Kind.PROTOCOL, "a log-probability is not a finite number at or below zero")


def _judge_structure(options: dict[str, Any], choice: Choice, assessment: Assessment) -> None:
    match options:
        case {"response_format": {"type": "json_schema", "json_schema": {"schema": schema}}}:
            _judge_json(choice.text, schema, "the answer", choice, assessment)
        case {"response_format": {"type": "json_object"}}:
            _judge_json(choice.text, {"type": "object"}, "the answer", choice, assessment)
        case {"tool_choice": {"function": {"name": name}}, "tools": list(tools)}:
            call = next((call for call in choice.tool_calls.values() if call.name == name), None)
            if call:
                schema = _parameters(tools, name)
                _judge_json(call.arguments, schema, "the tool call", choice, assessment)
            elif choice.finish == "length":
                assessment.doubt = "the token cap came before the tool call"
            else:
                assessment.find(
                    Kind.PROTOCOL, f"tool_choice names '{name}', and the reply does not call it"
                )


def _parameters(tools: list[object], name: object) -> object:
    for tool in tools:
        match tool:
            case {"function": {"name": named, "parameters": schema}} if named == name:
                return schema
    return {}


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not JSON")


def _judge_json(text: str, schema: Any, what: str, choice: Choice, assessment: Assessment) -> None:
    import jsonschema
    import referencing

    try:
        value = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError):
        if choice.finish == "length" and text.lstrip()[:1] in ("{", "[", ""):
            assessment.doubt = "the token cap came before the JSON was complete"
        else:
            assessment.find(Kind.PROTOCOL, f'{what} should be JSON, and is "{excerpt(text)}"')
        return
    try:
        # An empty registry keeps a `$ref` from being fetched.
        jsonschema.validate(value, schema, registry=referencing.Registry())
    except jsonschema.ValidationError as error:
        assessment.find(Kind.PROTOCOL, f"{what} breaks the schema: {excerpt(error.message)}")
    except (jsonschema.SchemaError, referencing.exceptions.Unresolvable, TypeError):
        assessment.doubt = "the case's own JSON Schema is not valid"
    except (RecursionError, OverflowError):
        assessment.doubt = f"{what} is too deep or too large to check against the schema"


def judge_comparisons(
    brief: Brief, reply: Reply, earlier: Sequence[Reply], assessment: Assessment
) -> None:
    expect, tokens = brief.expect, reply.usage.prompt
    if expect.same_answer_as:
        before = earlier[expect.same_answer_as - 1].text
        message = (
            f'the same request gave "{excerpt(before, 80)}" and then "{excerpt(reply.text, 80)}"'
        )
        assessment.trials.append(
            Trial("repeats", before == reply.text, Finding(Kind.NONDETERMINISM, message))
        )
    other = expect.more_tokens_than or expect.same_tokens_as
    if not (other or expect.min_prompt_tokens):
        return
    reference = earlier[other - 1].usage.prompt if other else 0
    if tokens is None or reference is None:
        assessment.declined = "the server reports no token usage"
    elif tokens < (expect.min_prompt_tokens or 0):
        assessment.find(
            Kind.PROTOCOL,
            f"expected at least {expect.min_prompt_tokens} prompt tokens, got {tokens}",
        )
    elif expect.more_tokens_than and tokens < reference + MIN_IMAGE_TOKENS:
        message = (
            f"the added image is not counted: {tokens} prompt tokens with it, {reference} without"
        )
        assessment.find(Kind.PROTOCOL, message)
    elif expect.same_tokens_as and tokens != reference:
        assessment.find(
            Kind.PROTOCOL, f"expected {reference} prompt tokens as in request {other}, got {tokens}"
        )
