"""The data file, and the matching of what real servers have said."""

import re
from pathlib import Path
from typing import get_args

import pytest

from vlm_conform.judge.assessment import Finding, Span
from vlm_conform.results.clues import clues_of
from vlm_conform.results.diagnosis import diagnose_the_rest, suspects
from vlm_conform.results.model import Answer, CaseResult, Diagnosis, ExchangeRecord
from vlm_conform.results.signatures import ExperimentName, known
from vlm_conform.vocabulary import Kind, Level, Verdict

SIGNATURES = known().signatures
MANUAL = (Path(__file__).parents[2] / "docs" / "diagnosis.md").read_text(encoding="utf-8")


def failure(kind, *log, case_id="own/case", **fields):
    return CaseResult(
        id=case_id,
        level=Level.REQUIRED,
        verdict=Verdict.FAIL,
        findings=[Finding(kind, "it went wrong")],
        log=list(log),
        **fields,
    )


def failed_exchange(role, **fields):
    return ExchangeRecord(
        role=role,
        attempt=1,
        request=1,
        ok=False,
        path="/v1/chat/completions",
        prompt="",
        expected="",
        started=0,
        seconds=0,
        **fields,
    )


def likely_causes(case, *sent):
    found = suspects(clues_of(case, case.exchanges, sent))
    return [suspect.signature.id for suspect in found if not suspect.guess]


def test_every_signature_is_whole_and_in_the_manual():
    assert len({signature.id for signature in SIGNATURES}) == len(SIGNATURES)
    for signature in SIGNATURES:
        assert re.fullmatch(r"https://github\.com/.+/(issues|pull)/\d+", signature.source)
        assert f"`{signature.id}`" in MANUAL
        for sign in signature.when:
            assert signature.experiment or not sign.guess, signature.id
            for pattern in sign.case + sign.message + sign.error + sign.answer + sign.sent:
                re.compile(pattern)


def test_every_experiment_has_a_signature():
    assert {one.experiment for one in SIGNATURES} - {None} == set(get_args(ExperimentName))


@pytest.mark.parametrize(
    ("kind", "line", "signature"),
    [
        (Kind.STALL, "failed to find free space in the KV cache, retrying", "kv-cache-stall"),
        (Kind.CRASH, "GGML_ASSERT(src.nx >= 2 && src.ny >= 2) failed", "tiny-image"),
        (Kind.CRASH, "attention requires n_ubatch >= n_tokens", "image-exceeds-micro-batch"),
        (Kind.HTTP_ERROR, "Expected a cached item for mm_hash='ab'", "media-cache-out-of-step"),
    ],
)
def test_a_log_line_names_the_cause(kind, line, signature):
    diagnose_the_rest([case := failure(kind, line)])

    assert (case.diagnosis.signature, case.diagnosis.confirmed) == (signature, False)


@pytest.mark.parametrize(
    ("line", "causes"),
    [
        ("Install torchcodec>=0.3.0 to load audio from this source.", ["video-decoder-missing"]),
        ("RuntimeError: Could not load libtorchcodec.", ["video-decoder-missing"]),
        ("No module named 'torchcodec'", ["video-decoder-missing"]),
        ('File "torchcodec/decoders/_audio_decoder.py", line 73', []),
        ("ValueError: The best audio stream is unknown", ["silent-clip"]),
    ],
)
def test_a_decoder_that_raises_is_not_called_missing(line, causes):
    assert likely_causes(failure(Kind.HTTP_ERROR, line), "video") == causes


@pytest.mark.parametrize(
    ("together", "cause"), [(True, "batch-derails-the-model"), (False, "image-derails-the-model")]
)
def test_soup_in_a_batch_is_not_put_down_to_the_picture(together, cause):
    soup = Answer(text="by of of their-ant", marks=[Span(0, 18, "soup")])
    sent = failed_exchange("case", together=together, answers=[soup])

    assert likely_causes(failure(Kind.GARBAGE, exchanges=[sent]), "image")[0] == cause


@pytest.mark.parametrize(
    ("pattern", "cause"), [("soup", "batch-derails-the-model"), ("flood", "batch-cross-talk")]
)
def test_garbage_in_a_batch_has_one_suspect_to_try_alone(pattern, cause):
    answer = Answer(text="by of of their-ant", marks=[Span(0, 18, pattern)])
    case = failure(
        Kind.GARBAGE, exchanges=[failed_exchange("case", together=True, answers=[answer])]
    )

    found = [suspect.signature for suspect in suspects(clues_of(case, case.exchanges))]

    assert [one.id for one in found if one.experiment == "one-at-a-time"] == [cause]


def test_an_unknown_crash_and_a_mere_guess_get_no_diagnosis():
    cases = [failure(Kind.CRASH, "Killed"), failure(Kind.HTTP_ERROR, "oops", case_id="cache/own")]

    diagnose_the_rest(cases)

    assert [case.diagnosis for case in cases] == [None, None]


def test_the_log_overturns_a_likely_cause_and_not_a_confirmed_one():
    def diagnosed(confirmed):
        earlier = Diagnosis(
            signature="stale-cache", cause="", remedy="", source="", confirmed=confirmed
        )
        return failure(Kind.STALL, "failed to decode the batch", diagnosis=earlier)

    diagnose_the_rest(cases := [diagnosed(False), diagnosed(True)])

    assert [case.diagnosis.signature for case in cases] == ["kv-cache-stall", "stale-cache"]


def test_the_log_does_not_revive_what_an_experiment_refuted():
    tried = failed_exchange("experiment")
    line = "Attempted to assign 1 x 9 = 9 image tokens to 0 placeholders"
    cases = [failure(Kind.HTTP_ERROR, line), failure(Kind.HTTP_ERROR, line, exchanges=[tried])]

    diagnose_the_rest(cases)

    assert cases[0].diagnosis.signature == "prefix-cache-breaks-images"
    assert cases[1].diagnosis is None
