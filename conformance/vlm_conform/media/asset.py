"""An image or clip, ready to send."""

import base64
import io
import warnings
from dataclasses import dataclass

from PIL import Image, ImageOps

from vlm_conform.catalog.images import MAX_PIXELS, ImageSpec
from vlm_conform.media.clips import DEFAULT_FRAMES
from vlm_conform.media.content import Content

MAX_FILE_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Asset:
    name: str
    spec: ImageSpec
    data: bytes
    true_mime: str
    size: tuple[int, int]
    mode: str = ""
    content: Content | None = None
    """What a viewer can read in it; None if it is blank, damaged or disguised."""
    url: str | None = None

    @property
    def mime(self) -> str:
        return self.true_mime if self.spec.mime is None else self.spec.mime

    def base64(self) -> str:
        if self.spec.damage == "not-base64":
            return self.data.decode()
        if self.spec.base64 == "wrapped":
            return base64.encodebytes(self.data).decode()
        encoded = base64.b64encode(self.data).decode()
        if self.spec.format == "jpeg-frames":
            return ",".join([encoded] * (self.spec.frames or DEFAULT_FRAMES))
        return encoded.rstrip("=") if self.spec.base64 == "unpadded" else encoded

    def location(self) -> str:
        """What goes where an API asks for the image's URL."""
        if self.url:
            return self.url
        return (
            self.base64()
            if self.spec.base64 == "bare"
            else f"data:{self.mime};base64,{self.base64()}"
        )


def open_image(data: bytes) -> Image.Image | None:
    """Read the header only. None if the bytes are no image, or one too large to decode safely."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(io.BytesIO(data))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return image if image.width * image.height <= MAX_PIXELS else None


def thumbnail(data: bytes, side: int) -> str | None:
    """A data URL of what a careful viewer would show."""
    image = open_image(data)
    if image is None:
        return None
    try:
        image.draft("RGB", (side, side))
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):
            image = image.point(lambda level: level / 257).convert("L")
        if image.has_transparency_data:
            image = Image.alpha_composite(
                Image.new("RGBA", image.size, "white"), image.convert("RGBA")
            )
        image = image.convert("RGB")
        image.thumbnail((side, side), reducing_gap=1)
    except (OSError, ValueError, SyntaxError):
        return None
    buffer = io.BytesIO()
    image.save(buffer, "jpeg", quality=60, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
