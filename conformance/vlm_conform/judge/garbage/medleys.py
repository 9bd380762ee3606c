"""Finds floods of two or three characters or tags in no fixed order, as sampling gives them."""

import re
from collections.abc import Iterable, Iterator

from vlm_conform.judge.garbage.finding import Garbage, quote

# Longer than any cry in a comic, and with fewer letters than a gene has.
_FEWEST_CHARACTERS, _CHARACTER_SORTS = 32, 3
# Markup closes most of what it opens, and has text in between.
_FEWEST_TAGS, _TAG_SORTS, _UNCLOSED_TAGS = 12, 5, 8
# Bits may go on for longer.
_FEWEST_DIGITS = 26
# A column of single characters, set with blank lines, has two breaks in three.
_FEWEST_BREAKS, _BREAK_SHARE = 24, 0.7
# A drawing is as blank, but has more lines and does not trail off.
_FEWEST_BLANKS, _BLANK_SHARE, _TRAILING_BLANKS, _DRAWN_LINES = 24, 0.7, 8, 3
# One block may close, and the next open, inside a third.
_FEWEST_FENCES = 5
# Versions and addresses have fewer parts, and object identifiers more sorts of them.
_FEWEST_PARTS, _PART_SORTS, _SAME_PARTS = 8, 4, 4

_LAST_DIGITS = re.compile(rf"\d{{{_FEWEST_DIGITS},}}$")
_UNBROKEN = re.compile(
    rf"(?<![^\s\d\"'])(?:[^\W\d_]|[!?@$%&]){{{_FEWEST_CHARACTERS},}}+(?=[\s.\"']|$)"
)
_FIELD = re.compile(r'[\w"]:')
_BARE_FENCES = re.compile(rf"```(?:\w{{0,12}}[ \r]?\n\s{{0,8}}```){{{_FEWEST_FENCES - 1},}}")
_DOTTED_NUMBER = re.compile(rf"(?<![\w.-])\d+((?:\.\d+){{{_FEWEST_PARTS - 1},}})(\.?[a-z])?")
# Some languages set thousands off with a full stop.
_SAME_PART = re.compile(rf"(?!\.000\b)(\.\d{{1,8}})\1{{{_SAME_PARTS - 1}}}")
_BARE_TAG = re.compile(r"</?(?!br|hr|[elux]cel)[a-z]\w{0,12}>")
_BARE_TAGS = re.compile(rf"<(?:/?[a-z]\w{{0,12}}>\s{{0,8}}<){{{_FEWEST_TAGS - 1},400}}/?\w*>?")


def find_medleys(text: str, prose: Iterable[tuple[int, int]]) -> Iterator[Garbage]:
    yield from _letters(text, prose)
    yield from _digits(text)
    yield from _blanks(text)
    yield from _markup(text)


def _letters(text: str, prose: Iterable[tuple[int, int]]) -> Iterator[Garbage]:
    for start, end in prose:
        if max(map(len, text[start:end].split()), default=0) < _FEWEST_CHARACTERS:
            continue
        for found in _UNBROKEN.finditer(text, start, end):
            if 1 < len(set(found[0])) <= _CHARACTER_SORTS:
                message = f"a few characters repeat: {quote(found[0])}"
                yield Garbage("flood", message, *found.span())


def _digits(text: str) -> Iterator[Garbage]:
    last = _LAST_DIGITS.search(text[-_FEWEST_DIGITS - 1 :].rstrip())
    if last and last[0].strip("01") and len(set(last[0])) <= _CHARACTER_SORTS:
        start = len(text.rstrip().rstrip(last[0]))
        yield Garbage("flood", f"a few digits repeat: {quote(text[start:])}", start, len(text))
    for found in _DOTTED_NUMBER.finditer(text) if text.count(".") >= _FEWEST_PARTS - 1 else ():
        parts, is_name = found[1], bool(found[2])
        if (
            not is_name
            and len(set(parts[1:].split("."))) <= _PART_SORTS
            and _SAME_PART.search(parts)
        ):
            yield Garbage("flood", f"a dotted number runs on: {quote(found[0])}", *found.span())


def _blanks(text: str) -> Iterator[Garbage]:
    if (breaks := text.count("\n")) >= _FEWEST_BREAKS and breaks > _BREAK_SHARE * len(text):
        yield Garbage("flood", f"hardly anything but line breaks: {quote(text)}", 0, len(text))
    elif text[-_TRAILING_BLANKS:].isspace():
        blanks, lines = sum(map(str.isspace, text)), filter(str.strip, text.split("\n"))
        is_blank = blanks >= max(_FEWEST_BLANKS, _BLANK_SHARE * len(text))
        if is_blank and len(list(lines)) < _DRAWN_LINES and not _FIELD.search(text):
            yield Garbage("flood", f"hardly anything but blanks: {quote(text)}", 0, len(text))


def _markup(text: str) -> Iterator[Garbage]:
    for found in _BARE_FENCES.finditer(text):
        yield Garbage("flood", f"empty code fences repeat: {quote(found[0])}", *found.span())
    for found in _BARE_TAGS.finditer(text):
        tags = _BARE_TAG.findall(found[0])
        names = {tag.strip("</>") for tag in tags}
        unclosed = sum(max(0, tags.count(f"<{name}>") - tags.count(f"</{name}>")) for name in names)
        if len(names) <= _TAG_SORTS and unclosed >= _UNCLOSED_TAGS:
            yield Garbage("flood", f"a few tags repeat: {quote(found[0])}", *found.span())
