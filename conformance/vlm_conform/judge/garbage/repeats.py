"""Judges exact repetition: floods of a character, token or word, and loops of a phrase."""

import re
from collections.abc import Iterator
from itertools import chain

from vlm_conform.judge.garbage import allowances
from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.runs import Run, long_runs, short_runs

# Data is healthy with only a bracket or a label around it.
_BOUNDED = (allowances.CELL, allowances.ROW, allowances.COLUMN, allowances.ROUND_NUMBER)
_ROWS = (allowances.ROW, allowances.COLUMN, allowances.BULLETED_WORDS)

# A run is alone if it takes up this share of the answer.
_ALONE_SHARE = 0.85
# An ending this short, such as half a character, is no new start.
_STUB = 2
# What comes just before a stutter tells a word from a gene or a number.
_LEAD = 48
# Stutters inside words, each too short to count, add up.
_STUTTERED_CHARACTERS, _STUTTER_SHARE = 26, 0.15

_GLUED_TO_WORD = re.compile(r"[g-z]{2}\d*$")


def find_repeats(text: str, prompt: str) -> Iterator[Garbage]:
    body_end = len(text.rstrip())
    stutters: list[Run] = []
    for run in chain(short_runs(text), long_runs(text)):
        if run.copies < allowances.CUT_SENTENCE.alone:
            continue
        limits = allowances.limits_for(text, run)
        limit = _limit(text, run, limits, body_end)
        if run.copies >= limit and not _was_asked_for(text, run, prompt):
            yield _describe(run, is_row=limits in _ROWS)
        elif limits in (
            allowances.WORDS,
            allowances.SYLLABLES,
            allowances.CHARACTER,
            allowances.DIGIT,
        ) and _is_stutter(text, run):
            stutters.append(run)
    stuttered = sum(run.length for run in stutters) if len(stutters) > 1 else 0
    if stuttered >= max(_STUTTERED_CHARACTERS, _STUTTER_SHARE * len(text)):
        longest = max(stutters, key=lambda run: run.length)
        message = f"{_describe(longest).message}, among {len(stutters)} stutters"
        yield Garbage("flood", message, stutters[0].start, stutters[-1].end)


def nearness(passage: str, run: Run) -> float:
    """How much of its allowance a run has used."""
    limits = allowances.limits_for(passage, run)
    return run.copies / _limit(passage, run, limits, len(passage.rstrip()))


def _limit(text: str, run: Run, limits: allowances.Limits, body_end: int) -> float:
    unfinished = run.end >= body_end or (
        body_end - run.end <= _STUB and not text[run.end : body_end].strip("\ufffd")
    )
    if _is_alone(text, run, limits, unfinished=unfinished):
        return limits.alone
    return limits.unfinished if unfinished else limits.inside


def _is_alone(text: str, run: Run, limits: allowances.Limits, *, unfinished: bool) -> bool:
    opens_answer = run.start <= _STUB and not text[: run.start].strip()
    if limits in _BOUNDED:
        return opens_answer and unfinished
    # Nobody opens an answer with a long row of one mark.
    is_marks = limits is allowances.CHARACTER and not run.unit.isalnum()
    return (opens_answer and is_marks) or run.length >= _ALONE_SHARE * len(text)


def _is_stutter(text: str, run: Run) -> bool:
    """As against a masked number, a gene or a drawn-out cry."""
    is_gene = not text[max(0, run.start - _LEAD // 4) : run.end + 3].strip("ACGTU \n")
    is_cry = not run.unit.lower().strip("aeiohx哈w")
    if run.unit.isdigit():
        return bool(_GLUED_TO_WORD.search(text[max(0, run.start - _LEAD) : run.start]))
    return (run.unit.isalpha() or run.unit in "!?") and not is_gene and not is_cry


def _describe(run: Run, *, is_row: bool = False) -> Garbage:
    unit, copies = quote(allowances.from_its_start(run.unit)), round(run.copies)
    if is_row or allowances.is_phrase(run.unit):
        return Garbage("loop", f"{unit} loops {copies} times", run.start, run.end)
    return Garbage("flood", f"{unit} repeats {copies} times", run.start, run.end)


def _was_asked_for(text: str, run: Run, prompt: str) -> bool:
    if run.unit.isspace():
        return False
    if run.length <= len(prompt) and text[run.start : run.end].strip() in prompt:
        return True
    word = run.unit.strip(" \n,.").casefold()
    return bool(word) and f" {round(run.copies)} times" in prompt and word in prompt.casefold()
