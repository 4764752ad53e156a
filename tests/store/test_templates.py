"""The templates: the same answers from a database and from a folder, with the real paths."""

from datetime import UTC, date, datetime

import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.errors import InputError
from graphad_neo4j.result_queries import query_result
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.shortcuts import filler_of, scene_actions
from graphad_neo4j.store.templates import statement_of
from graphad_neo4j.store.tracing import with_values
from graphad_neo4j.template_files import template
from tests.store.helpers import cypher, snapshot
from tests.store.writing import ACCOUNTS, analysed, assert_undone, town
from tests.workbench.helpers import rows

AS_NODES = """
MATCH (a)-[paid:PAID]->(b)
CREATE (a)-[:SENT]->(:Payment {ref: 'p' + id(paid), amount: paid.amount, at: paid.at})-[:TO]->(b)
"""
THROUGH_NODES = "MATCH (source)-[:SENT]->(payment)-[:TO]->(target) RETURN source, target, "
DIRECT, BY_PAYMENT = {("PAID",)}, {("SENT", "TO")}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


LAYOUTS = {
    "relationships": (ACCOUNTS, DIRECT),
    "transfers": (
        {"transfer": "Payment", "key": ["iban", "ref"], "weight": "amount", "time": "at"},
        BY_PAYMENT,
    ),
    "reversed, integer keys": slow(ACCOUNTS | {"direction": "reverse", "key": "number"}, DIRECT),
    "no keys, numeric times": slow(ACCOUNTS | {"key": [], "time": "amount"}, DIRECT),
    "query with a relationship": slow(
        {
            "cypher": "CYPHER 5 MATCH (source)-[via:PAID]->(target) WHERE via.amount > $limit "
            "RETURN source, target, via",
            "parameters": {"limit": 12},
            **{name: ACCOUNTS[name] for name in ("key", "weight", "time")},
        },
        DIRECT,
    ),
    "query with a node": slow(
        {"cypher": THROUGH_NODES + "payment AS via, payment.amount AS weight", "key": "iban"},
        BY_PAYMENT,
    ),
    "query that sums": slow(
        {"cypher": THROUGH_NODES + "sum(payment.amount) AS weight", "key": "iban"},
        BY_PAYMENT,
    ),
    "shared neighbours": slow(
        {"labels": "Account", "shared": "Person", "key": "iban"},
        {("OWNS", "OWNS")},
    ),
}


def links_of(path):
    return tuple(each.element_id for each in path.relationships)


