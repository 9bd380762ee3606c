"""One case for each picture in a user's folder."""

import hashlib
from collections import Counter
from pathlib import Path

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import CALIBRATION, Case, CaseFile, Expect, Part, Step
from vlm_conform.catalog.script import script_of
from vlm_conform.catalog.variations import slug
from vlm_conform.errors import InputError

FAMILY = "images"
_SUFFIXES = {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}
# Formats that the OpenAI vision guide promises; a server may decline the others.
_PROMISED = {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif"}


def image_cases(folder: Path) -> list[Case]:
    if not folder.is_dir():
        raise InputError("is not a folder", place=str(folder))
    names = sorted(
        file.relative_to(folder).as_posix()
        for file in folder.rglob("*")
        if file.suffix.lower() in _SUFFIXES and file.is_file() and not file.name.startswith(".")
    )
    if not names:
        raise InputError(f"holds no image ({', '.join(sorted(_SUFFIXES))})", place=str(folder))
    uses = Counter(map(slug, names))
    return [_case(folder, name, unique=uses[slug(name)] == 1 and name.isascii()) for name in names]


def _case(folder: Path, name: str, *, unique: bool) -> Case:
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    promised = Path(name).suffix.lower() in _PROMISED
    spec = CaseFile(
        id=f"{FAMILY}/{slug(name)}" if unique else f"{FAMILY}/{slug(f'{digest}-{name}')}",
        title=f"{name.encode(errors='replace').decode()} gets a healthy answer",
        why="Some faults strike only certain pictures, so your own are the best test.",
        sources=("https://github.com/ggml-org/llama.cpp/issues/5637",),
        images={"a": ImageSpec(file=name)},
        steps=(
            Step(
                user=(Part(image="a"), "Describe this image in one sentence."),
                expect=Expect(outcome="answer" if promised else "answer-if-supported"),
            ),
        ),
    )
    # A case's files are found beside its own file, so this one is placed in the folder.
    return Case(
        spec.id, spec, "chat", script_of(spec), None, (CALIBRATION,), (), str(folder / "*"), 0
    )
