"""Finds how many tokens a model needs before its answer, within what its context can hold."""

import re

from msgspec.structs import replace

from vlm_conform.judge.assessment import SHORT_ANSWER_TOKENS, Assessment
from vlm_conform.judge.phrases import means
from vlm_conform.runner.attempt import Attempt, Bench, Plan

_LEAST_ROOM = 16
_STATED_CONTEXT = re.compile(r"context (?:length|size|window)\D{1,12}(\d{3,9})", re.I)
# End tokens and template tokens are counted, and not shown.
_UNSEEN_TOKENS = 16


def attempt_within_context(bench: Bench, plan: Plan) -> Attempt:
    """If it is our added room that overflows the context, tries again with less."""
    line = bench.line
    while True:
        attempt = bench.attempt(plan)
        exchange, known = attempt.calls[0].exchange, line.abilities
        error = exchange.reply.error or ""
        too_much = known.thinking_room > _LEAST_ROOM and means(error, "context-overflow")
        stated = _STATED_CONTEXT.search(error) if too_much else None
        context = int(stated[1]) if stated else line.connection.profile.context_length
        most = known.thinking_room // 2 if too_much else known.most_room
        if context:
            # The other half is left to the larger prompts and caps of other cases.
            prompt = max(call.exchange.reply.usage.prompt or 0 for call in bench.calls("case"))
            most = min(most, max(_LEAST_ROOM, (context - prompt - SHORT_ANSWER_TOKENS) // 2))
        if attempt.grave or not too_much:
            line.abilities = replace(known, most_room=most)
            return attempt
        line.abilities = replace(known, most_room=most, thinking_room=most)
        _excuse(attempt, "the room that we gave for thinking did not fit the context")


def allowing_for_hidden_thinking(bench: Bench, plan: Plan, first: Attempt) -> Attempt:
    """An empty answer at the cap may be thinking that is not shown. More room tells."""
    line, room = bench.line, bench.line.abilities.thinking_room
    if not (first.findings and _is_empty_at_cap(first)) or room >= line.abilities.most_room:
        return first
    line.abilities = replace(line.abilities, thinking_room=line.abilities.most_room)
    roomy = attempt_within_context(bench, plan)
    line.abilities = replace(line.abilities, thinking_room=room)
    reply = roomy.calls[0].exchange.reply
    if roomy.broke_off or not reply.text.strip():
        return roomy
    excused = [first]
    if (reply.usage.completion or 0) <= len(reply.text.encode()) + _UNSEEN_TOKENS:
        # The count shows no hidden tokens, so the first answer may have been lost by chance.
        excused.append(bench.attempt(plan))
    if all(map(_is_empty_at_cap, excused)):
        for attempt in excused:
            _excuse(attempt, "the model spent its whole token budget on thinking")
        line.abilities = replace(
            line.abilities, thinks=True, thinking_room=line.abilities.most_room
        )
    return roomy


def _is_empty_at_cap(attempt: Attempt) -> bool:
    exchange = attempt.calls[0].exchange
    choices = exchange.reply.choices.values()
    return (
        exchange.answered
        and not (exchange.reply.faults or exchange.reply.is_thinking)
        and any(choice.finish == "length" and not choice.text.strip() for choice in choices)
    )


def _excuse(attempt: Attempt, why: str) -> None:
    attempt.calls[0].assessment = Assessment(doubt=why)
    attempt.doubt, attempt.declined = why, None
