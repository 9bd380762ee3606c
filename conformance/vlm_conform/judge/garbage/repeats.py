"""Judges exact repetition: floods of a character, token or word, and loops of a phrase.

Healthy text repeats too, but it then goes on to something else. So each sort of unit has three
allowances, by where its run stands.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.layout import SPACELESS, is_structured, line_before
from vlm_conform.judge.garbage.runs import Run, long_runs, short_runs


class Limits(NamedTuple):
    """The fewest copies that are garbage."""

    alone: float
    """When the run is all of the answer, or nearly."""
    unfinished: float
    """When the answer ends in it."""
    inside: float
    """When the answer goes on after it."""


# Caps can be as low as 16 tokens, so `alone` and `unfinished` stay under that where they can.
_CHARACTER = Limits(10, 14, 28)  # Comics shout "NOOOOOOOOOOOO!!!!!!!!".
_PICTOGRAPH = Limits(14, 16, 40)  # Ratings, tallies and cheering.
_TAG = Limits(5, 6, 8)
_WORDS = Limits(5, 8, 11)
_SYLLABLES = Limits(6, 10, 18)  # Songs have up to sixteen "na", and pages are spaced with <br>.
_LISTED_WORDS = Limits(7, 12, 24)  # A column may say "Yes" for a while.
_DIGIT = Limits(14, 15, 40)
_DIGITS = Limits(7, 8, 20)
_ROUND_NUMBER = Limits(28, 28, 128)  # A googol has 100 zeros, and fractions recur.
_NUMBERS = Limits(8, 12, 64)
_BLANK_LINE = Limits(12, 14, 28)
_SPACE = Limits(16, 40, 300)  # Columns are padded, but not past the widest page.
_ORNAMENT = Limits(16, 24, 300)
_RULE = Limits(16, 130, 300)  # A rule, a leader or a blank to fill in is at most a page wide.
_CELL = Limits(12, 48, 600)  # Zeros in a matrix, empty cells in a table.
_ROW = Limits(16, 16, 130)
_ENCODED = Limits(200, 200, 20_000)  # Base64 of a blank picture.
_PHRASE = Limits(4, 4, 7)  # Refrains come in twos to fours.
_CUT_SENTENCE = Limits(2.6, 2.6, 7)  # A third copy that only the token cap has ended.
_VERSE = Limits(4.5, 4.5, 9)
# Data that comes to an end is healthy even with little around it.
_BOUNDED = (_CELL, _ROW, _ROUND_NUMBER)

# A run is alone if it takes up this share of the answer.
_ALONE_SHARE = 0.85
# An ending this short, such as half a character, is no new start.
_STUB = 2
# Stutters inside words, each too short to count, add up.
_STUTTERED_CHARACTERS, _STUTTER_SHARE = 26, 0.15
_CONTEXT = 400
_NESTING = 8000
_SENTENCE_CHARACTERS = 25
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
_SUNG = re.compile(r"(?i)[-,]?(?:[bdhlny][aeo]o?|a[hln]|o[-h]|哈|呵)[-,!]?|<br ?/?>")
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
_UNCLOSED_BRACKET = re.compile(r"[\[{(][^\]})]*$")


def find_repeats(text: str, prompt: str) -> Iterator[Garbage]:
    body_end = len(text.rstrip())
    stutters: list[Run] = []
    for run in chain(short_runs(text), long_runs(text)):
        if run.copies < _CUT_SENTENCE.alone:
            continue
        unfinished = run.end >= body_end or (
            body_end - run.end <= _STUB and not text[run.end : body_end].strip("\ufffd")
        )
        limits = _limits(text, run)
        if run.length >= _ALONE_SHARE * len(text) and (unfinished or limits not in _BOUNDED):
            limit = limits.alone
        else:
            limit = limits.unfinished if unfinished else limits.inside
        if run.copies >= limit and not _was_asked_for(text, run, prompt):
            yield _describe(run)
        elif limits in (_WORDS, _SYLLABLES, _CHARACTER) and _is_stutter(text, run):
            stutters.append(run)
    stuttered = sum(run.length for run in stutters)
    if len(stutters) > 1 and stuttered >= max(_STUTTERED_CHARACTERS, _STUTTER_SHARE * len(text)):
        longest = max(stutters, key=lambda run: run.length)
        message = f"{_describe(longest).message}, among {len(stutters)} stutters"
        yield Garbage("flood", message, stutters[0].start, stutters[-1].end)


def _is_stutter(text: str, run: Run) -> bool:
    """As against a masked number, a gene or a drawn-out cry."""
    is_gene = not text[max(0, run.start - 12) : run.end + 3].strip("ACGTU \n")
    is_cry = not run.unit.lower().strip("aeiohx哈w")
    return run.unit.isalpha() and not is_gene and not is_cry


def _describe(run: Run) -> Garbage:
    unit, copies = quote(_from_its_start(run.unit)), round(run.copies)
    if _is_phrase(run.unit):
        return Garbage("loop", f"{unit} loops {copies} times", run.start, run.end)
    return Garbage("flood", f"{unit} repeats {copies} times", run.start, run.end)


def _from_its_start(unit: str) -> str:
    """A run may begin in the middle of its unit, which is then turned to read well."""
    for pattern in _UNIT_STARTS:
        if found := pattern.search(unit[-2:] + unit, 2):
            return unit[found.start() - 2 :] + unit[: found.start() - 2]
    return unit


def _is_phrase(unit: str) -> bool:
    if len(_SPACELESS_LETTER.findall(unit)) > 2 * _SPACELESS_WORD:
        return True
    # A run may start in the middle of a word, so the unit is read as a ring.
    return len(_WORD.findall(unit * 2)) - len(_WORD.findall(unit)) > 2


def _was_asked_for(text: str, run: Run, prompt: str) -> bool:
    if run.unit.isspace():
        return False
    if run.length <= len(prompt) and text[run.start : run.end].strip() in prompt:
        return True
    word = run.unit.strip(" \n,.").casefold()
    return bool(word) and f" {round(run.copies)} times" in prompt and word in prompt.casefold()


def _limits(text: str, run: Run) -> Limits:
    unit, before = run.unit, line_before(text, run.start)
    if unit.isspace():
        if "\n" in unit:
            return _BLANK_LINE
        return _RULE if is_structured(before) or _has_twin(text, run) else _SPACE
    if _DRAWN.fullmatch(unit) and "```" not in unit * 2:
        return _drawn_limits(text, run, before)
    if unit.isascii() and unit.isalnum() and _is_encoded(before, unit):
        return _ENCODED
    if unit.isdigit():
        return _digit_limits(text, run, before)
    if len(unit) == 1:
        if unit in ")]}" or before.endswith("{") or (unit in ",;" and _is_csv(text, run)):
            return _CELL
        return _PICTOGRAPH if unit >= "\u2190" and not unit.isalpha() else _CHARACTER
    return _token_limits(text, run, before)


def _drawn_limits(text: str, run: Run, before: str) -> Limits:
    if "\n" in run.unit:
        return _ROW if len(run.unit.strip()) > 3 or "|" in run.unit else _NUMBERS
    if "|" in run.unit + before:
        return _CELL if len(run.unit) > 1 else _RULE
    opens_a_field = not before.strip() or before.rstrip().endswith((":", "："))
    is_bar = run.unit in "_＿" or "\u2500" <= run.unit <= "\u25ff"
    if opens_a_field or is_bar or _has_twin(text, run) or is_structured(before):
        return _RULE
    return _ORNAMENT


def _digit_limits(text: str, run: Run, before: str) -> Limits:
    in_a_number = before[-1:].isdigit() or before.endswith(".")
    is_fraction = before.rstrip("0123456789").endswith(".") and before[-2:-1].isdigit()
    is_round = in_a_number and run.unit == "0" and bool(_NUMBER_START.search(before))
    if is_fraction or is_round or _has_twin(text, run):
        return _ROUND_NUMBER
    if len(run.unit) > 2 and run.unit.strip("01"):
        return _DIGITS
    return _ROUND_NUMBER if run.unit in ("0", "1") and text[run.end : run.end + 1] else _DIGIT


def _token_limits(text: str, run: Run, before: str) -> Limits:
    unit, ring = run.unit, run.unit * 2
    has_letters, has_lines = bool(_LETTER.search(unit)), "\n" in unit
    if _FORM_BOX.search(ring):
        return _ROW
    if _TERM_OR_CELL.fullmatch(_from_its_start(unit).strip()):
        return _CELL
    if _SUNG.fullmatch(_from_its_start(unit).strip()):
        return _SYLLABLES
    if _CLOSED_ELEMENT.search(ring):
        return _ROW if has_lines or "<tr" in ring else _CELL
    if _TAG_NAME.search(ring) and not _is_phrase(unit):
        closing = _CLOSING_TAG.search(ring)
        opened = closing and text.count(f"<{closing[1]}", max(0, run.start - _NESTING), run.start)
        return _CELL if opened and opened >= run.copies - 1 else _TAG
    in_brackets = _UNCLOSED_BRACKET.search(text[max(0, run.start - _CONTEXT // 4) : run.start + 1])
    is_data = is_structured(before + ring) or (has_lines and _has_structured_line(ring))
    if is_data or (in_brackets and (not has_letters or "," in unit)):
        if has_lines or _is_phrase(unit):
            return _ROW
        if not unit.strip().isalpha():
            return _CELL
    if not has_letters:
        if has_lines and len(unit.split()) + unit.count(",") > 1:
            return _ROW
        if any(map(str.isdigit, unit)):
            if unit in (",000", "000,", ".000", "000.") and before[-1:].isdigit():
                return _ROUND_NUMBER
            return _CELL if _has_twin(text, run) or before.endswith(",") else _NUMBERS
        return _ROW if has_lines and len(unit) > 4 and not unit.isascii() else _PICTOGRAPH
    if not _is_phrase(unit):
        return _LISTED_WORDS if has_lines or "," in unit else _WORDS
    return _phrase_limits(text, run)


def _phrase_limits(text: str, run: Run) -> Limits:
    unit = run.unit
    if "\n" in unit and re.search(r"\d[.,]\d\d\b", unit):
        return _ROW  # A receipt with several of one article.
    is_cut = run.copies % 1 > 0 and text[run.end - 1].isalnum() and re.search("[.!?。]", unit)
    if is_cut and len(unit) >= _SENTENCE_CHARACTERS:
        return _CUT_SENTENCE
    return _VERSE if "\n" in unit else _PHRASE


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
