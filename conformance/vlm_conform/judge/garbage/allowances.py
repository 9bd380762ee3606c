"""How often a unit may repeat before it is garbage.

Healthy text repeats too, but it then goes on to something else. So each sort of unit has three
allowances, by where its run stands.
"""

import re
from typing import NamedTuple

from vlm_conform.judge.garbage.layout import SPACELESS, is_structured, line_before
from vlm_conform.judge.garbage.runs import Run


class Limits(NamedTuple):
    """The fewest copies that are garbage."""

    alone: float
    """When the run is all of the answer, or nearly."""
    unfinished: float
    """When the answer ends in it."""
    inside: float
    """When the answer goes on after it."""


# Caps can be as low as 16 tokens, so `alone` and `unfinished` stay under that where they can.
CHARACTER = Limits(10, 14, 28)  # Comics shout "NOOOOOOOOOOOO!!!!!!!!".
PICTOGRAPH = Limits(14, 16, 40)  # Ratings, tallies and cheering.
TAG = Limits(5, 6, 8)
WORDS = Limits(5, 8, 11)
SYLLABLES = Limits(6, 10, 18)  # Songs have up to sixteen "na", and pages are spaced with <br>.
LISTED_WORDS = Limits(7, 12, 24)  # A column may say "Yes" for a while.
BULLETED_WORDS = Limits(5, 5, 12)  # A list names each thing once.
DIGIT = Limits(14, 15, 40)
DIGITS = Limits(7, 8, 20)
ROUND_NUMBER = Limits(28, 28, 128)  # A googol has 100 zeros, and fractions recur.
NUMBERS = Limits(8, 12, 64)
LIST_NUMBER = Limits(6, 6, 24)  # A list counts on, or has something after each number.
BULLETS = Limits(12, 14, 64)  # A list still to be filled in, or a column of a plot.
BLANK_LINE = Limits(12, 14, 28)
SPACE = Limits(16, 28, 300)  # Columns are padded, but not past the widest page.
ORNAMENT = Limits(16, 24, 300)
RULE = Limits(16, 130, 300)  # A rule, a leader or a blank to fill in is at most a page wide.
CELL = Limits(12, 64, 600)  # Zeros in a matrix, empty cells in a table.
ROW = Limits(16, 16, 130)
COLUMN = Limits(8, 16, 130)  # Rows of one cell.
ENCODED = Limits(200, 200, 20_000)  # Base64 of a blank picture.
PHRASE = Limits(4, 4, 7)  # Refrains come in twos to fours.
CUT_SENTENCE = Limits(2.25, 2.6, 7)  # A third copy that only the token cap has ended.
VERSE = Limits(4.5, 4.5, 9)
# A refrain belongs to a song. Running prose, and an answer that is nothing else, get less room.
SENTENCE = Limits(3, 3, 7)
# How far back to look for a like line, and for the tags that a run closes.
_CONTEXT = 400
_NESTING = 8000
# Shorter sentences are exclamations, which come in threes.
_SENTENCE_CHARACTERS = 25
# The length of a word where no spaces show it.
_SPACELESS_WORD = 3

