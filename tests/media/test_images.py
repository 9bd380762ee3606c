"""Every image is what its description claims, to a decoder that knows nothing of the case."""

import base64
import io
import itertools
from pathlib import Path
from typing import get_args

import av
import pytest
from PIL import ExifTags, Image, ImageChops, ImageOps, ImageStat

from vlm_conform.catalog.image_rules import image_flaws
from vlm_conform.catalog.images import Colour, Damage, EmbedsSpec, ImageSpec, Mode, Place
from vlm_conform.errors import InputError
from vlm_conform.media.studio import Studio
from vlm_conform.media.tensors import embeds_value
from vlm_conform.media.viewing import as_seen, thumbnail

SMALL = "160x90"
STILL_FORMATS = ("png", "jpeg", "webp", "gif", "bmp", "tiff")
# What Pillow calls a PNG of each mode.
PNG_MODES = {
    "rgb": "RGB", "grey": "L", "palette": "P", "1-bit": "1", "16-bit": "I;16",
    "opaque-alpha": "RGBA", "alpha": "RGBA", "grey-alpha": "LA", "palette-trns": "P",
    "grey-trns": "L", "rgb-trns": "RGB",
}  # fmt: skip


def asset(key="seed", folder=Path(), **keys):
    return Studio({"a": ImageSpec(**keys)}, key, folder).asset("a")


def card(**keys):
    return asset(**{"card": "number", "size": SMALL, **keys})


def opened(made):
    return Image.open(io.BytesIO(made.data))


def looks_like_the_plain_card(picture):
    """At most a hundredth of the pixels lie on the other side of mid-grey."""
    ours, plain = (
        one.convert("L").point(lambda level: 255 * (level > 128))
        for one in (picture, opened(card()))
    )
    return ours.size == plain.size and ImageStat.Stat(ImageChops.difference(ours, plain)).mean < [3]


def allowed(**choices):
    combinations = itertools.product(*choices.values())
    keys = [dict(zip(choices, values, strict=True)) for values in combinations]
    return [
        one for one in keys if not any(image_flaws(ImageSpec(card="number", **one), {}, Path()))
    ]


def test_the_comparison_tells_two_cards_apart():
    assert not looks_like_the_plain_card(opened(card(key="other")))


@pytest.mark.parametrize("stored_as", STILL_FORMATS)
def test_every_allowed_storage_shows_the_same_card(stored_as):
    choices = allowed(
        format=[stored_as], mode=get_args(Mode), orientation=[None, 6], frames=[None, 3]
    )
    assert choices
    for keys in choices:
        made = card(**keys)
        image = opened(made)
        assert made.mime == f"image/{image.format.lower()}" == f"image/{stored_as}"
        assert getattr(image, "n_frames", 1) == (keys["frames"] or 1), keys
        assert looks_like_the_plain_card(as_seen(image)), keys


@pytest.mark.parametrize("mode", PNG_MODES)
def test_a_png_is_stored_in_its_mode(mode):
    image = opened(card(mode=mode))
    assert image.mode == PNG_MODES[mode]
    assert ("transparency" in image.info) == mode.endswith("trns")


@pytest.mark.parametrize(
    "mode", ["alpha", "grey-alpha", "palette-trns", "grey-trns", "rgb-trns", "16-bit"]
)
def test_a_careless_decoder_sees_nothing(mode):
    image = opened(card(mode=mode))
    image.info.clear()
    darkest, lightest = image.convert("RGB").convert("L").getextrema()
    assert lightest - darkest <= 1


@pytest.mark.parametrize("orientation", range(2, 9))
def test_only_the_exif_tag_turns_a_card_upright(orientation):
    image = opened(card(format="jpeg", orientation=orientation))
    assert image.getexif()[ExifTags.Base.Orientation] == orientation
    assert not looks_like_the_plain_card(image)
    assert looks_like_the_plain_card(ImageOps.exif_transpose(image))


def test_codec_choices_reach_the_file():
    assert opened(card(format="jpeg", progressive=True)).info["progressive"]
    assert "progressive" not in opened(card(format="jpeg")).info
    assert opened(card(format="jpeg", mode="cmyk")).mode == "CMYK"
    assert card(format="webp", lossless=True).data[12:16] == b"VP8L"
    assert card(format="webp").data[12:16] == b"VP8 "


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (1, 900), (4000, 1)])
def test_degenerate_sizes(size):
    made = card(size=f"{size[0]}x{size[1]}")
    assert as_seen(opened(made)).size == made.size == size
    assert thumbnail(made.data, 64).startswith("data:image/jpeg;base64,")


