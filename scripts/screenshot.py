"""Remakes docs/report.png from the demo's report. Needs Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import graphad_neo4j as ga

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"

if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        ga.analyze(ga.payment_network().graph()).report(report := Path(folder, "report.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1240, "height": 800})
        page.goto(report.as_uri())
        timeline = page.locator(".timeline:visible").bounding_box()
        bottom = timeline["y"] + timeline["height"] + 12
        page.set_viewport_size({"width": 1240, "height": int(bottom)})
        page.screenshot(path=PICTURE)
