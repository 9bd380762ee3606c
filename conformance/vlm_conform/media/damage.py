"""Files that no decoder should accept."""

import random
import struct
import zlib
from functools import cache

from vlm_conform.catalog.images import Damage
from vlm_conform.media.encoding import PNG_SIGNATURE, png_chunk

# 400 million pixels: past the limits of Pillow (179 million) and of most servers.
_BOMB_SIDE = 20_000
_HEADER_BYTES = 48


def damaged(data: bytes, damage: Damage) -> bytes:
    match damage:
        case "truncated":
            return data[: len(data) // 2]
        case "header-only":
            return data[:_HEADER_BYTES]
        case "corrupt":
            return data[:_HEADER_BYTES] + random.Random(0).randbytes(
                max(0, len(data) - _HEADER_BYTES)
            )
        case "empty":
            return b""
        case "not-an-image" | "not-base64":
            return b"This is a line of text (*not* an image)!"
        case "pixel-bomb":
            return _pixel_bomb()


@cache
def _pixel_bomb() -> bytes:
    """A valid 1-bit PNG of about 50 kB, written without ever holding its pixels."""
    packer = zlib.compressobj()
    row = bytes(1 + _BOMB_SIDE // 8)
    pixels = b"".join(packer.compress(row) for _ in range(_BOMB_SIDE)) + packer.flush()
    header = struct.pack(">IIBBBBB", _BOMB_SIDE, _BOMB_SIDE, 1, 0, 0, 0, 0)
    chunks = ((b"IHDR", header), (b"IDAT", pixels), (b"IEND", b""))
    return PNG_SIGNATURE + b"".join(png_chunk(*chunk) for chunk in chunks)
