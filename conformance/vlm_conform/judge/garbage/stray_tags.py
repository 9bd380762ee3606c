"""Finds an answer that ends in lines of made-up tags, as a wrong chat template brings about."""

import re
from collections.abc import Iterator, Sequence

from vlm_conform.judge.garbage.finding import Garbage, quote

_ENDING = 600
# Markup closes its tags and a form's placeholders differ. These lines all begin alike.
_FEWEST_LINES, _COMMON_START = 4, 4

_TAG_LINE = re.compile(r"<([a-z]\w{3,60})>(?: ?[a-z]{1,12})?")
_CUT_TAG_LINE = re.compile(r"<\w*")
# Models that locate things number their tokens, and tables mark their empty cells.
_MEANT = re.compile(r"loc|seg|[elufx]cel")


def find_stray_tags(text: str, spans: Sequence[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    end = len(text.rstrip())
    if not spans or spans[-1][1] < end or "<" not in text[-_ENDING:]:
        return
    *lines, last = text[max(spans[-1][0], end - _ENDING) : end].split("\n")
    # A list of placeholders comes to an end. These run on until the cap cuts one.
    is_cut = bool(_CUT_TAG_LINE.fullmatch(last))
    names, start = [], end - len(last) if is_cut else end + 1
    for line in reversed(lines if is_cut else [*lines, last]):
        if found := _TAG_LINE.fullmatch(line.strip()):
            names.append(found[1])
        elif line.strip():
            break
        start -= len(line) + 1
    stems = {name[:_COMMON_START] for name in names}
    if len(names) + is_cut < _FEWEST_LINES or len(stems) > 1:
        return
    (stem,) = stems
    is_stuck = len(set(names)) < len(names)
    is_expected = _MEANT.match(stem) or f"<{stem}" in prompt or f"</{stem}" in text
    if (is_cut or is_stuck) and not is_expected:
        yield Garbage("flood", f"made-up tags repeat: {quote(text[start:end])}", start, end)
