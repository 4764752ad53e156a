"""Loading tables and files into Neo4j."""

from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.graph.files import read_tables
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.store import load
from tests.store.helpers import cypher, snapshot
from tests.store.reading import ODD_NAMES, bank, edges, feature

PAIR = pd.DataFrame({"source": ["a"], "target": ["b"]})


@pytest.mark.slow
def test_what_is_loaded_reads_back_as_the_same_graph(db, monkeypatch):
    monkeypatch.setattr(load, "_VALUES_PER_BATCH", 200)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 60, (300, 2)), columns=["source", "target"]).assign(
        amount=random.pareto(1.5, 300),
        at=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 10**6, 300), "s"),
        kind=random.choice(["PAID", "LENT"], 300),
    )
    nodes = pd.DataFrame({"id": range(70), "role": ["Shop", "Client"] * 35, "age": range(70)})
    summary = db.load(table, nodes.sample(frac=1, random_state=0), label="role", type="kind")
    assert str(summary) == "Loaded 70 nodes (Client and Shop) and 300 relationships."

    options = {"weight": "amount", "time": "at", "features": "age"}
    expected = ga.Graph.from_pandas(table, nodes, label="role", type="kind", **options)
    graph = db.read(labels=["Shop", "Client"], **options)
    assert graph.ids.equals(expected.ids)
    assert graph.labels.tolist() == expected.labels.tolist()
    assert edges(graph, "type", "weight", "time") == edges(expected, "type", "weight", "time")
    assert feature(graph, "age") == feature(expected, "age")


def test_values_keep_their_kind_and_gaps_stay_unset(db):
    nodes = pd.DataFrame(
        {
            "id": ["a", "c"],
            "large": [2**53 + 1, 2],
            "share": [0.5, np.nan],
            "open": [True, False],
            "tier": pd.Categorical(["gold", None]),
            "vector": [np.array([1.0, 2.0]), None],
            "born": [date(2000, 1, 31), None],
            "seen": [pd.Timestamp("2024-03-31 10:00", tz="Europe/Berlin"), None],
            "price": [Decimal("1.25"), None],
        }
    )
    assert "lacks 1 id of the edge table" in db.load(PAIR, nodes).notes[0]
    stored = cypher(db, "MATCH (it:Node) RETURN properties(it) AS it ORDER BY it.id")
    a, b, c = (row["it"] for row in stored)
    assert a == {
        "id": "a",
        "large": 2**53 + 1,
        "share": 0.5,
        "open": True,
        "tier": "gold",
        "vector": [1.0, 2.0],
        "born": date(2000, 1, 31),
        "price": 1.25,
        "seen": datetime(2024, 3, 31, 8, tzinfo=UTC),
    }
    assert (b, c) == ({"id": "b"}, {"id": "c", "large": 2, "open": False})


def test_odd_names_and_values_stay_text(db):
    table = pd.DataFrame({"source": ODD_NAMES, "target": ODD_NAMES[0], "kind": ODD_NAMES})
    odd = ODD_NAMES[2]
    nodes = pd.DataFrame({odd: ODD_NAMES, "kind": ODD_NAMES})
    db.load(table.assign(**{odd: 1}), nodes, id=odd, label="kind", type="kind")
    graph = db.read(weight=odd)
    assert graph.labels.tolist() == graph.ids.tolist() == sorted(ODD_NAMES)
    assert edges(graph, "type") == sorted(table.itertuples(index=False, name=None))


def test_a_refused_or_failed_load_leaves_the_database_as_it_was(db):
    bank(db)
    before = snapshot(db)
    with pytest.raises(ga.ConflictError, match="already has Account nodes"):
        db.load(PAIR, default_label="Account")
    for values in ([2**63], [{"a": 1}], [[1, None]], [[[1], [2]]]):
        with pytest.raises(ga.InputError, match="Column 'odd' cannot be stored"):
            db.load(PAIR.assign(odd=values))
    with pytest.raises(ga.InputError, match="GraphadCase is reserved"):
        db.load(PAIR, default_label="GraphadCase")
    with pytest.raises(ga.DatabaseError, match="Neo4j answered"):  # once the nodes are there
        db.load(PAIR, default_type="no\0type")
    assert snapshot(db) == before


def test_the_elliptic_files_as_published(db, tmp_path):
    features = np.random.default_rng(0).normal(size=(3, 165)).round(6)
    rows = pd.concat(
        [pd.DataFrame({"id": [230425980, 5530458, 7], "step": 4}), pd.DataFrame(features)], axis=1
    )
    rows.to_csv(tmp_path / "elliptic_txs_features.csv", header=False, index=False)
    classes = "txId,class\n230425980,unknown\n5530458,1\n7,2\n"
    (tmp_path / "elliptic_txs_classes.csv").write_text(classes)
    (tmp_path / "elliptic_txs_edgelist.csv").write_text("txId1,txId2\n230425980,5530458\n")
    edge_table, nodes, columns = read_tables(tmp_path, None, TableSelection())
    db.load(edge_table, nodes, **columns.model_dump())

    graph = db.read(labels="Transaction", features="features", truth="illicit", time="time_step")
    assert edges(graph, "type", "time") == [(230425980, 5530458, "FLOWS_TO", 4)]
    np.testing.assert_array_equal(graph.truth, [0, 1, np.nan])
    np.testing.assert_array_equal(np.stack(graph.features["features"]), features[::-1])
