"""Video clips in which every frame shows the same picture."""

import tempfile
from pathlib import Path

from PIL import Image

from vlm_conform.catalog.images import ImageSpec

DEFAULT_FRAMES = 8
_FRAMES_A_SECOND = 4


class NoVideoEncoderError(Exception):
    """PyAV is an extra, and is not installed."""


def encode_clip(picture: Image.Image, spec: ImageSpec) -> bytes:
    try:
        import av
    except ImportError:
        raise NoVideoEncoderError(
            "clips need PyAV: install vlm-conform with the extra [video]"
        ) from None
    options = {"fflags": "+bitexact"}
    if spec.format == "mp4" and spec.index == "first":
        options["movflags"] = "+faststart"
    # Moving the index to the front needs a real file, which the muxer opens a second time.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"clip.{spec.format}"
        with av.open(str(path), "w", options=options) as container:
            codec = "libx264" if spec.format == "mp4" else "libvpx"
            stream = container.add_stream(codec, rate=_FRAMES_A_SECOND)
            assert isinstance(stream, av.VideoStream)
            encoder = stream.codec_context
            # Chroma is stored for pairs of pixels, so both sides must be even.
            encoder.width, encoder.height = (side + side % 2 for side in picture.size)
            encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
            for _ in range(spec.frames or DEFAULT_FRAMES):
                container.mux(stream.encode(av.VideoFrame.from_image(picture)))  # type: ignore[no-untyped-call,unused-ignore]
            container.mux(stream.encode())
        return path.read_bytes()
