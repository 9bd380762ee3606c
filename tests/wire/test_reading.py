"""A reading may have a slip in it; a guess is no reading."""

import itertools

import pytest

from vlm_conform.judge.reading import numbers_in, reads
from vlm_conform.media.content import WORDS, Content

DRAGON = Content("word", "DRAGON")
NUMBER = Content("number", "48213907")
RED = Content("colour", "red")


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (DRAGON, 'The word written in the image is "Dragon".'),
        (DRAGON, "DRAGEN"),
        (DRAGON, "**dragons**"),
        (DRAGON, "D-R-A-G-O-N"),
        (DRAGON, "图中的单词是ＤＲＡＧＯＮ。"),
        (DRAGON, "A dragon, as in a castle."),
        (NUMBER, "The number is 48213907."),
        (NUMBER, "48,213,907"),
        (NUMBER, "4 8 2 1 3 9 0 7"),
        (NUMBER, "1. 4821 3907"),
        (NUMBER, "48\xa0213\xa0907"),
        (NUMBER, "٤٨٢١٣٩٠٧"),
        (NUMBER, '{"number":48213907,"confidence":0.9}'),
        (RED, "Red, with a white edge."),
        (RED, "red-orange"),
    ],
)
def test_a_reading_passes(content, answer):
    assert reads(answer, content)


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (DRAGON, ""),
        (DRAGON, 'The word written in the image is "SUPER".'),
        (DRAGON, "WAGON"),
        (DRAGON, "DRAGGED"),
        (DRAGON, "snapdragon"),
        (DRAGON, "It could be CASTLE, DRAGON or FOREST."),
        (DRAGON, " ".join(WORDS)),
        (Content("word", "PLANET"), "A plant on a plane."),
        (Content("word", "MONKEY"), "Money, or a donkey."),
        (NUMBER, "48213908"),
        (NUMBER, "4821390"),
        (NUMBER, "148213907"),
        (NUMBER, "48213906, 48213907 or 48213908"),
        (RED, "I considered it."),
        (RED, "red or green"),
        (RED, "purple, red or orange"),
    ],
)
def test_a_guess_or_a_near_neighbour_does_not(content, answer):
    assert not reads(answer, content)


def test_other_cards_of_the_request_are_no_guesses():
    assert reads("CASTLE, DRAGON, FOREST", DRAGON, ["CASTLE", "FOREST"])
    assert reads("59324018 48213907 60435129", NUMBER, ["59324018", "60435129"])
    assert reads("red, then green", RED, ["green"])


@pytest.mark.parametrize(
    "answer", ["48,213,907, 59,324,018", "48,213,907 59,324,018", "4821 3907, 5932 4018"]
)
def test_neighbouring_numbers_are_told_apart(answer):
    assert numbers_in(answer) == {"48213907", "59324018"}


def test_no_card_word_passes_for_another():
    pairs = itertools.product(WORDS, repeat=2)
    assert all(reads(said, Content("word", shown)) == (said == shown) for said, shown in pairs)
