"""What a case must satisfy beyond its schema. Each rule yields a place, a problem and a hint."""

import math
from collections.abc import Iterator
from pathlib import Path

from vlm_conform.catalog.image_rules import image_flaws, missing_file
from vlm_conform.catalog.images import VIDEO_FORMATS
from vlm_conform.catalog.model import OPENAI_DIALECTS, CaseFile, Part, Script, Step
from vlm_conform.text import suggestion

MAX_REQUESTS = 5000
MAX_TOGETHER = 256
MAX_TENSOR_VALUES = 10_000_000

Where = tuple[str | int, ...]
Problem = tuple[Where, str, str]

_PART_KINDS = ("image", "video", "embeds", "ask", "filler", "marker", "raw")


def problems(spec: CaseFile, folder: Path) -> Iterator[Problem]:
    for name, image in spec.images.items():
        for key, problem, hint in image_flaws(image, spec.images, folder):
            yield ("images", name, key), problem, hint
    sent = 0
    history: set[str] = set()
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
            place = (*where, "together", position)
            yield from _step_problems(member, place, spec, folder, sent)
            yield from _sight_problems(member, place, spec, set())
        # A step that follows one with `fresh` content does not know those images by name.
        history = history if step.follows else set()
        if not step.together:
            yield from _step_problems(step, where, spec, folder, sent)
            yield from _sight_problems(step, where, spec, set() if step.fresh else history)
        last = step.together[-1] if step.together else step
        history |= set() if last.fresh else _shown(last)
        width = sum(member.repeat for member in step.together) or 1
        sent += width * step.repeat
        if width > MAX_TOGETHER:
            yield where, f"sends more than the limit of {MAX_TOGETHER} requests together", ""
        if sent > MAX_REQUESTS:
            yield where, f"sends more than the limit of {MAX_REQUESTS} requests", ""


def url_clash(script: Script) -> str | None:
    """The later of two images behind one URL replaces the earlier, which is then never seen."""
    if not any(image.url for image in script.images.values()):
        return None
    holders: dict[str, str] = {}
    for steps in script.rounds:
        holders = holders if steps[0].follows else {}
        for name in sorted({name for step in steps for name in _shown(step)}):
            url = script.images[name].url
            if url and (first := holders.setdefault(url.path, name)) != name:
                return f"'{first}' and '{name}' are sent at once under the same URL"
    return None


def _shown(step: Step) -> set[str]:
    names = (step.read, *(part.image or part.video for part in step.parts()))
    return {name for name in names if name}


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
    if step.client == "openai" and not OPENAI_DIALECTS.issuperset(spec.dialects):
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
    for keys, number in (
        (("expect", "more_tokens_than"), expect.more_tokens_than),
        (("expect", "same_tokens_as"), expect.same_tokens_as),
        (("expect", "same_answer_as"), expect.same_answer_as),
        (("stop_at",), step.stop_at),
    ):
        if number and number > earlier:
            yield (*where, *keys), f"request {number} does not come before this step", ""
    for part in step.parts():
        yield from ((where, *problem) for problem in _part_problems(part, spec, folder))


def _sight_problems(
    step: Step, where: Where, spec: CaseFile, history: set[str]
) -> Iterator[Problem]:
    """No server may be asked to read what it was not shown."""
    expect, shown = step.expect, _shown(step)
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
        elif name in expect.reads and name not in shown | history:
            yield place, f"the step expects '{name}' to be read, and does not send it", ""


def _part_problems(part: Part, spec: CaseFile, folder: Path) -> Iterator[tuple[str, str]]:
    if sum(getattr(part, kind) is not None for kind in _PART_KINDS) != 1:
        yield f"a part is text, or has exactly one of: {', '.join(_PART_KINDS)}", ""
    clip = spec.images.get(part.video or "")
    if clip and not clip.file and clip.format not in VIDEO_FORMATS:
        yield f"'{part.video}' is not a clip", f"Give it a format: {', '.join(VIDEO_FORMATS)}."
    if (part.detail or part.uuid) and not (part.image or part.video):
        yield "'detail' and 'uuid' belong beside 'image' or 'video'", ""
    if part.embeds and part.embeds.file:
        yield from missing_file(folder, part.embeds.file)
    if part.embeds and math.prod(part.embeds.shape) > MAX_TENSOR_VALUES:
        yield f"the tensor is larger than the limit of {MAX_TENSOR_VALUES:,} values", ""
