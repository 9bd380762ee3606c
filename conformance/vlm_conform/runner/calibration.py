"""Finds out what the model can read, how fast the server is, and whether the model thinks."""

import statistics
from dataclasses import replace
from typing import Any, get_args

from msgspec.structs import replace as replace_struct

from vlm_conform.catalog.images import Colour, ImageSpec
from vlm_conform.catalog.model import Script
from vlm_conform.dialects.neutral import Reply
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.phrases import means
from vlm_conform.judge.statistics import Tally
from vlm_conform.judge.status import said
from vlm_conform.media.content import ContentKind
from vlm_conform.results.model import Rate
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.hard_evidence import settled
from vlm_conform.runner.room import allowing_for_hidden_thinking, attempt_within_context
from vlm_conform.servers.identify import unreachable
from vlm_conform.vocabulary import Kind, Verdict

_HITS_NEEDED = 3
# A model that misreads one card in five fails either limit about once in 600 runs.
_MAX_TRIES = 8
_HOPELESS_MISSES = 4
_BROKEN_TRIES = 3
_LONGEST_ANSWER_TOKENS = 2048
_CHATTY_ROOM = 192


def calibrate(bench: Bench) -> Conclusion:
    """Leaves its measurements in `bench.line.abilities`."""
    tallies: dict[ContentKind, Tally] = {}
    kind: ContentKind
    for kind in ("number", "word"):
        tallies[kind] = _read_cards(bench, kind)
        if tallies[kind].hits >= _HITS_NEEDED or _is_broken(bench):
            break
    else:
        tallies["colour"] = _name_colours(bench)
    _record_abilities(bench, tallies)
    conclusion = settled(bench)
    if conclusion is None and _has_sight(tallies):
        conclusion = Conclusion(Verdict.PASS)
    elif conclusion is None and all(attempt.doubt for attempt in bench.attempts):
        conclusion = _without_any_answer(bench)
    elif conclusion is None:
        misses = [
            trial.miss
            for call in bench.calls("case")
            for trial in call.assessment.trials
            if not trial.hit
        ]
        message = (
            "no plain card or colour was read: the server ignores images, or the model "
            "takes no images"
        )
        finding = Finding(Kind.MISREAD, message, tuple(miss.message for miss in misses[:2]))
        conclusion = Conclusion(
            Verdict.FAIL, findings=[finding], rate=Rate(len(bench.attempts), len(bench.attempts))
        )
    conclusion.notes += [
        f"Plain {kind} cards read: {tally.hits} of {tally.tries}."
        for kind, tally in tallies.items()
    ]
    # A fault that strikes now and then leaves the other cases worth running.
    answered = sum(not attempt.broke_off for attempt in bench.attempts)
    bench.line.state.put("sighted", _has_sight(tallies) and answered * 2 > len(bench.attempts))
    return conclusion


def _without_any_answer(bench: Bench) -> Conclusion:
    """Thinking that runs out of tokens proves nothing, unless it loops on card after card."""
    trials = (trial for call in bench.calls("case") for trial in call.assessment.trials)
    loops = [trial.miss for trial in trials if trial.skill == "stays-coherent" and not trial.hit]
    if len(loops) * 2 > len(bench.attempts):
        return Conclusion(
            Verdict.FAIL, findings=loops[:1], rate=Rate(len(loops), len(bench.attempts))
        )
    return Conclusion(Verdict.INCONCLUSIVE, str(bench.attempts[0].doubt))


def refusal_of_the_run(bench: Bench) -> str | None:
    """Why the run's very first request shows that the key, model or route is wrong, if it does."""
    if never_up := bench.line.state.get("never-up", str):
        return never_up
    first = next(bench.calls("case"), None)
    if first is None or (first.brief.dialect, first.brief.expect.outcome) != ("chat", "answer"):
        return None
    exchange = first.exchange
    if exchange.status is None or first.brief.by_url or bench.line.has_spoken("chat"):
        return None
    if exchange.status < 500 and (error := unreachable(bench.line.client, exchange, 0)):
        return str(error)
    if exchange.status in (404, 405) or (
        400 <= exchange.status < 500 and means(exchange.reply.error, "unknown-model")
    ):
        model = bench.line.connection.profile.model
        return (
            f"the server does not serve chat completions for the model '{model}'. {said(exchange)}"
        )
    return None