_SPACELESS_LETTER = re.compile(f"[{SPACELESS}]")
_WORD = re.compile(r"[^\s,.;:!?|*-]*[^\W_][^\s,.;:!?]*")
_LETTER = re.compile(r"[^\W\d_]")
_DRAWN = re.compile(r"[-=_.*#~+|:·•…‥—–―^/\\<>'`\s\u2500-\u25ff・．＿－＝]+")
_TAG_NAME = re.compile(r"<[^<>]+>|\[[^\[\]\d,]+\]")
_FORM_BOX = re.compile(r"\[[ x]\]|[☐☑☒□○]")
# A term of a sum, a link of a molecule, a byte, a space or a cell in markup.
_TERM_OR_CELL = re.compile(
    r"\w ?[+×*·]|[+×*·] ?\w|[-CH2₂]{4}|FF|ff|[&nbsp;]{6}|[\\quad ]{5,6}|<[elux]cel>"
)
_SUNG = re.compile(r"(?i)[-,]?(?:[bdhlny][aeo]o?|a[hln]|o[-h]|哈|呵|[a-z])[-,!]?|<br ?/?>")
_BARE_LIST_NUMBER = re.compile(r"\n ?\d{1,3}[.)] ?\n")
_NUMBER_START = re.compile(r"(?<![\w.,:])\d{1,4}[.,]?$")
_CLOSING_TAG = re.compile(r"</(\w+)>")
_CLOSED_ELEMENT = re.compile(r"<(\w+)[^<>]*>[^<>]*</\1>|<\w[^<>]*/>")
_BLOB = re.compile(
    r"(?=.*[a-z])(?=.*[A-Z])(?:(?=.*\d)[\w+/=]{12,}|[A-Za-z+/]{24,})|0x\w*|[0-9a-f]{8,}", re.ASCII
)
_LAST_TOKEN = re.compile(r"[\w+/=]*", re.ASCII)
_UNIT_STARTS = tuple(
    map(re.compile, (r"(?<=\n)\S|(?<=[.!?] )\S|(?<=。).", r"[<\[{]", r"(?<=[\s，])\w"))
)
_ANNOUNCED = re.compile('[:："“«「]')
# Shorter words, such as "Yes" and "False", are a column's values.
_BULLETED_WORD = re.compile(r"\n *[-*•] .*[^\W\d_]{6}")
_ONE_CELL = re.compile(r"[^\s,;|]+")
_UNCLOSED_BRACKET = re.compile(r"[\[{(][^\]})]*$")


def is_phrase(unit: str) -> bool:
    if len(_SPACELESS_LETTER.findall(unit)) > 2 * _SPACELESS_WORD:
        return True
    # A run may start in the middle of a word, so the unit is read as a ring.
    return len(_WORD.findall(unit * 2)) - len(_WORD.findall(unit)) > 2


def from_its_start(unit: str) -> str:
    """A run may begin in the middle of its unit, which is then turned to read well."""
    for pattern in _UNIT_STARTS:
        if found := pattern.search(unit[-2:] + unit, 2):
            return unit[found.start() - 2 :] + unit[: found.start() - 2]
    return unit


def limits_for(text: str, run: Run) -> Limits:
    unit, before = run.unit, line_before(text, run.start)
    if unit.isspace():
        if "\n" in unit:
            return BLANK_LINE
        return RULE if is_structured(before) or _has_twin(text, run) else SPACE
    if _DRAWN.fullmatch(unit) and "```" not in unit * 2:
        return _drawn_limits(text, run, before)
    if unit.isascii() and unit.isalnum() and _is_encoded(before, unit):
        return ENCODED
    if unit.isdigit():
        return _digit_limits(text, run, before)
    if len(unit) == 1:
        if unit in ")]}" or before.endswith("{") or (unit in ",;" and _is_csv(text, run)):
            return CELL
        return PICTOGRAPH if unit >= "\u2190" and not unit.isalpha() else CHARACTER
    return _token_limits(text, run, before)


def _drawn_limits(text: str, run: Run, before: str) -> Limits:
    if "\n" in run.unit:
        if run.unit.strip() in ("*", "•"):
            return BULLETS
        return ROW if len(run.unit.strip()) > 3 or "|" in run.unit else NUMBERS
    if "|" in before or ("|" in run.unit and not before.strip()):
        return CELL if len(run.unit) > 1 else RULE
    opens_a_field = not before.strip() or before.rstrip().endswith((":", "："))
    is_bar = run.unit in "_＿" or "\u2500" <= run.unit <= "\u25ff"
    if opens_a_field or is_bar or _has_twin(text, run) or is_structured(before):
        return RULE
    return ORNAMENT


def _digit_limits(text: str, run: Run, before: str) -> Limits:
    in_a_number = before[-1:].isdigit() or before.endswith(".")
    is_fraction = before.rstrip("0123456789").endswith(".") and before[-2:-1].isdigit()
    is_round = in_a_number and run.unit == "0" and bool(_NUMBER_START.search(before))
    if is_fraction or is_round or _has_twin(text, run):
        return ROUND_NUMBER
    if len(run.unit) > 2 and run.unit.strip("01"):
        return DIGITS
    return ROUND_NUMBER if run.unit in ("0", "1") and text[run.end : run.end + 1] else DIGIT


