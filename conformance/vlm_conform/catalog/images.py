"""How a case describes an image: what it shows, how it is stored and how it travels."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

MAX_PIXELS = 100_000_000

CardKind = Literal["auto", "number", "word", "colour", "blank"]
Colour = Literal["red", "green", "blue", "yellow"]
Place = Literal[
    "centre",
    "top",
    "bottom",
    "left",
    "right",
    "top-left",
    "top-right",
    "bottom-left",
    "bottom-right",
]
Format = Literal["png", "jpeg", "webp", "gif", "bmp", "tiff", "mp4", "webm", "jpeg-frames"]
Mode = Literal[
    "rgb", "grey", "palette", "1-bit", "16-bit", "cmyk", "opaque-alpha",
    "alpha", "grey-alpha", "palette-trns", "grey-trns", "rgb-trns",
]  # fmt: skip
Damage = Literal[
    "truncated", "corrupt", "header-only", "empty", "not-an-image", "not-base64", "pixel-bomb"
]
Size = Annotated[
    str,
    Meta(pattern=r"^[1-9]\d{0,5}x[1-9]\d{0,5}$", description="Write WIDTHxHEIGHT, as in 640x480."),
]

VIDEO_FORMATS = ("mp4", "webm", "jpeg-frames")


class Spec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A part of a case file."""


class UrlSpec(Spec, frozen=True):
    """Serve the image from the built-in media server. Equal paths in one case share a URL."""

    path: Annotated[
        str, Meta(pattern=r"^[!-\"$-~]+$", description="Use percent-encoded ASCII.")
    ] = "image.png"
    redirect: bool = False
    content_type: Annotated[str, Meta(pattern=r"^[ -~]*$")] | None = None
    status: Annotated[int, Meta(ge=200, le=599)] = 200


class ImageSpec(Spec, frozen=True):
    """A card drawn from the seed, a bundled picture (with or without a card on it), or a file."""

    card: CardKind | None = None
    fixture: Literal["scene", "table", "document", "chart", "screenshot"] | None = None
    file: str | None = None
    like: Annotated[str, Meta(description="Show the same content as this other image.")] | None = (
        None
    )

    size: Size | None = None
    at: Place = "centre"
    text_height: Annotated[int, Meta(ge=2, le=4000)] | None = None
    colour: Colour | None = None

    format: Format | None = None
    mode: Mode = "rgb"
    progressive: bool = False
    lossless: bool = False
    orientation: Annotated[int, Meta(ge=1, le=8, description="The EXIF tag.")] | None = None
    frames: Annotated[int, Meta(ge=1, le=1000)] | None = None
    index: Annotated[
        Literal["first", "last"], Meta(description="Where an MP4 keeps its index.")
    ] = "first"
    file_size: (
        Annotated[int, Meta(ge=1, le=100_000_000, description="Pad to this many bytes.")] | None
    ) = None
    disguise: (
        Annotated[
            Literal["shape", "palette"], Meta(description="Keep the pixel bytes, hide the content.")
        ]
        | None
    ) = None
    damage: Damage | None = None

    mime: str | None = None
    base64: Literal["plain", "wrapped", "unpadded", "bare"] = "plain"
    url: UrlSpec | None = None

    @property
    def dimensions(self) -> tuple[int, int] | None:
        if self.size is None:
            return None
        width, height = self.size.split("x")
        return int(width), int(height)

    @property
    def recodes(self) -> bool:
        """Whether a file is to be stored anew, and not sent as it is."""
        changes = (self.size, self.format, self.orientation, self.frames, self.file_size)
        still = self.format not in VIDEO_FORMATS
        return still and (any(changes) or bool(self.disguise) or self.mode != "rgb")

    @property
    def has_content(self) -> bool:
        return self.card not in (None, "blank")


class EmbedsSpec(Spec, frozen=True):
    """An `image_embeds` part: a user's file, zeros of a given shape, or else bytes of no tensor."""

    file: str | None = None
    shape: Annotated[tuple[Annotated[int, Meta(ge=1, le=8192)], ...], Meta(max_length=4)] = ()
    key: (
        Annotated[str, Meta(description="Send a mapping, with the tensor under this key.")] | None
    ) = None
    fields: dict[str, Any] = field(default_factory=dict)
