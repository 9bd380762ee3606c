"""The control of a missed check: the same demand on the model, with nothing special for the
server."""

from dataclasses import replace
from functools import partial

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import Content, Expect, Part, Script, Step
from vlm_conform.catalog.script import plain_script
from vlm_conform.judge.assessment import Trial
from vlm_conform.media.cards import squared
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
