"""The templates as procedures. None of this needs the worker."""

import pytest

import graphad_neo4j as ga
from tests.plugin.calls import PROJECTION, refusal, run


@pytest.fixture(scope="module")
def stored(bank):
    bank.write(ga.analyze(bank.read(**PROJECTION), ["oddball", "grammar"]))
    yield bank
    bank.clear()


@pytest.fixture(autouse=True)
def _no_worker(point_plugin):
    point_plugin(secret="")


def test_top_yields_the_nodes_of_the_template(stored):
    rows, expected = run(stored, "CALL graphad.top(5)"), stored.query("top", limit=5)
    assert [row["node"]["id"] for row in rows] == expected["id"].tolist()
    assert [row["score"] for row in rows] == expected["score"].tolist()
    assert [row["ruleId"] for row in rows] == [row["node"]["graphadRuleId"] for row in rows]
    maps = run(stored, "CALL graphad.query('top', {limit: 5})")
    assert [each["row"]["id"] for each in maps] == expected["id"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["explain", "similar"])
def test_explain_and_similar_take_a_node_or_its_key(stored, name):
    [common] = run(
        stored,
        "MATCH (it:Account) WITH it.graphadRuleId AS rule, min(it.id) AS id, "
        "count(DISTINCT it.graphadSubgraphId) AS times RETURN id ORDER BY times DESC, id LIMIT 1",
    )
    expected = stored.query(name, **common)
    by_key = run(stored, f"CALL graphad.{name}($id)", **common)
    by_node = run(
        stored,
        f"MATCH (it:Account {{id: $id}}) CALL graphad.{name}(it) YIELD subgraphId, paths "
        "RETURN subgraphId, paths",
        **common,
    )
    assert len(expected)
    for rows in (by_key, by_node):
        assert [row["subgraphId"] for row in rows] == expected["subgraph_id"].tolist()
        assert all(path.relationships for row in rows for path in row["paths"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("query('tip')", "No template 'tip'. Choose from: "),
        ("query('top', {limt: 1})", "Template top has no parameter 'limt'."),
        ("explain(null)", "Template explain needs the parameter 'id'."),
        ("explain('nobody')", "The stored results know no id 'nobody'."),
        ("top(-1)", "Parameter 'limit' must be a whole number, not '-1'."),
        ("top(3, 'other')", "No results under prefix 'other'."),
    ],
)
def test_a_wrong_call_is_told_why(stored, call, message):
    assert message in refusal(stored, f"CALL graphad.{call}")


@pytest.mark.parametrize(
    "text",
    [
        "CREATE (node:Intruder) RETURN node",
        "LOAD CSV FROM 'file:///a.csv' AS id RETURN id",
        "RETURN [_ IN [1] | COLLECT { load/**/csv FROM 'file:///a.csv' AS row RETURN row }] AS id",
        "CALL dbms.listConnections() YIELD connectionId RETURN connectionId AS id",
    ],
)
def test_a_changed_template_can_only_read(stored, text):
    run(
        stored,
        "CREATE (:GraphadRun {prefix: 'changed', startedAt: datetime(), templateNames: ['top'], "
        "templateTexts: [$text], templateParameters: ['top.limit'], templateRequired: [], "
        "templateAccepted: [''], templateLookups: ['']})",
        text=text,
    )
    try:
        assert "tampered" in refusal(stored, "CALL graphad.top(1, 'changed')")
    finally:
        run(stored, "MATCH (it:GraphadRun {prefix: 'changed'}) DELETE it")
