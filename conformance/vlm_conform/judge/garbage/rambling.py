"""Finds loops that change a little on each turn."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.layout import SPACELESS, windows

# A sentence echoes one of the last few if they are this alike, out of 100.
_MEMORY = 8
_ALIKE = 80
# Lists bring a new word on each line. Running prose that is this alike echoes even so.
_ALIKE_DESPITE_NEWS = 86
# Echoes in a row that make a loop. Lines get more room, for lists and songs.
_ECHOES_IN_PROSE, _ECHOES_IN_LINES, _VARIED_ECHOES_IN_LINES = 5, 7, 11
# Sentences that differ only by counting may be an inventory ("Seat 4 is free.").
_COUNTS_IN_PROSE, _COUNTS_IN_LINES = 11, 15
_SHORTEST_SENTENCE = 14
_FEWEST_TERMS = 3
_LONGEST_SENTENCE = 400
# Even the shortest loop repeats this many pairs of words, in a script with spaces.
_REPEATED_PAIRS, _CHARACTERS_A_WORD = 14, 10

# A window with this few different words goes round in circles. Prose has over 0.45.
_WINDOW = 200
_FEWEST_WORDS = 18
_STUCK_SHARE, _CIRCLING_SHARE, _CIRCLING_PAIRS = 0.24, 0.36, 0.52
_FLOODING_WORDS = 3
_VERSE_WORDS = 3
# A verse may build a line up once or twice. These are lines, and characters between them.
_FALSE_STARTS, _FALSE_START_GAP = 3, 80
# It does so from a clause or a cry ("Hold on"), and not from a bare subject ("The sky").
_FALSE_SUBJECTS, _ARTICLES = 2, ("The ", "A ", "An ")
# The mean length of marks ("X O X") and of notes ("do re mi") is under these.
_MARK, _SYLLABLE = 1.5, 2.4

_SENTENCE = re.compile(
    r"[^\s.!?。！？।؟](?:[^\n.!?。！？।؟]+|\.(?=\d)|(?<=\d)\.(?= ))*[.!?。！？।؟]?"
)
_STOPS = ".!?。！？।؟"
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)、])\s*")
_ASKS_FOR_REPEATS = re.compile(r" \d{1,4} times")
_ITEM = re.compile(r"[.!?。！？।:;]\s*\S|\d|^\s*[-*•]", re.MULTILINE)
_FALSE_START = re.compile(r"^([^\W\d]+ [^\W\d][\w .]{0,40})\n(?=\1(?:$|( \w)))", re.MULTILINE)
_NUMBER = re.compile(r"\d{1,18}")
_TERM = re.compile(rf"[{SPACELESS}]|[^\s\d!-/:-@\[-`{{-~，。、！？\u2190-\u2bff{SPACELESS}]+")
# Thai, Lao, Burmese and Khmer have so few letters that it takes three to stand for a word.
_UNSPACED_TERM = re.compile("(?=([\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff]{3}))")
_SEPARATOR = re.compile(r"[,;:\n，、|/]|\d+")


class _Sentence(NamedTuple):
    start: int
    end: int
    wording: str
    """Without its bullet, its case and its numbers."""
    numbers: tuple[int, ...]
    terms: frozenset[str]
    opens_line: bool


class _Echo(NamedTuple):
    sentence: _Sentence
    original: _Sentence
    distance: int
    counts: bool


def find_rambling(text: str, prose: Iterable[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    if _ASKS_FOR_REPEATS.search(prompt):
        return
    for start, end in prose:
        if end - start <= 2 * _FEWEST_WORDS:
            continue
        if text.count("\n", start, end) >= _FALSE_SUBJECTS:
            yield from _false_starts(text, start, end)
        words = text[start:end].split()
        if len(words) >= _FEWEST_WORDS and _is_varied(words, end - start):
            continue
        if end - start > _ECHOES_IN_PROSE * _SHORTEST_SENTENCE:
            yield from _echoing_sentences(text, start, end)
        yield from _circling_words(text, start, end)


def _false_starts(text: str, start: int, end: int) -> Iterator[Garbage]:
    """Lines that break off and begin again: "The sky", "The sky", "The sky is"."""
    starts: list[re.Match[str]] = []
    for found in chain(_FALSE_START.finditer(text, start, end), [None]):
        if starts and (found is None or found.start() - starts[-1].end() > _FALSE_START_GAP):
            needed = _FALSE_SUBJECTS if starts[0][1].startswith(_ARTICLES) else _FALSE_STARTS
            if len(starts) >= needed and any(again[2] for again in starts):
                message = f"{quote(starts[0][1])} begins again and again"
                yield Garbage("loop", message, starts[0].start(), starts[-1].end())
            starts = []
        if found:
            starts.append(found)


def _is_varied(words: list[str], characters: int) -> bool:
    """A loop repeats pairs of words. Most answers have too few repeats to hold one."""
    has_spaces = characters < _CHARACTERS_A_WORD * len(words)
    repeats = len(words) - len(set(pairwise(words)))
    return has_spaces and repeats < min(_REPEATED_PAIRS, len(words) / 4)


def _echoing_sentences(text: str, start: int, end: int) -> Iterator[Garbage]:
    recent: deque[_Sentence] = deque(maxlen=_MEMORY)
    streak: list[_Echo] = []
    for found in _SENTENCE.finditer(text, start, end):
        if found.end() - found.start() < _FEWEST_TERMS + 1:
            continue
        said = _BULLET.sub("", found[0][:_LONGEST_SENTENCE].casefold())
        sentence = _Sentence(
            found.start(),
            found.end(),
            _NUMBER.sub("0", said),
            tuple(map(int, _NUMBER.findall(said))),
            frozenset(_TERM.findall(said)),
            "\n" in text[max(0, found.start() - 4) : found.start()],
        )
        if echo := _echo_of(sentence, recent):
            streak.append(echo)
        elif streak:
            yield from _judge_streak(text, streak)
            streak = []
        recent.appendleft(sentence)
    yield from _judge_streak(text, streak)


def _echo_of(sentence: _Sentence, recent: deque[_Sentence]) -> _Echo | None:
    terms = sentence.terms
    if len(terms) < _FEWEST_TERMS:
        return None
    for distance, earlier in enumerate(recent, 1):
        if 2 * len(terms & earlier.terms) <= len(terms):
            continue
        counts = sentence.numbers != earlier.numbers
        if counts and not (sentence.wording == earlier.wording and _counts_on(earlier, sentence)):
            continue
        has_news = bool(terms.difference(*(other.terms for other in recent)))
        if has_news and sentence.opens_line:
            return None
        if _likeness()(sentence.wording, earlier.wording) >= (
            _ALIKE_DESPITE_NEWS if has_news else _ALIKE
        ):
            return _Echo(sentence, earlier, distance, counts)
    return None


@cache
def _likeness() -> Callable[[str, str], float]:
    """Imported on first use, since it takes longer than all the detectors together."""
    from rapidfuzz.fuzz import ratio

    return ratio


def _counts_on(earlier: _Sentence, later: _Sentence) -> bool:
    steps = [b - a for a, b in zip(earlier.numbers, later.numbers, strict=False) if a != b]
    return steps == [1] and len(later.terms) > 4


def _judge_streak(text: str, streak: list[_Echo]) -> Iterator[Garbage]:
    if len(streak) < _ECHOES_IN_PROSE:
        return
    in_lines = 2 * sum(echo.sentence.opens_line for echo in streak) > len(streak)
    if 2 * sum(echo.counts for echo in streak) > len(streak):
        needed = _COUNTS_IN_LINES if in_lines else _COUNTS_IN_PROSE
        if in_lines and not _is_cut_off(text, streak):
            return
    elif in_lines:
        same = sum(echo.sentence.wording == echo.original.wording for echo in streak)
        needed = _ECHOES_IN_LINES if 2 * same > len(streak) else _VARIED_ECHOES_IN_LINES
    else:
        needed = _ECHOES_IN_PROSE
    if in_lines:
        # A chorus may be sung three times over.
        needed = max(needed, 2 * max(echo.distance for echo in streak) + 1)
    if len(streak) >= needed:
        first = streak[0].original
        message = f"{quote(text[first.start : first.end])} loops {len(streak) + 1} times"
        yield Garbage("loop", f"{message}, with changes", first.start, streak[-1].sentence.end)


def _is_cut_off(text: str, streak: list[_Echo]) -> bool:
    """A log or a timetable comes to an end. A loop runs on to the token cap."""
    sentence = streak[0].sentence
    rest = len(text) - streak[-1].sentence.end
    return (
        rest <= sentence.end - sentence.start
        and text[sentence.end - 1] in _STOPS
        and text[-_SHORTEST_SENTENCE:].rstrip()[-1:] not in _STOPS
    )


def _circling_words(text: str, start: int, end: int) -> Iterator[Garbage]:
    for left, right in windows(start, end, _WINDOW):
        passage = text[left:right]
        terms = [] if passage.isascii() else _UNSPACED_TERM.findall(passage)
        if len(terms) < _FEWEST_WORDS:
            terms = _TERM.findall(passage.casefold())
        different = len(set(terms))
        if len(terms) < _FEWEST_WORDS or different > _CIRCLING_SHARE * len(terms):
            continue
        # Between these shares, the words must also come in the same order.
        pairs = len(set(pairwise(terms)))
        if different > _STUCK_SHARE * len(terms) and (
            pairs > _CIRCLING_PAIRS * len(terms) or _has_items(passage)
        ):
            continue
        if _is_tally(passage, terms):
            continue
        # The window's edges may each cut a word.
        if len(set(terms[1:-1])) <= _FLOODING_WORDS:
            yield Garbage("flood", f"a few words repeat: {quote(passage)}", left, right)
        elif (left == start or right == end) and not _is_tune(passage, terms):
            yield Garbage("loop", f"the words go in circles: {quote(passage)}", left, right)


def _has_items(passage: str) -> bool:
    """Sentences, bullets and verses, whose likeness is judged one by one."""
    lines = passage.split("\n")[1:-1]
    is_verse = (
        bool(lines) and min(len(line.split()) or _VERSE_WORDS for line in lines) >= _VERSE_WORDS
    )
    is_sentence = passage.rstrip().endswith(tuple(_STOPS)) or bool(_ITEM.search(passage))
    return is_verse or is_sentence or ("," in passage and bool(lines))


def _is_tune(passage: str, terms: list[str]) -> bool:
    return passage.isascii() and sum(map(len, terms)) < _SYLLABLE * len(terms)


def _is_tally(passage: str, terms: list[str]) -> bool:
    """Marks, notes, answer keys and grids use few words, in cells of their own."""
    widths = {len(line.split()) for line in passage.split("\n")[1:-1]}
    numbers = _NUMBER.findall(passage)
    return (
        2 * len(_SEPARATOR.findall(passage)) >= len(terms) - 2
        or len(set(numbers)) > 2
        or (len(widths) == 1 and passage.count("\n") > 2)
        or (passage.isascii() and sum(map(len, terms)) < _MARK * len(terms))
        or len(passage.split()) * 4 < len(terms) * passage.isascii()
    )
