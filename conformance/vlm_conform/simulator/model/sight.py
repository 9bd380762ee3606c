"""What the vision encoder makes of one picture."""

import hashlib
import math
from dataclasses import dataclass

from PIL import Image

from vlm_conform.simulator.model import ocr

ENCODER_SIDE = 896
PATCH_SIDE = 64
_FRAMING_TOKENS = 24
_COLOURS = {
    "red": (255, 0, 0),
    "green": (0, 160, 0),
    "blue": (0, 0, 255),
    "yellow": (255, 255, 0),
    "white": (255, 255, 255),
    "gray": (128, 128, 128),
    "black": (0, 0, 0),
}


@dataclass(frozen=True)
class Sight:
    digest: bytes
    """Equal for equal pixels."""
    size: tuple[int, int]
    text: str | None = None
    colour: str = "gray"

    @property
    def tokens(self) -> int:
        return _FRAMING_TOKENS + math.prod(math.ceil(side / PATCH_SIDE) for side in self.size)


def look(picture: Image.Image) -> Sight:
    digest = hashlib.sha1(repr(picture.size).encode() + picture.tobytes()).digest()
    mean = picture.resize((1, 1), Image.Resampling.BOX).tobytes()
    colour = min(_COLOURS, key=lambda name: math.dist(_COLOURS[name], mean))
    return Sight(digest, picture.size, ocr.read(picture), colour)
