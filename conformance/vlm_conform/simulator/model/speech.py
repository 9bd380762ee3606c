"""What the model says. It follows from the prompt alone, as at temperature 0."""

import random
import re
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from vlm_conform.simulator.model.prompt import Prompt
from vlm_conform.simulator.model.sight import Sight

THOUGHT = (
    "The user wants to know about the picture, so I should look at it closely before I reply. "
    "First I check whether anything is written there, and which way up it stands. Then I go over "
    "the marks one at a time, from left to right, because similar shapes are easy to confuse. "
    "Nothing else in the request changes the task. A short and direct reply will serve best."
)
_WANTS_LENGTH = re.compile(r"describe|detail|story|essay|explain|\blong\b|\bwrite\b", re.I)
_TOPIC = re.compile(r"\b(number|word|colou?r)s?\b", re.I)
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_ORDINAL = re.compile(rf"\b({'|'.join(_ORDINALS)}) (?:image|picture|card)\b", re.I)
_CALLED = re.compile(r"\bcalled \w+")
# Shown nothing legible, a small model does not say so.
_GUESSES = {"number": "1000", "word": "SUPER", "color": "gray"}


class Model:
    def __init__(self, misread_rate: float = 0.0, seed: int = 0) -> None:
        self._misread_rate = misread_rate
        self._seed = seed

    def answer(self, prompt: Prompt) -> str:
        topic, asked = _topic(prompt), _TOPIC.search(prompt.question)
        values = self.values(prompt)
        if len(values) > 1:
            statement = f"The {topic}s in the images are {', '.join(values[:-1])} and {values[-1]}."
        elif asked or any(sight.text for sight in prompt.sights):
            statement = f"The {topic} in the image is {values[0]}."
        elif prompt.sights:
            statement = f"The image is mostly {prompt.sights[-1].colour}."
        else:
            statement = "Hello! I am ready to help."
        if not _WANTS_LENGTH.search(prompt.question):
            return statement
        return " ".join([statement, *_prose()])

    def values(self, prompt: Prompt) -> list[str]:
        """What the question asks for, from each picture that has it."""
        topic, sights = _topic(prompt), prompt.sights
        if ordinal := _ORDINAL.search(prompt.question):
            sights = sights[_ORDINALS[ordinal[1].lower()] :][:1]
        elif called := _CALLED.search(prompt.question):
            sights = _before(called[0], prompt)[-1:]
        if topic == "color":
            found = [sight.colour for sight in sights]
        else:
            found = [self._as_read(sight) for sight in sights if sight.text]
        found = list(dict.fromkeys(found))
        return (found[-1:] if self._misread_rate else found) or [_GUESSES[topic]]

    def fill(self, schema: Any, prompt: Prompt) -> Any:
        """A value that fits a JSON Schema, holding what was read."""
        said = ", ".join(self.values(prompt))
        match schema:
            case {"const": value}:
                return value
            case {"enum": [first, *_] as choices}:
                return said if said in choices else first
            case {"properties": dict(properties)}:
                return {name: self.fill(inner, prompt) for name, inner in properties.items()}
            case {"type": "object"}:
                return {"answer": said}
            case {"type": "array"}:
                return [self.fill(schema.get("items"), prompt)]
            case {"type": "integer" | "number"}:
                return int(said) if said.isdigit() else 0
            case {"type": "boolean"}:
                return bool(prompt.sights)
        return said

    def _as_read(self, sight: Sight) -> str:
        text = sight.text or ""
        # Like a real model, it misreads the same picture in the same way every time.
        dice = random.Random(sight.digest + str(self._seed).encode())
        if dice.random() >= self._misread_rate:
            return text
        if not text.isdigit():
            return _GUESSES["word"]
        slip = dice.randrange(len(text))
        return f"{text[:slip]}{(int(text[slip]) + dice.randint(1, 9)) % 10}{text[slip + 1 :]}"


def _before(phrase: str, prompt: Prompt) -> list[Sight]:
    """The pictures ahead of the first text that holds the phrase."""
    ahead = takewhile(lambda item: not (isinstance(item, str) and phrase in item), prompt.items)
    return [item for item in ahead if isinstance(item, Sight)]


def _topic(prompt: Prompt) -> str:
    if asked := _TOPIC.findall(prompt.question):
        return str(asked[-1]).lower().replace("colour", "color")
    return "word" if any((sight.text or "").isalpha() for sight in prompt.sights) else "number"


@cache
def _prose() -> list[str]:
    return Path(__file__).with_name("prose.txt").read_text(encoding="utf-8").splitlines()
