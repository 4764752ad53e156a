"""The report in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.report.helpers import HOSTILE

pytestmark = pytest.mark.slow


@pytest.fixture
def opened(page, tmp_path):
    """Opens a result's report. The test fails on any error, and on any request but for files."""

    def open_report(result):
        result.report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    assert page.errors == []
    assert [each for each in page.requests_made if not each.startswith(tmp_path.as_uri())] == []


def shown(page, selector, attribute):
    return [each.get_attribute(attribute) for each in page.locator(f"{selector}:visible").all()]


def test_markup_is_shown_as_text_and_exported_as_text(opened, hostile, tmp_path):
    page = opened(hostile)
    page.get_by_role("searchbox").fill(HOSTILE)
    [case_id] = shown(page, "article", "id")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    download.value.save_as(exported := tmp_path / download.value.suggested_filename)
    assert exported.name == f"{case_id}.html"

    for _ in ("the report", "the exported case"):
        assert page.locator("h3:visible").inner_text().endswith(f" at {HOSTILE}")
        assert page.locator(".stage:visible .lead text").text_content() == HOSTILE
        assert page.locator(".stage:visible .zoom").count() == 1
        page.goto(exported.as_uri())
    assert shown(page, "article", "id") == [case_id]
    assert page.get_by_text("How the run was made").is_visible()
    others = hostile.cases["reason"].drop(case_id)
    assert not any(reason[:40] in exported.read_text("utf-8") for reason in others)


def test_cases_are_searched_sorted_and_chosen(opened, result):
    page, cases = opened(result), result.cases
    member = cases["members"].iloc[-1][-1]
    page.get_by_role("searchbox").fill(member.lower())
    holding = {each for each, members in cases["members"].items() if member in members}
    assert set(shown(page, ".list tbody tr", "data-case")) == holding

    page.get_by_role("button", name="Fan-in").click()
    assert set(shown(page, ".list tbody tr", "data-case")) == set(
        cases.index[cases["pattern"] == "fan_in"]
    )

    page.get_by_role("searchbox").fill("")
    for descending in (True, False):
        page.get_by_role("button", name="Members").click()
        order = shown(page, ".list tbody tr", "data-case")
        sizes = [len(cases.at[each, "members"]) for each in order]
        assert sizes == sorted(cases["members"].map(len), reverse=descending)

    page.locator(".list tbody tr").last.click()
    assert shown(page, "article", "id") == order[-1:]
    page.reload()
    assert shown(page, "article", "id") == order[-1:]


def test_a_drawing_zooms_and_lights_up_a_nodes_relationships(opened, result):
    page = opened(result)
    rows = page.locator(".evidence:visible tbody tr")
    ends = rows.evaluate_all("all => all.map(it => [it.dataset.source, it.dataset.target])")
    node = ends[0][1]
    page.locator(f'.stage:visible [data-node="{node}"] circle').last.click()
    page.mouse.move(0, 0)
    assert page.locator("tr.lit").count() == sum(node in each for each in ends) < len(ends)

    page.get_by_title("Zoom in").click()
    larger = re.compile(r"matrix\(1\.[1-9]")
    expect(page.locator(".stage:visible svg")).to_have_css("transform", larger, timeout=120_000)


def test_it_fits_a_phone_and_prints_every_case(opened, result):
    page = opened(result)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(media="print")
    assert set(shown(page, "article", "id")) == set(result.cases.index)
