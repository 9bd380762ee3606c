"""Stores a picture in the format and mode that a case asks for."""

import io
import random
import struct
import zlib
from typing import Any

from PIL import ExifTags, Image, ImageOps

from vlm_conform.catalog.images import ImageSpec, Mode

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_HEADER_END = len(PNG_SIGNATURE) + 25
# What to do to an upright picture so that a viewer who obeys the EXIF tag sees it upright.
_STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
# Both lie above 255, so a decoder that clips 16 bits to 8 sees white on white.
# The paper is full white: small models already stumble on light grey.
_INK_16, _PAPER_16 = 2 * 257, 255 * 257
_JPEG_SEGMENT = 65533


def encode(picture: Image.Image, spec: ImageSpec) -> bytes:
    stored_as = spec.format or "png"
    options: dict[str, Any] = {}
    if spec.orientation:
        if spec.orientation in _STORED_AS:
            picture = picture.transpose(_STORED_AS[spec.orientation])
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = spec.orientation
        options["exif"] = exif
    if spec.frames:
        later = [_in_mode(_ticked(picture, tick), spec.mode)[0] for tick in range(1, spec.frames)]
        options |= {"save_all": True, "append_images": later, "duration": 200}
    picture, transparency = _in_mode(picture, spec.mode)
    if transparency is not None:
        options["transparency"] = transparency
    if spec.disguise:
        picture = _disguised(picture, spec.disguise)
    if stored_as in ("jpeg", "webp"):
        options |= {"quality": 90, "progressive": spec.progressive, "lossless": spec.lossless}
    buffer = io.BytesIO()
    picture.save(buffer, stored_as, compress_level=1, **options)
    return _padded(buffer.getvalue(), spec.file_size) if spec.file_size else buffer.getvalue()


def png_chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def _ticked(picture: Image.Image, tick: int) -> Image.Image:
    """Encoders merge equal frames, so each gets a small mark of its own."""
    frame = picture.copy()
    frame.paste("dimgray", (0, 0, 4 * tick, 2))
    return frame


def _in_mode(picture: Image.Image, mode: Mode) -> tuple[Image.Image, Any]:
    """The converted picture and its tRNS value. Transparent paper is black underneath, so a
    decoder that drops transparency sees black on black."""
    if mode == "rgb":
        return picture, None
    grey = picture.convert("L")
    inked = grey.point(lambda level: int(level < 128))
    match mode:
        case "grey":
            return grey, None
        case "palette":
            return picture.quantize(64), None
        case "1-bit":
            return grey.convert("1", dither=Image.Dither.NONE), None
        case "16-bit":
            step = (_PAPER_16 - _INK_16) / 255
            return grey.convert("I").point(lambda level: level * step + _INK_16).convert(
                "I;16"
            ), None
        case "cmyk":
            return picture.convert("CMYK"), None
        case "opaque-alpha":
            return picture.convert("RGBA"), None
        case "alpha" | "grey-alpha":
            black = Image.new("RGB" if mode == "alpha" else "L", picture.size)
            black.putalpha(ImageOps.invert(grey))
            return black, None
        case "palette-trns":
            inked.putpalette([0, 0, 0, 1, 1, 1])
            return inked, 0
        case "grey-trns":
            return inked, 0
        case "rgb-trns":
            return inked.convert("RGB"), (0, 0, 0)


def _disguised(picture: Image.Image, disguise: str) -> Image.Image:
    if disguise == "shape":
        # Unless the picture is square, swapping its sides shears the rows into noise.
        return Image.frombytes(picture.mode, picture.size[::-1], picture.tobytes())
    white = Image.frombytes("P", picture.size, picture.tobytes())
    white.putpalette([255] * 768)
    return white


def _padded(data: bytes, size: int) -> bytes:
    """Grow the file with a block that decoders skip, leaving the pixels as they are."""
    noise = random.Random(size).randbytes(max(0, size - len(data)))
    if data.startswith(PNG_SIGNATURE):
        return data[:_PNG_HEADER_END] + png_chunk(b"paDd", noise) + data[_PNG_HEADER_END:]
    pieces = (noise[start : start + _JPEG_SEGMENT] for start in range(0, len(noise), _JPEG_SEGMENT))
    comments = b"".join(b"\xff\xfe" + struct.pack(">H", len(piece) + 2) + piece for piece in pieces)
    first_segment_end = 4 + int.from_bytes(data[4:6])
    return data[:first_segment_end] + comments + data[first_segment_end:]
