"""Finds what belongs to the template or the tokenizer: special tokens, roles and marks."""

import re
from collections.abc import Iterator
from functools import cache

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.lexicon import entries

# How far to look for the other half of an element, or for a form's other fields.
_REACH = 300
_NAME_REACH = 14
# A field holds a name. More words are a turn in a conversation.
_FIELD_WORDS = 4
# Maltese capitalises with Ġ and Ċ, so marks at the start of a word need numbers.
_MARKED_WORDS = 3

_QUOTES = frozenset({"``", '""', "''", "“”", "‘’", "«»", "「」"})
_CODE = re.compile(r"```[^`]+```|`[^`\n]{1,200}`")
_NAMED_BEFORE = re.compile(r"(?:token|placeholder|marker|tag|string|literal)s? \Z")
_NAMED_AFTER = re.compile(r" (?:token|placeholder|marker|tag)s?\b")
# Prose about BERT uses these as nouns. Leaked, they open or close the answer instead.
_AS_A_NOUN = re.compile(r"(?<=[\w,] )\[(?:CLS|SEP|MASK)\](?= [a-z]|[.,;)])")
_GLUED_MARK = re.compile(r"[ĠĊ](?:(?<=[a-z.,:!?][ĠĊ])|[ĠĊ])|▁(?=[^\W\d_])")
_OPENING_MARK = re.compile(r"Ġ[A-Za-z]")
_MALTESE = re.compile("[ġċħżĦŻ]|[lrstxzdn]-[ĠĊ]")
_FIELD = re.compile(r"^\W{0,4}(\w[\w ]{0,24})\**: *\S", re.MULTILINE)


@cache
def _special_token() -> re.Pattern[str]:
    return re.compile("|".join(sorted(entries("special"))))


@cache
def _role_marker() -> re.Pattern[str]:
    roles = entries("roles", "asking", "answering")
    upper = "|".join(sorted(role.upper() for role in roles))
    title = "|".join(sorted(role.title() for role in roles))
    return re.compile(
        rf"(?<![A-Z_])(?P<loud>{upper}):"
        rf"|(?:^|(?<=[.!?] ))(?P<heading>### ?)?(?P<plain>{title}):"
        rf"|(?:^|(?<=[.!?]))(?P<bare>{'|'.join(sorted(roles))})(?=\n)",
        re.MULTILINE,
    )


def find_leaks(text: str, prompt: str) -> Iterator[Garbage]:
    yield from _special_tokens(text, prompt)
    yield from _role_markers(text, prompt)
    if not text.isascii():
        yield from _tokenizer_marks(text, prompt)


def _outside_code(text: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """Matches that the answer uses, as against those that it talks about."""
    spans = (found.span() for found in _CODE.finditer(text))
    start = end = 0
    for found in pattern.finditer(text):
        while end <= found.start():
            start, end = next(spans, (len(text), len(text)))
        around = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
        if found.start() < start and around not in _QUOTES and not _is_named(text, found):
            yield found


def _is_named(text: str, found: re.Match[str]) -> bool:
    before = text[max(0, found.start() - _NAME_REACH) : found.start()]
    opens_quotation = found[0].endswith(":") and before.endswith((' "', " '", "“"))
    return opens_quotation or bool(
        _NAMED_BEFORE.search(before)
        or _NAMED_AFTER.match(text, found.end())
        or _AS_A_NOUN.match(text, found.start())
    )


def _special_tokens(text: str, prompt: str) -> Iterator[Garbage]:
    passed = set(entries("legitimate"))
    for found in _outside_code(text, _special_token()):
        token = found[0]
        if token not in passed and not _is_element(text, found):
            passed.add(token)
            if token not in prompt:
                yield Garbage("leak", f"the special token {quote(token)} leaked", *found.span())


def _is_element(text: str, found: re.Match[str]) -> bool:
    """`<s>` and `<image>` are also markup, where they come in pairs around something."""
    token = found[0]
    if token.startswith("</"):
        before = text[max(0, found.start() - _REACH) : found.start()]
        return f"<{token[2:]}" in before or f"<{token[2:-1]} " in before
    if not token.startswith("<"):
        return False
    inside, closed, after = text[found.end() : found.end() + _REACH].partition(f"</{token[1:]}")
    wraps_answer = not after.strip() and not text[: min(found.start(), _REACH)].strip()
    return bool(closed and inside.strip("./ ")) and not wraps_answer


def _role_markers(text: str, prompt: str) -> Iterator[Garbage]:
    lowered = text.lower()
    if not any(role in lowered for role in entries("roles", "asking", "answering")):
        return
    turns = [turn for turn in _outside_code(text, _role_marker()) if turn[0] not in prompt]
    if not turns:
        return
    first, last = turns[0], turns[-1]
    roles = [turn[0].strip("#: ").lower() for turn in turns]
    answers = [role in entries("roles", "answering") for role in roles]
    opening = lowered[: first.start()].rstrip()
    is_announced = opening.endswith((":", "：")) or any(
        word in opening[-_REACH:] or word in prompt.lower()
        for word in entries("roles", "announcing")
    )
    is_dialogue = len(set(answers)) > 1
    if not text[last.end() :].strip() and not last["bare"] and not _is_form(text, last):
        leaked = last
    elif is_announced or (is_dialogue and not opening and not answers[0]):
        return
    elif is_dialogue or first["heading"]:
        leaked = first
    elif _is_form(text, first):
        return
    elif first["loud"] or _opens_turn(text, first, opening, is_answer=answers[0]):
        leaked = first
    else:
        return
    yield Garbage("leak", f"the role marker {quote(leaked[0])} leaked", *leaked.span())


def _opens_turn(text: str, marker: re.Match[str], opening: str, *, is_answer: bool) -> bool:
    follows_sentence = opening.endswith((".", "!", "?"))
    if is_answer:
        return bool(marker["plain"]) or follows_sentence or not opening
    said = text[marker.end() : marker.end() + _REACH].strip().partition("\n")[0]
    return follows_sentence and len(said.split()) > 2


def _is_form(text: str, marker: re.Match[str]) -> bool:
    """A login screen or a receipt has a user among its other fields."""
    near = text[max(0, marker.start() - _REACH) : marker.end() + _REACH]
    said = text[marker.end() : marker.end() + _REACH].partition("\n")[0]
    if len(said.split()) > _FIELD_WORDS:
        return False
    speakers = entries("roles", "asking", "answering")
    return any(
        label.lower().split()[-1] not in speakers and len(label.split()) < 3
        for label in _FIELD.findall(near)
    )


def _tokenizer_marks(text: str, prompt: str) -> Iterator[Garbage]:
    marks = list(_outside_code(text, _GLUED_MARK))
    if not marks and not _MALTESE.search(text):
        marks = list(_outside_code(text, _OPENING_MARK))
        if len(marks) < _MARKED_WORDS:
            return
    if marks and (mark := marks[0][0][0]) not in prompt:
        message = f"the tokenizer mark {quote(mark)} leaked"
        yield Garbage("leak", message, marks[0].start(), marks[-1].end())
