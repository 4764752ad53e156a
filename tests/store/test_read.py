"""Projections by labels and types."""

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j import memory
from graphad_neo4j.store import scan
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.read import read_graph
from tests.store.helpers import cypher, snapshot
from tests.store.reading import bank, edges, feature, unique

PAID = [("007", "007", 8), ("a", "z", 4), ("z", "a", 0.5), ("z", "a", 2)]


def test_labels_and_types_choose_what_is_read_and_nothing_changes(db):
    bank(db)
    before = snapshot(db)

    graph = db.read(labels="Account", types="PAID", weight="amount", features="age")
    assert graph.ids.tolist() == ["007", "a", "idle", "z"]
    assert edges(graph, "weight") == PAID
    assert feature(graph, "age") == {"a": 5, "idle": 1, "z": 3}
    assert graph.notes == ()

    assert db.read(types="PAID").ids.tolist() == ["007", "a", "z"]
    assert set(db.read(labels="Account").types) == {"PAID", "LENT"}
    whole = db.read(weight="amount")
    assert whole.relationship_count == 8
    assert dict(zip(whole.ids, whole.labels, strict=True)) == {
        **dict.fromkeys(["007", "a", "z"], "Account"),
        **dict.fromkeys(["Ann", "Bo"], "Person"),
    }
    assert np.isnan(whole.weight[whole.types == "OWNS"]).all()
    assert db.read(labels="Person").relationship_count == 0
    assert snapshot(db) == before


def test_direction_and_merging(db):
    bank(db)
    options = {"labels": "Account", "types": ["PAID", "LENT"], "weight": "amount"}
    assert ("007", "a", 16) in edges(db.read(**options, direction="reverse"), "weight")
    for merge, between_a_and_z in {"sum": 6.5, "max": 4, "min": 0.5, "count": 3}.items():
        merged = db.read(**options, merge=merge).undirected
        assert set(merged.weights) == {between_a_and_z, 1 if merge == "count" else 16}


def test_misspelt_names_are_errors(db):
    bank(db)
    for options, message in [
        ({"labels": "Acount"}, "No label Acount in database 'neo4j'. Did you mean Account?"),
        ({"types": "PAYED"}, "No relationship type PAYED .* Did you mean PAID?"),
        ({"weight": "ammount"}, "No property 'ammount' .* Did you mean amount?"),
        ({"types": "OWNS", "weight": "amount"}, "No property 'amount' on OWNS"),
        ({"features": "aeg"}, "No property 'aeg' .* Did you mean age?"),
        ({"labels": "Person", "truth": "iban"}, "No property 'iban' on Person nodes"),
        ({"key": "Account.ibna"}, "Did you mean iban?"),
        ({"key": "Acount.iban"}, "Did you mean Account?"),
        ({"label": "Account"}, "Did you mean labels?"),
        ({"since": "2024-01-01"}, "needs --time"),
    ]:
        with pytest.raises(ga.InputError, match=message):
            db.read(**options)


def test_a_database_without_relationships(db):
    with pytest.raises(ga.InputError, match="has no relationships"):
        db.read()
    cypher(db, "CREATE (:Account)")
    with pytest.raises(ga.InputError, match="has no relationships"):
        db.read(labels="Account")


@pytest.mark.parametrize(
    ("odd", "message", "remedy", "weight"),
    [
        (-3.0, r"negative .* such as 1 -> 2 \(-3.0\).*--absolute-weight", "absolute_weight", 3),
        (None, "missing .* such as 1 -> 2.*--missing-weight", "missing_weight", 1),
        (float("inf"), "not a finite number .*--missing-weight", "missing_weight", 1),
        ("12.50", r"text .* such as 1 -> 2 \('12.50'\).*--parse-weight", "parse_weight", 12.5),
    ],
)
def test_unusable_weights_name_an_example_and_the_remedy(db, odd, message, remedy, weight):
    cypher(
        db,
        "CREATE (a:A {id: 1})-[:T {w: $odd}]->(b:A {id: 2}), (b)-[:T {w: 7}]->(a)",
        odd=odd,
    )
    with pytest.raises(ga.InputError, match=f"Weight 'w' is {message}"):
        db.read(weight="w", key="id")
    assert edges(db.read(weight="w", key="id", **{remedy: 1}), "weight") == [
        (1, 2, weight),
        (2, 1, 7),
    ]


