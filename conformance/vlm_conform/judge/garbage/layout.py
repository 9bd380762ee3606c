"""Tells code, tables and drawings from prose. They repeat themselves and use odd words by right."""

import re
from collections.abc import Iterator

SPACELESS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, as ranges for a character class."""

# Structure shows at the start of a line; looking no further keeps the cost linear.
_LOOKED_AT = 400
_STRUCTURE = re.compile(
    r"""
      ^\s*(?:[|{}$]|\[[\[\d{"(-]|\(\d|</?[a-zA-Z!][^<>]*>|"[^"]+"\s*:|//|/\*|\#include|>>>|@\w)
    | ^\s*(?:def|class|import|return|const|let|var|function|public|SELECT)\ .{0,60}[(=;*]
    | ^\s*[\w.\[\]-]+\ ?[+:-]?=\ ?\S
    | ^\s*(?:at\ )?[\w.$]+\(.*\)[:,]?\s*$
    | ^[-dl][-rwxs]{9}\s | ^\s*(?:async|except|elif|if|for|while|with|raise)\ .*[(.].*[:%]\s*$
    | ^\s+(?:--?\w|%\w)
    | ^\s*\\[a-zA-Z\[(]
    """,
    re.VERBOSE,
)
# Soup throws up one of these by chance, so a long line needs several.
_HINT = re.compile(
    r"""[|\t{}\\"<\ ;─-▟]
    (?: (?<=\ \|)\  | (?<=[\t─-▟]) | (?<=[{}])\s*$ | (?<=[\w)\]}"'];)\s*$ | (?<=\S\ )\ \ +\S
      | (?<=\\)(?:[a-zA-Z]{2,}[{\s(_^]|\\\s*$) | (?<=[^"\s]")\s?:\s?["\[{\d] | (?<=<)/[a-z]+>\s*< )
    """,
    re.VERBOSE,
)
_HINTING_MARK = re.compile(r'[|\t{}\\"<;─-▟]')
_CHARACTERS_A_HINT = 90
_FENCE = re.compile(r"\s*(?:```|~~~)")
_FENCED = re.compile(r"^[ \t]*```[\w+#-]*[ \t\r]*$.*?(?:```|\Z)", re.MULTILINE | re.DOTALL)
_FINISHED = re.compile(r"[\w)•][.!?:。][\"”')*]*\s*$")
_LINE = re.compile(r"[^\n]+")
# A drawing's line is indented or spaced out, and has no words.
_DRAWING = re.compile(r"(?!.*?[^\W\d_]{4})(?=.*[^\w\s])(?=.*(?:  |[_/\\|]{2})).{1,120}$")


def is_structured(line: str) -> bool:
    line = line[:_LOOKED_AT]
    if _STRUCTURE.match(line):
        return True
    # The search stops at every space, and most lines have nothing else that it wants.
    may_hint = "   " in line or bool(_HINTING_MARK.search(line))
    return may_hint and len(_HINT.findall(line)) * _CHARACTERS_A_HINT > len(line)


def is_finished(passage: str) -> bool:
    return bool(_FINISHED.search(passage[-12:]))


def line_before(text: str, position: int) -> str:
    """What precedes `position` on its line."""
    return text[max(0, position - _LOOKED_AT) : position].rpartition("\n")[2]


def prose_spans(text: str) -> Iterator[tuple[int, int]]:
    """The stretches of whole lines that are neither fenced nor structured."""
    start, fenced, several = 0, False, "\n" in text.strip()
    for found in _LINE.finditer(text):
        line = found[0]
        if not fenced and line.isalnum():
            continue
        is_fence = bool(_FENCE.match(line)) and line.count("```") < 2
        if fenced or is_fence or is_structured(line) or (several and _DRAWING.match(line[:130])):
            if found.start() > start + 1:
                yield start, found.start()
            start = found.end()
        fenced ^= is_fence
    if start < len(text):
        yield start, len(text)


def unfenced_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for found in _FENCED.finditer(text) if "```" in text else ():
        yield start, found.start()
        start = found.end()
    yield start, len(text)


def windows(start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Overlapping windows over a span. The last is flush with its end."""
    for left in range(start, end - size, size * 2 // 3):
        yield left, left + size
    yield max(start, end - size), end
