"""Refuses an image that cannot be made as described, or whose description would be ignored."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from vlm_conform.catalog.images import MAX_PIXELS, VIDEO_FORMATS, ImageSpec
from vlm_conform.errors import InputError
from vlm_conform.files.disk import require
from vlm_conform.text import suggestion

Flaw = tuple[str, str, str]
"""The key at fault, the problem and a hint."""

_MODES_OF_FORMAT = {
    "jpeg": {"rgb", "grey", "cmyk"},
    "webp": {"rgb", "alpha", "opaque-alpha"},
    "gif": {"rgb", "grey", "palette", "palette-trns"},
    "bmp": {"rgb", "grey", "palette", "1-bit"},
    "tiff": {"rgb", "grey", "palette", "1-bit", "16-bit", "cmyk", "alpha", "opaque-alpha"},
    **{video: {"rgb"} for video in VIDEO_FORMATS},
}
_LONGEST_SIDE = {"jpeg": 65_500, "jpeg-frames": 65_500, "gif": 65_535, "webp": 16_383}
_LONGEST_SIDE |= {"mp4": 8192, "webm": 8192}
_MODES_WITH_COLOUR = ("rgb", "palette", "cmyk", "opaque-alpha")
_FORMATS_OF_KEY = {
    "orientation": ("jpeg", "png", "webp", "tiff"),
    "frames": ("gif", "png", "webp", "tiff", *VIDEO_FORMATS),
    "file_size": ("png", "jpeg"),
    "progressive": ("jpeg",),
    "lossless": ("webp",),
}


def image_flaws(image: ImageSpec, images: Mapping[str, ImageSpec], folder: Path) -> Iterator[Flaw]:
    yield from _source_flaws(image, images, folder)
    shown = images.get(image.like or "", image)
    if image.colour and image.card != "colour":
        yield "colour", "'colour' needs 'card: colour'", ""
    if shown.card == "colour" and image.mode not in _MODES_WITH_COLOUR:
        yield "mode", f"the mode '{image.mode}' loses the colour of a colour card", ""
    if shown.card == "colour" and (image.fixture or image.disguise):
        yield "card", "a colour card cannot have a 'fixture' or a 'disguise'", ""
    if image.disguise == "palette" and image.mode not in ("grey", "palette"):
        yield "disguise", "'disguise: palette' needs the mode grey or palette", ""
    square = len(set(image.dimensions)) == 1 if image.dimensions else bool(shown.card)
    if image.disguise == "shape" and square:
        yield "disguise", "'disguise: shape' needs a 'size' that is not square", ""
    yield from _storage_flaws(image)


def missing_file(folder: Path, name: str) -> Iterator[tuple[str, str]]:
    try:
        require(folder / name)
    except InputError as error:
        hint = error.hint or "A path starts at the folder of the case file."
        yield f"the file '{name}' {error.problem}", hint
    else:
        if not (folder / name).is_file():
            yield f"'{name}' is not a file", ""


def _source_flaws(
    image: ImageSpec, images: Mapping[str, ImageSpec], folder: Path
) -> Iterator[Flaw]:
    if not (image.card or image.fixture or image.file or image.like):
        yield "card", "an image needs 'card', 'fixture', 'file' or 'like'", "Try {card: number}."
    if image.file and (image.card or image.fixture or image.like):
        yield "file", "'file' cannot be combined with 'card', 'fixture' or 'like'", ""
    if image.file:
        yield from (("file", *missing) for missing in missing_file(folder, image.file))
    if image.like:
        original = images.get(image.like)
        if original is None:
            yield "like", f"no image is named '{image.like}'", suggestion(image.like, images)
        elif not original.has_content or image.card:
            yield "like", "'like' stands in place of 'card', and names an image that has a card", ""


def _storage_flaws(image: ImageSpec) -> Iterator[Flaw]:
    stored_as = image.format or "png"
    # An animation is held in memory whole, and a clip a frame at a time.
    limit = MAX_PIXELS * (10 if image.frames and stored_as in VIDEO_FORMATS else 1)
    pixels = math.prod(image.dimensions or (1,))
    if pixels > MAX_PIXELS or pixels * (image.frames or 1) > limit:
        yield "size", f"the image is larger than the limit of {MAX_PIXELS:,} pixels", ""
    if max(image.dimensions or (1,)) > (longest := _LONGEST_SIDE.get(stored_as, math.inf)):
        yield "size", f"{stored_as} cannot store a side longer than {longest:,} pixels", ""
    modes = _MODES_OF_FORMAT.get(stored_as)
    if (image.mode not in modes) if modes else (image.mode == "cmyk"):
        yield (
            "mode",
            f"{stored_as} cannot store the mode '{image.mode}'",
            "Choose another 'format'.",
        )
    for key, formats in _FORMATS_OF_KEY.items():
        if getattr(image, key) and stored_as not in formats:
            yield key, f"'{key}' does not apply to {stored_as}", f"Use 'format: {formats[0]}'."
    if image.frames and image.mode == "16-bit":
        yield "frames", "'frames' cannot be combined with the mode '16-bit'", ""
    if image.index == "last" and stored_as != "mp4":
        yield "index", f"'index' does not apply to {stored_as}", "Use 'format: mp4'."
