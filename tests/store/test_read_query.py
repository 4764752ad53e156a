"""Projections written in Cypher."""

from datetime import date

import pandas as pd
import pytest

import graphad_neo4j as ga
from tests.store.helpers import snapshot
from tests.store.reading import bank, edges, feature

MATCH = "MATCH (source:Account)-[r:PAID]->(target)"
ENDS = "RETURN source, target"


def test_columns_parameters_and_features(db):
    bank(db)
    graph = db.read(
        cypher=f"CYPHER 5 {MATCH} WHERE r.at >= $day AND source.iban IN $ibans // recent\n"
        f"{ENDS}, 100 * r.amount AS weight, 'CENTS' AS type, r.at.month AS time;",
        parameters={"day": date(2024, 2, 1), "ibans": pd.Index(["a", "z"])},
        features="age",
    )
    assert edges(graph, "type", "weight", "time") == [
        ("a", "z", "CENTS", 400, 3),
        ("z", "a", "CENTS", 200, 2),
    ]
    assert feature(graph, "age") == {"a": 5, "z": 3}


def test_aggregates_unions_and_missing_ends(db):
    bank(db)
    summed = db.read(cypher=f"{MATCH} {ENDS}, sum(r.amount) AS total", weight="total")
    assert edges(summed, "weight") == [("007", "007", 8), ("a", "z", 4), ("z", "a", 2.5)]
    joined = db.read(
        cypher="MATCH (source:Account) OPTIONAL MATCH (source)-[:LENT]->(target) "
        f"{ENDS} UNION MATCH (source {{name: 'Bo'}})-->(target) {ENDS}"
    )
    assert edges(joined) == [("Bo", "007"), ("a", "007")]


def test_via_gives_the_type_and_properties(db):
    bank(db)
    lent = db.read(cypher="MATCH (source)-[via:LENT]->(target) RETURN *", weight="amount")
    assert edges(lent, "type", "weight") == [("a", "007", "LENT", 16)]
    owned = db.read(cypher="MATCH (source)<-[:OWNS]-(via)-[:OWNS]->(target) RETURN *", weight="age")
    assert edges(owned, "type", "weight") == [("a", "z", "Person", 40), ("z", "a", "Person", 40)]


def test_a_query_that_would_change_anything_is_not_run(db):
    bank(db)
    before = snapshot(db)
    for query in [
        f"{MATCH} SET source.seen = true {ENDS}",
        f"{MATCH} DELETE r {ENDS}",
        f"MERGE (source:New)-[:T]->(target:New) {ENDS}",
        f"{MATCH} CALL (source) {{ CREATE (:New) }} {ENDS}",
        f"{MATCH} CALL (source) {{ CREATE (:New) }} IN TRANSACTIONS {ENDS}",
        f"{MATCH} FOREACH (x IN [1] | CREATE (:New)) {ENDS}",
        f"CALL db.createLabel('New') {MATCH} {ENDS}",
        f"PROFILE {MATCH} DELETE r {ENDS}",
        f"{MATCH} {ENDS}; MATCH (n) DETACH DELETE n",
        f"{MATCH} {ENDS} }} DETACH DELETE source WITH * CALL () {{ RETURN 1 AS x",
        "CREATE INDEX FOR (n:Account) ON (n.age)",
        f"LOAD CSV FROM 'file:///none.csv' AS row {MATCH} {ENDS}",
        f"{MATCH} {ENDS}, [_ IN [1] | COUNT {{ load/**/csv FROM 'file:///none.csv' AS row "
        "RETURN row }][0] AS weight",
    ]:
        with pytest.raises(ga.InputError, match=r"could change|not valid|cannot use"):
            db.read(cypher=query)
    assert snapshot(db) == before


def test_mistakes_are_named(db):
    bank(db)
    for query, message in [
        (f"MATCH (source:Acount)-->(target) {ENDS}", "No label Acount .* Did you mean Account?"),
        (f"MATCH (source)-[:PAYED]->(target) {ENDS}", "type PAYED .* Did you mean PAID?"),
        (f"{MATCH} {ENDS}, r.amuont AS weight", "No property amuont .* Did you mean amount?"),
        (f"{MATCH} WHERE r.amount > $least {ENDS}", "lacks a parameter.*least"),
        (f"{MATCH} RETURN source", "must return the nodes source and target"),
        (f"{MATCH} RETURN source.iban AS source, target", "source must be a whole node"),
        (f"{MATCH} WHERE r.amount < 0 {ENDS}", "returns no rows"),
        (f"{MATCH} {ENDS}, r.amount", r"Name the column r\.amount with AS"),
        (f"{MATCH} RETRUN source", r"not valid.*, at `RETRUN source`\Z"),
    ]:
        with pytest.raises(ga.InputError, match=message):
            db.read(cypher=query)
    with pytest.raises(ga.InputError, match="returns no 'total'"):
        db.read(cypher=f"{MATCH} {ENDS}", weight="total")
    with pytest.raises(ga.InputError, match="'cypher' and 'labels' cannot be used together"):
        db.read(cypher=f"{MATCH} {ENDS}", labels="Account")
