"""Tells a log line about a crash from one that repeats a prompt or an answer about a crash."""

import re

from vlm_conform.dialects.neutral import Reply
from vlm_conform.judge.phrases import mentions
from vlm_conform.runner.state import RunState

# Enough of the words around a phrase that the server's own line will not have them too.
_CONTEXT = 16
_MAX_ECHOES = 1000
# A log may quote, escape or wrap the text.
_NOT_LETTERS = re.compile(r"\\u[0-9a-f]{4}|\\[nrt]|[^a-z0-9]")


def note_echoes(state: RunState, prompt: str, reply: Reply) -> None:
    texts = [prompt]
    for choice in reply.choices.values():
        texts += [choice.text, choice.reasoning]
        texts += [call.arguments for call in choice.tool_calls.values()]
    if found := {echo for text in texts for echo in _echoes_of(text)}:
        with state.lock("echoes"):
            state.put("echoes", list({*_known(state), *found})[:_MAX_ECHOES])


def without_echoes(state: RunState, lines: list[str]) -> list[str]:
    echoes = _known(state) if lines else []
    return [line for line in lines if not any(map(_letters(line).__contains__, echoes))]


def _known(state: RunState) -> list[str]:
    return state.get("echoes", list[str]) or []


def _echoes_of(text: str) -> set[str]:
    echoes: set[str] = set()
    for line in text.splitlines():
        for match in mentions(line, "crash"):
            start, end = match.span()
            sides = (line[max(0, start - _CONTEXT) : end], line[start : end + _CONTEXT])
            phrase = _letters(match[0])
            echoes |= set(map(_letters, sides)) - {phrase} or {phrase}
    return echoes


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
