"""One case for each picture in a user's folder."""

import hashlib
import warnings
from collections import Counter
from pathlib import Path

from PIL import Image

from vlm_conform.catalog.images import MAX_PIXELS, ImageSpec
from vlm_conform.catalog.model import CALIBRATION, Case, CaseFile, Expect, Part, Step
from vlm_conform.catalog.script import case_of
from vlm_conform.catalog.variations import slug
from vlm_conform.errors import InputError
from vlm_conform.files.disk import files_under, require

FAMILY = "images"
_SUFFIXES = (
    ".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff",
    ".webp",
)  # fmt: skip
# Still images that the OpenAI vision guide promises; a server may decline the others.
_PROMISED_FORMATS = ("PNG", "JPEG", "MPO", "WEBP", "GIF")
_PROMISED_BYTES = 20_000_000
_END_OF_JPEG = b"\xff\xd9"


def image_cases(folder: Path) -> list[Case]:
    require(folder)
    if not folder.is_dir():
        raise InputError("is not a folder", place=str(folder))
    names = [file.relative_to(folder).as_posix() for file in files_under(folder, _SUFFIXES)]
    if not names:
        raise InputError(f"holds no image ({', '.join(_SUFFIXES)})", place=str(folder))
    uses = Counter(map(slug, names))
    return [image_case(folder, name, unique=uses[slug(name)] == 1) for name in names]


def image_case(folder: Path, name: str, *, unique: bool = True) -> Case:
    unique = unique and name.isascii()
    digest = hashlib.sha256(name.encode()).hexdigest()[:6]
    expect = _fair_expectation(folder / name)
    broken = expect.outcome == "either"
    demand = "cannot be decoded here, and may be refused" if broken else "gets a healthy answer"
    spec = CaseFile(
        id=f"{FAMILY}/{slug(name)}" if unique else f"{FAMILY}/{slug(f'{digest}-{name}')}",
        title=f"{name} {demand}",
        why="Some faults strike only certain pictures, so your own are the best test.",
        sources=("https://github.com/ggml-org/llama.cpp/issues/5637",),
        risky=broken,
        images={"a": ImageSpec(file=name)},
        steps=(
            Step(user=(Part(image="a"), "Describe this image in one sentence."), expect=expect),
        ),
    )
    return case_of(spec, folder, needs=(CALIBRATION,))


def _fair_expectation(path: Path) -> Expect:
    """By what the file holds, whatever its name. A server is right to refuse a broken one."""
    require(path)
    if not path.is_file():
        raise InputError("is not a file", place=str(path))
    try:
        file = path.open("rb")
    except OSError as cause:
        raise InputError(f"cannot be read ({cause.strerror})", place=str(path)) from None
    try:
        with file, warnings.catch_warnings(action="ignore"), Image.open(file) as image:
            if image.width * image.height > MAX_PIXELS:
                return Expect(outcome="either")
            still = image.format == "MPO" or not getattr(image, "is_animated", False)
            promised = still and image.format in _PROMISED_FORMATS
            # Decoding a folder of photos would take minutes, so the usual formats are spared it.
            if image.format == "PNG":
                image.verify()
            else:
                file.seek(-len(_END_OF_JPEG), 2)
                if image.format not in ("JPEG", "MPO") or file.read() != _END_OF_JPEG:
                    image.load()
    except Exception:  # Pillow's decoders raise a dozen kinds of exception on a damaged file.
        return Expect(outcome="either")
    promised &= path.stat().st_size <= _PROMISED_BYTES
    return Expect(outcome="answer" if promised else "answer-if-supported")
