"""The matrix, as a reader uses it."""

import pytest

from reports.sample_results import CURL, HOSTILE, case, hostile_run, run, varied_run
from vlm_conform.reports.html.matrix_page import matrix_page
from vlm_conform.reports.matrix import build_matrix
from vlm_conform.text import printable

GARBAGE = "format/webp[responses]"


@pytest.fixture(scope="module")
def html():
    newer = run(case(GARBAGE), case("format/plain", aliases=["format/png"]), version="2.0")
    return matrix_page(build_matrix([varied_run(), newer]))


def listed(page):
    return page.locator("#matrix code:visible").all_inner_texts()


def cells(page, case_id):
    return page.locator(f'[id="case={case_id}"] td')


def test_filters(open_page, html):
    page = open_page(html)
    page.get_by_label("Only where runs disagree").check()
    assert listed(page) == [GARBAGE]
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Verdict", exact=True).select_option("not run")
    page.get_by_label("Family", exact=True).select_option("format")
    page.reload()
    assert listed(page) == ["format/avif", "format/exif-180"]


def test_search_reaches_the_evidence(open_page, html):
    assert listed(open_page(html, "#q=projector")) == [GARBAGE]


def test_only_a_pass_looks_like_a_pass(open_page, html):
    page = open_page(html)
    ids = ("format/plain", GARBAGE, "format/avif", "geometry/tall", "load/soak")
    samples = [cells(page, case_id).first for case_id in ids] + [cells(page, "load/soak").last]
    assert [cell.inner_text() for cell in samples] == [
        "✓ pass",
        "✗ garbage",
        "∅ unsupported",
        "? inconclusive",
        "■ blocked",
        "– not run",
    ]
    assert (
        len({cell.evaluate("cell => getComputedStyle(cell).background") for cell in samples}) == 6
    )


def test_a_cell_opens_evidence_that_can_be_linked_to_and_copied(open_page, html):
    page = open_page(html)
    cells(page, GARBAGE).first.click()
    page.get_by_role("heading", name=f"{GARBAGE} on acme 1.0").wait_for()
    page.reload()
    assert page.locator("dialog mark").inner_text() == "!!!!!!!!"
    page.get_by_role("button", name="Copy curl command").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == CURL
    page.get_by_role("button", name="Close").click()
    page.wait_for_url(lambda url: "run=" not in url)
    cells(page, GARBAGE).first.click()
    page.locator("dialog mark").wait_for()


def test_arrows_move_between_cells_and_escape_returns_to_one(open_page, html):
    page = open_page(html)
    cells(page, "format/plain").first.get_by_role("link").focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("heading", name=f"{GARBAGE} on acme 2.0").wait_for()
    page.keyboard.press("Escape")
    assert page.locator(":focus").get_attribute("href") == f"#case={GARBAGE}&run=2"


def test_a_link_to_a_former_id_finds_the_renamed_case(open_page, html):
    page = open_page(html, "#case=format/png&run=1")
    assert "run as format/png" in page.locator("dialog").inner_text()


def test_hostile_text_stays_text(open_page):
    html = matrix_page(build_matrix([hostile_run(), hostile_run()]))
    page = open_page(html, "#case=text/hostile&run=2")
    assert page.locator("dialog .answer").first.text_content() == printable(HOSTILE)
    assert page.evaluate("window.pwned") is None
    assert page.locator("script").count() == 1
    assert page.locator("h3, img, textarea, [onerror], [onload], [href^=javascript]").count() == 0


def test_on_a_phone_the_columns_scroll_and_the_page_does_not(open_page):
    html = matrix_page(build_matrix([varied_run()] * 7))
    page = open_page(html, viewport={"width": 360, "height": 740})
    cells(page, GARBAGE).last.click()
    page.get_by_role("heading", name="(run 7)").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("dialog").bounding_box()["width"] <= 360
