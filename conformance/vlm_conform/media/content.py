"""What a card shows. It follows from the seed and a name alone, never from what ran before."""

import random
from collections.abc import Collection
from typing import Literal

from msgspec import Struct

ContentKind = Literal["number", "word", "colour"]

QUESTIONS: dict[ContentKind, str] = {
    # Asked what number is written, a small model may say only that there is one.
    "number": "Read the number in the image.",
    "word": "What word is written in the image?",
    "colour": "What color is the image?",
}
COLOURS = {
    "red": (225, 20, 20),
    "green": (20, 170, 40),
    "blue": (20, 50, 225),
    "yellow": (250, 225, 20),
}
# Concrete nouns, three or more edits apart, that nobody uses when talking about an image.
WORDS = """
ANCHOR BALLOON BANANA BICYCLE BRIDGE BUFFALO CABBAGE CACTUS CAPTAIN CARROT CASTLE CHICKEN
COCONUT COMPASS DIAMOND DOLPHIN DRAGON FALCON FOREST GARDEN GARLIC GIRAFFE GUITAR HAMMER
HARVEST HELMET ISLAND JACKET JUNGLE KITCHEN LANTERN LEOPARD LOBSTER MAGNET MONKEY MUSEUM
OCTOPUS ORCHARD OSTRICH PANTHER PENCIL PENGUIN PEPPER PILLOW PIRATE PLANET PUMPKIN
PYRAMID RABBIT RAINBOW SADDLE SPIDER THUNDER TOMATO TRACTOR TRUMPET TUNNEL TURTLE
VIOLIN VOLCANO WALNUT WIZARD
""".split()  # noqa: SIM905
NUMBER_LENGTH = 8

# Each is one token in common vocabularies, so a count of words is close to a count of tokens.
_FILLER = (
    ("We", "They", "You", "People", "Friends", "Children", "Workers", "Students"),
    ("walk", "run", "talk", "work", "rest", "wait", "meet", "play", "eat", "sing"),
    ("near", "behind", "beside", "around", "inside", "outside"),
    ("the", "a", "our", "their", "that"),
    ("old", "new", "small", "quiet", "busy", "long", "warm", "cold"),
    ("house", "road", "school", "market", "station", "river", "field", "office", "farm"),
)


class Content(Struct, frozen=True):
    kind: ContentKind
    text: str

    def question(self, *, on_a_picture: bool = False) -> str:
        # Asked what is written in a busy picture, or at its edge, a small model only describes it.
        if on_a_picture and self.kind != "colour":
            return f"Read the {self.kind} in the image."
        return QUESTIONS[self.kind]


def draw_content(kind: ContentKind, key: str, taken: Collection[str] = ()) -> Content:
    dice = random.Random(key)
    if kind == "number":
        return Content(kind, _number(dice))
    choices = WORDS if kind == "word" else list(COLOURS)
    return Content(kind, dice.choice([text for text in choices if text not in taken] or choices))


def _number(dice: random.Random) -> str:
    """No digit repeats its neighbour or follows on from it: models lose count in runs like 777,
    and guess runs like 1234. That leaves 18 million numbers."""
    digits = [dice.randint(1, 9)]
    while len(digits) < NUMBER_LENGTH:
        digit = dice.randint(0, 9)
        if digit - digits[-1] not in (0, 1):
            digits.append(digit)
    return "".join(map(str, digits))


def filler(tokens: int, key: str) -> str:
    """Bland sentences with no card's content in them, about `tokens` tokens long."""
    dice = random.Random(key)
    sentences = max(1, tokens // (len(_FILLER) + 1))
    return " ".join(" ".join(map(dice.choice, _FILLER)) + "." for _ in range(sentences)) + "\n"
