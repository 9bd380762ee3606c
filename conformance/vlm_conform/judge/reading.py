"""Does an answer hold a card's content?"""

import re
import unicodedata
from collections.abc import Collection

from rapidfuzz.distance import Levenshtein

from vlm_conform.media.content import COLOURS, NUMBER_LENGTH, Content

# Models write 48,213,907 and 4 8 2 1 3 9 0 7 as well as 48213907.
_DIGIT_RUN = re.compile(r"\d+(?:[ ,.'\u202f-]{1,2}\d+)*")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[A-Z]+")
_SPELT_OUT = re.compile(r"\b[A-Z](?:[ .-][A-Z]\b){3,}")
# An answer that lists more candidates than this is guessing.
_MAX_ANSWER_WORDS = 400
_LONGEST_SCAN = 200_000


def numbers_in(answer: str) -> set[str]:
    """Every number of a card's length, whatever its separators and script."""
    numbers: set[str] = set()
    for run in _DIGIT_RUN.findall(answer[:_LONGEST_SCAN]):
        groups = _DIGITS.findall(run)
        for digits in ("".join(groups), *groups):
            if len(digits) == NUMBER_LENGTH:
                numbers.add("".join(str(unicodedata.digit(digit)) for digit in digits))
    return numbers


def reads(answer: str, content: Content, also_shown: Collection[str] = ()) -> bool:
    if content.kind == "number":
        # Exact: with one digit of slack, a card's near neighbour would pass for it.
        return content.text in numbers_in(answer)
    text = unicodedata.normalize("NFKC", answer[:_LONGEST_SCAN]).upper()
    words = _WORD.findall(text)[:_MAX_ANSWER_WORDS]
    if content.kind == "colour":
        named = {word.lower() for word in words} & (
            COLOURS.keys() - set(also_shown) | {content.text}
        )
        return named == {content.text}
    words += ["".join(_WORD.findall(letters)) for letters in _SPELT_OUT.findall(text)]
    # One slip, as in DRAGEN. A different first letter more often makes another word.
    return any(
        word[0] == content.text[0] and Levenshtein.distance(word, content.text, score_cutoff=1) <= 1
        for word in words
    )
