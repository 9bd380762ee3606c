"""What the user's failing pictures have in common."""

from collections.abc import Callable, Sequence

from vlm_conform.catalog.user_images import FAMILY
from vlm_conform.results.model import CaseResult, ImageRecord
from vlm_conform.text import counted, excerpt
from vlm_conform.vocabulary import Verdict

_NAMED_IMAGES = 20
_TRAITS: dict[str, Callable[[ImageRecord], str]] = {
    "format": lambda image: image.mime.partition("/")[2].upper(),
    "mode": lambda image: image.mode or "unreadable",
    "shape": lambda image: (
        "square"
        if image.width == image.height
        else "landscape"
        if image.width > image.height
        else "portrait"
    ),
    "size": lambda image: f"{image.width}x{image.height}",
}
_MEASURES: dict[str, Callable[[ImageRecord], float]] = {
    "longer side in pixels": lambda image: max(image.width, image.height),
    "shorter side in pixels": lambda image: min(image.width, image.height),
    "ratio of sides": lambda image: (
        max(image.width, image.height) / max(1, min(image.width, image.height))
    ),
    "file size in kB": lambda image: image.bytes / 1000,
}


def describe_failing_images(cases: Sequence[CaseResult]) -> str | None:
    sent = [
        case
        for case in cases
        if case.family == FAMILY and case.exchanges and case.exchanges[0].images
    ]
    failing = [case.exchanges[0].images[0] for case in sent if case.verdict is Verdict.FAIL]
    passing = [case.exchanges[0].images[0] for case in sent if case.verdict is Verdict.PASS]
    if not failing:
        return None
    shared = [
        f"{name} {trait(failing[0])}"
        for name, trait in _TRAITS.items()
        if len({*map(trait, failing)}) == 1 and trait(failing[0]) not in map(trait, passing)
    ]
    for name, measure in _MEASURES.items() if passing else ():
        low, high = min(map(measure, failing)), max(map(measure, failing))
        if low > max(map(measure, passing)):
            shared.append(f"{name} of {round(low, 1):,.10g} or more")
        elif high < min(map(measure, passing)):
            shared.append(f"{name} of {round(high, 1):,.10g} or less")
    names = ", ".join(excerpt(image.name, 80) for image in failing[:_NAMED_IMAGES])
    more = f" and {len(failing) - _NAMED_IMAGES} more" if len(failing) > _NAMED_IMAGES else ""
    listing = f"{len(failing)} of your {counted(len(sent), 'image')} failed: {names}{more}."
    if not shared:
        return f"{listing} No size, shape, mode or format sets them apart."
    return (
        f"{listing} They share{', unlike those that passed' if passing else ''}: "
        f"{'; '.join(shared)}."
    )
