"""Makes the assets of one try of one case."""

import mimetypes
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from PIL import Image

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.errors import InputError
from vlm_conform.files.disk import read_bytes
from vlm_conform.media import cards
from vlm_conform.media.asset import MAX_FILE_BYTES, Asset
from vlm_conform.media.clips import encode_clip
from vlm_conform.media.content import Content, ContentKind, draw_content
from vlm_conform.media.damage import damaged
from vlm_conform.media.encoding import encode
from vlm_conform.media.viewing import as_seen, is_turned, open_image

Retouch = Callable[[Image.Image], Image.Image]


class Studio:
    """Content depends only on `key` and the images' names, so equal keys give equal bytes."""

    def __init__(
        self,
        images: Mapping[str, ImageSpec],
        key: str,
        folder: Path,
        auto: ContentKind = "number",
        retouch: Retouch | None = None,
    ) -> None:
        self.key = key
        self.folder = folder
        self._images = images
        self._retouch = retouch
        self._assets: dict[str, Asset] = {}
        self._contents: dict[str, Content] = {}
        taken: set[str] = set()
        for name, spec in images.items():
            if spec.card is None or spec.card == "blank" or spec.like:
                continue
            kind = auto if spec.card == "auto" else spec.card
            content = (
                Content(kind, spec.colour)
                if spec.colour
                else draw_content(kind, f"{key}/{name}", taken)
            )
            self._contents[name] = content
            taken.add(content.text)

    def content(self, name: str) -> Content | None:
        return self._contents.get(self._images[name].like or name)

    def question(self, name: str) -> str:
        content = self.content(name)
        assert content is not None, "the catalogue's rules let only cards be asked about"
        spec = self._images[name]
        return content.question(on_a_picture=spec.fixture is not None or spec.at != "centre")

    def asset(self, name: str) -> Asset:
        if name not in self._assets:
            spec = self._images[name]
            asset = self._from_file(name, spec) if spec.file else self._drawn(name, spec)
            if spec.damage:
                asset = replace(asset, data=damaged(asset.data, spec.damage))
            if spec.base64 == "unpadded" and len(asset.data) % 3 == 0:
                # Otherwise there is no padding to leave out. Decoders ignore a trailing byte.
                asset = replace(asset, data=asset.data + b"\0")
            self._assets[name] = asset
        return self._assets[name]

    def _drawn(self, name: str, spec: ImageSpec) -> Asset:
        content = self.content(name)
        picture = cards.draw(spec, content)
        if self._retouch:
            picture = self._retouch(picture)
        if spec.format in ("mp4", "webm"):
            data, mime = encode_clip(picture, spec), f"video/{spec.format}"
        elif spec.format == "jpeg-frames":
            data, mime = encode(picture, ImageSpec(format="jpeg")), "video/jpeg"
        else:
            data, mime = encode(picture, spec), f"image/{spec.format or 'png'}"
        visible = None if spec.damage or spec.disguise else content
        return Asset(name, spec, data, mime, picture.size, spec.mode, visible)

    def _from_file(self, name: str, spec: ImageSpec) -> Asset:
        path = self.folder / str(spec.file)
        data = read_bytes(path, MAX_FILE_BYTES)
        image = open_image(data)
        if spec.recodes:
            picture = as_seen(image) if image else None
            if picture is None:
                raise InputError("cannot be decoded, so it cannot be stored anew", place=str(path))
            picture = picture.resize(spec.dimensions or picture.size)
            mime = f"image/{spec.format or 'png'}"
            return Asset(name, spec, encode(picture, spec), mime, picture.size, spec.mode)
        if image is None:
            return Asset(
                name, spec, data, mimetypes.guess_type(path.name)[0] or "image/png", (0, 0)
            )
        # Phones write JPEGs with a second picture inside, which Pillow calls MPO.
        mime = f"image/{image.format}".lower().replace("/mpo", "/jpeg")
        mode = f"{image.mode} with EXIF rotation" if is_turned(image) else image.mode
        return Asset(name, spec, data, mime, image.size, mode)
