"""Faults with clips and embeddings."""

from PIL import Image

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import HttpError
from vlm_conform.simulator.model.sight import Sight

_FRAMES_THAT_FIT = 48


class VideoDropped(Engine):
    """A clip is accepted, and none of its frames reaches the model."""

    def sampled(self, frames: int) -> range:
        return range(0)


class VideoNotSeekable(Engine):
    """Clips are piped to the decoder, so an MP4 with its index last gives no frames."""

    def demux(self, data: bytes) -> list[Image.Image]:
        return [] if 0 < data.find(b"mdat") < data.find(b"moov") else super().demux(data)


class VideoAssumedMp4(Engine):
    """Whatever a clip's type, it goes to the MP4 reader: HTTP 500 for any other."""

    def frames(self, source: str) -> list[Image.Image]:
        if source.startswith("data:") and not source.startswith("data:video/mp4"):
            raise HttpError(500, "moov atom not found")
        return super().frames(source)


class ShortClipError(Engine):
    """Frames are encoded in pairs, and a clip of one frame has none: HTTP 500."""

    def sampled(self, frames: int) -> range:
        if frames < 2:
            raise HttpError(500, "AssertionError: the clip must have at least 2 frames")
        return super().sampled(frames)


class LongClipHang(Engine):
    """A long clip fills the decoder's pipe, which nobody reads."""

    def sampled(self, frames: int) -> range:
        if frames > _FRAMES_THAT_FIT:
            self.hang()
        return super().sampled(frames)


class MixedMediaError(Engine):
    """Images and clips share one list of offsets, so a request with both gets HTTP 500."""

    def admit(self) -> None:
        if {"image", "video"} <= {part.kind for part in self.job.attachments}:
            raise HttpError(500, "RuntimeError: the offsets do not match the embeddings")
        super().admit()


class EmbedsUnchecked(Engine):
    """Embeddings reach the model unchecked, and a malformed one gets HTTP 500."""

    def bad_embedding(self, reason: str) -> HttpError:
        return HttpError(500, f"RuntimeError: {reason}")


class EmbedsAsPixels(Engine):
    """Sound embeddings are handed to the image processor: HTTP 500."""

    def embedded(self, value: object) -> Sight:
        super().embedded(value)
        raise HttpError(500, "TypeError: expected an image, got a tensor")
