"""From an attachment to what the model sees, in steps that a defect can replace."""

import ast
import base64
import hashlib
import io
import math
from urllib.parse import urljoin

from PIL import Image, ImageOps, UnidentifiedImageError

from vlm_conform.simulator import download
from vlm_conform.simulator.job import Attachment, HttpError, Job
from vlm_conform.simulator.machine import Machine
from vlm_conform.simulator.model.sight import ENCODER_SIDE, Sight, look

MAX_PIXELS = 80_000_000
HIDDEN_SIZE = 3584
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_MAX_REDIRECTS = 5
_SAMPLED_FRAMES = 4
_FRAME_LIST = "data:video/jpeg;base64,"
_NPY_MAGIC = b"\x93NUMPY\x01\x00"


class Intake:
    def __init__(self, machine: Machine, job: Job) -> None:
        self.machine = machine
        self.job = job

    def perceive(self, attachment: Attachment) -> list[Sight]:
        if attachment.kind == "embeds":
            return [self.embedded(attachment.source)]
        if attachment.kind == "video":
            return [self.encode(frame) for frame in self.frames(attachment.source)]
        return [self.encode(self.decode(*self.load(attachment.source)))]

    def load(self, source: str) -> tuple[bytes, str]:
        """The bytes, and the type that they were declared to have."""
        if not source:
            raise self.undecodable("the part holds neither data nor a URL")
        if source[:5].lower() == "data:":
            header, _, payload = source[5:].partition(",")
            mime = self.media_type(header)
            return self.unbase64(payload), mime
        return self.fetch(source) if "://" in source[:16] else (self.unbase64(source), "")

    def media_type(self, header: str) -> str:
        mime, *parameters = header.lower().split(";")
        if "base64" not in map(str.strip, parameters):
            raise HttpError(400, "Only base64 data URLs are supported")
        return mime

    def unbase64(self, text: str) -> bytes:
        text = "".join(text.split()).rstrip("=")
        try:
            return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
        except ValueError:
            raise self.undecodable("the data is not base64") from None

    def fetch(self, url: str) -> tuple[bytes, str]:
        for _ in range(_MAX_REDIRECTS):
            reply = self.get(url)
            if not (300 <= reply.status < 400 and reply.location):
                break
            url = urljoin(url, reply.location)
        if reply.status != 200:
            raise HttpError(400, f"Failed to fetch media from URL: HTTP {reply.status}")
        return reply.data, reply.content_type

    def get(self, url: str) -> download.Download:
        return download.get(url)

    def decode(self, data: bytes, mime: str) -> Image.Image:
        """The bytes say what they are; the declared type is only a hint."""
        try:
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.load()
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise self.oversized() from None
        except UnidentifiedImageError:
            raise self.undecodable("the bytes are in no known format") from None
        except (OSError, ValueError, SyntaxError, EOFError) as cause:
            raise self.undecodable(str(cause)) from None
        return image

    def undecodable(self, reason: str) -> HttpError:
        return HttpError(400, f"Failed to load image: {reason}")

    def oversized(self) -> HttpError:
        return HttpError(400, f"The image has more than the limit of {MAX_PIXELS} pixels")

    def encode(self, image: Image.Image) -> Sight:
        return look(self.fit(self.to_rgb(self.upright(image))))

    def upright(self, image: Image.Image) -> Image.Image:
        return ImageOps.exif_transpose(image)

    def to_rgb(self, image: Image.Image) -> Image.Image:
        if image.mode.startswith("I"):
            image = image.point(lambda level: level / 257).convert("L")
        if image.has_transparency_data:
            paper = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(paper, image.convert("RGBA"))
        return image.convert("RGB")

    def fit(self, picture: Image.Image) -> Image.Image:
        picture.thumbnail((ENCODER_SIDE, ENCODER_SIDE), Image.Resampling.BICUBIC, reducing_gap=1.5)
        return picture

    def frames(self, source: str) -> list[Image.Image]:
        if source.startswith(_FRAME_LIST):
            frames = source.removeprefix(_FRAME_LIST).split(",")
            chosen = (frames[index] for index in self.sampled(len(frames)))
            return [self.decode(self.unbase64(frame), "image/jpeg") for frame in chosen]
        return self.demux(self.load(source)[0])

    def sampled(self, frames: int) -> range:
        return range(0, frames, max(1, math.ceil(frames / _SAMPLED_FRAMES)))

    def demux(self, data: bytes) -> list[Image.Image]:
        try:
            import av
        except ImportError:
            raise HttpError(400, "Video input needs PyAV, which is not installed") from None
        # Naming the container keeps FFmpeg from opening what a playlist points to.
        container = "mp4" if data[4:8] == b"ftyp" else "webm"
        try:
            with av.open(io.BytesIO(data), "r", format=container) as clip:
                chosen = self.sampled(sum(packet.size > 0 for packet in clip.demux(video=0)))
            with av.open(io.BytesIO(data), "r", format=container) as clip:
                frames = enumerate(clip.decode(video=0))
                return [frame.to_image() for index, frame in frames if index in chosen]  # type: ignore[no-untyped-call,unused-ignore]
        except (av.FFmpegError, IndexError):
            raise HttpError(400, "Failed to load video: the clip cannot be decoded") from None

    def embedded(self, value: object) -> Sight:
        """The model finds nothing legible in an embedding, but it takes up its place."""
        if isinstance(value, dict):
            if "image_embeds" not in value or not {"image_sizes", "image_grid_thw"} & set(value):
                fields = "image_embeds, and image_sizes or image_grid_thw"
                raise self.bad_embedding(f"the data should contain the fields {fields}")
            value = value["image_embeds"]
        data = self.unbase64(str(value))
        if self.tensor_shape(data)[-1:] != (HIDDEN_SIZE,):
            raise self.bad_embedding(f"the last dimension must be {HIDDEN_SIZE}")
        return Sight(hashlib.sha1(data).digest(), (384, 384))

    def tensor_shape(self, data: bytes) -> tuple[int, ...]:
        start = len(_NPY_MAGIC) + 2
        header = data[start : start + int.from_bytes(data[start - 2 : start], "little")]
        try:
            if data.startswith(_NPY_MAGIC):
                return tuple(ast.literal_eval(header.decode())["shape"])
        except (ValueError, SyntaxError, TypeError, KeyError):
            pass
        raise self.bad_embedding("the bytes are not a NumPy tensor")

    def bad_embedding(self, reason: str) -> HttpError:
        return HttpError(400, f"Invalid image_embeds: {reason}")
