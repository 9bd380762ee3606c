"""What a case must satisfy beyond its schema. Each rule yields a place, a problem and a hint."""

import math
from collections.abc import Iterator
from pathlib import Path

from vlm_conform.catalog.images import MAX_PIXELS, VIDEO_FORMATS, ImageSpec
from vlm_conform.catalog.model import CaseFile, Part, Step
from vlm_conform.text import suggestion

MAX_REQUESTS = 5000
MAX_TOGETHER = 256
MAX_TENSOR_VALUES = 10_000_000

Where = tuple[str | int, ...]
Problem = tuple[Where, str, str]

_PART_KINDS = ("image", "video", "embeds", "ask", "filler", "marker", "raw")
_MODES_OF_FORMAT = {
    "jpeg": {"rgb", "grey", "cmyk"},
    "webp": {"rgb", "alpha", "opaque-alpha"},
    "gif": {"rgb", "grey", "palette", "palette-trns"},
    "bmp": {"rgb", "grey", "palette", "1-bit"},
    "tiff": {"rgb", "grey", "palette", "1-bit", "16-bit", "cmyk", "alpha", "opaque-alpha"},
    **{video: {"rgb"} for video in VIDEO_FORMATS},
}


def problems(spec: CaseFile, folder: Path) -> Iterator[Problem]:
    for name, image in spec.images.items():
        for key, problem, hint in _image_problems(image, spec, folder):
            yield ("images", name, key), problem, hint
    sent = 0
    for index, step in enumerate(spec.steps):
        where: Where = ("steps", index)
        if step.together and step != Step(together=step.together, repeat=step.repeat):
            yield (
                where,
                "only 'repeat' may stand beside 'together'",
                "Move the other keys into its steps.",
            )
        for position, member in enumerate(step.together):
            if member.together or member.follows:
                yield (
                    (*where, "together", position),
                    "'together' cannot hold 'together' or 'follows'",
                    "",
                )
            yield from _step_problems(member, (*where, "together", position), spec, folder, sent)
        if not step.together:
            yield from _step_problems(step, where, spec, folder, sent)
        width = sum(member.repeat for member in step.together) or 1
        sent += width * step.repeat
        if width > MAX_TOGETHER:
            yield where, f"sends more than the limit of {MAX_TOGETHER} requests together", ""
        if sent > MAX_REQUESTS:
            yield where, f"sends more than the limit of {MAX_REQUESTS} requests", ""


def _image_problems(
    image: ImageSpec, spec: CaseFile, folder: Path
) -> Iterator[tuple[str, str, str]]:
    if not (image.card or image.fixture or image.file or image.like):
        yield "card", "an image needs 'card', 'fixture', 'file' or 'like'", "Try {card: number}."
    if image.file and (image.card or image.fixture or image.like):
        yield "file", "'file' cannot be combined with 'card', 'fixture' or 'like'", ""
    if image.file:
        yield from (("file", *missing) for missing in _missing_file(folder, image.file))
    if image.like:
        original = spec.images.get(image.like)
        if original is None:
            yield "like", f"no image is named '{image.like}'", suggestion(image.like, spec.images)
        elif not original.has_content or image.card:
            yield "like", "'like' stands in place of 'card', and names an image that has a card", ""
    if image.colour and image.card != "colour":
        yield "colour", "'colour' needs 'card: colour'", ""
    if math.prod(image.dimensions or (1,)) * (image.frames or 1) > MAX_PIXELS * (
        10 if image.frames else 1
    ):
        yield "size", f"is larger than the limit of {MAX_PIXELS:,} pixels", ""
    stored_as = image.format or "png"
    modes = _MODES_OF_FORMAT.get(stored_as)
    if (image.mode not in modes) if modes else (image.mode == "cmyk"):
        yield (
            "mode",
            f"{stored_as} cannot store the mode '{image.mode}'",
            "Choose another 'format'.",
        )
    if image.orientation and stored_as not in ("jpeg", "png", "webp", "tiff"):
        yield "orientation", f"{stored_as} cannot store an orientation", "Use 'format: jpeg'."
    if image.frames and stored_as in ("jpeg", "bmp"):
        yield "frames", f"{stored_as} cannot store frames", ""
    if image.file_size and stored_as not in ("png", "jpeg"):
        yield "file_size", "only PNG and JPEG can be padded", ""
    if image.disguise == "palette" and image.mode not in ("grey", "palette"):
        yield "disguise", "'disguise: palette' needs the mode grey or palette", ""


