"""The command line on a real server."""

import json
import re
import shlex

import pytest

import graphad_neo4j as ga
from tests.store.helpers import cypher, empty, snapshot


@pytest.fixture
def db(server, monkeypatch):
    """An empty database, which is also the one that commands find by default."""
    monkeypatch.setenv("GRAPHAD_HOME", str(server.home))
    with ga.connect() as database:
        empty(database)
        yield database


def test_from_import_to_clear(graphad, files, db, network):
    graphad(f"import {files}")
    original = snapshot(db)
    assert len(original["relationships"]) == len(network.edges)

    run = graphad("inspect").stdout.splitlines()[-1].strip().removeprefix("graphad ")
    assert "--weight amount" in run
    assert "is_fraud" not in run
    assert "Nothing was written" in graphad(f"{run} --output out").stdout
    assert snapshot(db) == original

    graphad("write out")
    [case] = json.loads(graphad("query cases -p limit=1 --json").stdout)
    for line in (f"explain {case['lead']}", "query top", f"query case -p id={case['case_id']}"):
        assert graphad(line).stdout == graphad(f"{line} --from out").stdout
    assert [each["status"] for each in json.loads(graphad("runs --json").stdout)] == ["complete"]

    graphad("clear", status=1, typed="n\n")
    assert snapshot(db) != original
    graphad("clear --yes")
    assert snapshot(db) == original


def test_a_query_with_parameters_is_written_under_a_prefix(graphad, db):
    cypher(
        db,
        "UNWIND range(1, 40) AS i MERGE (a:N {k: i}) MERGE (b:N {k: i / 3}) CREATE (a)-[:R]->(b)",
    )
    query = "MATCH (source)-->(target) WHERE source.k <= $most RETURN source, target"
    graphad(f"run --cypher {shlex.quote(query)} -p most=20 --method oddball --write --prefix risk")
    scored = cypher(db, "MATCH (it:N) WHERE it.riskOddballScore IS NOT NULL RETURN it.k AS k")
    assert sorted(row["k"] for row in scored) == list(range(21))


def test_a_wrong_password_gets_one_line_without_it(graphad, server, tmp_path):
    (tmp_path / "wrong.env").write_text(f"NEO4J_URI={server.status().uri}\nNEO4J_PASSWORD=hunter22")
    [line] = graphad("run --env-file wrong.env", status=1).output.splitlines()
    assert "password" in line
    assert "hunter22" not in line


def test_the_demo_finds_planted_schemes_and_can_be_repeated(graphad, db, server):
    first, second = (graphad("demo --accounts 300").stdout for _ in range(2))
    assert first.splitlines()[1:] == second.splitlines()[1:]
    assert server.browser_url in first
    offered = first[first.index("MATCH path") : first.index("Or here:")]
    for query in offered.strip().split("\n\n"):
        assert cypher(db, query)
    for line in re.findall(r"^  graphad (query .*)", first, re.MULTILINE):
        assert graphad(line).stdout
    assert first.splitlines()[-1] == (server.home / "report.html").as_uri()
    assert "<svg" in (server.home / "report.html").read_text()


def test_the_demo_leaves_other_data_alone(graphad, db):
    cypher(db, "CREATE (:Precious)")
    before = snapshot(db)
    assert "holds other data" in graphad("demo --accounts 300", status=1).stderr
    assert snapshot(db) == before


def test_an_explanation_names_stray_links(graphad, db):
    cypher(
        db,
        "CREATE (hub:N {k: 0}) WITH hub UNWIND range(1, 9) AS i CREATE (:N {k: i})-[:R]->(hub) "
        "WITH count(*) AS made MATCH (a:N {k: 3}), (b:N {k: 4}) CREATE (a)-[:R]->(b)",
    )
    result = ga.Grammar().fit(db.read(key="k"), [list(range(10))]).result_
    db.write(result, indexes=False)
    said = graphad("explain 0").stdout
    assert "(fan-in)" in said
    assert "have 1 stray link." in said
    assert said.strip() == str(result.explain(0))
