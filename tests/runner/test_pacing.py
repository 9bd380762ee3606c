"""A server that has slowed down as a whole is given longer, within a bound."""

import itertools
import time

from vlm_conform.dialects.neutral import Request, Turn
from vlm_conform.runner import pacing
from vlm_conform.runner.facts import Abilities
from vlm_conform.vocabulary import Verdict

ABILITIES = Abilities(request_seconds=1.0)


def request(cap=16):
    return Request("model", (Turn("user", ("Hi",)),), {"max_tokens": cap})


def expected_seconds(*recent, cap=16):
    tempo = pacing.Tempo()
    for seconds in recent:
        tempo.note(request(cap), seconds, ABILITIES)
    return tempo.applied_to(ABILITIES).request_seconds


def test_a_slow_answer_is_remembered_for_a_few_requests():
    assert expected_seconds(5, 1, 1) == 5
    assert expected_seconds(5, 1, 1, 1) == 1


def test_the_expectation_never_shrinks_and_grows_only_so_far():
    assert expected_seconds(0.1) == 1
    assert expected_seconds(1000) == 8


def test_a_long_answer_is_no_slowdown():
    assert expected_seconds(5, cap=1024) == 1


def test_a_run_gives_a_slowed_server_longer(gateway, conform, monkeypatch):
    allowed, count = [], itertools.count()

    def time_limits(request, company, abilities, *others, **options):
        allowed.append(abilities.request_seconds)
        return pacing.time_limits(request, company, abilities, *others, **options)

    def slow_after_calibration(request, forward):
        if b"image_url" in request.body and next(count) == 3:
            time.sleep(2 * allowed[-1])

    monkeypatch.setattr("vlm_conform.runner.line.time_limits", time_limits)
    results = conform(gateway(slow_after_calibration), keyword="format/bmp or format/tiff")
    assert {case.verdict for case in results.cases} == {Verdict.PASS}
    assert allowed[4] > allowed[3]
