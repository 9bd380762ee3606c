"""What the simulated model can and cannot read."""

import pytest
from PIL import Image, ImageChops

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.media import cards
from vlm_conform.media.content import COLOURS, WORDS, Content, draw_content
from vlm_conform.simulator.model.prompt import Prompt
from vlm_conform.simulator.model.sight import Sight, look
from vlm_conform.simulator.model.speech import Model

NUMBERS = [draw_content("number", str(key)) for key in range(40)]
QUESTION = "What number is written in the image?"


def card(content, **spec):
    return cards.draw(ImageSpec(card=content.kind, **spec), content)


def test_every_word_and_number_is_read_exactly():
    contents = [*NUMBERS, *(Content("word", word) for word in WORDS)]

    assert [look(card(content)).text for content in contents] == [one.text for one in contents]


@pytest.mark.parametrize("fixture", ["scene", "table", "document", "chart", "screenshot"])
@pytest.mark.parametrize("stretch", [False, True])
def test_a_label_is_found_in_a_busy_picture_of_any_aspect(fixture, stretch):
    picture = cards.squared(card(NUMBERS[0], fixture=fixture, at="top-left"), stretch=stretch)

    assert look(picture).text == NUMBERS[0].text


@pytest.mark.parametrize("turn", list(Image.Transpose), ids=lambda turn: turn.name)
def test_turned_or_mirrored_text_is_not_read(turn):
    # These four digits look much the same upside down.
    lopsided = [one for one in NUMBERS if set(one.text) - set("0138")]

    read = [one.text for one in lopsided if look(card(one).transpose(turn)).text == one.text]

    assert read == []


def test_text_is_read_down_to_a_limit():
    def hits(height):
        return sum(look(card(one, text_height=height)).text == one.text for one in NUMBERS)

    assert (hits(20), hits(7)) == (len(NUMBERS), 0)


def test_a_blank_card_or_a_negative_shows_no_text():
    assert look(Image.new("RGB", (384, 384), "white")).text is None
    assert look(ImageChops.invert(card(NUMBERS[0]))).text is None


@pytest.mark.parametrize("name", COLOURS)
def test_a_plain_colour_is_named(name):
    assert look(card(Content("colour", name))).colour == name


def test_with_nothing_legible_the_model_is_fluent_and_wrong():
    prompt = Prompt((Sight(b"blank", (384, 384)),), "What word is written in the image?")

    assert Model().answer(prompt) == "The word in the image is SUPER."


def test_a_weak_model_misreads_its_share_and_always_the_same_cards():
    prompts = [Prompt((Sight(b"%d" % n, (384, 384), "48213907"),), QUESTION) for n in range(1000)]

    def misses(seed):
        weak = Model(misread_rate=0.2, seed=seed)
        return [n for n, prompt in enumerate(prompts) if "48213907" not in weak.answer(prompt)]

    assert 150 < len(misses(1)) < 250
    assert misses(1) == misses(1) != misses(2)


def test_only_a_sound_model_names_two_images():
    both = Prompt((Sight(b"a", (9, 9), "48213907"), Sight(b"b", (9, 9), "70931284")), QUESTION)

    assert Model().values(both) == ["48213907", "70931284"]
    assert len(Model(misread_rate=0.2).values(both)) == 1
