"""The procedures against the Python API, on the same database."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.methods import METHODS
from graphad_neo4j.store.cypher import camel_case
from tests.plugin.calls import KEYS, PROJECTION, call, run
from tests.plugin.workers import compute_here
from tests.store.helpers import snapshot

QUICK = ["oddball", "grammar"]


def nodes_of(rows):
    return pd.DataFrame(rows, index=[row["node"]["id"] for row in rows]).sort_index()


def plain(column):
    """None for whatever is missing, and lists for arrays."""
    values = [list(each) if isinstance(each, np.ndarray | tuple) else each for each in column]
    return [each if isinstance(each, list) or pd.notna(each) else None for each in values]


def assert_same_nodes(rows, result):
    found = nodes_of(rows)
    assert list(found.index) == list(result.nodes.index)
    for column in result.columns:
        if column.stored == "always":
            key = camel_case(column.name)
            values = found[key] if key in found else [more[key] for more in found["more"]]
            expected = plain(result.nodes[column.name])
            if pd.api.types.is_float_dtype(result.nodes[column.name]):
                expected = pytest.approx(expected, rel=1e-6, abs=1e-9)
            assert plain(values) == expected, key


@pytest.mark.parametrize("language", ["5", "25"])
def test_an_analysis_has_the_scores_and_rule_ids_of_python(bank, server_version, language):
    if (server_version, language) == ("5.26", "25"):
        pytest.skip("Neo4j 5.26 has no Cypher 25")
    rows = run(
        bank,
        f"CYPHER {language} CALL graphad.analyze.stream($keys)",
        keys=KEYS | {"methods": QUICK},
    )
    assert_same_nodes(rows, ga.analyze(bank.read(**PROJECTION), QUICK))
    assert any(row["ruleId"] for row in rows)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", METHODS)
def test_each_method_streams_what_python_gives(bank, name):
    options = {"done": {"epochs": 2}, "changes": {"false_alarms": 5}}.get(name, {})
    keys = {camel_case(option): value for option, value in options.items()}
    truth = {"truth": "is_fraud"} if name == "classifier" else {}
    rows = call(bank, f"{name}.stream", **keys, targetProperty=truth.get("truth"))
    result = METHODS[name](**options).fit(bank.read(**PROJECTION, **truth)).result_
    assert rows
    if name not in result.tables:
        assert_same_nodes(rows, result)
        return
    table = result.tables[name].sort_values("score", ascending=False, kind="stable")
    assert [row["score"] for row in rows] == pytest.approx(table["score"].tolist())
    assert [row["reason"] for row in rows] == plain(table["reason"])
    if name == "edges":
        found = [(row["source"]["id"], row["relationship"]["amount"]) for row in rows]
        assert found == list(zip(table["source"], table["weight"], strict=True))
    else:
        assert [[each["id"] for each in row["members"]] for row in rows] == plain(table["members"])
        counts = [len(each) for each in table["relationships"]]
        assert [len(row["relationships"]) for row in rows] == counts


def test_every_method_has_its_three_procedures_and_only_write_may_write(bank):
    rows = run(bank, "SHOW PROCEDURES YIELD name, mode WHERE name STARTS WITH 'graphad.'")
    modes = {row["name"]: row["mode"] for row in rows}
    for name in ["analyze", *METHODS]:
        found = [modes[f"graphad.{name}.{mode}"] for mode in ("stream", "stats", "write")]
        assert found == ["READ", "READ", "SCHEMA"]


def test_columns_on_request_come_in_a_map(bank):
    rows = nodes_of(call(bank, "oddball.stream", store=["egoNeighbors"]))
    expected = ga.OddBall().fit(bank.read(**PROJECTION)).result_.nodes["ego_neighbors"]
    assert [more["egoNeighbors"] for more in rows["more"]] == plain(expected)


@pytest.mark.slow
def test_a_projection_query_with_a_date_gives_the_same(bank):
    query = (
        "MATCH (source:Account)-[via:PAID]->(target:Account) WHERE date(via.time) > $day "
        "RETURN source, target, via, via.amount AS weight"
    )
    [row] = run(bank, "MATCH ()-[it:PAID]->() RETURN date(min(it.time)) AS day")
    options = {"cypher": query, "parameters": {"day": row["day"].to_native()}}
    rows = run(bank, "CALL graphad.oddball.stream($keys)", keys=options)
    assert_same_nodes(rows, ga.OddBall().fit(bank.read(**options)).result_)


@pytest.mark.slow
def test_large_results_travel_in_parts_both_ways(bank, fake_worker, monkeypatch):
    query = (
        "MATCH (source:Account)-[via:PAID]->(target:Account) UNWIND range(1, 30) AS times "
        "RETURN source, target, via.amount * times AS weight"
    )
    expected = ga.OddBall().fit(bank.read(cypher=query)).result_
    monkeypatch.setattr("graphad_neo4j.store.scan._VALUES_PER_PART", 100)
    monkeypatch.setattr("graphad_neo4j.worker.streams._PAGE_ROWS", 17)
    fake_worker(compute_here)
    rows = run(bank, "CALL graphad.oddball.stream({cypher: $text})", text=query)
    assert_same_nodes(rows, expected)


def test_stats_summarise_and_change_nothing(bank):
    before = snapshot(bank)
    [row] = call(bank, "oddball.stats", randomSeed=3)
    graph = bank.read(**PROJECTION)
    scores = ga.OddBall().fit(graph).result_.nodes["oddball_score"]
    assert (row["nodeCount"], row["relationshipCount"]) == (len(scores), graph.relationship_count)
    found = [row["scoreDistribution"][key] for key in ("min", "p50", "max", "mean")]
    assert found == pytest.approx([scores.min(), scores.median(), scores.max(), scores.mean()])
    assert row["notes"] == ga.OddBall().fit(graph).result_.notes
    assert row["configuration"]["nodeLabels"] == ["Account"]
    assert snapshot(bank) == before


def test_write_stores_what_python_would_and_clear_removes_it(db):
    before = snapshot(db)
    [row] = call(db, "analyze.write", methods=QUICK)
    [stored] = run(
        db,
        "MATCH (it:Account) RETURN count(it.graphadScore) AS nodes, "
        "sum(size([key IN keys(it) WHERE key STARTS WITH 'graphad'])) AS values",
    )
    assert (row["status"], row["nodesWritten"]) == ("complete", stored["nodes"])
    assert row["nodePropertiesWritten"] == stored["values"]
    assert snapshot(db)["indexes"] != before["indexes"]

    again = db.write(ga.analyze(db.read(**PROJECTION), QUICK))
    assert (again.written, again.unchanged) == (0, stored["nodes"])

    [cleared] = run(db, "CALL graphad.clear()")
    assert (cleared["nodesCleared"], cleared["runsRemoved"]) == (stored["nodes"], 2)
    assert snapshot(db) == before


def test_estimate_list_and_version(bank):
    graph = bank.read(**PROJECTION)
    [size] = run(bank, "CALL graphad.estimate($keys, 'oddball')", keys=KEYS)
    assert size["nodeCount"] == graph.node_count
    assert size["relationshipCount"] >= graph.relationship_count
    assert size["fits"]

    options = {(row["method"], row["key"]): row for row in run(bank, "CALL graphad.list()")}
    assert options["done", "width"]["defaultValue"] == ga.Done().width
    assert {method for method, _ in options} == {"analyze", *METHODS}

    [version] = run(bank, "CALL graphad.version()")
    assert version["plugin"] == version["worker"]
    assert version["problem"] is None


@pytest.mark.slow
def test_the_examples_of_the_manual_give_rows(bank):
    page = (Path(__file__).parents[2] / "docs" / "plugin.md").read_text()
    examples = re.findall(r"^```cypher\n(.*?)^```", page, re.M | re.S)
    try:
        assert [bool(run(bank, each)) for each in examples] == [True] * 3
    finally:
        bank.clear("paid")
