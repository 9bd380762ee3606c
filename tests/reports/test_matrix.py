"""Lining up runs, and the Markdown table and badge that are drawn from them."""

from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from reports.sample_results import case, failure, hostile_run, run, varied_run
from vlm_conform.reports.badge import badge_svg
from vlm_conform.reports.markdown_table import markdown_table
from vlm_conform.reports.matrix import build_matrix
from vlm_conform.vocabulary import Verdict


def outcomes(*runs):
    return {row.id: row.outcomes for row in build_matrix(runs).rows}


@pytest.mark.parametrize("order", [1, -1])
def test_a_case_renamed_twice_is_one_row_in_any_order(order):
    runs = [
        run(failure("old/first")),
        run(case("old/second", aliases=["old/first"])),
        run(case("new/third", aliases=["old/second"])),
    ]
    assert outcomes(*runs[::order]) == {"new/third": ["fail", "pass", "pass"][::order]}


def test_a_case_renamed_back_takes_the_latest_name():
    earlier = run(case("a/two", aliases=["a/one"]), started="2026-01-01")
    later = run(case("a/one", aliases=["a/two"]), started="2026-02-01")
    assert outcomes(earlier, later) == {"a/one": ["pass", "pass"]}


def test_no_alias_or_repeated_id_hides_a_failure():
    assert outcomes(run(failure("a/old"), case("a/new", aliases=["a/old"]))) == {
        "a/new": ["pass"],
        "a/old": ["fail"],
    }
    assert outcomes(run(failure("a/b"), case("a/b"))) == {"a/b": ["fail"]}


@pytest.mark.parametrize("verdict", list(Verdict))
def test_only_a_judged_case_can_disagree(verdict):
    (row,) = build_matrix([run(case("a/b")), run(case("a/b", verdict)), run()]).rows
    assert row.disagrees == (verdict in (Verdict.FAIL, Verdict.UNSUPPORTED))


def test_totals_count_what_did_not_run():
    matrix = build_matrix([run(case("a/one"), failure("a/two"), case("b/one")), run(case("a/one"))])
    assert matrix.totals("a") == [{"pass": 1, "fail": 1}, {"pass": 1, "not run": 1}]
    assert matrix.names == ["acme 1.0 (run 1)", "acme 1.0 (run 2)"]


def test_different_models_and_catalogues_are_pointed_out():
    one, other = run(), run()
    assert build_matrix([one, other]).caveats == []
    other.server.model, other.selection.catalogue = "larger", "abc"
    assert len(build_matrix([one, other]).caveats) == 2


def test_the_markdown_table_states_selections_totals_and_failures():
    partial = run(case("geometry/wide"), version="2.0", simulated=True)
    partial.selection.keyword = "wide"
    lines = markdown_table(build_matrix([varied_run(), partial])).splitlines()
    assert (
        "| `acme 2.0 (simulated)` | `tiny-vlm` | `standard suite, only -k 'wide'` | passed |"
        in lines
    )
    assert "| `cache` | ✓\u00a01 | not run |" in lines
    assert "| `geometry/wide` | required | ✗ **garbage** | ✓ pass |" in lines
    assert "| `load/four-at-once` | required | ✗ **stall** | – not run |" in lines


def test_hostile_text_stays_inside_its_code_span():
    markdown = markdown_table(build_matrix([hostile_run()]))
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(markdown)}</p>")
    tags = {"p", "table", "thead", "tbody", "tr", "th", "td", "code", "strong"}
    assert {element.tag for element in page.iter()} <= tags
    assert all(e.tag == "code" for e in page.iter() if "pwned" in (e.text or "") + (e.tail or ""))


def test_the_badge_is_green_only_if_every_real_gate_passed():
    def badge(*runs):
        svg = ElementTree.fromstring(badge_svg(runs))
        return svg.get("aria-label").removeprefix("vlm-conform "), svg.find("{*}rect").get("fill")

    good = run(case("a/b"), case("a/c", Verdict.UNSUPPORTED))
    message, green = badge(good)
    assert message == "gate passed, 1/2 pass"
    assert badge(good, good) == ("2 of 2 runs pass", green)
    others = dict(
        badge(*runs)
        for runs in ([varied_run()], [run()], [good, run()], [run(case("a/b"), simulated=True)])
    )
    assert list(others) == [
        "gate failed, 2/10 pass",
        "gate not judged, 0/0 pass",
        "1 of 2 runs pass",
        "gate passed, 1/1 pass (simulated)",
    ]
    assert green not in others.values()
