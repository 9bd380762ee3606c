"""Finds how many images a request may hold, and tries that many and one more."""

import re
from dataclasses import replace

from vlm_conform.catalog.model import Expect, Part, Script, Step
from vlm_conform.judge.phrases import means
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.hard_evidence import settled
from vlm_conform.vocabulary import Verdict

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
    # The error may name the count that was sent as well, and "one" in letters.
    named = map(int, _COUNT.findall(error or ""))
    limit = min((number for number in named if number < len(images)), default=1)
    bench.attempts[0].declined = None
    if not _send(bench, images[0], limit, Expect()).broke_off:
        # The wording may have misled us, so a request past the limit that works moves the limit.
        while limit + 1 < len(images):
            beyond = _send(bench, images[0], limit + 1, Expect(outcome="either"))
            if beyond.broke_off or _error(beyond):
                beyond.declined = None
                break
            limit += 1
    return settled(bench) or Conclusion(Verdict.PASS, notes=[f"The server's limit is {limit}."])


def _error(attempt: Attempt) -> str | None:
    return attempt.calls[0].exchange.reply.error


def _send(bench: Bench, image: Part, count: int, expect: Expect) -> Attempt:
    script = bench.case.script
    question = [part for part in script.steps[0].user or () if isinstance(part, str)]
    step = Step(user=(*[image] * count, *question), expect=expect)
    return bench.attempt(replace(bench.plan, script=Script(script.images, ((step,),))))
