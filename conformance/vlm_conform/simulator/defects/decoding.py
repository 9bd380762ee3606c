"""Faults between an image's bytes and the encoder."""

from PIL import Image

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import HttpError


class AlphaDropped(Engine):
    """Transparency is thrown away, which shows whatever colour lay beneath it."""

    def to_rgb(self, image: Image.Image) -> Image.Image:
        if image.has_transparency_data:
            image = image.convert("RGBA").convert("RGB")
        return super().to_rgb(image)


class ExifIgnored(Engine):
    """The model sees a picture as it is stored, whatever its EXIF orientation."""

    def upright(self, image: Image.Image) -> Image.Image:
        return image


class TinyImageCrash(Engine):
    """An image with a side of one pixel aborts the process."""

    def fit(self, picture: Image.Image) -> Image.Image:
        if min(picture.size) < 2:
            self.crash("src.nx >= 2 && src.ny >= 2")
        return super().fit(picture)


class WebpKillsWorker(Engine):
    """A WebP image kills the worker, which the server restarts by itself."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        if data[8:12] == b"WEBP":
            self.machine.log("SIGSEGV: segmentation violation")
            raise HttpError(500, "model runner has unexpectedly stopped")
        return super().decode(data, mime)
