"""Weak signs for and against soup, each from 0 to about 1. `score.py` adds them up.

No one sign shows soup: keywords lack grammar, technical prose is full of odd words, and a list
repeats itself.
"""

import re
from collections import Counter

from vlm_conform.judge.garbage import english
from vlm_conform.judge.garbage.flaws import count_flaws
from vlm_conform.judge.garbage.lexicon import entries

Signals = dict[str, float]

AGAINST = frozenset(
    {"foreign_words", "accents", "pauses", "finished", "flawless", "code", "alien_words"}
)
"""The signs of healthy text. All others are signs of soup."""

# Shares are taken as if the passage had this many more plain words, so a short one proves little.
_PLAIN_WORDS, _PLAIN_LETTERS = 6, 20
# A writer's habit, such as compounds or no capitals, must not be enough alone.
_HABITUAL_FLAWS = 0.125
# The counts and shares at which a sign is as strong as it gets.
_FLAW_SORTS, _FOREIGN_SHARE, _PAUSE_SHARE, _CODE_SIGNS = 5, 0.2, 0.33, 3
_NON_WORDS, _FULL_LETTERS, _AWKWARDNESS = 4, 150, 6
# Repetition beyond these shares is for the detectors of floods and loops to judge.
_REPEATED_SHARE, _STUCK_SHARE = 0.5, 0.2
# A pair at half the rate of chance is awkward. No one pair, good or bad, counts for much.
_AWKWARD, _WORST_PAIR, _BEST_PAIR = -0.7, 4, 2
# Ordinary prose has this much affinity for each word, or more.
_FLUENT = 0.4
# Shorter words are too often abbreviations to be called unknown.
_SHORTEST_WORD = 4
# Names and terms of science are in no short dictionary, so each counts for part of a non-word.
_TERM_ODDNESS = 0.4
# Glued English pieces are spelled more like English than this, and other languages less.
_ENGLISH_SPELLING = 0.45

_WORD = re.compile(r"[^\W\d_]+(?:['’](?:s|t|d|m|re|ve|ll)\b)?")
_PAIR = re.compile(r"(?<![\w'’-])([A-Za-z]{2,}|[Aa])(?= ([A-Za-z]+)(?![\w'’]))")
_PAUSE = re.compile(r"[\w)\"”*][,.;:?!][\"”)*]*(?:\s|$)|\S *\n")
_FINISHED = re.compile(r"[\w)•][.!?:。][\"”')*]*\s*$")
_CODE = re.compile(r"[=_%•]|\(\)|\)\{| --[a-z]")


def surface_signals(passage: str) -> Signals:
    """The signs that need no word list."""
    words = _WORD.findall(passage)
    size = len(words) + _PLAIN_WORDS
    # Single letters are marks, notes and variables.
    uses = Counter(word.lower() for word in words if len(word) > 1)
    stuck = max((count - 1 for word, count in uses.items() if word != "the"), default=0)
    foreign = entries("function_words").intersection(uses) - entries("function_words", "english")
    flaws = count_flaws(passage)
    pairs = _PAIR.findall(passage)
    flips = sum(a[0].isupper() != b[0].isupper() for a, b in pairs)
    return {sort: _up_to(count / size, _HABITUAL_FLAWS) for sort, count in flaws.items()} | {
        "sorts_of_flaw": _up_to(sum(map(bool, flaws.values())), _FLAW_SORTS),
        "case_flips": flips / size,
        "repeated_words": _up_to((uses.total() - len(uses)) / size, _REPEATED_SHARE),
        "one_stuck_word": _up_to(stuck / size, _STUCK_SHARE),
        "foreign_words": _up_to(len(foreign) / size, _FOREIGN_SHARE),
        "accents": _up_to(sum(not word.isascii() for word in uses) / size, _FOREIGN_SHARE),
        "pauses": _up_to(len(_PAUSE.findall(passage)) / size, _PAUSE_SHARE),
        "finished": bool(_FINISHED.search(passage)),
        "flawless": not any(flaws.values()) and flips <= 1,
        "code": _up_to(len(_CODE.findall(passage)), _CODE_SIGNS),
    }


def english_signals(passage: str, surface: Signals) -> Signals:
    """The signs that come from comparing words, and pairs of them, with English."""
    words = _WORD.findall(passage)
    size = len(words) + _PLAIN_WORDS
    pairs = [(first.lower(), second.lower()) for first, second in _PAIR.findall(passage)]
    affinities = {pair: english.affinity(*pair) for pair in pairs}
    fluency = sum(min(value, _BEST_PAIR) for value in affinities.values() if value > 0) / size
    awkward = sum(
        min(_AWKWARD - affinities[pair], _WORST_PAIR)
        for pair in pairs
        if affinities[pair] < _AWKWARD and len(pair[1]) > 1
    )
    strangers = sum(
        affinities[pair] <= 0 and all(len(word) > 2 and english.is_word(word) for word in pair)
        for pair in pairs
    )
    known, unknown = _sort_words(words)
    letters = sum(map(len, [*known, *unknown])) + _PLAIN_LETTERS
    spelling = [len(w) * (english.likeness(w) - _ENGLISH_SPELLING) / letters for w in unknown]
    non_words = sum(unknown.values())
    native = (1 - surface["foreign_words"]) * (1 - surface["accents"])
    run_on = (1 - surface["pauses"]) * (1 - _up_to(fluency, _FLUENT)) * native
    # Another language has few English words, and is not flawed for being one.
    in_english = min(1, len(known) / (2 * _NON_WORDS) + surface["sorts_of_flaw"])
    return {
        "awkward_pairs": min(1, awkward / size),
        "non_words_among_strangers": _up_to(non_words, _NON_WORDS) * strangers / size * native,
        "flaws_among_strangers": surface["sorts_of_flaw"] * strangers / size,
        "flips_among_non_words": _up_to(non_words, _NON_WORDS) * surface["case_flips"] * native,
        "awkward_run_on": (1 - surface["pauses"]) * _up_to(awkward, _AWKWARDNESS) * native,
        "non_words_among_words": _up_to(non_words, 2 * _NON_WORDS) * in_english * native,
        "run_on": run_on * _up_to(letters, _FULL_LETTERS),
        "alien_words": -sum(share for share in spelling if share < 0),
    }


def _sort_words(words: list[str]) -> tuple[set[str], dict[str, float]]:
    """The English words, and the others with how odd each is. Acronyms are neither."""
    known, unknown = set(), {}
    learned = tuple(entries("english", "learned_endings"))
    for word in words:
        stem = word.lower().replace("’", "'").removesuffix("'s")
        if len(stem) < _SHORTEST_WORD or not stem.isascii():
            continue
        if english.is_word(stem):
            known.add(stem)
        elif not word.isupper():
            is_term = word[0].isupper() or stem.removesuffix("s").endswith(learned)
            unknown[stem] = _TERM_ODDNESS if is_term else 1
    return known, unknown


def _up_to(value: float, most: float) -> float:
    return min(1, value / most)
