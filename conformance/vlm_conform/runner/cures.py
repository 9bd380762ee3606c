"""Experiments: each takes a failing plan, and removes one supposed cause from it."""

import re
import secrets
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msgspec.structs import replace as changed

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import Expect, Part, Script, Step
from vlm_conform.catalog.script import plain_script
from vlm_conform.dialects.neutral import Media, Piece, Request, Turn
from vlm_conform.media.cards import CARD_SIZE
from vlm_conform.results.signatures import ExperimentName, known
from vlm_conform.runner.attempt import Bench, Call, Plan

# Roles as LLaVA and ChatML spell them: before the user's turn, after it, and the stop string.
_TEMPLATES = (
    ("USER: ", "\nASSISTANT:", "USER:"),
    ("<|im_start|>user\n", "<|im_end|>\n<|im_start|>assistant\n", "<|im_end|>"),
)


@dataclass(frozen=True)
class Cure:
    change: str
    """Completes "With ..."."""
    plan: Plan
    refutes: bool = True
    """If the fault survives this, the cause lies elsewhere."""
    long_shot: bool = False
    """One of many, so not worth a second try after a miss."""


@dataclass(frozen=True)
class Fault:
    bench: Bench
    plan: Plan
    """The case, up to the request that went wrong."""
    call: Call

    def with_images(self, change: Callable[[ImageSpec], ImageSpec]) -> Plan:
        script = self.plan.script
        images = {name: change(image) for name, image in script.images.items()}
        return replace(self.plan, script=Script(images, script.rounds))

    def with_steps(self, change: Callable[[Step], Step]) -> Plan:
        script = self.plan.script
        rounds = tuple(tuple(map(change, steps)) for steps in script.rounds)
        return replace(self.plan, script=Script(script.images, rounds))

    def tweaked(self, tweak: Callable[[Request], Request]) -> Plan:
        return replace(self.plan, tweak=tweak)


def cures(name: ExperimentName, fault: Fault) -> Iterator[Cure]:
    """Lazy, so that an experiment can see how its last cure went."""
    return (cure for cure in _EXPERIMENTS[name](fault) if cure.plan != fault.plan)


def novel_text() -> str:
    """Not from the seed, since a cache may remember an earlier run. No digits, which a model could
    take for the card's."""
    return f"Ticket {''.join(secrets.choice(string.ascii_lowercase) for _ in range(10))}.\n"


def led_by(text: str, request: Request) -> Request:
    first, *rest = request.turns
    return replace(request, turns=(Turn(first.role, (text, *first.pieces)), *rest))


def _each_piece(change: Callable[[Piece], tuple[Piece, ...]], request: Request) -> Request:
    turns = (
        Turn(turn.role, tuple(new for piece in turn.pieces for new in change(piece)))
        for turn in request.turns
    )
    return replace(request, turns=tuple(turns))


def _bypass_cache(fault: Fault) -> Iterator[Cure]:
    def bypassed(request: Request) -> Request:
        fields = {"cache_salt": secrets.token_hex(16), "cache_prompt": False}
        return led_by(novel_text(), replace(request, options={**request.options, **fields}))

    # The prompt only grows, so a cure cannot come from fitting the context better.
    yield Cure(
        "the cache bypassed (cache_salt, cache_prompt off, and new text ahead of a longer prompt)",
        fault.tweaked(bypassed),
    )
    if any(400 <= (call.exchange.status or 0) < 500 for call in fault.bench.attempts[-1].calls):
        # The server may refuse fields that it does not know.
        yield Cure(
            "the cache bypassed (new text ahead of a longer prompt)",
            fault.tweaked(lambda request: led_by(novel_text(), request)),
        )


def _type_placeholder(fault: Fault) -> Iterator[Cure]:
    def typed(token: str, piece: Piece) -> tuple[Piece, ...]:
        return (piece, token) if isinstance(piece, Media) else (piece,)

    error = fault.call.exchange.reply.error or ""
    live = fault.bench.line.connection.profile.marker
    tokens = [*known().placeholders, *([live] if live else [])]
    for token in sorted(tokens, key=lambda token: token not in error):
        plan = fault.tweaked(partial(_each_piece, partial(typed, token)))
        yield Cure(f"the placeholder {token} typed in the text", plan, long_shot=True)


def _remove_marker(fault: Fault) -> Iterator[Cure]:
    def unmarked(piece: Piece) -> tuple[Piece, ...]:
        if not isinstance(piece, str):
            return (piece,)
        return (re.sub(known().marker, "picture", piece, flags=re.I),)

    yield Cure("a plain word in place of the marker", fault.tweaked(partial(_each_piece, unmarked)))


def _apply_template(fault: Fault) -> Iterator[Cure]:
    plan = fault.with_steps(lambda step: changed(step, prompt="templated"))
    yield Cure("the chat template applied", plan)


