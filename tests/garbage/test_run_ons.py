"""Floods and soup that no one repeated unit shows, each with the healthy text that is spared."""

import random

import pytest

from vlm_conform import find_garbage
from vlm_conform.judge.garbage.repeats import nearness
from vlm_conform.judge.garbage.runs import short_runs

START = "The image shows a red barn beside a field of wheat.\n"
SENTENCE = "The barn stands behind a wooden fence."


def messages(text):
    """With caution, so that the soup score does not stand in for a rule."""
    return " ".join(garbage.message for garbage in find_garbage(text, cautious=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + " ```\n ```\n```\n```\n```\nA barn.", "empty code fences"),
        (START + "```json\n" * 5, "empty code fences"),
        ("The answer is 31.40.40.6.6.6.6.6\nDone.", "a dotted number runs on"),
        ("                   !            ", "hardly anything but blanks"),
        (START.strip() + "\xa0" * 30, "repeats 30 times"),
        ("(1984)\n\n" * 8, "loops 8 times"),
        (START + " ".join([SENTENCE] * 3), "loops 3 times"),
        ("It is red.\n" + "\n".join([SENTENCE] * 4)[:-1], "loops 4 times"),
        ("The objects are:" + "\n- Lantern" * 5, "loops 5 times"),
        (START + "</end_of_turn>", "leaked"),
    ],
)
def test_a_run_on_is_named(text, message):
    assert message in messages(text)


@pytest.mark.parametrize(
    "text",
    [
        "````markdown\n```\n```\n````",
        "The OID is 1.0.8802.1.1.2.1.4.1.1.1.1.9.",
        "The PTR name is 1.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa.",
        "Das sind 1.000.000.000.000.000.000.000.000 Sterne, also eine Quadrillion.",
        START.strip() + " " * 22,
        START + "A poster on it reads: " + " ".join([SENTENCE] * 3),
        "The boxes are ticked as follows:" + "\n- Yes" * 6,
        "The element closes with </end_of_day> on line 4.",
        "The molecule is C[C@@H]1CC(=O)N(C#N)/C=C\\[O-].[K+]",
        "=($A$1+B2)*(C3-D4)/E5^2%+(F6&G7)",
    ],
)
def test_its_healthy_neighbour_is_left_alone(text):
    assert messages(text) == ""


def test_draws_from_a_vocabularys_first_tokens_are_soup():
    draw = random.Random(0)
    texts = ["".join(chr(33 + draw.randrange(40)) for _ in range(32)) for _ in range(100)]
    assert sum("soup" in messages(text) for text in texts) >= 95


def test_a_dotted_number_is_pointed_at_whole():
    (found,) = find_garbage("It is 31.40.40.6.6.6.6.6 or so.", cautious=True)
    assert (found.start, found.end) == (6, 24)


def test_nearness_is_the_share_of_the_allowance_where_the_run_stands():
    ending, inside = START + "!" * 12, START + "!" * 14 + " It is red."
    shares = [nearness(text, next(short_runs(text))) for text in (ending, inside)]
    assert shares == [12 / 14, 14 / 28]
