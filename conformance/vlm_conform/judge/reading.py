"""Does an answer hold a card's content?"""

import re
import unicodedata
from collections.abc import Collection

from rapidfuzz.distance import Levenshtein

from vlm_conform.media.content import COLOURS, NUMBER_LENGTH, WORDS, Content

# Models write 48,213,907 and 4 8 2 1 3 9 0 7 as well as 48213907.
_DIGIT_RUN = re.compile(r"\d+(?:[ ,.'\xa0\u2009\u202f-]{1,2}\d+)*")
_NOT_DIGITS = re.compile(r"\D+")
# A run may be several numbers: "4821 3907, 5932 4018" or "48,213,907 59,324,018".
_BETWEEN_NUMBERS = (re.compile(r"\D\D"), re.compile(" "), _NOT_DIGITS)
_WORD = re.compile(r"[A-Z]+")
_SPELT_OUT = re.compile(r"\b[A-Z](?:[ .-][A-Z]\b){3,}")
# One other candidate may be chatter ("a dragon, as in a castle"). More is a list of guesses.
_MAX_OTHER_CANDIDATES = 1
# A word that first turns up later than this was rambled into, not read.
_MAX_ANSWER_WORDS = 400
_OTHER_COLOURS = {"orange", "purple", "pink", "brown", "violet", "cyan", "magenta"}
# One slip from a card's word, but words that a blind model could say by itself.
_NEIGHBOURS = {
    "BRIDE", "BRIDLE", "CASTE", "CATTLE", "DRAGOON", "HAMPER", "HUMMER", "INLAND", "JINGLE",
    "LEOTARD", "MONEY", "PLANE", "PLANED", "PLANER", "PLANES", "PLANT", "SALON", "SLIDER",
    "TRAITOR",
}  # fmt: skip
# A guess comes this close to a card about once in a thousand times.
_SLIPS = 3
_LONGEST_SCAN = 200_000


def numbers_in(answer: str) -> set[str]:
    """Every number of a card's length, whatever its separators and script."""
    numbers: set[str] = set()
    for run in _DIGIT_RUN.findall(answer[:_LONGEST_SCAN]):
        for part in {run, *(part for gap in _BETWEEN_NUMBERS for part in gap.split(run))}:
            digits = _NOT_DIGITS.sub("", part)
            if len(digits) == NUMBER_LENGTH:
                numbers.add("".join(str(unicodedata.digit(digit)) for digit in digits))
    return numbers


def comes_close(answer: str, content: Content) -> bool:
    """Whether the answer holds a card's number, give or take a few digits."""
    runs = (_NOT_DIGITS.sub("", run) for run in _DIGIT_RUN.findall(answer[:_LONGEST_SCAN]))
    return content.kind == "number" and any(
        Levenshtein.distance(run, content.text, score_cutoff=_SLIPS) <= _SLIPS for run in runs
    )


def reads(answer: str, content: Content, also_shown: Collection[str] = ()) -> bool:
    shown = {content.text, *also_shown}
    if content.kind == "number":
        numbers = numbers_in(answer)
        # Exact: with one digit of slack, a card's near neighbour would pass for it.
        return content.text in numbers and len(numbers - shown) <= _MAX_OTHER_CANDIDATES
    text = unicodedata.normalize("NFKC", answer[:_LONGEST_SCAN]).upper()
    words = _WORD.findall(text)[:_MAX_ANSWER_WORDS]
    if content.kind == "colour":
        named = {word.lower() for word in words}
        # With four colours, naming two is already an even bet.
        hedged = named & (COLOURS.keys() - shown)
        listed = len(named & _OTHER_COLOURS) > _MAX_OTHER_CANDIDATES
        return content.text in named and not hedged and not listed
    words += ["".join(_WORD.findall(letters)) for letters in _SPELT_OUT.findall(text)]
    if len(set(words) & (set(WORDS) - shown)) > _MAX_OTHER_CANDIDATES:
        return False
    # One slip, as in DRAGEN. A different first letter more often makes another word.
    return any(
        word[0] == content.text[0] and Levenshtein.distance(word, content.text, score_cutoff=1) <= 1
        for word in words
        if word not in _NEIGHBOURS
    )
