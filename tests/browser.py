"""Chromium, for the slow tests of what people look at."""

import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    """By module: while Playwright runs, its event loop keeps others from starting."""
    from playwright.sync_api import sync_playwright

    if not (executable := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(chromium):
    """A new page. It gathers console errors in `page.errors`, and URLs in `page.requests_made`."""
    with chromium.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.errors, page.requests_made = [], []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message))
        page.on("pageerror", lambda error: page.errors.append(error))
        page.on("request", lambda request: page.requests_made.append(request.url))
        yield page