@pytest.mark.parametrize("place", get_args(Place))
def test_text_lies_whole_at_its_place(place):
    ink = ImageOps.invert(opened(card(size="400x400", at=place)).convert("L"))
    left, top, right, bottom = ink.getbbox()
    assert min(left, top) > 0 and max(right, bottom) < 400
    sides = {"left": right < 220, "right": left > 180, "top": bottom < 200, "bottom": top > 200}
    assert {side for side, there in sides.items() if there} == set(place.split("-")) - {"centre"}


@pytest.mark.parametrize("colour", get_args(Colour))
def test_a_colour_card_has_its_colour(colour):
    channels = opened(asset(card="colour", colour=colour)).getpixel((0, 0))
    lit = "".join(name for name, level in zip("rgb", channels, strict=True) if level > 128)
    assert lit == {"red": "r", "green": "g", "blue": "b", "yellow": "rg"}[colour]


def test_a_label_leaves_the_fixture_clean_for_the_next_case():
    before = asset(fixture="chart").data
    assert asset(fixture="chart", card="number").data != before
    assert asset(fixture="chart").data == before


@pytest.mark.parametrize("stored_as", ["png", "jpeg"])
def test_padding_grows_the_file_and_keeps_the_pixels(stored_as):
    made = card(format=stored_as, file_size=200_000)
    assert 200_000 <= len(made.data) < 200_100
    assert opened(made).tobytes() == opened(card(format=stored_as)).tobytes()


@pytest.mark.parametrize("disguise", ["shape", "palette"])
def test_a_disguise_keeps_the_bytes_and_hides_the_card(disguise):
    made = card(mode="grey", disguise=disguise)
    assert opened(made).tobytes() == opened(card(mode="grey")).tobytes()
    assert made.content is None
    assert not looks_like_the_plain_card(as_seen(opened(made)))


@pytest.mark.parametrize("stored_as", ["png", "jpeg"])
@pytest.mark.parametrize("damage", get_args(Damage))
def test_damage_cannot_be_decoded(damage, stored_as):
    made = card(damage=damage, format=stored_as)
    with pytest.raises((OSError, Image.DecompressionBombError)):
        opened(made).load()
    assert (made.content, thumbnail(made.data, 64)) == (None, None)


def test_ways_of_writing_base64():
    plain, wrapped = card(), card(base64="wrapped")
    prefix, _, encoded = plain.location().partition(",")
    assert (prefix, base64.b64decode(encoded)) == ("data:image/png;base64", plain.data)
    assert wrapped.base64().replace("\n", "") == encoded != wrapped.base64()
    assert card(base64="bare").location() == encoded
    assert card(mime="image/jpeg").location() == f"data:image/jpeg;base64,{encoded}"
    assert all(len(card(key=str(key), base64="unpadded").base64()) % 4 for key in range(9))


@pytest.mark.parametrize(
    ("stored_as", "index"), [("mp4", "first"), ("mp4", "last"), ("webm", "first")]
)
def test_a_clip_shows_the_card_in_every_frame(stored_as, index):
    data = card(format=stored_as, frames=5, index=index).data
    with av.open(io.BytesIO(data)) as clip:
        frames = [frame.to_image() for frame in clip.decode(video=0)]
    assert [looks_like_the_plain_card(frame) for frame in frames] == [True] * 5
    assert data == card(format=stored_as, frames=5, index=index).data
    if stored_as == "mp4":
        assert (data.index(b"moov") < data.index(b"mdat")) == (index == "first")


@pytest.mark.parametrize("keys", [{"format": "jpeg", "orientation": 6}, {"mode": "alpha"}])
def test_a_file_is_stored_anew_as_a_viewer_sees_it(tmp_path, keys):
    (tmp_path / "own").write_bytes(card(**keys).data)
    image = opened(asset(folder=tmp_path, file="own", format="bmp"))
    assert image.format == "BMP"
    assert looks_like_the_plain_card(image)


def test_a_broken_file_is_sent_as_it_is_or_not_at_all(tmp_path):
    (tmp_path / "own.jpg").write_bytes(b"nothing")
    assert (
        asset(folder=tmp_path, file="own.jpg").location() == "data:image/jpeg;base64,bm90aGluZw=="
    )
    with pytest.raises(InputError, match="cannot be decoded"):
        asset(folder=tmp_path, file="own.jpg", size="9x9")


def test_a_tensor_of_zeros_is_an_npy_file():
    data = base64.b64decode(embeds_value(EmbedsSpec(shape=(3, 5)), Path()))
    start = 10 + int.from_bytes(data[8:10], "little")
    assert (data[:6], start % 64, data[start:]) == (b"\x93NUMPY", 0, bytes(60))
    assert b"'shape': (3, 5)" in data[:start]
