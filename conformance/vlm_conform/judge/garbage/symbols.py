"""Soup with hardly a word in it: punctuation, symbols and digits."""

import re
from collections.abc import Iterable, Iterator

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.pairing import stray_brackets
from vlm_conform.judge.garbage.words import WINDOW, passage_spans

# Marks that follow one another as no writer sets them. A smiley or an ellipsis is one sort.
_STRAY_MARKS, _STRAY_SORTS, _CHARACTERS_A_STRAY = 6, 4, 16
_STRAYS_AMONG_DIGITS, _LETTER_SHARE = 4, 0.08
# Drawings and operators use a few symbols, and a keyboard's row names each once.
_SYMBOL_SORTS, _DISTINCT_SHARE = 10, 0.72
# A password has small letters, and a keyboard's row keeps its symbols together.
_FEWEST_FIRST_TOKENS, _FIRST_TOKEN_SORTS, _CHARACTERS_A_SWITCH = 24, 8, 7
# Longer than any number that people write out, but for a constant's decimals and for bits.
_ENDLESS_DIGITS = 200

_STRAY_MARK = re.compile(r"(?=([,;:!?(] ?[,.;)]|\. [,.;:)]|\.[,;:]|(?<= )[,.;] ))")
_STRAY_AMONG_DIGITS = re.compile(r"[,.] ?[,.]| [,.]|[,.]-[ ,.]|- ?[,.]|\d\. \d")
_ELLIPSIS = re.compile(r" ?\.{3,}|(?: \.){3,}")
_SYMBOLS = re.compile(r"(?:[!-/:-@\[-`{-~] ?){24,}")
_DIGITS = re.compile(rf"(?<![\d.,])\d{{{_ENDLESS_DIGITS},}}\s*$")
# Longer than any password, and with none of the pairs that code and patterns are full of.
_UNBROKEN = re.compile(r"(?<!\S)[!-~]{54,}")
_SYMBOL = re.compile(r"[^\w]")
_SYNTAX = re.compile(r"[a-z]{5}|[a0A]-[z9Z]|\(\?[:=]|\\[dws][+*{]|[A-Z]{2}\(")
_CLUE = re.compile(r"[!-@\[-`{-~](?:(?<=[ ,.;:!?(-][,.;:)])|[ -@\[-`{-~]{23}|[!-~]{40})")
_FIRST_TOKENS = re.compile(rf"[!-`]{{{_FEWEST_FIRST_TOKENS},}}\Z")
_SWITCH = re.compile(r"[A-Z\d][^A-Z\d]")
_CODE = re.compile(r"`[^`]+`")


def find_symbol_soup(text: str, prose: Iterable[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    yield from _first_tokens(text, prompt)
    # Each of these soups has a stray mark, or a long stretch without a letter or a space.
    if not _CLUE.search(text):
        return
    for left, right in passage_spans(text, prose):
        passage = text[left:right]
        if (name := _name_soup(passage)) and passage.strip() not in prompt:
            yield Garbage("soup", f"{name}: {quote(passage)}", left, right)


def _first_tokens(text: str, prompt: str) -> Iterator[Garbage]:
    """With NaN scores, top-k sampling draws the first tokens: marks, digits and capitals."""
    end = len(text.rstrip())
    start = max(text.rfind(" ", 0, end), text.rfind("\n", 0, end)) + 1
    if end - start > WINDOW or not _FIRST_TOKENS.match(text, start, end):
        return
    drawn = text[start:end]
    is_mixed = len(_SWITCH.findall(drawn)) * _CHARACTERS_A_SWITCH >= len(drawn)
    is_varied = len(set(_SYMBOL.findall(drawn))) >= _FIRST_TOKEN_SORTS
    # Sums, molecules and patterns close their brackets, all but the one that the cap may cut.
    unclosed, unopened = stray_brackets(drawn)
    is_formula = sum(map(drawn.count, "([{")) - unclosed >= 2 and unclosed <= 1 and not unopened
    if is_mixed and is_varied and not is_formula and drawn not in prompt:
        yield Garbage("soup", f"a soup of characters: {quote(drawn)}", start, end)


def _name_soup(passage: str) -> str | None:
    passage = _CODE.sub("code", passage)
    marks = _STRAY_MARK.findall(passage)
    if len(set(marks)) >= _STRAY_SORTS and (
        len(marks) >= max(_STRAY_MARKS, len(passage) / _CHARACTERS_A_STRAY)
    ):
        return "a soup of punctuation"
    for symbols in _SYMBOLS.findall(passage):
        if _SYMBOL_SORTS <= len(set(symbols)) <= _DISTINCT_SHARE * len(symbols.replace(" ", "")):
            return "a soup of punctuation"
    for token in _UNBROKEN.findall(passage):
        if len(set(_SYMBOL.findall(token))) > _SYMBOL_SORTS and not _SYNTAX.search(token):
            return "a soup of characters"
    if sum(map(str.isalpha, passage)) > _LETTER_SHARE * len(passage):
        return None
    return "a soup of digits" if _is_digit_soup(passage) else None


def _is_digit_soup(passage: str) -> bool:
    if found := _DIGITS.search(passage):
        return len(set(found[0].strip())) > 2
    strays = _STRAY_AMONG_DIGITS.findall(_ELLIPSIS.sub("", passage))
    sorts = {stray for stray in strays if not stray[0].isdigit()}
    return len(strays) >= _STRAYS_AMONG_DIGITS and len(sorts) > 2 and any(map(str.isdigit, passage))
