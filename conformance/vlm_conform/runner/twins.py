"""The control of a missed check: the same demand on the model, with nothing special for the
server."""

from dataclasses import replace
from functools import partial

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import Content, Expect, Part, Script, Step
from vlm_conform.catalog.script import plain_script
from vlm_conform.dialects.neutral import Media, Request, Turn
from vlm_conform.judge.assessment import Finding, Trial
from vlm_conform.judge.features import MIN_IMAGE_TOKENS
from vlm_conform.media.cards import squared
from vlm_conform.runner.attempt import Bench, Call, Plan
from vlm_conform.vocabulary import Kind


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
        plan = Plan(
            _plain(case.script, call, missed),
            role="control",
            retouch=partial(squared, stretch=stretch),
        )
        calls = bench.attempt(plan).calls
    if not calls or not calls[0].exchange.answered:
        return None
    return all(trial.hit for trial in calls[0].assessment.trials if trial.skill == missed.skill)


def _plain(script: Script, call: Call, missed: Trial) -> Script:
    if missed.skill == "reads":
        return plain_script(_look(script.images[missed.image]))
    names = [media.asset.name for media in call.request.media()]
    parts = call.step.user or ()
    text = [part for part in parts if isinstance(part, str)]
    asked = next((part.ask for part in parts if isinstance(part, Part) and part.ask), None)
    image = _look(script.images[asked or names[-1]]) if asked or names else ImageSpec(card="blank")
    caps = {name: cap for name, cap in call.step.options.items() if name.startswith("max_") and cap}
    user: Content = (Part(image="a"), *text, *([Part(ask="a")] if asked else []))
    return plain_script(
        image, Step(user=user, options=caps, expect=Expect(finish=call.step.expect.finish))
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


def never_reached_the_model(bench: Bench, call: Call, missed: Trial) -> Finding | None:
    """For tasks with no fair twin: does the prompt shrink when the missed image is left out?"""

    def tokens(plan: Plan, number: int = 1) -> int | None:
        calls = bench.attempt(plan).calls[number - 1 : number]
        return calls[0].exchange.reply.usage.prompt if calls else None

    with_image = call.exchange.reply.usage.prompt
    if not with_image:
        return None
    shortened = replace(bench.plan, script=up_to(bench.case.script, call), role="experiment")
    without = tokens(replace(shortened, tweak=partial(_without, missed.image)), call.number)
    if without is None or with_image - without >= MIN_IMAGE_TOKENS:
        return None
    plain = Plan(plain_script(ImageSpec(card="auto")), bench.case.dialect, "experiment")
    card, no_card = tokens(plain), tokens(replace(plain, tweak=partial(_without, "a")))
    if card is None or no_card is None or card - no_card < MIN_IMAGE_TOKENS:
        return None
    evidence = (
        f"{with_image} prompt tokens with the image and {without} without; a plain card "
        f"adds {card - no_card}."
    )
    return Finding(
        Kind.MISREAD, f"the image never reached the model: {missed.miss.message}", (evidence,)
    )


def _without(name: str, request: Request) -> Request:
    turns = (
        Turn(
            turn.role,
            tuple(p for p in turn.pieces if not (isinstance(p, Media) and p.asset.name == name)),
        )
        for turn in request.turns
    )
    return replace(request, turns=tuple(turns))
