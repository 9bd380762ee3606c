"""Opens any bytes as a careful viewer would, without trusting them."""

import base64
import io
import warnings

from PIL import ExifTags, Image, ImageOps

from vlm_conform.catalog.images import MAX_PIXELS

_ORIENTATIONS_THAT_TURN = range(2, 9)


def open_image(data: bytes) -> Image.Image | None:
    """Read the header only. None if the bytes are no image, or one too large to decode safely."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data))
    except Exception:  # Pillow's decoders raise a dozen kinds of exception on a damaged file.
        return None
    return image if image.width * image.height <= MAX_PIXELS else None


def as_seen(image: Image.Image) -> Image.Image | None:
    """Upright, in 8-bit RGB, and on white. None if the pixels cannot be decoded."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):
                image = image.convert("I").point(lambda level: level / 257).convert("L")
            if image.has_transparency_data:
                paper = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(paper, image.convert("RGBA"))
            return image if image.mode == "RGB" else image.convert("RGB")
    except Exception:
        return None


def is_turned(image: Image.Image) -> bool:
    """Whether an EXIF tag in the header rotates or mirrors it."""
    if "exif" not in image.info:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            return image.getexif().get(ExifTags.Base.Orientation) in _ORIENTATIONS_THAT_TURN
    except Exception:
        return False


def thumbnail(data: bytes, side: int) -> str | None:
    """As a data URL."""
    image = open_image(data)
    if image is None:
        return None
    image.draft("RGB", (side, side))
    seen = as_seen(image)
    if seen is None:
        return None
    seen.thumbnail((side, side), reducing_gap=1)
    buffer = io.BytesIO()
    seen.save(buffer, "jpeg", quality=60, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
