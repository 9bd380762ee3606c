"""Marks that tokens leave when they are drawn with no regard for their neighbours.

Healthy text has any one of them now and then. Soup has several sorts at once.
"""

import re
from functools import cache

from vlm_conform.judge.garbage.clashes import count_clashes

_FLAWS = {
    "loose_marks": (
        r"(?<!\S)(?:[-–]+(?= [-–])|[\"'(\[\]),.;<>\\]+(?!\S)|[-–][a-z])|[a-z.]-+(?=[\s:,]|$)"
        r"|[,;:][,.;']|\.,|[(\[][,.:;]|\n[:,]"
    ),
    "glued_capitals": r"\b[a-z]{2,}[A-Z]|[a-z]{2}[A-Z]{2,}[a-z]|\b[A-Z]{3,}[a-z]{3}",
    "glued_digits": r"[a-z]\d+[a-z]{2}|[a-z]{3}\d|\b\d+(?!st|nd|rd|th)[a-z]{3}",
    "glued_marks": (
        r"[a-z][!”)\]?<>,$#]+[a-z]|[a-z]\.[a-z]{2,3}\b(?<!com|org|net)"
        r"|[A-Z]{2}[.+:%<][A-Z\d]|[a-z?][.+:#][A-Z\d]|\d[<~][A-Z\d<]"
    ),
    # The token cap may cut the last character in two.
    "broken_characters": r"[\ufffd\x00-\x08]+(?=[^\ufffd])",
    "stutters": r"([a-z]{2,9})\1\1|([a-z]{4,9})\2|([^\W_])\3{4}|(\.\d)\4{3}",
    "stops_in_mid_sentence": r"[a-z]{3}\. [a-z]{2}|\b(?:the|an?|of|and|as)[.,](?= )",
    "overlong_words": r"[a-z]{17,}",
    "lone_letters": r"[a-z]{2} [b-df-hj-np-tB-HJ-Z](?=[ -]+[a-zA-Z])",
}
_BRACKETS = {"(": ")", "[": "]", "“": "”"}


def count_flaws(passage: str) -> dict[str, int]:
    counts = {sort: len(pattern.findall(passage)) for sort, pattern in _patterns().items()}
    unpaired = sum(abs(passage.count(a) - passage.count(b)) for a, b in _BRACKETS.items())
    return counts | {"unpaired_brackets": unpaired, "clashes": count_clashes(passage.split())}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {sort: re.compile(pattern) for sort, pattern in _FLAWS.items()}
