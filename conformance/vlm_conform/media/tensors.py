"""The value of an `image_embeds` part."""

import base64
import math
import struct
from pathlib import Path
from typing import Any

from vlm_conform.catalog.images import EmbedsSpec
from vlm_conform.files.disk import read_bytes
from vlm_conform.media.asset import MAX_FILE_BYTES


def embeds_value(spec: EmbedsSpec, folder: Path) -> str | dict[str, Any]:
    if spec.file:
        data = read_bytes(folder / spec.file, MAX_FILE_BYTES)
    else:
        data = _zeros_as_npy(spec.shape) if spec.shape else b"These bytes are not a tensor."
    encoded = base64.b64encode(data).decode()
    return {spec.key: encoded, **spec.fields} if spec.key else encoded


def _zeros_as_npy(shape: tuple[int, ...]) -> bytes:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}"
    header += " " * (-(len(header) + 11) % 64) + "\n"
    prefix = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header))
    return prefix + header.encode() + bytes(4 * math.prod(shape))