def _type_template(fault: Fault) -> Iterator[Cure]:
    def typed(before: str, after: str, stop: str, request: Request) -> Request:
        *earlier, last = request.turns
        turns = (*earlier, Turn(last.role, (before, *last.pieces, after)))
        return replace(request, turns=turns, options={**request.options, "stop": [stop]})

    # A server may escape what we type, and the model may want another template: no refutation.
    for before, after, stop in _TEMPLATES:
        plan = fault.tweaked(partial(typed, before, after, stop))
        yield Cure(f"a template typed into the text ({before.strip()} ...)", plan, refutes=False)
    if fault.plan.dialect == "chat":
        plan = replace(fault.plan, dialect="completion")
        yield Cure("the template applied by the client, on /completion", plan, refutes=False)


def _reset(change: str, fault: Fault, **fields: Any) -> Iterator[Cure]:
    yield Cure(change, fault.with_images(lambda image: changed(image, **fields)))


def _plain_png(fault: Fault) -> Iterator[Cure]:
    def as_png(image: ImageSpec) -> ImageSpec:
        stored_as = "png" if image.file else None
        return changed(
            image, format=stored_as, mode="rgb", orientation=None, frames=None, mime=None
        )

    yield Cure("the same picture as a plain PNG", fault.with_images(as_png))


def _plain_picture(fault: Fault) -> Iterator[Cure]:
    def as_card(image: ImageSpec) -> ImageSpec:
        return ImageSpec(card=image.card or "blank", like=image.like, colour=image.colour)

    # A fault of the image path may strike every picture, so this one cannot clear it.
    yield Cure("a plain card in place of the picture", fault.with_images(as_card), refutes=False)
    unread = fault.with_steps(lambda step: changed(step, expect=Expect()))
    text_only = partial(_each_piece, lambda piece: () if isinstance(piece, Media) else (piece,))
    yield Cure("the picture left out", replace(unread, tweak=text_only))


def _other_pixels(fault: Fault) -> Iterator[Cure]:
    def redrawn(image: ImageSpec) -> ImageSpec:
        return changed(image, like=None) if image.disguise else image

    yield Cure("other pixel bytes in the second picture", fault.with_images(redrawn))


def _frames_alone(fault: Fault) -> Iterator[Cure]:
    def without_options(step: Step) -> Step:
        options = {key: value for key, value in step.options.items() if key.startswith("max_")}
        return changed(step, options=options)

    # The frames alone may be enough to set the fault off.
    plan = fault.with_steps(without_options)
    yield Cure("the same frames without the options", plan, refutes=False)
    step = Step(user=(Part(video="a"), Part(ask="a")), expect=Expect(reads=("a",)))
    clip = plain_script(ImageSpec(card="auto", format="mp4"), step)
    yield Cure("the frames sent as a video", replace(fault.plan, script=clip), refutes=False)


def _shorter_prompt(fault: Fault) -> Iterator[Cure]:
    request, brief = fault.call.request, fault.call.brief
    larger = any(max(media.asset.size) > max(CARD_SIZE) for media in request.media())
    if larger or brief.large_input or brief.image_count > 1:
        plan = replace(fault.plan, script=plain_script(ImageSpec(card="auto")))
        yield Cure("a short prompt and one small picture", plan)


def _one_at_a_time(fault: Fault) -> Iterator[Cure]:
    script = fault.plan.script
    rounds = tuple((step,) for step in script.steps)
    yield Cure(
        "the requests sent one at a time", replace(fault.plan, script=Script(script.images, rounds))
    )


def _older_cap_field(fault: Fault) -> Iterator[Cure]:
    def renamed(step: Step) -> Step:
        options = dict(step.options)
        if cap := options.pop("max_completion_tokens", None):
            options["max_tokens"] = cap
        return changed(step, options=options)

    yield Cure("the same cap given as max_tokens", fault.with_steps(renamed))


def _current_image_field(fault: Fault) -> Iterator[Cure]:
    plan = replace(fault.plan, dialect="completion")
    yield Cure("the picture in prompt.multimodal_data", plan)


_EXPERIMENTS: dict[ExperimentName, Callable[[Fault], Iterator[Cure]]] = {
    "bypass-cache": _bypass_cache,
    "type-placeholder": _type_placeholder,
    "remove-marker": _remove_marker,
    "apply-template": _apply_template,
    "type-template": _type_template,
    "correct-mime": partial(_reset, "the MIME type corrected", mime=None),
    "plain-png": _plain_png,
    "plain-picture": _plain_picture,
    "plain-base64": partial(_reset, "padded base64 on one line", base64="plain"),
    "inline-images": partial(_reset, "the pictures sent inline", url=None),
    "other-pixels": _other_pixels,
    "frames-alone": _frames_alone,
    "shorter-prompt": _shorter_prompt,
    "one-at-a-time": _one_at_a_time,
    "older-cap-field": _older_cap_field,
    "current-image-field": _current_image_field,
}
