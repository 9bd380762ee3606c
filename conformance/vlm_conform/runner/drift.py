"""The cases that measure. They fail only on a standing check; a diff or baseline compares them."""

from dataclasses import replace

from msgspec.structs import replace as replace_struct

from vlm_conform.catalog.model import Script
from vlm_conform.dialects.base import MAX_INTEGER
from vlm_conform.results.acuity import Acuity
from vlm_conform.results.drift import height_measurements, token_measurement
from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.hard_evidence import settled
from vlm_conform.vocabulary import Verdict

# Enough to place the limit within about a sixth of itself, and under a minute on a CPU.
_EYE_CHART_CARDS = 14
# One hit may be a guessed word.
_HITS_FOR_A_MEASUREMENT = 2


def read_eye_chart(bench: Bench) -> Conclusion:
    abilities, acuity = bench.line.abilities, Acuity()
    if abilities.auto in abilities.illegible:
        return Conclusion(Verdict.INCONCLUSIVE, "the model reads no text, even on a plain card")
    read: list[int] = []
    missed: list[int] = []
    for _ in range(_EYE_CHART_CARDS):
        height = acuity.next_height()
        script = _chart_line(bench.case.script, height, legible=any(h < height for h in read))
        attempt = bench.attempt(replace(bench.plan, script=script))
        if conclusion := settled(bench):
            return conclusion
        if attempt.doubt:
            continue
        trials = [trial for call in attempt.calls for trial in call.assessment.trials]
        hit = any(trial.hit for trial in trials if trial.skill == "reads")
        acuity.observe(height, read=hit)
        (read if hit else missed).append(height)
    notes = [f"Text heights read: {_listed(read)}. Missed: {_listed(missed)}."]
    if len(read) < _HITS_FOR_A_MEASUREMENT:
        reason = f"the model read {len(read)} of {_EYE_CHART_CARDS} cards, too few to measure"
        return Conclusion(Verdict.INCONCLUSIVE, reason, notes=notes)
    measurements = height_measurements(abilities.auto, *acuity.estimate())
    return Conclusion(Verdict.PASS, notes=notes, measurements=measurements)


def count_image_tokens(bench: Bench) -> Conclusion:
    attempt = bench.attempt()
    if conclusion := settled(bench):
        return conclusion
    measurements: dict[str, float] = {}
    for call in attempt.calls:
        tokens = call.exchange.reply.usage.prompt
        if not tokens or not 0 < tokens < MAX_INTEGER:
            return Conclusion(Verdict.UNSUPPORTED, "the server reports no count of prompt tokens")
        for media in call.request.media():
            measurements |= token_measurement(media.asset.size, tokens)
    return Conclusion(Verdict.PASS, measurements=measurements)


def _chart_line(script: Script, height: int, *, legible: bool) -> Script:
    """A model may babble over a smudge, so garbage counts only above a height that it has read."""
    step = script.steps[0]
    expect = step.expect if legible else replace_struct(step.expect, garbage="diagnose")
    images = {
        name: replace_struct(image, text_height=height) for name, image in script.images.items()
    }
    return Script(images, ((replace_struct(step, expect=expect),),))


def _listed(heights: list[int]) -> str:
    return f"{', '.join(map(str, sorted(heights)))} px" if heights else "none"
