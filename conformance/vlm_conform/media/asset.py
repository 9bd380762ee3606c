"""An image or clip, ready to send."""

import base64
from dataclasses import dataclass

from vlm_conform.catalog.images import ImageSpec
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
