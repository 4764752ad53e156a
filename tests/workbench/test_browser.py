"""The saved queries, the style sheet and the templates, in the real Neo4j Browser."""

import csv
import io
import json
import re
import zipfile

import pytest
from dotenv import dotenv_values
from playwright.sync_api import expect

from graphad_neo4j.local import DEFAULT_VERSION
from graphad_neo4j.store.workbench import workbench_of_database
from graphad_neo4j.template_files import templates
from graphad_neo4j.views.browser import browser_files
from tests.workbench.helpers import ODD_NAME, required

PATIENCE = 120_000
DROP = """(target, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
PASTE = """(target, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    target.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def files(investigation):
    return browser_files(workbench_of_database(investigation.db.connection, "graphad"))


def test_both_browsers_get_every_phrase(files):
    folder, *saved = csv.DictReader(io.StringIO(files["graphad-queries.csv"].decode()))
    assert ",".join(folder) == "name,description,query,id,parentId,isFolder,isProtected"
    assert (folder["isFolder"], folder["query"]) == ("true", "")
    assert {each["parentId"] for each in saved} == {folder["id"]}
    phrases = [phrase.words for each in templates().values() for phrase in each.phrases]
    assert [each["name"] for each in saved] == phrases
    archive = zipfile.ZipFile(io.BytesIO(files["graphad-queries.zip"]))
    assert [archive.read(it).decode() for it in archive.namelist()] == [it["query"] for it in saved]


@pytest.fixture
def browser(page, server, server_version):
    """Logged in, and cut off from everything but this server."""
    if server_version != DEFAULT_VERSION:
        pytest.skip("Both servers serve the same Browser")
    login, home = dotenv_values(server.env_file), server.browser_url.removesuffix("browser/")
    bolt = login["NEO4J_URI"].partition("://")[2]
    page.calls_out = []

    def stop(route):
        page.calls_out.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(home), stop)
    page.route_web_socket(lambda url: bolt not in url, lambda socket: socket.close())
    page.goto(f"{server.browser_url}?connectURL={login['NEO4J_URI']}")
    page.get_by_test_id("username").fill(login["NEO4J_USERNAME"])
    page.get_by_test_id("password").fill(login["NEO4J_PASSWORD"])
    page.get_by_test_id("connect").click()
    expect(page.get_by_test_id("frameCommand").first).to_have_text(":play start", timeout=PATIENCE)
    return page


def run(page, text):
    """Pastes a statement into the editor of an empty page, and returns the frame that answers."""
    for each, frames in ((":clear", 0), (text, 1)):
        editor = page.get_by_test_id("activeEditor").locator("textarea")
        editor.focus()
        editor.evaluate(PASTE, each)
        page.get_by_test_id("editor-Run").click()
        expect(page.get_by_test_id("frame")).to_have_count(frames, timeout=PATIENCE)
    return page.get_by_test_id("frame")


@pytest.mark.slow
def test_browser_runs_the_files_and_imports_the_exports(browser, investigation, files):
    page, values = browser, investigation.values
    same_verdict = {"id": investigation.confirmed, "verdict": "confirmed", "by": "Ann"}
    for chosen in templates().values():
        given = chosen.arguments(same_verdict if chosen.writes else required(investigation, chosen))
        pairs = ", ".join(f"{name}: {json.dumps(value)}" for name, value in given.items())
        if pairs:
            run(page, f":param {{{pairs}}}").get_by_test_id("rawParamData").wait_for()
        frame = run(page, chosen.text)
        frame.get_by_test_id("frame-loaded-contents").wait_for()
        assert "Neo.ClientError" not in frame.inner_text(), chosen.name
        frame.get_by_test_id("cypherFrameSidebarTable").click()
        # As it stands, the egonet takes in the owner, with a link to each of three accounts.
        count = len(investigation.db.query(chosen.name, **given)) + 3 * (chosen.name == "egonet")
        status = re.compile(rf"[Ss]tarted streaming {count} records")
        expect(frame).to_contain_text(status, timeout=PATIENCE)

    for name in ("graphad-queries.zip", "graphad-style.grass"):
        page.get_by_test_id("main").evaluate(DROP, [name, list(files[name])])
    page.get_by_test_id("frame").filter(has_text="node.Account").wait_for()
    run(page, f":param {{id: '{values['node']}'}}").get_by_test_id("rawParamData").wait_for()
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_test_id("expandFolder-graphad").click()
    saved = page.get_by_test_id("savedScriptListItem").filter(has_text="Explain $id")
    saved.hover()
    saved.get_by_test_id("savedScriptsButton-Run").click()
    frame = page.get_by_test_id("frame").filter(has_text="Explain $id")
    frame.get_by_test_id("cypherFrameSidebarVisualization").click()
    expect(frame.locator("g.node")).to_have_count(2, timeout=PATIENCE)
    expect(frame.locator("g.relationship")).to_have_count(2)
    odd = frame.locator("g.node").filter(has_text=re.compile(re.escape(ODD_NAME[:5])))
    expect(odd.locator("circle.b-outline")).to_have_attribute("fill", "#4C8EDA")
    odd.click(force=True)
    expect(frame.get_by_test_id("viz-details-pane-properties-table")).to_contain_text(ODD_NAME)
    # The server's policy stops Browser's own calls home, and the console says so.
    assert page.calls_out == []
    assert [str(it) for it in page.errors if "Content Security Policy" not in str(it)] == []
