"""Runs every detector over a text, and settles what they say about the same stretch."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from vlm_conform.judge.garbage.characters import find_character_soup
from vlm_conform.judge.garbage.echoes import find_echoes
from vlm_conform.judge.garbage.finding import Garbage
from vlm_conform.judge.garbage.layout import prose_spans, unfenced_spans
from vlm_conform.judge.garbage.leaks import find_leaks
from vlm_conform.judge.garbage.medleys import find_medleys
from vlm_conform.judge.garbage.patter import find_patter
from vlm_conform.judge.garbage.rambling import find_rambling
from vlm_conform.judge.garbage.repeats import find_repeats
from vlm_conform.judge.garbage.stray_tags import find_stray_tags
from vlm_conform.judge.garbage.symbols import find_symbol_soup
from vlm_conform.judge.garbage.words import find_word_soup

# More findings of one detector would tell the reader nothing new.
_MOST_FINDINGS = 8
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"


def detect(text: str, prompt: str, *, cautious: bool = False) -> list[Garbage]:
    repeats = list(islice(find_repeats(text, prompt), _MOST_FINDINGS))
    if not text.strip().strip(_INVISIBLE):
        return repeats or [Garbage("empty", "the answer is empty", 0, len(text))]
    prose = _without(prose_spans(text), repeats)
    unfenced = _without(unfenced_spans(text), repeats)
    found: list[Garbage] = []
    # The most exact description of a stretch comes first, and stands for it.
    for detected in (
        [garbage for garbage in repeats if garbage.pattern == "flood"],
        find_leaks(text, prompt),
        [garbage for garbage in repeats if garbage.pattern == "loop"],
        find_medleys(text, prose),
        find_stray_tags(text, unfenced, prompt),
        find_character_soup(text, prompt),
        find_symbol_soup(text, prose, prompt),
        find_rambling(text, prose, prompt),
        find_word_soup(text, unfenced, prompt, cautious=cautious),
        find_patter(text, prose, prompt),
        find_echoes(text, prose, prompt),
    ):
        found += [new for new in _joined(detected) if not any(_covers(old, new) for old in found)]
    return sorted(found, key=lambda garbage: (garbage.start, garbage.end))


def _without(spans: Iterable[tuple[int, int]], found: list[Garbage]) -> list[tuple[int, int]]:
    """A loop that is already reported must not be taken for soup as well."""
    holes = sorted((garbage.start, garbage.end) for garbage in found)
    left = []
    for start, end in spans:
        for hole_start, hole_end in holes:
            if hole_start < end and start < hole_end:
                left.append((start, hole_start))
                start = hole_end
        left.append((start, end))
    return [(start, end) for start, end in left if start < end]


def _joined(detected: Iterable[Garbage]) -> list[Garbage]:
    """Overlapping windows become one finding."""
    joined: list[Garbage] = []
    for new in detected:
        last = joined[-1] if joined else None
        if last and last.pattern == new.pattern and last.start < new.end and new.start < last.end:
            joined[-1] = replace(last, start=min(last.start, new.start), end=max(last.end, new.end))
        elif len(joined) == _MOST_FINDINGS:
            break
        else:
            joined.append(new)
    return joined


def _covers(old: Garbage, new: Garbage) -> bool:
    """A loop may be the model's own rambling, so it never hides harder evidence."""
    if old.pattern == "loop" and new.pattern != "loop":
        return False
    return 2 * (min(old.end, new.end) - max(old.start, new.start)) > new.end - new.start