def _missing_file(folder: Path, name: str) -> Iterator[tuple[str, str]]:
    try:
        path = folder / name
        if not path.is_file():
            beside = [entry.name for entry in path.parent.glob("*")]
            yield (
                f"the file '{name}' does not exist beside the case file",
                suggestion(path.name, beside),
            )
    except (OSError, ValueError) as cause:
        yield f"the file '{name}' cannot be opened ({cause})", ""


def _step_problems(
    step: Step, where: Where, spec: CaseFile, folder: Path, earlier: int
) -> Iterator[Problem]:
    if step.read and (step.user is not None or step.expect.reads):
        yield (*where, "read"), "'read' stands in place of 'user' and 'expect.reads'", ""
    if not (step.read or step.turns()):
        yield where, "a step needs 'read', 'user', 'messages' or 'together'", ""
    if any(len(message.turns()) != 1 for message in step.messages):
        yield (*where, "messages"), "each message has exactly one role", "Start each with '- '."
    if step.follows and not earlier:
        yield (*where, "follows"), "the first step has no conversation to follow", ""
    if step.abandon_after and not step.stream:
        yield (*where, "abandon_after"), "'abandon_after' needs 'stream: true'", ""
    if step.client == "openai" and not set(spec.dialects) <= {"chat", "responses"}:
        yield (
            (*where, "client"),
            "the openai client speaks only the dialects chat and responses",
            "",
        )
    for key in step.options.keys() & {"stream", "messages"}:
        yield (*where, "options", key), f"'{key}' belongs beside 'options', not in it", ""
    expect = step.expect
    if expect.outcome == "refusal" and (step.read or expect.reads or expect.contains):
        yield (*where, "expect"), "a refusal has no answer to read", ""
    for number in (
        expect.more_tokens_than,
        expect.same_tokens_as,
        expect.same_answer_as,
        step.stop_at,
    ):
        if number and number > earlier:
            yield (*where, "expect"), f"request {number} does not come before this step", ""
    shown = {name for part in step.parts() for name in (part.image, part.video) if name}
    for part in step.parts():
        yield from ((where, *problem) for problem in _part_problems(part, spec, folder))
    asked = [step.read, *expect.reads, *(part.ask for part in step.parts())]
    for name in filter(None, [*asked, *shown]):
        place = (*where, "expect", "reads") if name in expect.reads and name not in shown else where
        image = spec.images.get(name)
        if image is None:
            yield place, f"no image is named '{name}'", suggestion(name, spec.images)
        elif name in asked and not (image.has_content or image.like):
            yield (
                place,
                f"'{name}' has no card to read",
                "For a file, use 'expect: {contains: TEXT}'.",
            )
        elif name in expect.reads and name not in shown and not step.follows:
            yield place, f"the step expects '{name}' to be read, and does not send it", ""


def _part_problems(part: Part, spec: CaseFile, folder: Path) -> Iterator[tuple[str, str]]:
    if sum(getattr(part, kind) is not None for kind in _PART_KINDS) != 1:
        yield f"a part is text, or has exactly one of: {', '.join(_PART_KINDS)}", ""
    clip = spec.images.get(part.video or "")
    if clip and not clip.file and clip.format not in VIDEO_FORMATS:
        yield f"'{part.video}' is not a clip", f"Give it a format: {', '.join(VIDEO_FORMATS)}."
    if part.embeds and part.embeds.file:
        yield from _missing_file(folder, part.embeds.file)
    if part.embeds and math.prod(part.embeds.shape) > MAX_TENSOR_VALUES:
        yield f"the tensor is larger than the limit of {MAX_TENSOR_VALUES:,} values", ""
