"""A report from Neo4j, against the report of the result that was stored."""

import re

import pytest
from click.testing import CliRunner

import graphad_neo4j as ga
from graphad_neo4j.cli import graphad
from tests.report.helpers import HOSTILE, articles, html_of, text_of
from tests.store.conftest import db as db
from tests.store.helpers import cypher
from tests.store.test_templates import AS_NODES, LAYOUTS
from tests.store.writing import ACCOUNTS, analysed, town


def stored_html(db, folder, prefix="graphad"):
    db.report(folder / "report.html", prefix)
    return re.sub(r" · first seen on [\d-]+", "", (folder / "report.html").read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize(("projection", "routes"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_database_and_a_result_report_alike(db, tmp_path, projection, routes):
    town(db)
    cypher(db, AS_NODES)
    result = analysed(db, projection)
    db.write(result, prefix="risk", indexes=False)
    stored, direct = stored_html(db, tmp_path, "risk"), html_of(result)
    assert len(articles(stored)) == 2 * result.graph.weighted
    main = re.compile('<main>.*<section id="run">', re.S)
    assert main.search(stored)[0].splitlines() == main.search(direct)[0].splitlines()


def test_a_judged_case_outlasts_its_nodes_and_its_run(db, server, tmp_path):
    town(db)
    result = analysed(db)
    db.write(result, indexes=False)
    case_id = result.cases.index[0]
    db.query("verdict", id=case_id, verdict="confirmed", by="review", note=HOSTILE)
    cypher(db, "MATCH (it:Account) WHERE it.number < 4 DETACH DELETE it")
    db.write(analysed(db), indexes=False)

    output = tmp_path / "case.html"
    line = ["report", "--env-file", str(server.env_file), "--output", str(output)]
    done = CliRunner().invoke(graphad, [*line, "--case", case_id])
    assert done.exit_code == 0, done.output
    [text] = map(text_of, articles(output.read_text("utf-8")).values())
    for words in ("confirmed by review on 2", HOSTILE, "9,000.00", "No longer in the graph"):
        assert words in text
    assert cypher(db, "MATCH (it:GraphadRun) RETURN count(it.overview) AS kept")[0]["kept"] == 1


@pytest.mark.slow
def test_a_later_single_method_leaves_the_analysis_in_the_report(db, tmp_path):
    town(db)
    result = analysed(db)
    db.write(result, indexes=False, only_flagged=True)
    assert " stored nodes" in stored_html(db, tmp_path)
    db.write(ga.OddBall().fit(db.read(**ACCOUNTS)).result_, indexes=False)
    html = stored_html(db, tmp_path)
    assert articles(html).keys() == set(result.cases.index)
    assert re.search(r"Later runs \w+ \(oddball, complete\)", text_of(html))
