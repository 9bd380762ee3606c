"""The control of a missed check: the same demand on the model, with nothing special for the
server."""

from dataclasses import replace
from functools import partial

from PIL import Image

from vlm_conform.catalog.images import VIDEO_FORMATS, ImageSpec
from vlm_conform.catalog.model import Content, Expect, Part, Script, Step
from vlm_conform.catalog.script import plain_script
from vlm_conform.judge.assessment import Trial
from vlm_conform.media.cards import squared, with_text_centred
from vlm_conform.media.encoding import encode
from vlm_conform.media.viewing import as_seen, open_image
from vlm_conform.runner.attempt import Bench, Call, Plan


def up_to(script: Script, call: Call) -> Script:
    return Script(script.images, script.rounds[: call.round + 1])


def try_twin(bench: Bench, call: Call, missed: Trial) -> bool | None:
    """Whether the twin passes that check on fresh content; None if it got no answer."""
    case = bench.case
    if case.twin:
        attempt = bench.attempt(replace(bench.plan, script=up_to(case.twin, call), role="control"))
        calls = attempt.calls[call.number - 1 : call.number]
    else:
        # A model may cope with letterboxing and not with stretching, so the twin takes turns.
        stretch = len(bench.made("control")) % 2 == 1
        # A server that crops every picture spoils a twin with its card at the same edge.
        centred = missed.skill == "reads" and not missed.seen
        retouch = partial(_as_delivered, case.script.images.get(missed.image), stretch, centred)
        plan = Plan(_plain(case.script, call, missed), role="control", retouch=retouch)
        calls = bench.attempt(plan).calls
    if not calls or not calls[0].exchange.answered:
        return None
    assessment = calls[0].assessment
    hits = [trial.hit for trial in assessment.trials if trial.skill == missed.skill]
    # Thinking that uses up the budget leaves the check unmade, which is no hit.
    return None if assessment.doubt and not hits else all(hits)


def _as_delivered(
    stored: ImageSpec | None, stretch: bool, centred: bool, picture: Image.Image
) -> Image.Image:
    """The pixels that a sound server gives the model, with whatever their format has cost them."""
    if centred and stored and stored.at != "centre" and not stored.fixture:
        picture = with_text_centred(picture)
    if stored and stored.format not in VIDEO_FORMATS:
        decoded = open_image(encode(picture, stored))
        picture = (as_seen(decoded) if decoded else None) or picture
    return squared(picture, stretch=stretch)


def _plain(script: Script, call: Call, missed: Trial) -> Script:
    if missed.skill == "reads":
        return plain_script(_look(script.images[missed.image]))
    names = [media.asset.name for media in call.request.media()]
    parts = call.step.user or ()
    text = [part for part in parts if isinstance(part, str)]
    asked = next((part.ask for part in parts if isinstance(part, Part) and part.ask), None)
    image = _look(script.images[asked or names[-1]]) if asked or names else ImageSpec(card="blank")
    caps = {name: cap for name, cap in call.step.options.items() if name.startswith("max_")}
    user: Content = (Part(image="a"), *text, *([Part(ask="a")] if asked else []))
    return plain_script(
        image,
        Step(
            user=user,
            options=caps,
            stream=call.step.stream,
            expect=Expect(finish=call.step.expect.finish),
        ),
    )


def _look(image: ImageSpec) -> ImageSpec:
    """What a viewer sees, without how it is stored or sent."""
    return ImageSpec(
        card=image.card,
        fixture=image.fixture,
        file=image.file,
        size=image.size,
        at=image.at,
        text_height=image.text_height,
        colour=image.colour,
    )