def _token_limits(text: str, run: Run, before: str) -> Limits:
    unit, ring = run.unit, run.unit * 2
    has_letters, has_lines = bool(_LETTER.search(unit)), "\n" in unit
    if _FORM_BOX.search(ring):
        return ROW
    if len(unit.split()) <= 2 and unit.count("\n") == 1 and _BARE_LIST_NUMBER.search(ring):
        return LIST_NUMBER
    if _TERM_OR_CELL.fullmatch(from_its_start(unit).strip()):
        return CELL
    if _SUNG.fullmatch(from_its_start(unit).strip()) and not is_structured(before):
        return SYLLABLES
    if _CLOSED_ELEMENT.search(ring):
        return ROW if has_lines or "<tr" in ring else CELL
    if _TAG_NAME.search(ring) and not is_phrase(unit):
        closing = _CLOSING_TAG.search(ring)
        opened = closing and text.count(f"<{closing[1]}", max(0, run.start - _NESTING), run.start)
        return CELL if opened and opened >= run.copies - 1 else TAG
    # Brackets with nothing in them hold no data.
    if "(" in unit and not unit.strip("(), "):
        return PICTOGRAPH
    in_brackets = _UNCLOSED_BRACKET.search(text[max(0, run.start - _CONTEXT // 4) : run.start + 1])
    is_data = is_structured(before + ring) or (has_lines and _has_structured_line(ring))
    if is_data or (in_brackets and (not has_letters or "," in unit)):
        if has_lines or is_phrase(unit):
            return COLUMN if has_lines and _ONE_CELL.fullmatch(unit.strip()) else ROW
        if not unit.strip().isalpha():
            return CELL
    if not has_letters:
        if has_lines and len(unit.split()) + unit.count(",") > 1:
            return ROW
        if any(map(str.isdigit, unit)):
            if unit in (",000", "000,", ".000", "000.") and before[-1:].isdigit():
                return ROUND_NUMBER
            return CELL if _has_twin(text, run) or before.endswith(",") else NUMBERS
        return ROW if has_lines and len(unit) > 4 and not unit.isascii() else PICTOGRAPH
    if not is_phrase(unit):
        if _BULLETED_WORD.search(ring):
            return BULLETED_WORDS
        return LISTED_WORDS if has_lines or "," in unit else WORDS
    return _phrase_limits(text, run)


def _phrase_limits(text: str, run: Run) -> Limits:
    unit = run.unit
    if "\n" in unit and re.search(r"\d[.,]\d\d\b", unit):
        return ROW  # A receipt with several of one article.
    limits = VERSE if "\n" in unit else PHRASE
    if len(unit) < _SENTENCE_CHARACTERS:
        return limits
    is_sentence = bool(re.search("[.!?。]", unit))
    is_cut = (is_sentence or run.copies % 1 > 0) and text[run.end - 1].isalnum()
    if is_cut and is_sentence:
        return CUT_SENTENCE
    is_quoted = bool(_ANNOUNCED.search(text, max(0, run.start - 3), run.start + 2))
    if is_sentence and limits is PHRASE and not is_quoted:
        return SENTENCE
    return limits._replace(alone=SENTENCE.alone) if is_cut or is_sentence else limits


def _is_csv(text: str, run: Run) -> bool:
    return text.count(run.unit, 0, text.find("\n", 0, min(run.start, _CONTEXT)) + 1) > 1


def _has_structured_line(ring: str) -> bool:
    return any(map(is_structured, ring.split("\n")[1:-1]))


def _is_encoded(before: str, unit: str) -> bool:
    """The run continues a hash, an address or base64."""
    token = _LAST_TOKEN.match(before[::-1])
    is_padding = set(unit) <= set("A0fF") or len(unit) == 4
    return bool(is_padding and token and _BLOB.fullmatch(token[0][::-1]) and not token[0].isdigit())


def _has_twin(text: str, run: Run) -> bool:
    """An earlier line has the like, and the text went on after it."""
    earlier = text[max(0, run.start - _CONTEXT * 2) : run.start].rpartition("\n")[0]
    return run.unit * 4 in earlier
