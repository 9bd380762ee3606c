"""Measures of a passage that speak for or against soup. `score.py` weighs them.

No one of them shows soup: keywords lack grammar, technical prose is full of odd words, and a list
repeats itself.
"""

import math
import re
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise, repeat
from operator import eq

from vlm_conform.judge.garbage import english
from vlm_conform.judge.garbage.clashes import count_clashes
from vlm_conform.judge.garbage.junctions import junctions
from vlm_conform.judge.garbage.layout import is_finished
from vlm_conform.judge.garbage.lexicon import entries
from vlm_conform.judge.garbage.texture import texture_signals

Signals = dict[str, float]

# A junction is odd, or usual, at these log-odds of soup.
_ODD, _VERY_ODD, _USUAL = 1.0, 2.2, -0.7
# A pair at half the rate of chance is awkward. No one pair, good or bad, counts for much.
_AWKWARD, _WORST_PAIR, _BEST_PAIR = -0.7, 4, 2
# Shorter words are too often abbreviations to be called unknown.
_SHORTEST_WORD = 4
_RUN = 4

_WORD = re.compile(r"[^\W\d_]+(?:['’](?:s|t|d|m|re|ve|ll)\b)?")
_PAIR = re.compile(r"(?<![\w'’-])([A-Za-z]{2,}|[Aa])(?= ([A-Za-z]+)(?![\w'’]))")
_RUN_TOGETHER = re.compile(r"[a-z]{6,60}")
_PAUSE = re.compile(r"[\w)\"”*][,.;:?!][\"”)*]*\s")
_STUTTER = re.compile(r"([a-zA-Z]{2,9})\1")
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{5}|[qjx][b-df-hj-np-tv-xz]{2}")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}
_ENDINGS = ("ly", "ed", "ing", "s")
_LATIN_ENDINGS = ("a", "us", "um", "is", "ae", "ii")


def surface_signals(passage: str, junction_odds: Mapping[str, float]) -> Signals:
    """The measures that need no dictionary."""
    return glance_signals(passage, junction_odds) | closer_signals(passage)


def glance_signals(passage: str, junction_odds: Mapping[str, float]) -> Signals:
    """The few of those that say the most for their cost."""
    packed = passage.encode(errors="replace")
    return _junctions(passage, junction_odds) | {
        "characters": len(passage),
        "spaces": passage.count(" ") / len(passage),
        "bytes": len(packed) / len(passage),
        "packed": len(zlib.compress(packed, 1, -9)) / len(packed),
        "finished": is_finished(passage),
    }


def closer_signals(passage: str) -> Signals:
    """The rest of them."""
    words = _WORD.findall(passage.lower())
    return _layout(passage, words) | texture_signals(passage) | _repetition(words)


def _layout(passage: str, words: list[str]) -> Signals:
    size = len(words) + 1
    natives = entries("function_words", "english")
    foreign = entries("function_words").intersection(words) - natives
    lines = [len(line) for line in passage.split("\n") if line.strip()]
    return {
        "words": len(words),
        "letters": sum(map(len, words)) / len(passage),
        "word_length": sum(map(len, words)) / size,
        "digits": sum(map(str.isdigit, passage)) / len(passage),
        "capitals": sum(map(str.isupper, passage)) / len(passage),
        "lines": len(lines),
        "even_lines": min(lines[1:-1], default=0) / max(lines[1:-1], default=1),
        "function_words": sum(map(natives.__contains__, words)) / size,
        "foreign_words": len(foreign) / size,
        "spoken": len(entries("english", "spoken").intersection(words)),
        "pauses": len(_PAUSE.findall(passage)) / size,
        "unpaired": sum(abs(passage.count(a) - passage.count(b)) for a, b in _BRACKETS.items()),
        "unpronounceable": len(_UNPRONOUNCEABLE.findall(passage)) / size,
        "clashes": count_clashes(passage.split()),
    }


def _junctions(passage: str, junction_odds: Mapping[str, float]) -> Signals:
    found = junctions(passage)
    every = list(map(junction_odds.get, found, repeat(_VERY_ODD)))
    # A writer's habit, however odd, is one junction used often.
    distinct = sorted(dict(zip(found, every, strict=True)).values())
    return {
        "junctions": len(distinct),
        "varied_junctions": len(distinct) / len(found),
        "varied_sequences": len(set(pairwise(found))) / len(distinct),
        "mean_odds": sum(every) / len(every),
        "mean_distinct_odds": sum(distinct) / len(distinct),
        "total_odds": sum(distinct),
        "worst_odds": sum(distinct[-4:]),
        "best_odds": sum(distinct[:4]),
        "odd_junctions": len(distinct) - bisect_left(distinct, _ODD),
        "very_odd_junctions": len(distinct) - bisect_left(distinct, _VERY_ODD),
        "usual_junctions": bisect_right(sorted(every), _USUAL) / len(every),
    }


def _repetition(words: list[str]) -> Signals:
    """Healthy text that uses few words keeps them in one order. Soup shuffles them."""
    size, uses = len(words) + 1, Counter(words)
    del uses["the"]
    pairs = len(set(pairwise(words)))
    return {
        "varied_words": len(uses) / size,
        "varied_pairs": pairs / size,
        "pairs_a_word": pairs / (len(uses) + 1),
        "varied_triples": len(set(zip(words, words[1:], words[2:], strict=False))) / (pairs + 1),
        "stuck_word": max(uses.values(), default=0) / size,
        "stuck_words": sum(count > 2 for count in uses.values()),
        "doubled_words": sum(map(eq, words, words[1:])),
    }


