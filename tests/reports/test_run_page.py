"""What the page of one run holds, and how large it may grow."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from reports.sample_results import case, data_url, exchange, failure, image, run, varied_run
from vlm_conform.judge.assessment import Span
from vlm_conform.reports.causes import failure_causes
from vlm_conform.reports.html.detail import BRIEF, FULL
from vlm_conform.reports.html.evidence import evidence_of, marked
from vlm_conform.reports.html.matrix_page import matrix_page
from vlm_conform.reports.html.run_page import run_page
from vlm_conform.reports.html.timeline import timeline_of
from vlm_conform.reports.matrix import build_matrix
from vlm_conform.results.model import Answer, Reproduction
from vlm_conform.vocabulary import Kind, Level, Verdict


def test_failures_group_by_diagnosis_then_kind_and_what_gates_leads():
    causes = failure_causes(varied_run().cases)
    assert [[one.id for one in cause.cases] for cause in causes] == [
        ["load/four-at-once"],
        ["format/webp[responses]", "geometry/wide"],
        ["format/exif-180"],
    ]


def test_a_case_that_gates_without_failing_is_listed_with_the_failures():
    results = run(case("a/lost", Verdict.UNSUPPORTED, baseline="lost"))
    results.cases[0].gates = True
    page = run_page(results)
    assert "Changed since the baseline" in page
    assert "No longer passes: <b>1</b>" in page
    assert page.count('id="case=a/lost"') == 1


@pytest.mark.parametrize(
    "results",
    [run(), run(case("a/b"), interrupted=True), run(case("a/b"), stopped="the server is gone")],
)
def test_an_unjudged_run_is_not_green(results):
    page = run_page(results)
    assert '<section class="gate inconclusive">' in page
    assert "does not show whether the build can ship" in page


def test_a_passing_gate_admits_what_it_let_through():
    results = run(
        case("a/one"), failure("a/two", level=Level.OPTIONAL), case("a/three", Verdict.BLOCKED)
    )
    assert "1 failure does not gate. 1 case could not be judged" in run_page(results)


def test_only_a_simulated_run_is_labelled_so():
    assert "Simulated run" in run_page(run(case("a/b"), simulated=True))
    assert "Simulated run" not in run_page(run(case("a/b")))


@pytest.mark.parametrize(
    "address",
    ["https://example.invalid/a.png", "data:image/svg+xml;base64,AAAA", "data:text/html,x", ""],
)
def test_a_thumbnail_must_be_an_embedded_bitmap(address):
    sent = exchange(images=[image(thumbnail=address)])
    assert "<img" not in run_page(run(failure("a/b", exchanges=[sent])))


def test_a_plain_pass_shows_what_was_checked():
    refusal = exchange(expected="a 4xx", status=400, error="not an <image>", answers=[])
    page = run_page(run(case("a/b", exchanges=[exchange("It says TIGER"), refusal])))
    for text in ("an answer that holds TIGER", "It says TIGER", "not an &lt;image&gt;", "HTTP 400"):
        assert text in page


def test_a_clean_refusal_is_not_drawn_as_a_fault():
    refusal = exchange(ok=False, status=415, error="no AVIF", answers=[])
    page = run_page(run(case("a/b", Verdict.UNSUPPORTED, exchanges=[refusal])))
    assert "∅ declined" in page
    assert "not as expected" not in page


def test_a_withheld_picture_says_why():
    sent = exchange(images=[image(own=True, thumbnail=None)])
    assert "your image, not embedded" in run_page(run(failure("a/b", exchanges=[sent])))


def test_the_failing_request_and_its_control_are_the_last_to_be_trimmed():
    sent = [exchange(request=number, ok=number != 5) for number in range(1, 9)]
    found = evidence_of(failure("a/b", exchanges=[*sent, exchange(role="control")]), BRIEF)
    assert [(one.exchange.role, one.exchange.request) for one in found.leading] == [
        ("case", 5),
        ("control", 1),
    ]
    assert found.omitted == 7


@settings(deadline=None)
@given(
    st.text(max_size=40),
    st.lists(st.builds(Span, st.integers(-9, 50), st.integers(-9, 50), st.text())),
)
def test_marks_never_lose_or_repeat_text(text, marks):
    pieces = marked(Answer(text=text, marks=marks), FULL.characters)
    assert "".join(piece for piece, _ in pieces) == text


def test_late_garbage_stays_in_view_when_an_answer_is_cut():
    answer = Answer(text="a" * 900 + "!!!!" + "b" * 900, marks=[Span(900, 904, "run")])
    assert ("!!!!", "run") in marked(answer, 120)


def test_a_timeline_puts_tokens_and_silence_on_one_scale():
    stall = next(one for one in varied_run().cases if one.id == "load/four-at-once")
    healthy, stalled = timeline_of(stall.exchanges, stalled=True).lanes
    assert (healthy.length, healthy.ticks, healthy.silent_from) == (200, [50, 100, 150, 200], None)
    assert (stalled.length, stalled.silent_from, stalled.silence) == (1000, 100, 9.0)
    assert timeline_of([exchange()], stalled=False) is None


@pytest.mark.parametrize("number", [0.0, -5.0, 1.7e308, -1.7e308])
def test_absurd_times_stay_inside_the_drawing(number):
    times = {"started": number, "seconds": number, "token_times": [number], "ending": "stalled"}
    sent = [exchange(**times), exchange(together=True)]
    page = run_page(run(failure("a/b", Kind.STALL, exchanges=sent)))
    places = re.findall(r'<rect x="([^"]+)" y="2"', page)
    assert len(places) == 2
    assert all(0 <= int(place) <= 1000 for place in places)


def bulky_failures(count):
    """Each about as large as a run can record: long garbage, noisy pictures, many requests."""
    noise = data_url(Image.frombytes("L", (160, 160), random.Random(1).randbytes(160 * 160)))
    pictures = [image(f"WORD{number}", thumbnail=noise) for number in range(5)]
    marks = tuple(Span(start, start + 5, "mixed scripts") for start in range(0, 1500, 10))
    sent = [
        exchange(
            '<"乱码' * 375,
            marks,
            role=role,
            request=number,
            ok=False,
            together=True,
            images=pictures,
            token_times=[tick / 400 for tick in range(150)],
        )
        for role in ("case", "control")
        for number in range(12)
    ]
    reproduction = Reproduction(folder="artifacts/a", curl="c" * 400, bug_report="b" * 3500)
    evidence = {"exchanges": sent, "log": ["line " * 60] * 40, "reproduction": reproduction}
    return run(*(failure(f"a/{number}", Kind.GARBAGE, **evidence) for number in range(count)))


def test_250_bulky_failures_fit_in_5_mb_and_the_page_says_that_it_was_trimmed():
    page = run_page(bulky_failures(250))
    assert len(page.encode()) < 5_000_000
    assert page.count("Copy curl command") == 250
    assert page.count("<mark") >= 250
    assert 'id="trimmed"' in page


def test_a_small_run_is_not_trimmed():
    assert 'id="trimmed"' not in run_page(bulky_failures(2))


def test_a_matrix_of_bulky_failures_fits_in_5_mb():
    page = matrix_page(build_matrix([bulky_failures(60)] * 7))
    assert len(page.encode()) < 5_000_000
    assert page.count("<mark") >= 7 * 60
