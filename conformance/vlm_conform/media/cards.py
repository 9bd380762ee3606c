"""Draws the picture that a viewer should see, with the font inside Pillow."""

from functools import cache, lru_cache

from PIL import Image, ImageChops, ImageDraw, ImageFont

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.files.disk import bundled
from vlm_conform.media.content import COLOURS, Content

CARD_SIZE = (384, 384)
# Shares of the picture that the text may fill: alone in the middle, or as a label at one side.
_CENTRE_SPAN = 0.86
_SIDE_SPAN = 0.48
_LABEL_SPAN = 0.7
_HEIGHT_SPAN = 0.6
# Extra room between letters, in ems, so that none touch after scaling or compression.
_TRACKING = 0.05
_REFERENCE_SIZE = 100


def draw(spec: ImageSpec, content: Content | None) -> Image.Image:
    if content and content.kind == "colour":
        return Image.new("RGB", spec.dimensions or CARD_SIZE, COLOURS[content.text])
    if spec.fixture:
        fixture = _fixture(spec.fixture)
        picture = fixture.resize(spec.dimensions or fixture.size)
    else:
        picture = Image.new("RGB", spec.dimensions or CARD_SIZE, "white")
    if content:
        _write(picture, content.text, spec)
    return picture


@cache
def _fixture(name: str) -> Image.Image:
    with Image.open(bundled("fixtures/images") / f"{name}.png") as fixture:
        return fixture.convert("RGB")


@lru_cache(maxsize=32)
def font(size: int) -> ImageFont.FreeTypeFont:
    loaded = ImageFont.load_default(size)
    assert isinstance(loaded, ImageFont.FreeTypeFont), "Pillow was built without FreeType"
    return loaded


def _advances(text: str, size: int) -> list[float]:
    return [font(size).getlength(letter) + _TRACKING * size for letter in text]


def _write(picture: Image.Image, text: str, spec: ImageSpec) -> None:
    width, height = picture.size
    at_side = "left" in spec.at or "right" in spec.at
    span = _SIDE_SPAN if at_side else _LABEL_SPAN if spec.fixture else _CENTRE_SPAN
    fitting = _REFERENCE_SIZE * span * width / sum(_advances(text, _REFERENCE_SIZE))
    size = max(1, spec.text_height or int(min(fitting, height * _HEIGHT_SPAN)))
    advances = _advances(text, size)
    margin = size * 0.3
    box = (sum(advances) + 2 * margin, size + 2 * margin)
    left = (
        0 if "left" in spec.at else width - box[0] if "right" in spec.at else (width - box[0]) / 2
    )
    top = (
        0 if "top" in spec.at else height - box[1] if "bottom" in spec.at else (height - box[1]) / 2
    )
    pen = ImageDraw.Draw(picture)
    pen.rectangle((left, top, left + box[0], top + box[1]), fill="white")
    x = left + margin
    for letter, advance in zip(text, advances, strict=True):
        pen.text((round(x), round(top + box[1] / 2)), letter, "black", font(size), anchor="lm")
        x += advance


def with_text_centred(card: Image.Image) -> Image.Image:
    left, top, right, bottom = ImageChops.invert(card).getbbox() or (0, 0, *card.size)
    return ImageChops.offset(
        card, (card.width - left - right) // 2, (card.height - top - bottom) // 2
    )


def squared(picture: Image.Image, *, stretch: bool) -> Image.Image:
    """The two ways in which a sound server fits a picture to a square encoder."""
    if picture.size == CARD_SIZE:
        return picture
    if stretch:
        return picture.resize(CARD_SIZE, Image.Resampling.LANCZOS)
    scale = CARD_SIZE[0] / max(picture.size)
    width, height = (max(1, round(side * scale)) for side in picture.size)
    square = Image.new("RGB", CARD_SIZE, "white")
    corner = ((CARD_SIZE[0] - width) // 2, (CARD_SIZE[1] - height) // 2)
    square.paste(picture.resize((width, height), Image.Resampling.LANCZOS), corner)
    return square
