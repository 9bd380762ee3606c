"""Spells out a case's shorthands: `read`, `like`, `repeat` and `fresh`."""

from pathlib import Path

from msgspec.structs import replace

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import (
    Case,
    CaseFile,
    Content,
    DialectName,
    Message,
    Part,
    Script,
    Step,
)


def script_of(spec: CaseFile) -> Script:
    images = {
        name: replace(image, card=spec.images[image.like].card) if image.like else image
        for name, image in spec.images.items()
    }
    rounds: list[tuple[Step, ...]] = []
    for step in spec.steps:
        if step.together:
            for _ in range(step.repeat):
                rounds.append(
                    tuple(copy for member in step.together for copy in _repeats(member, images))
                )
        else:
            rounds += [(copy,) for copy in _repeats(step, images)]
    return Script(images, tuple(rounds))


def case_of(
    spec: CaseFile,
    folder: Path = Path(),
    dialect: DialectName = "chat",
    needs: tuple[str, ...] = (),
) -> Case:
    """A case that was built in memory. Its image files are in `folder`."""
    # A case's files are found beside its own file, so it is given a place in that folder.
    return Case(spec.id, spec, dialect, script_of(spec), None, needs, (), str(folder / "*"), 0)


def plain_script(image: ImageSpec, step: Step | None = None) -> Script:
    """One request that shows one image, named `a`. By default it asks what the card says."""
    return Script({"a": image}, ((_spelt_out(step or Step(read="a")),),))


def _spelt_out(step: Step) -> Step:
    if step.read is None:
        return step
    return replace(
        step,
        read=None,
        user=(Part(image=step.read), Part(ask=step.read)),
        expect=replace(step.expect, reads=(step.read,)),
    )


def _repeats(step: Step, images: dict[str, ImageSpec]) -> list[Step]:
    single = _spelt_out(replace(step, repeat=1, fresh=False))
    if not step.fresh:
        return [single] * step.repeat
    return [_with_new_images(single, images) for _ in range(step.repeat)]


def _with_new_images(step: Step, images: dict[str, ImageSpec]) -> Step:
    """Content follows an image's name, so a copy under a new name shows something new."""
    suffix = f"#{len(images)}"

    def renamed(name: str | None) -> str | None:
        if name is None:
            return None
        images[name + suffix] = replace(images[name], like=renamed(images[name].like))
        return name + suffix

    def content(parts: Content | None) -> Content | None:
        return parts and tuple(
            part
            if isinstance(part, str)
            else replace(
                part, image=renamed(part.image), video=renamed(part.video), ask=renamed(part.ask)
            )
            for part in parts
        )

    return replace(
        step,
        system=content(step.system),
        user=content(step.user),
        messages=tuple(
            Message(**{role: content(parts) for role, parts in message.turns()})
            for message in step.messages
        ),
        expect=replace(step.expect, reads=tuple(name + suffix for name in step.expect.reads)),
    )
