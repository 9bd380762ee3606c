"""Counts the brackets and quotation marks that find no partner."""

import re

_BRACKET = re.compile(r"[][(){}“”]")
_OPENERS = {")": "(", "]": "[", "}": "{", "”": "“"}
_OPENING_QUOTE = re.compile(r'(?<![^\s(\[{=:,])"(?=\w)')


def stray_brackets(passage: str) -> tuple[int, int]:
    """How many are never closed, and how many close nothing."""
    unclosed: list[str] = []
    unopened = 0
    for bracket in _BRACKET.findall(passage):
        if bracket not in _OPENERS:
            unclosed.append(bracket)
        elif unclosed and unclosed[-1] == _OPENERS[bracket]:
            unclosed.pop()
        else:
            unopened += 1
    return len(unclosed), unopened


def unclosed_quotes(passage: str) -> int:
    return max(0, 2 * len(_OPENING_QUOTE.findall(passage)) - passage.count('"'))
