"""The server is blamed for its own faults, and never for the model's."""

import itertools
import json
import re

import pytest

from vlm_conform.vocabulary import Kind, Verdict
from wire.raw_server import JSON, reply


def by_id(results):
    return {case.id: case for case in results.cases}


def kinds(case):
    return {finding.kind for finding in case.findings}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_weak_model_passes_the_smoke_gate(simulator, conform, seed):
    results = conform(simulator(misread_rate=0.2, seed=seed).url, suite="smoke", seed=seed)
    assert results.gate.exit_code == 0
    assert results.count(Verdict.FAIL) == 0
    assert results.count(Verdict.PASS) >= 0.8 * len(results.cases)


def test_a_fault_is_proved_behind_a_weak_model(simulator, conform):
    results = conform(simulator("exif-ignored", misread_rate=0.2).url, keyword="exif-180")
    (case,) = results.cases
    assert kinds(case) == {Kind.MISREAD}
    assert case.rate.failed == case.rate.tries
    assert case.control.failed < case.control.tries / 2
    assert {exchange.role for exchange in case.exchanges} >= {"case", "control"}


def test_a_task_beyond_the_model_is_inconclusive(simulator, conform, tmp_path):
    (tmp_path / "both.yaml").write_text(
        "id: mine/both\n"
        "vary: {gap: {space: ' '}}\n"
        "twin: {gap: '  '}\n"
        "images: {a: {card: number}, b: {card: number}}\n"
        "steps: [{user: [{image: a}, '${gap}', {image: b}, {ask: a}], expect: {reads: [a, b]}}]\n"
    )
    results = conform(simulator(misread_rate=0.01).url, cases=[tmp_path / "both.yaml"])
    assert [case.verdict for case in results.cases] == [Verdict.INCONCLUSIVE]
    assert results.gate.exit_code == 3


def test_a_healthy_case_costs_one_request(simulator, conform):
    (case,) = conform(simulator().url, keyword="exif-180").cases
    assert (case.verdict, case.requests) == (Verdict.PASS, 1)


def test_a_blind_server_is_one_failure_and_blocks_the_rest(simulator, conform):
    results = conform(simulator("blind").url, suite="smoke")
    calibration, *rest = results.cases
    assert results.gate.exit_code == 1
    assert kinds(calibration) == {Kind.MISREAD}
    assert {(case.verdict, case.blocked_by) for case in rest} == {(Verdict.BLOCKED, calibration.id)}


def test_failed_calibration_is_reported_even_if_it_was_not_selected(simulator, conform):
    results = conform(simulator("blind").url, keyword="format/webp-lossless")
    assert results.gate.exit_code == 1
    assert by_id(results)["calibration/plain-card"].verdict is Verdict.FAIL


def test_a_text_only_model_is_named_as_the_cause(simulator, conform):
    results = conform(simulator(text_only=True).url, suite="smoke")
    assert results.gate.exit_code == 1
    assert "the model takes no images" in results.cases[0].findings[0].message


def test_an_occasional_stale_answer_is_never_erased_by_a_retry(simulator, conform):
    results = conform(simulator("stale-cache:0.2", seed=1).url, keyword="geometry and not phone")
    stale = [case for case in results.cases if Kind.WRONG_IMAGE in kinds(case)]
    assert results.gate.exit_code == 1
    assert all(case.gates for case in stale)
    assert any(case.flaky and 0 < case.rate.failed < case.rate.tries for case in stale)
    assert "calibration/plain-card, request" in stale[0].findings[0].message


def test_an_occasionally_dropped_image_is_proved_by_its_token_count(simulator, conform):
    results = conform(simulator("blind:0.2").url, suite="full", keyword="repeat-40-times")
    case = by_id(results)["cache/repeat-40-times"]
    assert "the image was dropped" in case.findings[0].message


def test_a_task_with_no_fair_twin_is_judged_by_token_counts(simulator, conform):
    results = conform(simulator("history-images-dropped").url, keyword="earlier-turn and messages")
    (case,) = results.cases
    assert "never reached the model" in case.findings[0].message


@pytest.mark.parametrize("thinking", ["field", "tags"])
def test_a_thinking_model_gets_room_to_answer(simulator, conform, thinking):
    results = conform(simulator(thinking=thinking).url, keyword="generation or template or load")
    assert results.gate.exit_code == 0
    assert [case.id for case in results.cases if case.findings] == []


def test_a_bare_prompts_garbage_is_shown_and_never_gates(simulator, conform):
    results = conform(simulator("bare-prompt-flood").url, suite="smoke", strict=True)
    case = by_id(results)["template/bare-prompt[completion]"]
    assert (case.verdict, kinds(case)) == (Verdict.INCONCLUSIVE, {Kind.GARBAGE})
    assert results.gate.exit_code == 0


