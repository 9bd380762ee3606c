"""The page of one run, as a reader uses it."""

import pytest

from reports.sample_results import BUG_REPORT, CURL, HOSTILE, hostile_run, varied_run
from vlm_conform.reports.html.run_page import run_page
from vlm_conform.text import printable

GARBAGE = "format/webp[responses]"
PHONE = {"viewport": {"width": 360, "height": 740}}


@pytest.fixture(scope="module")
def html():
    return run_page(varied_run())


def listed(page):
    return sorted(page.locator(".case:visible .name code").all_inner_texts())


def case_on(page, case_id):
    return page.locator(f'[id="case={case_id}"]')


def test_the_first_screen_says_whether_to_ship(open_page, html):
    page = open_page(html, viewport={"width": 1280, "height": 720})
    for text in ("Gate failed on 3 cases", "Not ready to ship", "acme 1.0", "tiny-vlm", "4 fail"):
        box = page.get_by_text(text).first.bounding_box()
        assert box["y"] + box["height"] < 720, text


def test_filters_combine_and_survive_a_reload(open_page, html):
    page = open_page(html)
    page.get_by_label("Verdict", exact=True).select_option("fail")
    assert listed(page) == ["format/exif-180", GARBAGE, "geometry/wide", "load/four-at-once"]
    page.get_by_label("Family", exact=True).select_option("format")
    assert listed(page) == ["format/exif-180", GARBAGE]
    page.get_by_label("Level", exact=True).select_option("recommended")
    page.reload()
    assert listed(page) == ["format/exif-180"]
    assert page.locator("#shown").inner_text() == "1 of 10 cases"
    assert page.locator(".cause:visible").count() == 1
    page.get_by_label("Gating only").check()
    assert page.get_by_text("No case matches").is_visible()
    page.get_by_role("button", name="Clear").click()
    assert page.locator("#shown").inner_text() == "10 cases"


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("nan PROJECTOR", [GARBAGE]),
        ("bfloat16", [GARBAGE, "geometry/wide"]),
        ("soak", ["load/soak"]),
    ],
)
def test_search_reaches_logs_remedies_and_folded_cases(open_page, html, words, found):
    page = open_page(html)
    page.keyboard.press("/")
    page.keyboard.type(words)
    assert listed(page) == found


def test_a_count_is_a_link_to_its_cases(open_page, html):
    page = open_page(html)
    page.get_by_role("link", name="1 unsupported").click()
    page.get_by_text("1 of 10 cases").wait_for()
    assert listed(page) == ["format/avif"]


def test_a_link_opens_a_case_inside_a_fold(open_page, html):
    assert not case_on(open_page(html), "load/soak").is_visible()
    page = open_page(html, "#case=load/soak")
    assert case_on(page, "load/soak").locator(".evidence").is_visible()
    assert 0 <= case_on(page, "load/soak").bounding_box()["y"] < page.viewport_size["height"]


def test_a_link_overrides_a_filter_that_hides_its_case(open_page, html):
    page = open_page(html, "#verdict=pass")
    page.locator(".causes").get_by_text("Answers hold garbage").click()
    case_on(page, GARBAGE).locator(".evidence").wait_for()
    link = case_on(page, GARBAGE).get_by_text("Link to this case").get_attribute("href")
    assert open_page(html, link).locator(".case:target code").first.inner_text() == GARBAGE


def test_a_failure_shows_its_evidence_beside_the_control(open_page, html):
    shown = case_on(open_page(html), GARBAGE)
    assert shown.locator("mark").all_inner_texts() == ["!!!!!!!!"]
    failed, control = shown.locator(".exchange:visible").all()
    assert "Control" in control.inner_text()
    assert failed.bounding_box()["y"] == control.bounding_box()["y"]
    assert control.locator("img").evaluate("image => image.naturalWidth") == 160
    for text in (
        "confirms the cause",
        "A darker image was read.",
        "NaN in the projector",
        "3 of 3",
    ):
        assert text in shown.inner_text()


@pytest.mark.parametrize("clipboard_api", [True, False])
def test_copy_buttons_copy_the_exact_text(open_page, html, clipboard_api):
    page = open_page(html)
    if not clipboard_api:
        page.evaluate("() => { navigator.clipboard.writeText = undefined; }")
    for name, text in (("curl command", CURL), ("bug report", BUG_REPORT)):
        button = page.locator(".copyable", has_text=name).get_by_role("button")
        button.click()
        button.get_by_text("Copied").wait_for()
        assert page.evaluate("navigator.clipboard.readText()").strip() == text.strip()


def test_a_case_opens_by_keyboard(open_page, html):
    page = open_page(html, "#family=cache")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator("#cases:focus").wait_for()
    for _ in range(7):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shown = case_on(page, "cache/repeat")
    shown.get_by_text("64 cached tokens").wait_for()
    assert "1234" in shown.inner_text()


def test_hostile_text_stays_text(open_page):
    page = open_page(run_page(hostile_run()), "#case=text/hostile")
    shown = case_on(page, "text/hostile")
    assert shown.locator(".answer").first.text_content() == printable(HOSTILE)
    assert page.evaluate("window.pwned") is None
    assert page.locator("script").count() == page.locator("style").count() == 1
    assert page.locator("img, textarea, [onerror], [onload], .case h3").count() == 0
    links = page.locator("a").evaluate_all("links => links.map(link => link.protocol)")
    assert set(links) == {"file:", "https:"}
    for link in page.locator(".permalink").all():
        page.goto(page.url.partition("#")[0] + link.get_attribute("href"))
        link.wait_for()


def test_a_script_that_slipped_into_the_page_would_not_run(browser, html):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.set_content(html.replace("<main>", "<main><script>window.pwned = 1</script>"))
        assert page.evaluate("window.pwned") is None
        assert page.locator("#filters").is_visible()


@pytest.mark.parametrize("results", [varied_run, hostile_run])
def test_nothing_sticks_out_of_a_phone(open_page, results):
    page = open_page(run_page(results()), **PHONE)
    page.locator("details").evaluate_all("all => all.forEach(fold => { fold.open = true; })")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_theme_follows_the_system_until_switched(open_page, html):
    def background(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light, dark = (open_page(html, color_scheme=scheme) for scheme in ("light", "dark"))
    assert background(light) != background(dark)
    dark.get_by_role("button", name="Light / dark").click()
    assert background(light) == background(dark)


def test_the_evidence_is_readable_without_scripts(open_page, html):
    page = open_page(html, java_script_enabled=False)
    assert page.locator("mark").is_visible()
    assert not page.locator("#filters").is_visible()