@pytest.mark.parametrize(("projection", "routes"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_database_and_a_folder_answer_alike(db, tmp_path, projection, routes):
    town(db)
    cypher(db, AS_NODES)
    original, result = snapshot(db), analysed(db, projection)
    result.save(tmp_path)
    folder = ga.Result.load(tmp_path)
    scored = db.write(folder, prefix="risk", indexes=False).relationships

    ordinary = result.nodes.index[21]
    questions = [
        ("top", {"limit": 7}),
        ("explain", {"id": ordinary}),
        ("similar", {"id": str(ordinary), "limit": 3}),
        ("egonet", {"id": ordinary}),
        *(("case", {"id": each}) for each in result.cases.index),
    ]
    if result.graph.weighted:
        questions.append(("cases", {"member": result.cases["lead"].iloc[1]}))
        assert scored == (0 if "sum(" in projection.get("cypher", "") else 2)
    if scored:
        questions.append(("edges", {}))
    elif result.graph.weighted:
        with pytest.warns(UserWarning, match="stored as cases only"):
            assert db.query("edges", "risk").empty
    for name, parameters in questions:
        answer = db.query(name, "risk", **parameters)
        assert len(answer) > 0
        assert rows(answer) == rows(query_result(folder, name, parameters)), name
        assert rows(answer) == rows(query_result(result, name, parameters)), name
        for paths in answer.get("paths", ()):
            assert {tuple(each.type for each in path.relationships) for path in paths} == routes
    # Bloom passes no parameters but the selection, whatever the projection needed.
    [action] = (
        it for it in scene_actions(filler_of(db.connection, "risk"), []) if it.words == "Explain"
    )
    paths = [path for each in db.query("explain", "risk", id=ordinary)["paths"] for path in each]
    drawn = cypher(db, action.cypher, nodes=[paths[0].start_node.element_id])
    assert {links_of(row["path"]) for row in drawn} == set(map(links_of, paths))
    assert str(db.explain(ordinary, "risk")) == str(folder.explain(ordinary))
    assert_undone(db, original, "risk")


@pytest.mark.slow
def test_filled_templates_are_served_by_indexes(db):
    town(db, 2000)
    cypher(db, "CREATE CONSTRAINT FOR (it:Account) REQUIRE it.iban IS UNIQUE")
    cypher(db, "CREATE CONSTRAINT FOR (it:Person) REQUIRE it.name IS UNIQUE")
    result = analysed(db, labels=["Account", "Person"], key=[])
    db.write(result)
    ledger = Ledger.read(db.connection, "graphad")

    def work(profile):
        return profile.get("dbHits", 0) + sum(map(work, profile.get("children", ())))

    questions = {
        "top": {"limit": 3},
        "explain": {"id": "a00021"},
        "similar": {"id": "a00021", "limit": 2},
        "case": {"id": result.cases.index[0]},
        "edges": {},
        "egonet": {"id": "a00021"},
        "why": {"id": "a00021"},
        "parent": {"id": "a00021", "levels": 0},
        "instances": {"rule": result.nodes.at["a00021", "rule_id"], "limit": 2},
        "subgraph": {"subgraph": result.nodes.at["a00021", "subgraph_id"]},
    }
    for name, given in questions.items():
        statement = statement_of(template(name), ledger)
        parameters = template(name).arguments(given)
        answer = db.connection.driver.execute_query(f"PROFILE {statement}", parameters)
        assert answer.records
        assert work(answer.summary.profile) < 2000, name
        if name in ("top", "explain", "similar"):
            operators = db.connection.plan(statement, parameters).operators
            assert {each for each in operators if "Scan" in each} <= {"NodeIndexScan"}, name


def test_values_written_into_a_query_are_those_that_parameters_give(db):
    values = {
        "text": "it's \\u0027 $number // \n`",
        "number": -2.5e-20,
        "odd name": [1, None, True, {"a`b": 2**62}],
        "days": [date(2024, 2, 29), datetime(2024, 1, 2, 3), datetime(2024, 1, 2, tzinfo=UTC)],
    }
    query = "RETURN [$text, 1 -$number, $`odd name`, $days, '$text'] AS `$text` // $number"
    assert cypher(db, with_values(query, values)) == cypher(db, query, **values)


def test_missing_results_are_named(db, original):
    with pytest.raises(InputError, match="holds no results"):
        db.query("top")
    result = analysed(db)
    db.write(result, indexes=False)
    with pytest.raises(InputError, match="Did you mean graphad"):
        db.query("top", prefix="grafad")


def test_one_method_alone_ranks_by_its_own_score(db, original, caplog):
    result = ga.OddBall().fit(db.read(**ACCOUNTS)).result_
    db.write(result, indexes=False)
    caplog.clear()
    for name in ("top", "cases", "edges"):
        assert rows(db.query(name)) == rows(query_result(result, name, {}))
    assert caplog.records == []
    top = db.query("top", limit=1)
    pd.testing.assert_series_equal(
        top["score"], pd.Series([result.nodes["oddball_score"].max()], name="score")
    )
    with pytest.raises(InputError, match="grammar was not among"):
        db.query("explain", id="a00000")


def test_a_stored_query_that_was_made_to_write_is_not_run(db, original):
    query = "MATCH (source)-[:PAID]->(target) RETURN source, target"
    db.write(analysed(db, {"cypher": query, "key": "iban"}), indexes=False)
    cypher(
        db,
        "MATCH (it:GraphadRun) "
        "SET it.projection = replace(it.projection, ' RETURN', ' SET source.age = 0 RETURN')",
    )
    with pytest.raises(InputError, match="could change the database"):
        db.query("explain", id="a00021")
    assert_undone(db, original)