@pytest.mark.parametrize(("caching", "code"), [(True, 0), (False, 1)])
def test_expect_cache_gates_on_the_evidence_of_a_hit(simulator, conform, caching, code):
    server = simulator(prefix_cache=caching)
    results = conform(server.url, suite="smoke", keyword="cache/", expect_cache=True)
    assert results.gate.exit_code == code
    assert by_id(results)["cache/repeat"].cache.active is caching


def test_a_limit_on_images_is_found_and_tried_from_both_sides(simulator, conform):
    (case,) = conform(simulator(image_limit=3).url, keyword="multi-image/limit").cases
    assert (case.verdict, case.requests) == (Verdict.PASS, 3)
    assert case.notes == ["The server's limit is 3."]


def test_without_token_counts_a_lost_image_is_proved_by_a_plain_colour(simulator, conform):
    server = simulator("history-images-dropped", "usage-omits-image")
    (case,) = conform(server.url, keyword="earlier-turn and messages").cases
    assert case.verdict is Verdict.FAIL
    assert "Even a plain colour" in case.findings[0].evidence[0]


def test_a_repeat_is_compared_with_the_equal_request_before_it(simulator, conform):
    server = simulator("cache-hit-loses-image", "usage-omits-image")
    (case,) = conform(server.url, suite="smoke", keyword="cache/repeat").cases
    assert "an equal request before it missed 0" in case.findings[0].evidence[0]


def test_frequent_errors_are_not_taken_for_a_dead_server(simulator, conform):
    results = conform(simulator("mode-not-converted:0.5").url, keyword="format and png")
    assert {kind for case in results.cases for kind in kinds(case)} == {Kind.HTTP_ERROR}
    assert results.count(Verdict.BLOCKED) == 0


@pytest.mark.parametrize("seed", [1, 2])
def test_an_image_that_one_format_loses_now_and_then_is_a_flaky_failure(simulator, conform, seed):
    server = simulator("jpeg-blanked:0.4", seed=seed)
    results = conform(server.url, keyword="format/jpeg or progressive or grey-jpeg", seed=seed)
    failed = [case for case in results.cases if case.verdict is Verdict.FAIL]
    assert results.gate.exit_code == 1
    assert all(case.flaky and case.control.failed == 0 for case in failed)
    assert any("lost now and then" in case.findings[0].message for case in failed)


def test_a_model_that_loses_any_card_now_and_then_is_not_the_servers_fault(simulator, conform):
    # With no token counts, an image that any request may lose looks just like such a model.
    server = simulator("blind:0.2", "usage-omits-image")
    results = conform(server.url, keyword="format/jpeg or transport/mime or equal-sizes")
    assert any(case.notes for case in results.cases)
    assert results.count(Verdict.FAIL) == 0


def test_a_slip_in_a_digit_costs_no_more_than_its_retries(simulator, conform):
    results = conform(simulator(misread_rate=0.3).url, keyword="transport/mime or transport/detail")
    counts = [re.findall(r"\d+", note) for case in results.cases for note in case.notes]
    assert counts
    assert all(int(tries) == 2 * int(misses) + 1 for misses, tries in counts)


def answering_jpegs(*answers):
    """Each JPEG gets the next of these answers; None is the true one."""
    turns = itertools.cycle(answers)

    def intercept(request, forward):
        if b"image/jpeg" not in request.body or (answer := next(turns)) is None:
            return None
        body = json.loads(forward(request).partition(b"\r\n\r\n")[2])
        body["choices"][0]["message"]["content"] = answer
        return reply(body, 200, JSON)

    return intercept


@pytest.mark.parametrize(
    ("answers", "kind"),
    [
        (["2004", "2004", "\n" * 40], Kind.MISREAD),
        (["\n" * 40, "2004", "2004"], Kind.MISREAD),
        (["\n" * 40, "\n" * 40, "2004"], Kind.GARBAGE),
        (["2004", "\n" * 40, None], Kind.GARBAGE),
    ],
)
def test_babble_about_an_illegible_card_is_part_of_its_misread(gateway, conform, answers, kind):
    (case,) = conform(gateway(answering_jpegs(*answers)), keyword="exif-180").cases
    assert kinds(case) == {kind}
    assert "repeats" in str(case.findings)


@pytest.mark.parametrize(("keyword", "diagnosed"), [("format/gif", True), ("animated-gif", False)])
def test_a_broken_animation_does_not_show_a_missing_decoder(gateway, conform, keyword, diagnosed):
    url = gateway(lambda request, _: reply({}, 500) if b"image/gif" in request.body else None)
    (case,) = conform(url, keyword=keyword).cases
    assert kinds(case) == {Kind.HTTP_ERROR}
    assert (case.diagnosis is not None) is diagnosed