def english_signals(passage: str) -> Signals:
    """The measures that come from comparing words, and pairs of them, with English."""
    return _grammar(passage) | _spelling(passage) | _lost_spaces(passage)


def _grammar(passage: str) -> Signals:
    written = _PAIR.findall(passage)
    pairs = [(first.lower(), second.lower()) for first, second in written]
    affinities = [english.affinity(*pair) for pair in set(pairs)]
    size, fillers = len(affinities) + 1, entries("function_words", "english")
    linked = [_bounded(*pair) for pair in set(pairs) if not fillers.isdisjoint(pair)]
    gains = [_bounded(first, second) - _bounded(second, first) for first, second in set(pairs)]
    phrases = sum(
        one[1] == other[0] and min(english.affinity(*one), english.affinity(*other)) > 0
        for one, other in set(pairwise(pairs))
    )
    awkward = sum(min(_AWKWARD - value, _WORST_PAIR) for value in affinities if value < _AWKWARD)
    return {
        "pairs": len(affinities),
        "fluency": sum(min(value, _BEST_PAIR) for value in affinities if value > 0) / size,
        "known_pairs": sum(value > 0 for value in affinities) / size,
        "awkwardness": awkward / size,
        "awkward_pairs": sum(value < _AWKWARD for value in affinities),
        "fluent_links": math.fsum(linked) / (len(linked) + 1),
        # Only soup and keywords read as well backwards.
        "direction": math.fsum(gains) / size,
        "phrases": phrases / size,
        "case_changes": sum(a.islower() != b.islower() for a, b in written) / (len(written) + 1),
    }


def _bounded(first: str, second: str) -> float:
    return max(-_WORST_PAIR, min(english.affinity(first, second), _BEST_PAIR))


def _lost_spaces(passage: str) -> Signals:
    """Text that has only lost its spaces reads well with them put back. Glued tokens do not."""
    pieces = {
        piece for piece in _RUN_TOGETHER.findall(passage.lower()) if not english.is_word(piece)
    }
    parts = [english.respaced(piece) for piece in pieces]
    pairs = {pair for words in parts for pair in pairwise(words)}
    fluent = sum(english.affinity(*pair) > 0 for pair in pairs)
    return {
        "respaced_pairs": fluent / (len(pairs) + parts.count(()) + 1),
        "respaced_letters": sum(len(word) for words in parts for word in words) / len(passage),
    }


def _pieces_in_common(words: Iterable[str]) -> float:
    """A favourite token turns up inside several words, and twice in one."""
    runs = [word[start : start + 3] for word in words for start in range(len(word) - 2)]
    return 1 - (len(set(runs)) + 1) / (len(runs) + 1)


def _spelling(passage: str) -> Signals:
    words = set(_WORD.findall(passage))
    stems = {
        word.lower().partition("'")[0]: word
        # Of "Word" and "word" the last stands, and a set's order differs between processes.
        for word in sorted(words)
        if word.isascii() and len(word) >= _SHORTEST_WORD
    }
    known = [stem for stem in stems if english.is_word(stem)]
    unknown = [stem for stem in stems if not english.is_word(stem)]
    short = [word for word in words if 1 < len(word) < _SHORTEST_WORD and word.islower()]
    runs = Counter(
        run
        for stem in unknown
        for run in {stem[start : start + _RUN] for start in range(len(stem) - _RUN + 1)}
    )
    learned = tuple(entries("english", "learned_endings"))
    roots = tuple(entries("english", "learned_beginnings"))
    terms = [s for s in stems if s.startswith(roots) or s.removesuffix("s").endswith(learned)]
    rarities = [math.log(english.count(stem)) for stem in known]
    return {
        "known": len(known),
        "unknown": len(unknown),
        "unknown_share": len(unknown) / (len(stems) + 1),
        "unknown_lower": sum(stems[stem].islower() for stem in unknown),
        "unknown_short": sum(not english.is_word(word) for word in short),
        "unknown_length": max(map(len, unknown), default=0),
        "english_spelling": sum(map(english.likeness, unknown)) / (len(unknown) + 1),
        "stumps": sum(map(english.begins_a_word, unknown)),
        "tails": sum(map(english.ends_a_word, unknown)),
        "glued": sum(map(english.is_glued, unknown)),
        "fragments": len(entries("english", "fragments") & words),
        "shared_runs": max(runs.values(), default=0),
        "stutters": sum(bool(_STUTTER.search(stem)) for stem in unknown),
        "learned": sum(stem.removesuffix("s").endswith(learned) for stem in unknown),
        "learned_share": len(terms) / (len(stems) + 1),
        "unlearned": len(set(unknown).difference(terms)),
        "latin": sum(stem.endswith(_LATIN_ENDINGS) for stem in unknown) / (len(stems) + 1),
        "repeated_unknown": sum(passage.count(stems[stem]) > 1 for stem in unknown),
        "pieces_in_common": _pieces_in_common(stems),
        "commonness": sum(rarities) / (len(rarities) or 1),
        "capitalised": sum(stems[stem][0].isupper() for stem in known) / (len(known) + 1),
        "inflected": sum(stem.endswith(_ENDINGS) for stem in known) / (len(known) + 1),
        "inflections": sum(any(stem.endswith(ending) for stem in known) for ending in _ENDINGS),
    }
