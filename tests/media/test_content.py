"""What cards show follows from the key alone, and no two can be taken for each other."""

import itertools
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.media.content import COLOURS, QUESTIONS, WORDS, draw_content, filler
from vlm_conform.media.studio import Studio


def test_the_order_of_drawing_changes_nothing():
    images = {name: ImageSpec(card="word") for name in "abc"}
    forwards, backwards = Studio(images, "key", Path()), Studio(images, "key", Path())
    first = {name: forwards.asset(name).data for name in "abc"}
    assert {name: backwards.asset(name).data for name in "cba"} == first


def test_the_cards_of_a_case_differ_unless_they_are_alike():
    images = {str(n): ImageSpec(card="word") for n in range(40)} | {"twin": ImageSpec(like="7")}
    studio = Studio(images, "key", Path())
    assert len({studio.content(name) for name in images}) == 40
    assert studio.content("twin") == studio.content("7")


def test_numbers_are_many_and_hold_no_runs():
    numbers = {draw_content("number", str(key)).text for key in range(500)}
    assert len(numbers) == 500
    steps = {int(b) - int(a) for number in numbers for a, b in itertools.pairwise(number)}
    assert not steps & {0, 1}


def test_words_lie_three_edits_apart():
    near = [pair for pair in itertools.combinations(WORDS, 2) if Levenshtein.distance(*pair) < 3]
    assert near == []


def test_no_text_of_ours_gives_a_card_away():
    text = " ".join([filler(5000, "key"), *QUESTIONS.values()]).lower()
    assert [word for word in (*WORDS, *COLOURS, *"0123456789") if word.lower() in text] == []
