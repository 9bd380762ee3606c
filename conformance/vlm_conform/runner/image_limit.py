"""Finds how many images a request may hold, and tries that many and one more."""

import re
from dataclasses import replace

from vlm_conform.catalog.model import Expect, Part, Script, Step
from vlm_conform.judge.phrases import means
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.examination import settled
from vlm_conform.vocabulary import Verdict


def find_image_limit(bench: Bench) -> Conclusion:
    """The case's one step sends as many images as we are willing to pay for."""
    (step,) = bench.case.script.steps
    images = [part for part in step.parts() if part.image]
    error = bench.attempt().calls[0].exchange.reply.error
    if not means(error, "image-limit"):
        note = (
            f"The server takes {len(images)} images in one request; its limit, if any, is higher."
        )
        return settled(bench) or Conclusion(Verdict.PASS, notes=[note])
    # The error may name the count that was sent as well, and "one" in letters.
    named = [int(number) for number in re.findall(r"\b[1-9]\d{0,3}\b", error or "")]
    limit = min((number for number in named if number < len(images)), default=1)
    bench.attempts[0].declined = None
    at_limit = _send(bench, images[0], limit, Expect())
    if not at_limit.broke_off:
        _send(bench, images[0], limit + 1, Expect(outcome="refusal"))
    return settled(bench) or Conclusion(Verdict.PASS, notes=[f"The server's limit is {limit}."])


def _send(bench: Bench, image: Part, count: int, expect: Expect) -> Attempt:
    script = bench.case.script
    question = [part for part in script.steps[0].user or () if isinstance(part, str)]
    step = Step(user=(*[image] * count, *question), expect=expect)
    return bench.attempt(replace(bench.plan, script=Script(script.images, ((step,),))))
