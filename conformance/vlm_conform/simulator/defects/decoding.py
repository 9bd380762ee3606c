"""Faults between an image's bytes and its RGB pixels."""

from PIL import Image, ImageChops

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


class SixteenBitClipped(Engine):
    """Levels of 16 bits are clipped to 255, not scaled."""

    def to_rgb(self, image: Image.Image) -> Image.Image:
        return super().to_rgb(image.convert("RGB") if image.mode.startswith("I") else image)


class RedBlueSwapped(Engine):
    """The decoder gives BGR, and the encoder takes it for RGB."""

    def to_rgb(self, image: Image.Image) -> Image.Image:
        return Image.merge("RGB", super().to_rgb(image).split()[::-1])


class ColoursLost(Engine):
    """Every picture passes through a single channel."""

    def to_rgb(self, image: Image.Image) -> Image.Image:
        return super().to_rgb(image).convert("L").convert("RGB")


class JpegBlanked(Engine):
    """The JPEG decoder hands on its buffer before it has filled it."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        image = super().decode(data, mime)
        return Image.new("RGB", image.size) if image.format == "JPEG" else image


class CmykInverted(Engine):
    """Adobe's inverted CMYK is not undone, so the model sees a negative."""

    def to_rgb(self, image: Image.Image) -> Image.Image:
        picture = super().to_rgb(image)
        return ImageChops.invert(picture) if image.mode == "CMYK" else picture


class ModeNotConverted(Engine):
    """Pixels go to the encoder in the mode that they came in: HTTP 500 unless it is RGB."""

    def to_rgb(self, image: Image.Image) -> Image.Image:
        if image.mode != "RGB":
            raise HttpError(500, f"Expected 3 channels, got {len(image.getbands())}")
        return image


class PngOnly(Engine):
    """Every format but PNG is refused."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        image = super().decode(data, mime)
        if image.format != "PNG":
            raise self.undecodable("unknown image type")
        return image


class CodecVariantsMissing(Engine):
    """The decoders lack progressive JPEG and lossless WebP."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        image = super().decode(data, mime)
        if image.info.get("progressive") or data[8:16] == b"WEBPVP8L":
            raise self.undecodable("unsupported coding process")
        return image


class RareFormatError(Engine):
    """BMP and TIFF pass validation, and have no decoder: HTTP 500."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        image = super().decode(data, mime)
        if image.format in ("BMP", "TIFF"):
            raise HttpError(500, f"KeyError: '{image.format}'")
        return image


class AnimationError(Engine):
    """An animation is decoded to a stack of frames, which the encoder rejects: HTTP 500."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        image = super().decode(data, mime)
        if getattr(image, "is_animated", False):
            raise HttpError(500, "Expected an array of 3 dimensions, got 4")
        return image


class WebpKillsWorker(Engine):
    """A WebP image kills the worker, which the server restarts by itself."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        if data[8:12] == b"WEBP":
            self.machine.log("SIGSEGV: segmentation violation")
            raise HttpError(500, "model runner has unexpectedly stopped")
        return super().decode(data, mime)


class BadImageError(Engine):
    """The decoder's exception is not caught: HTTP 500 for a bad image."""

    def undecodable(self, reason: str) -> HttpError:
        return HttpError(500, f"Internal Server Error: {reason}")


class BadImageAccepted(Engine):
    """An image that cannot be decoded is replaced with a blank one."""

    def decode(self, data: bytes, mime: str) -> Image.Image:
        try:
            return super().decode(data, mime)
        except HttpError:
            return Image.new("RGB", (384, 384), "gray")


class BadImageBreaksServer(Engine):
    """After one bad image, every request gets HTTP 500 until a restart."""

    def admit(self) -> None:
        if BadImageBreaksServer in self.machine.memory:
            raise HttpError(500, "The processor is in an invalid state")
        super().admit()

    def undecodable(self, reason: str) -> HttpError:
        self.machine.memory[BadImageBreaksServer] = True
        return super().undecodable(reason)


class PixelBombCrash(Engine):
    """The pixel count is not checked before memory is asked for, and the process aborts."""

    def oversized(self) -> HttpError:
        self.crash("buffer != NULL")
