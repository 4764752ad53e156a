"""What a write stores, what a second one changes, and what `clear` leaves."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j import progress
from graphad_neo4j.errors import DatabaseError, InputError
from graphad_neo4j.store.write_plan import WritePlan, Writing
from tests.store.helpers import cypher, snapshot
from tests.store.writing import (
    ACCOUNTS,
    Large,
    analysed,
    assert_undone,
    expected,
    records,
    scored_relationships,
    stored,
)


def test_a_write_stores_the_result_and_clear_undoes_it(db, original):
    result = analysed(db)
    summary = db.write(result)

    assert str(summary) == "Wrote to 40 nodes. Stored 2 flagged relationships and 2 cases."
    assert stored(db) == expected(result)
    assert scored_relationships(db) == [5000, 9000]
    assert {rule["ruleId"] for rule in records(db, "GraphadRule")} == set(result.rules.index)
    assert [case["members"] for case in records(db, "GraphadCase")] == [
        ["a00000", "a00001"],
        ["a00006", "a00007"],
    ]
    indexed = cypher(db, "SHOW INDEXES YIELD properties, state WHERE state = 'ONLINE' RETURN *")
    assert {"graphadScore", "graphadSubgraphId"} < {(it["properties"] or [0])[0] for it in indexed}
    assert snapshot(db)["relationships"].keys() == original["relationships"].keys()
    for label in ("GraphadRun", "GraphadRule", "GraphadCase"):
        assert all(each["name"] and each["format"] == 1 for each in records(db, label))
    assert_undone(db, original)


def test_a_second_run_gives_the_same_and_touches_none_of_the_users_data(db, original):
    whole = {"key": ["iban", "name"], "weight": "amount"}
    first = analysed(db, whole)
    db.write(first, indexes=False, link=True)
    rules, cases = records(db, "GraphadRule"), records(db, "GraphadCase")
    second = analysed(db, whole)
    pd.testing.assert_frame_equal(second.nodes, first.nodes)

    # Another client locks all of it, so any write there would have to wait.
    with (
        ThreadPoolExecutor() as pool,
        db.connection.driver.session(database=db.connection.database) as session,
        session.begin_transaction() as locking,
    ):
        locking.run("MATCH (it:Account|Person|GraphadRule) SET it.locked = true").consume()
        locking.run("MATCH ()-[it:PAID]->() SET it.locked = true").consume()
        summary = pool.submit(db.write, second, indexes=False, link=True).result(timeout=120)
        locking.rollback()

    assert (summary.written, summary.unchanged) == (0, 50)
    assert records(db, "GraphadRule") == rules
    for before, after in zip(cases, records(db, "GraphadCase"), strict=True):
        assert after.pop("lastSeen") > before.pop("lastSeen")
        assert after == before
    assert_undone(db, original)


def test_a_moved_time_range_leaves_nothing_stale(db, original):
    unlabelled = {name: value for name, value in ACCOUNTS.items() if name != "labels"}
    db.write(analysed(db, unlabelled), indexes=False)
    later = analysed(db, unlabelled, since="2024-01-02")
    summary = db.write(later, indexes=False)

    assert summary.cleared == 4
    assert stored(db) == expected(later)
    assert scored_relationships(db) == [5000]
    assert [case["caseId"] for case in records(db, "GraphadCase")] == list(later.cases.index)
    assert {rule["ruleId"] for rule in records(db, "GraphadRule")} == set(later.rules.index)
    assert_undone(db, original)


def test_a_method_replaces_its_own_columns_and_an_analysis_all(db, original):
    analysis = analysed(db)
    db.write(analysis, indexes=False)
    oddball = ga.OddBall().fit(analysis.graph).result_
    db.write(oddball, indexes=False, store=["ego_neighbors"])
    assert stored(db)["a00002"]["graphadEgoNeighbors"] == 3

    db.write(oddball, indexes=False)
    both = {node: values | expected(oddball)[node] for node, values in expected(analysis).items()}
    assert stored(db) == both
    assert len(records(db, "GraphadCase")) == len(scored_relationships(db)) == 2

    db.write(Large(above=6000).fit(analysis.graph).result_, indexes=False)
    assert len(records(db, "GraphadCase")) == len(scored_relationships(db)) == 1

    db.write(analysis, indexes=False)
    assert stored(db) == expected(analysis)
    assert_undone(db, original)


def test_the_plan_counts_what_is_then_written(db, original):
    result = analysed(db)
    plan = str(WritePlan.of(result, Writing()))
    assert snapshot(db) == original
    db.write(result, indexes=False)
    values, rules = sum(map(len, stored(db).values())), len(records(db, "GraphadRule"))
    assert plan == (
        f"{values} properties on 40 nodes, 2 relationship scores, {rules} rules, 2 cases "
        "and a run record"
    )


def test_only_flagged_nodes_and_their_subgraphs_can_be_written(db, original):
    result = analysed(db)
    db.write(result, indexes=False)
    db.write(result, indexes=False, only_flagged=True)

    nodes = result.nodes
    subgraphs = tuple(nodes["subgraph_id"][nodes["flagged"]])
    covered = nodes.index[nodes["subgraph_id"].str.startswith(subgraphs)]
    assert 4 <= len(covered) <= 8
    assert stored(db) == {node: expected(result)[node] for node in covered}
    pd.testing.assert_frame_equal(
        db.explain("a00000").edges,
        result.explain("a00000").edges,
        check_dtype=False,
        check_categorical=False,
    )
    with pytest.raises(InputError, match="flags nothing"):
        db.write(ga.Grammar().fit(result.graph).result_, only_flagged=True)
    assert_undone(db, original)


def test_the_rate_is_limited(db, original):
    result, batches = analysed(db), []

    def listener(description, total):
        def advance(size):
            if description == "Writing to Account nodes":
                batches.append((size, time.monotonic()))

        return nullcontext(advance)

    with progress.listening(listener):
        db.write(result, indexes=False, rate=40)
    sizes, moments = zip(*batches, strict=True)
    assert sizes == (10, 10, 10, 10)
    # A lower bound, which no slow machine can break: the two middle batches had to be waited out.
    assert moments[-1] - moments[0] >= 20 / 40
    assert_undone(db, original)


def test_what_is_not_finite_stays_unset(db, original):
    result = analysed(db)
    result.nodes.loc[["a00010", "a00011"], "score"] = [np.nan, np.inf]
    db.write(result, indexes=False)
    unset = [node for node, values in stored(db).items() if "graphadScore" not in values]
    assert sorted(unset) == ["a00010", "a00011"]


def test_runs_are_listed_with_their_own_time_once(db, original):
    query = "MATCH (source:Account)-[via:PAID]->(target:Account) RETURN source, target, via"
    result = analysed(db, {"cypher": query, "key": "iban"})
    result.seconds = {"edges": 400.0, "grammar": 500.0, "analyze": 1000.0}
    db.write(result, indexes=False)

    [run], [record] = db.runs().to_dict("records"), records(db, "GraphadRun")
    assert (run["method"], run["status"], run["nodes"]) == ("analyze", "complete", 40)
    assert run["seconds"] == round(1000 + json.loads(record["timings"])["write"], 1)
    assert run["scope"] == "query MATCH (source:Account)-[via:PAID]->(tar..."
    assert json.loads(record["projection"])["projection"]["cypher"] == query
    assert (record["seed"], json.loads(record["parameters"])) == (0, result.parameters)


def test_results_of_a_newer_format_are_left_alone(db, original):
    result = analysed(db)
    db.write(result, indexes=False)
    cypher(db, "MATCH (it:GraphadRun) SET it.format = 2")
    before = snapshot(db)
    for action in (lambda: db.write(result), db.clear, lambda: db.query("top")):
        with pytest.raises(DatabaseError, match="newer graphad"):
            action()
    assert snapshot(db) == before


def test_a_saved_folder_is_written_later(db, original, tmp_path):
    result = analysed(db)
    result.save(tmp_path)
    assert snapshot(db) == original
    db.write(ga.Result.load(tmp_path), indexes=False)
    assert stored(db) == expected(result)
    assert scored_relationships(db) == [5000, 9000]
    assert db.write(result, indexes=False).written == 0
    assert_undone(db, original)


def test_a_graph_from_files_cannot_be_written(db):
    graph = ga.Graph.from_pandas(pd.DataFrame({"source": [1], "target": [2]}))
    with pytest.raises(InputError, match="not read from Neo4j"):
        db.write(Large().fit(graph).result_)


@pytest.mark.slow
def test_a_vector_index_accepts_the_embeddings(db, original):
    result = ga.Done(width=4, epochs=2).fit(db.read(**ACCOUNTS, features=["age"])).result_
    db.write(result, indexes=False, store=["done_embedding"])
    cypher(
        db,
        "CREATE VECTOR INDEX alike FOR (it:Account) ON it.graphadDoneEmbedding OPTIONS "
        "{indexConfig: {`vector.dimensions`: 8, `vector.similarity_function`: 'euclidean'}}",
    )
    cypher(db, "CALL db.awaitIndexes()")
    embeddings = np.stack(result.nodes["done_embedding"].tolist())
    found = cypher(
        db,
        "CALL db.index.vector.queryNodes('alike', 40, $like) YIELD node "
        "RETURN node.graphadDoneEmbedding AS embedding",
        like=embeddings[0].tolist(),
    )
    assert sorted(row["embedding"] for row in found) == sorted(embeddings.tolist())
    cypher(db, "DROP INDEX alike")
    assert_undone(db, original)
