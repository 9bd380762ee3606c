"""For a task with no fair twin: other ways to prove that the image never reached the model."""

import re
from dataclasses import replace
from functools import partial

from msgspec.structs import replace as replace_struct
from PIL import Image

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import Script
from vlm_conform.catalog.script import plain_script
from vlm_conform.dialects.neutral import Media, Request, Turn
from vlm_conform.judge.assessment import Finding, Trial
from vlm_conform.judge.features import MIN_IMAGE_TOKENS
from vlm_conform.judge.statistics import Tally, is_significant
from vlm_conform.media.cards import CARD_SIZE
from vlm_conform.media.content import QUESTIONS
from vlm_conform.runner.attempt import Bench, Call, Plan
from vlm_conform.runner.twins import up_to
from vlm_conform.vocabulary import Kind

# A blind model guesses one colour in four, which takes about 20 tries to tell from sight.
_MAX_COLOUR_TRIES = 32
_COLOURS_THAT_SHOW_SIGHT = 3
# An encoder of variable size may spend a single token on a picture with a side under this.
_TINY_SIDE = 112
_GREY = re.compile(r"\bgr[ae]y", re.IGNORECASE)


def never_reached_the_model(
    bench: Bench, call: Call, missed: Trial, comparisons: int
) -> Finding | None:
    evidence = _by_token_count(bench, call, missed) or _by_colour(bench, call, missed, comparisons)
    message = f"the image never reached the model: {missed.miss.message}"
    return Finding(Kind.MISREAD, message, (evidence,)) if evidence else None


def colours_turned_grey(bench: Bench, call: Call, missed: Trial) -> Finding | None:
    """The twin is grey too. But a model that tells black from white would not call red grey."""
    content = call.brief.reads.get(missed.image)
    if not content or content.kind != "colour":
        return None
    tries = (one for one in bench.calls("case", "control") if one.number == call.number)
    if not all(_GREY.search(one.exchange.reply.text) for one in tries):
        return None
    plain = Plan(plain_script(ImageSpec(card="colour")), role="experiment")
    for shade, other in (("black", "white"), ("white", "black")):
        sent = _send(bench, replace(plain, retouch=partial(_painted, shade)))
        answer = sent.exchange.reply.text.lower() if sent else ""
        if shade not in answer or other in answer or _GREY.search(answer):
            return None
    evidence = "Every coloured card was called grey, while black and white were named."
    return Finding(Kind.MISREAD, f"the colours are lost: {missed.miss.message}", (evidence,))


def _painted(shade: str, picture: Image.Image) -> Image.Image:
    return Image.new("RGB", picture.size, shade)


def _send(bench: Bench, plan: Plan, number: int = 1) -> Call | None:
    calls = bench.attempt(plan).calls[number - 1 : number]
    return calls[0] if calls and calls[0].exchange.answered else None


def _by_token_count(bench: Bench, call: Call, missed: Trial) -> str | None:
    """Does the prompt change when the image is left out?"""

    def tokens(plan: Plan, number: int = 1) -> int | None:
        sent = _send(bench, plan, number)
        return sent.exchange.reply.usage.prompt if sent else None

    with_image = call.exchange.reply.usage.prompt
    if not with_image:
        return None
    shortened = replace(bench.plan, script=up_to(bench.case.script, call), role="experiment")
    without = tokens(replace(shortened, tweak=partial(_without, missed.image)), call.number)
    # Where images share a budget of tiles, one image fewer may cost more.
    least = 1 if _is_tiny(bench, missed) else MIN_IMAGE_TOKENS
    if without is None or abs(with_image - without) >= least:
        return None
    plain = Plan(plain_script(ImageSpec(card="auto")), bench.case.dialect, "experiment")
    card, no_card = tokens(plain), tokens(replace(plain, tweak=partial(_without, "a")))
    if card is None or no_card is None or card - no_card < MIN_IMAGE_TOKENS:
        return None
    return (
        f"{with_image} prompt tokens with the image and {without} without; "
        f"a plain card adds {card - no_card}."
    )


def _is_tiny(bench: Bench, missed: Trial) -> bool:
    return min(bench.case.script.images[missed.image].dimensions or CARD_SIZE) < _TINY_SIDE


def _without(name: str, request: Request) -> Request:
    def keeps(piece: object) -> bool:
        return not (isinstance(piece, Media) and piece.asset.name == name)

    turns = (Turn(turn.role, tuple(filter(keeps, turn.pieces))) for turn in request.turns)
    return replace(request, turns=tuple(turns))


def _by_colour(bench: Bench, call: Call, missed: Trial, comparisons: int) -> str | None:
    """A model too weak to read a card in this request can still see that it is all red."""
    alone = {media.asset.name for media in call.request.media()} == {missed.image}
    # A sound server may pad a tiny picture, which changes its colour.
    if not alone or call.step.options or call.step.follows or _is_tiny(bench, missed):
        return None
    spec = bench.case.script.images[missed.image]
    coloured = {missed.image: replace_struct(spec, card="colour", fixture=None, like=None)}
    script = Script(coloured, ((call.step,),))
    in_place = replace(bench.plan, script=script, role="experiment", tweak=_asking_the_colour)
    plain = Plan(plain_script(ImageSpec(card="colour")), role="experiment")
    case, twin = Tally(), Tally()
    while case.tries < _MAX_COLOUR_TRIES and twin.misses < _COLOURS_THAT_SHOW_SIGHT:
        if (sent := _send(bench, in_place)) is None:
            return None
        case.add(sent.assessment.clean)
        if case.hits >= _COLOURS_THAT_SHOW_SIGHT and case.miss_rate <= 1 / 3:
            return None
        while case.misses > 1 and twin.tries < case.tries:
            twin.add(bool((sent := _send(bench, plain)) and sent.assessment.clean))
        if is_significant(case, twin, comparisons):
            return (
                f"Even a plain colour in its place was missed {case.misses} of {case.tries} times, "
                f"and {twin.misses} of {twin.tries} times in a plain request."
            )
    return None


def _asking_the_colour(request: Request) -> Request:
    *earlier, last = request.turns
    pieces = list(last.pieces)
    texts = [position for position, piece in enumerate(pieces) if isinstance(piece, str)]
    for position in texts[-1:]:
        pieces[position] = QUESTIONS["colour"]
    return replace(request, turns=(*earlier, Turn(last.role, tuple(pieces))))
