"""A real Chromium, which fails any test whose page logs an error or asks the network."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import pytest

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


def _without_a_browser(reason: str) -> NoReturn:
    if os.environ.get("VLM_CONFORM_REQUIRE_BROWSER"):
        pytest.fail(f"VLM_CONFORM_REQUIRE_BROWSER is set, and {reason}", pytrace=False)
    pytest.skip(f"THE PAGES ARE NOT TESTED IN A BROWSER: {reason}")


# Playwright keeps an event loop running in this thread, which other modules must not inherit.
@pytest.fixture(scope="module")
def browser() -> Iterator[Any]:
    chosen = os.environ.get("VLM_CONFORM_CHROMIUM")
    program = next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)
    if program is None:
        _without_a_browser("no Chromium was found; install it, or set VLM_CONFORM_CHROMIUM")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _without_a_browser("Playwright is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser: Any, tmp_path: Path) -> Iterator[Callable[..., Any]]:
    """`open_page(html, fragment, **context_options)` opens the text as a file."""
    contexts: list[Any] = []
    problems: list[str] = []

    def open_it(html: str, fragment: str = "", **options: Any) -> Any:
        path = tmp_path / f"page-{len(contexts)}.html"
        path.write_text(html, encoding="utf-8")
        permissions = ["clipboard-read", "clipboard-write"]
        contexts.append(browser.new_context(permissions=permissions, offline=True, **options))
        page = contexts[-1].new_page()

        def requested(request: Any) -> None:
            if not request.url.startswith(("data:", path.as_uri())):
                problems.append(f"request for {request.url}")

        page.on("request", requested)
        page.on("console", lambda message: problems.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_it
    for context in contexts:
        context.close()
    assert problems == []
