"""Faults that depend on a picture's size or shape."""

from PIL import Image, ImageOps

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import HttpError, Message
from vlm_conform.simulator.model.prompt import Prompt
from vlm_conform.simulator.model.sight import PATCH_SIDE

_TILE_SIDE = 384
_MAX_ASPECT = 3
_PIXELS_THAT_FIT = 8_000_000
_ENCODER_BUDGET = 300


class TinyImageCrash(Engine):
    """An image with a side of one pixel aborts the process."""

    def fit(self, picture: Image.Image) -> Image.Image:
        if min(picture.size) < 2:
            self.crash("src.nx >= 2 && src.ny >= 2")
        return super().fit(picture)


class SideBelowPatchError(Engine):
    """A side shorter than one patch is not scaled up: HTTP 500."""

    def fit(self, picture: Image.Image) -> Image.Image:
        if min(picture.size) < PATCH_SIDE:
            raise HttpError(500, f"height and width must be larger than factor:{PATCH_SIDE}")
        return super().fit(picture)


class TinyImageDropped(Engine):
    """A picture with no whole patch in it yields no tokens, and no error."""

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        prompt = super().prompt(messages)
        return prompt.showing([one for one in prompt.sights if min(one.size) >= PATCH_SIDE])


class LastRowLost(Engine):
    """The last quarter of every picture's rows is never encoded."""

    def fit(self, picture: Image.Image) -> Image.Image:
        picture = super().fit(picture)
        return picture.crop((0, 0, picture.width, max(1, picture.height * 3 // 4)))


class PartialPatchError(Engine):
    """The placeholders round a partial patch down, and the encoder rounds it up: HTTP 500."""

    def fit(self, picture: Image.Image) -> Image.Image:
        if picture.width % PATCH_SIDE or picture.height % PATCH_SIDE:
            raise HttpError(500, "Image features and image tokens do not match")
        return super().fit(picture)


class TilesOutOfOrder(Engine):
    """A picture wider than one tile is cut in two, and the halves change places."""

    def fit(self, picture: Image.Image) -> Image.Image:
        picture = super().fit(picture)
        if picture.width <= _TILE_SIDE:
            return picture
        half, swapped = picture.width // 2, picture.copy()
        swapped.paste(picture, (-half, 0))
        swapped.paste(picture, (picture.width - half, 0))
        return swapped


class TilingError(Engine):
    """A picture larger than one tile needs a separator token that is missing: HTTP 500."""

    def fit(self, picture: Image.Image) -> Image.Image:
        if max(picture.size) > _TILE_SIDE:
            raise HttpError(500, "The tile separator is not in the vocabulary")
        return super().fit(picture)


class CentreCrop(Engine):
    """The picture is cropped to a square, and its edges are lost."""

    def fit(self, picture: Image.Image) -> Image.Image:
        return super().fit(ImageOps.fit(picture, (min(picture.size),) * 2))


class PortraitSidesSwapped(Engine):
    """The longer side is taken for the width, which shears a portrait into noise."""

    def fit(self, picture: Image.Image) -> Image.Image:
        picture = super().fit(picture)
        return Image.frombytes("RGB", (max(picture.size), min(picture.size)), picture.tobytes())


class StripError(Engine):
    """No grid of tiles fits a picture over three times as long as it is wide: HTTP 500."""

    def fit(self, picture: Image.Image) -> Image.Image:
        if max(picture.size) > _MAX_ASPECT * min(picture.size):
            raise HttpError(500, "No tile grid matches the aspect ratio")
        return super().fit(picture)


class LargeImageOutOfMemory(Engine):
    """A photo goes to the accelerator before it is scaled down: HTTP 500."""

    def fit(self, picture: Image.Image) -> Image.Image:
        if picture.width * picture.height > _PIXELS_THAT_FIT:
            raise HttpError(500, "CUDA out of memory")
        return super().fit(picture)


class EncoderBudgetHang(Engine):
    """Images that fit the encoder's cache singly, but not together, wait for ever."""

    def prefill(self, prompt: Prompt) -> Prompt:
        if sum(sight.tokens for sight in prompt.sights) > _ENCODER_BUDGET:
            self.hang()
        return super().prefill(prompt)
