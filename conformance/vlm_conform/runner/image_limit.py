"""Finds how many images a request may hold, and tries that many and one more."""

import re
from dataclasses import replace

from vlm_conform.catalog.model import Expect, Part, Script, Step
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.phrases import means
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.hard_evidence import settled
from vlm_conform.vocabulary import Kind, Verdict

# A number that stands alone, and is no part of a model's name or a version.
_COUNT = re.compile(r"(?<![\w./-])[1-9]\d{0,3}(?![\w/-]|\.\d)")


def find_image_limit(bench: Bench) -> Conclusion:
    """The case's one step sends as many images as we are willing to pay for."""
    (step,) = bench.case.script.steps
    images = [part for part in step.parts() if part.image]
    error = _error(bench.attempt())
    if not means(error, "image-limit"):
        note = f"The server accepts {len(images)} images in one request, and may accept more."
        return settled(bench) or Conclusion(Verdict.PASS, notes=[note])
    limit = _stated_limit(error, len(images))
    bench.attempts[0].declined = None
    at_limit = _send(bench, images[0], limit, Expect())
    if at_limit.declined and _error(at_limit) == error and f"{limit} image" in str(error):
        message = f"the server's own limit of {limit} images is refused: {at_limit.declined}"
        return Conclusion(Verdict.FAIL, findings=[Finding(Kind.HTTP_ERROR, message)])
    if not at_limit.broke_off:
        # The wording may have misled us, so a request past the limit that works moves the limit.
        while limit + 1 < len(images):
            beyond = _send(bench, images[0], limit + 1, Expect(outcome="either"))
            if beyond.broke_off or _error(beyond):
                beyond.declined = None
                break
            limit += 1
    return settled(bench) or Conclusion(Verdict.PASS, notes=[f"The server's limit is {limit}."])


def _stated_limit(error: str | None, sent: int) -> int:
    """The error may name the count that was sent as well, and "one" in letters."""
    named = map(int, _COUNT.findall(error or ""))
    return min((number for number in named if number < sent), default=1)


def _error(attempt: Attempt) -> str | None:
    return attempt.calls[0].exchange.reply.error


def _send(bench: Bench, image: Part, count: int, expect: Expect) -> Attempt:
    script = bench.case.script
    question = [part for part in script.steps[0].user or () if isinstance(part, str)]
    step = Step(user=(*[image] * count, *question), expect=expect)
    return bench.attempt(replace(bench.plan, script=Script(script.images, ((step,),))))