def _try(bench: Bench, image: ImageSpec) -> Attempt:
    """One card. If the token cap cuts the answer short, a new card gets more room."""
    script, line = bench.case.script, bench.line
    plan = replace(bench.plan, script=Script(dict.fromkeys(script.images, image), script.rounds))
    while True:
        attempt = allowing_for_hidden_thinking(bench, plan, attempt_within_context(bench, plan))
        exchange, known = attempt.calls[0].exchange, line.abilities
        capped = not attempt.findings and any(
            c.finish == "length" for c in exchange.reply.choices.values()
        )
        thinks = known.thinks or exchange.reply.is_thinking
        room = (
            known.most_room if thinks else max(known.thinking_room, _CHATTY_ROOM if capped else 0)
        )
        if capped and known.thinking_room == _CHATTY_ROOM and not _was_read(attempt):
            # A template may have opened the thinking, which then shows only when it closes.
            room = known.most_room
        room = min(room, known.most_room)
        line.abilities = replace_struct(known, thinks=thinks, thinking_room=room, **_speed(bench))
        if not capped or room <= known.thinking_room:
            return attempt


def _speed(bench: Bench) -> dict[str, Any]:
    exchanges = [call.exchange for call in bench.calls("case") if call.exchange.answered]
    # The first request may have loaded the model.
    timed = exchanges[1:] or exchanges
    if not timed:
        return {}
    return {
        "request_seconds": max(exchange.seconds for exchange in timed),
        "answer_tokens": int(statistics.median(_tokens(exchange.reply) for exchange in timed)),
    }


def _tokens(reply: Reply) -> int:
    characters = sum(len(choice.text) + len(choice.reasoning) for choice in reply.choices.values())
    return min(_LONGEST_ANSWER_TOKENS, max(8, reply.usage.completion or characters // 4))


def _was_read(attempt: Attempt) -> bool:
    return any(trial.hit for trial in attempt.calls[0].assessment.trials if trial.skill == "reads")


def _is_broken(bench: Bench) -> bool:
    last = bench.attempts[-1]
    if last.grave or last.unjudged or refusal_of_the_run(bench):
        return True
    return sum(attempt.broke_off for attempt in bench.attempts) >= _BROKEN_TRIES


def _read_cards(bench: Bench, kind: ContentKind) -> Tally:
    tally = Tally()
    while tally.hits < _HITS_NEEDED and tally.tries < (
        _MAX_TRIES if tally.hits else _HOPELESS_MISSES
    ):
        tally.add(_was_read(_try(bench, ImageSpec(card=kind))))
        if _is_broken(bench):
            break
    return tally


def _name_colours(bench: Bench) -> Tally:
    tally = Tally()
    for colour in get_args(Colour):
        tally.add(_was_read(_try(bench, ImageSpec(card="colour", colour=colour))))
        if _is_broken(bench):
            break
    return tally


def _is_legible(kind: ContentKind, tally: Tally) -> bool:
    """One number cannot be guessed. A blind model that names one colour every time gets one
    right."""
    return tally.hits >= {"number": 1, "word": 2, "colour": 3}[kind]


def _has_sight(tallies: dict[ContentKind, Tally]) -> bool:
    return any(_is_legible(kind, tally) for kind, tally in tallies.items())


def _record_abilities(bench: Bench, tallies: dict[ContentKind, Tally]) -> None:
    auto: ContentKind = (
        "word" if tallies.get("word", Tally()).hits > tallies["number"].hits else "number"
    )
    bench.line.abilities = replace_struct(
        bench.line.abilities,
        auto=auto,
        illegible=tuple(kind for kind, tally in tallies.items() if not _is_legible(kind, tally)),
        misread_rate=(tallies[auto].misses + 1.5) / (tallies[auto].tries + 2),
    )
    bench.line.state.put("abilities", bench.line.abilities)
