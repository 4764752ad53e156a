"""Each page's `python` and `bash` blocks run, in order, against the demo's database."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from dotenv import dotenv_values

import graphad_neo4j as ga
from graphad_neo4j.local import DEFAULT_VERSION
from tests.store.helpers import empty

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|bash)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def demo_database(server, monkeypatch):
    for name, value in dotenv_values(server.env_file).items():
        monkeypatch.setenv(name, value)
    network = ga.payment_network()
    with ga.connect() as db:
        empty(db)
        db.load(network.edges, network.nodes, label="label", type="type")
        graph = db.read(weight="amount", time="time", features=["age", "balance", "city"])
        db.write(ga.analyze(graph))


@pytest.mark.slow
@pytest.mark.parametrize("server_version", [DEFAULT_VERSION], indirect=True)
@pytest.mark.parametrize("page", [it for it in PAGES if examples(it)], ids=lambda it: it.name)
def test_the_examples_run(page, server, tmp_path, monkeypatch, request):
    if any(language == "bash" or "connect(" in code for language, code in examples(page)):
        request.getfixturevalue("demo_database")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            subprocess.run(["bash", "-euc", code], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]


def test_the_reference_is_up_to_date():
    from scripts.reference import PAGE, reference

    assert PAGE.read_text() == reference(), "Run: python scripts/reference.py"