@pytest.mark.slow
def test_results_and_blooms_nodes_are_never_input(db):
    bank(db)
    first = db.read(weight="amount")
    db.write(ga.OddBall().fit(first).result_)
    cypher(
        db,
        "MATCH (a:Account {iban: 'a'}) CREATE (:GraphadCase)-[:GRAPHAD_COVERS]->(a), "
        "(:_Bloom_Perspective_)-[:_Bloom_HAS_SCENE_]->(:_Bloom_Scene_)-[:OWNS]->(a)",
    )
    everything = "MATCH (source)-[via]->(target) RETURN source, via, target"
    for again in (db.read(), db.read(cypher=everything)):
        assert again.ids.equals(first.ids)
        assert edges(again, "type") == edges(first, "type")
    with pytest.raises(ga.InputError, match="written by graphad"):
        db.read(features="graphadOddballScore")
    with pytest.raises(ga.InputError, match="No label GraphadCase"):
        db.read(labels="GraphadCase")


def test_a_job_that_cannot_fit_is_refused_with_the_figures(db, monkeypatch):
    bank(db)
    monkeypatch.setenv(memory.LIMIT_VARIABLE, "100")

    def job(nodes, relationships, width):
        return 25 * 10**9 * relationships

    owners = Projection(labels=["Person", "Account"], types="OWNS")
    assert read_graph(db.connection, owners, job).relationship_count == 3
    # The statistics allow for eight relationships here, but there are none.
    assert read_graph(db.connection, Projection(labels="Person"), job).node_count == 2
    for options in (
        {"labels": "Account"},
        {"labels": "Account", "around": "a"},
        {"cypher": "MATCH (source:Account)-->(target) RETURN source, target"},
    ):
        with pytest.raises(ga.TooLargeError, match=r"5 relationships need about 125\.00 GB"):
            read_graph(db.connection, Projection(**options), job)


@pytest.mark.slow
@pytest.mark.parametrize("share_kept", [1, 0.5, 0.05], ids=["dense", "gaps", "sparse"])
def test_many_batches_equal_the_tables_whatever_the_gaps_in_the_ids(db, monkeypatch, share_kept):
    monkeypatch.setattr(scan, "BATCH_ROWS", 64)
    monkeypatch.setattr(scan, "_VALUES_PER_PART", 200)  # the query is streamed, or read in parts
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 300, (1500, 2)), columns=["source", "target"]).assign(
        weight=random.pareto(1.5, 1500),
        type=random.choice(["A", "B"], 1500),
        kept=random.random(1500) < share_kept,
    )
    unique(db, "N", "id")
    cypher(db, "UNWIND range(0, 299) AS id CREATE (:N {id: id}), (:Other)")
    cypher(
        db,
        "UNWIND $rows AS row MATCH (a:N {id: row.source}), (b:N {id: row.target}) "
        "CREATE (a)-[:$(CASE WHEN row.kept THEN row.type ELSE 'C' END) {weight: row.weight}]->(b)",
        rows=table.to_dict("records"),
    )
    expected = edges(
        ga.Graph.from_pandas(table[table["kept"]], weight="weight", type="type"), "type", "weight"
    )
    query = "MATCH (source)-[via:A|B]->(target) RETURN source, target, via"
    for options in ({"labels": "N", "types": ["A", "B"]}, {"types": ["B", "A"]}, {"cypher": query}):
        assert edges(db.read(**options, weight="weight"), "type", "weight") == expected
