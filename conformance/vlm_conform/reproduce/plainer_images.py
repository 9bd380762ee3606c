"""The ways in which a case's pictures can be made smaller and plainer."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from vlm_conform.catalog.images import VIDEO_FORMATS, Format, ImageSpec, Mode
from vlm_conform.catalog.model import Script
from vlm_conform.files.disk import read_bytes
from vlm_conform.media.asset import MAX_FILE_BYTES
from vlm_conform.media.cards import CARD_SIZE
from vlm_conform.media.viewing import open_image

# Below this, a picture starts to meet the faults of tiny images instead.
_SHORTEST_SIDE = 48
_PLAIN = ImageSpec()
# These say what is to be read, and how large: they go together, or the card is illegible.
_LAYOUT = ("size", "at", "text_height")
_SOURCE = ("card", "file", "like", "colour")
_FORMATS: dict[str | None, Format] = {
    "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp", "GIF": "gif", "BMP": "bmp", "TIFF": "tiff",
}  # fmt: skip
_MODES: dict[str, Mode] = {
    "L": "grey", "P": "palette", "1": "1-bit", "I;16": "16-bit", "CMYK": "cmyk", "RGBA": "alpha",
    "LA": "grey-alpha",
}  # fmt: skip


def plainer_images(script: Script, folder: Path, *, keep_legible: bool) -> Iterator[Script]:
    for name, image in script.images.items():
        drawn = _plainer_drawing(image, keep_legible)
        for plainer in _plainer_file(image, folder) if image.file else drawn:
            if plainer != image:
                yield Script(script.images | {name: plainer}, script.rounds)


def _reset(image: ImageSpec, *names: str) -> ImageSpec:
    plainer = replace(image, **{name: getattr(_PLAIN, name) for name in names})
    return (
        plainer
        if plainer.card or plainer.fixture or plainer.file
        else replace(plainer, card="blank")
    )


def _plainer_drawing(image: ImageSpec, keep_legible: bool) -> Iterator[ImageSpec]:
    extras = [name for name in image.__struct_fields__ if name not in (*_SOURCE, *_LAYOUT)]
    yield _reset(image, *extras, *_LAYOUT)
    yield _reset(image, *extras)
    yield _reset(image, *_LAYOUT)
    yield from (_reset(image, name) for name in extras)
    size = image.dimensions
    if size and not image.text_height and not (image.has_content and keep_legible):
        halved = _halved(size)
        if halved and not (image.has_content and size[0] < 2 * CARD_SIZE[0]):
            yield replace(image, size=halved)


def _plainer_file(image: ImageSpec, folder: Path) -> Iterator[ImageSpec]:
    """A drawn picture is best: the case then needs no file, and shows nothing private."""
    yield from (_reset(image, name) for name in ("url", "mime", "base64", "damage", "file_size"))
    picture = open_image(read_bytes(folder / str(image.file), MAX_FILE_BYTES))
    if picture is None or image.format in VIDEO_FORMATS:
        return
    width, height = image.dimensions or picture.size
    blank = replace(image, file=None, card="blank")
    yield replace(blank, size=None)
    yield (blank := replace(blank, size=f"{width}x{height}"))
    if not image.recodes:
        stored_as = _FORMATS.get(picture.format)
        yield replace(blank, format=stored_as, mode=_MODES.get(picture.mode, "rgb"))
        yield replace(image, format="png")
        image = replace(image, format=stored_as)
    if halved := _halved((width, height)):
        yield replace(image, size=halved)
    if image.mode == "rgb":
        yield replace(image, mode="grey")


def _halved(size: tuple[int, int]) -> str | None:
    return f"{size[0] // 2}x{size[1] // 2}" if min(size) >= 2 * _SHORTEST_SIDE else None
