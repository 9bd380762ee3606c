"""Finds an answer that ends in patter: a handful of short pieces, used over and over in no order.

Answer keys, grids, tunes and sums have few pieces too. But they set them in one way, with the same
gap between any two, and they close what they open.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.lexicon import entries
from vlm_conform.judge.garbage.pairing import stray_brackets, unclosed_quotes

_ENDING = 200
# Patter has this many pieces or more, of so many sorts, and uses each this often on average.
_FEWEST_PIECES, _MOST_SORTS, _USES = 20, 10, 3
_LONGEST_PIECE = 12
# Code that the cap has cut may leave a few brackets open.
_FEWEST_UNPAIRED = 7
# Data has a gap for cells, one for groups and one for rows. A slip of the pen adds one more.
_FEWEST_VALUES, _GAP_SORTS, _MISSET_GAPS = 10, 5, 2
# Lines of a few characters, of this many shapes, of which some are a bare mark.
_FEWEST_LINES, _SHORT_LINE, _LINE_SHAPES, _BARE_LINES = 9, 5, 4, 2
_FEWEST_MARKS = 32
# Words between pauses come in this many different numbers.
_FEWEST_WORDS, _GROUP_SIZES = 14, 3

_PIECE = re.compile(r"[^\W\d_]+|\d+|\S")
_VALUE = re.compile(r"[^\W_]+")
_MISSET = re.compile(
    r"(?<!\.)\. ?[,.](?!\.)|, ?[,.]|\s[,.:](?!\.\.)|\( ?,|[,.]  |::|//|# ?#|\* \*|^--? $"
)
# Sums, code and tunes have many sorts of gap by right, and so have faces and Morse code.
_OPERATOR = re.compile(r"[=+^<>&|;{}_]|\.-|-\.-|[:;]-?[()DP/]")
_DOTTED_CELL = re.compile(r"\.\.[A-Za-z#]|(?<!\S)\. [A-Z#] \.")
_PAUSE = re.compile(r"[,.:\n-]+")
_SMILEY = re.compile(r"(?<!\S)[:;]-?[()](?!\S)")
_OPENING_APOSTROPHE = re.compile(r"(?<!\S)['‘<](?=[a-z])")
_CLOSING_APOSTROPHE = re.compile(r"(?<=\S)['’>]")
_ONLY_PUNCTUATION = re.compile(r"[.,:;()* ]+")
_MARK_RUN = re.compile(r"(.)\1*")


def find_patter(text: str, prose: Sequence[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    end = len(text.rstrip())
    start = _start_of_few_pieces(text, end)
    if start is None or (ending := text[start:end]) in prompt:
        return
    # Code and drawings are left alone.
    in_prose = sum(max(0, min(right, end) - max(left, start)) for left, right in prose)
    if 3 * in_prose < 2 * len(ending):
        return
    signs = (_never_closes, _is_unevenly_set, _is_stammered, _is_ragged, _is_punctuation)
    if not _is_grid(ending) and any(shows(ending) for shows in signs):
        yield Garbage("flood", f"a few pieces repeat in no order: {quote(ending)}", start, end)


def _start_of_few_pieces(text: str, end: int) -> int | None:
    """Where the longest ending begins that makes do with a handful of pieces."""
    offset = max(0, end - _ENDING)
    sorts: set[str] = set()
    start = None
    # Read backwards, ordinary text is done with after a dozen pieces.
    for count, found in enumerate(_PIECE.finditer(text[offset:end][::-1]), 1):
        sorts.add(piece := found[0])
        if len(sorts) > _MOST_SORTS or len(piece) > _LONGEST_PIECE:
            break
        if count >= _FEWEST_PIECES and count >= _USES * len(sorts):
            start = end - found.end()
    return start


def _is_grid(ending: str) -> bool:
    """Rows of one width, or dots that stand for empty cells."""
    widths = Counter(len(line) for line in ending.split("\n") if len(line) > _SHORT_LINE)
    is_even = widths.total() > 2 and 2 * max(widths.values()) > widths.total()
    return is_even or len(_DOTTED_CELL.findall(ending)) > 2


def _never_closes(ending: str) -> bool:
    if ending.count("[") == ending.count(")") > 0:
        return False  # Half-open intervals.
    unclosed, unopened = stray_brackets(_SMILEY.sub("", ending))
    apostrophes = len(_OPENING_APOSTROPHE.findall(ending))
    apostrophes -= len(_CLOSING_APOSTROPHE.findall(ending))
    # "1)" and "2)" close nothing by right, and so does the end of nested code.
    unopened = min(unopened, ending.count(".)") + ending.count(",)"))
    return max(unclosed, unopened, apostrophes, unclosed_quotes(ending)) >= _FEWEST_UNPAIRED


def _is_unevenly_set(ending: str) -> bool:
    """A few words or numbers with ever different gaps between them, some of which nobody sets."""
    values, gaps = _VALUE.findall(ending), set(_VALUE.split(ending)[1:-1])
    if len(values) < _FEWEST_VALUES or len(gaps) < _GAP_SORTS or _OPERATOR.search(ending):
        return False
    return sum(bool(_MISSET.search(gap)) for gap in gaps) >= _MISSET_GAPS


def _is_stammered(ending: str) -> bool:
    """Pauses fall anywhere, and words are doubled. A song does so too, but needs no "of" for it."""
    words = _VALUE.findall(ending)
    links = entries("word_classes", "determiners", "prepositions", "conjunctions")
    if len(words) < _FEWEST_WORDS or links.isdisjoint(map(str.lower, set(words) - {"A", "a"})):
        return False
    groups = [group.split() for group in _PAUSE.split(ending)[1:-1] if group.strip()]
    return (
        len(set(map(len, groups))) >= _GROUP_SIZES
        and any(first == second for group in groups for first, second in pairwise(group))
        and not (_OPERATOR.search(ending) or "!" in ending or "?" in ending)
    )


def _is_ragged(ending: str) -> bool:
    """A column's cells have a shape or two. These lines are cut off, or begin with a comma."""
    lines = [line for line in ending.split("\n") if line.strip()]
    if len(lines) < _FEWEST_LINES or sum(map(len, lines)) > _SHORT_LINE * len(lines):
        return False
    shapes = Counter(_VALUE.sub("0", line.strip()) for line in lines)
    bare = sum(count for shape, count in shapes.items() if "0" not in shape)
    is_stray = any(shape[0] in ",.:" for shape in shapes) and not _OPERATOR.search(ending)
    return is_stray and len(shapes) >= _LINE_SHAPES and _BARE_LINES <= bare <= len(lines) - 3


def _is_punctuation(ending: str) -> bool:
    """A line of nothing else. An ornament reads the same from both ends, or repeats exactly."""
    line = ending.rpartition("\n")[2].strip()
    if len(line) < _FEWEST_MARKS or not _ONLY_PUNCTUATION.fullmatch(line):
        return False
    runs = [found[0] for found in _MARK_RUN.finditer(line.replace(" ", ""))]
    is_mirrored = list(map(len, runs)) == list(map(len, reversed(runs)))
    is_regular = len(set(pairwise(runs[1:-1]))) <= len(set(runs[1:-1]))
    return not (is_mirrored or is_regular or _SMILEY.search(line))
