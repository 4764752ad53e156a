"""Properties and times as databases really hold them."""

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.graph.encoding import dense, encode
from tests.store.helpers import cypher
from tests.store.reading import bank, edges, feature

AT = pd.Timestamp
# In Cypher, and as the graph should hold it.
VALUES = {
    "integer": ("7", 7),
    "float": ("0.5", 0.5),
    "boolean": ("false", False),
    "category": ("'gold'", "gold"),
    "floats": ("[1.0, 2.5]", [1.0, 2.5]),
    "integers": ("[1, 2]", [1, 2]),
    "tags": ("['a', 'b']", ["a", "b"]),
    "date": ("date('2024-03-31')", AT("2024-03-31")),
    "never": ("date('9999-12-31')", AT("9999-12-31")),
    "local": ("localdatetime('2024-03-31T10:00:00.5')", AT("2024-03-31 10:00:00.5")),
    "zoned": ("datetime('2024-03-31T10:00[Europe/Berlin]')", AT("2024-03-31 08:00")),
    "dates": ("[date('2024-03-31')]", [AT("2024-03-31")]),
    "clock": ("localtime('01:00:30')", 3630),
    "duration": ("duration('P1DT1S')", 86_401),
    "point": ("point({longitude: 13.4, latitude: 52.5})", [13.4, 52.5]),
}


def test_features_of_every_kind_with_gaps_are_read_and_encoded(db):
    properties = ", ".join(f"{name}: {text}" for name, (text, _) in VALUES.items())
    cypher(db, f"CREATE (:A {{id: 1, {properties}}})-[:T]->(:A {{id: 2}})-[:T]->(:B {{id: 3}})")
    graph = db.read(key="id", features=list(VALUES))
    for name, (_, expected) in VALUES.items():
        [(node, value)] = feature(graph, name).items()
        assert node == 1
        assert np.array_equal(value, expected), name
    assert np.isfinite(dense(encode(graph).matrix)).all()


def test_one_property_may_be_of_another_kind_on_each_label(db):
    cypher(
        db,
        "CREATE (:A {id: 1, since: date('2020-01-01'), fraud: true})-[:T]->"
        "(:B {id: 2, since: 2020, fraud: 0})-[:T]->(:C {id: 3, since: 'ever'})",
    )
    graph = db.read(key="id", features="since", truth="fraud")
    assert feature(graph, "since") == {1: AT("2020-01-01"), 2: 2020, 3: "ever"}
    np.testing.assert_array_equal(graph.truth, [1, 0, np.nan])


def chain(db, times):
    """Edge i runs from node i to node i + 1."""
    links = "".join(f"-[:T {{at: {at}}}]->(:A {{id: {i + 1}}})" for i, at in enumerate(times))
    cypher(db, f"CREATE (:A {{id: 0}}){links}")


@pytest.mark.slow
def test_times_in_several_forms_mix(db):
    forms = [
        "date('2024-01-01')",
        "localdatetime('2024-01-02T00:00')",
        "datetime('2024-01-03T01:00+01:00')",
        "'2024-01-04'",
        "'2024-01-04 19:00:00-05:00'",
        "'2024-01-06 00:00:00 UTC'",
        "'7 Jan 2024'",
        "null",
    ]
    chain(db, forms)
    days = [(i, i + 1, AT(2024, 1, i + 1)) for i in range(7)]
    query = "MATCH (source)-[r]->(target) RETURN source, target, r.at AS time"
    for options in ({"time": "at"}, {"cypher": query}):
        assert edges(db.read(**options, key="id"), "time")[:7] == days
        ranged = db.read(**options, key="id", since="2024-01-03", until=AT("2024-01-07"))
        assert edges(ranged, "time") == days[2:6]
        assert "leaves out 1 relationship with no time" in ranged.notes[0]


@pytest.mark.slow
def test_the_date_order_holds_for_values_and_range(db):
    chain(db, ["'01/02/2024'", "'03/02/2024'"])
    with pytest.raises(ga.InputError, match="--date-order"):
        db.read(time="at")
    graph = db.read(key="id", time="at", date_order="dmy", since="02/02/2024")
    assert edges(graph, "time") == [(1, 2, AT("2024-02-03"))]


def test_times_that_are_plain_numbers(db):
    chain(db, [1, 2.5, 3])
    assert edges(db.read(key="id", time="at", since=2, until="3"), "time") == [(1, 2, 2.5)]
    with pytest.raises(ga.InputError, match="'since' must be a number too"):
        db.read(time="at", since="2024-01-01")


@pytest.mark.slow
def test_text_that_is_no_date_is_named(db):
    chain(db, ["date('2024-01-01')", "'2024-13-45'"])
    with pytest.raises(ga.InputError, match="holds '2024-13-45'"):
        db.read(time="at", since="2023-01-01")


@pytest.mark.slow
def test_a_type_without_times_holds_in_every_range(db):
    bank(db)
    cypher(db, "MATCH (a {iban: 'a'}), (z {iban: 'z'}) CREATE (a)-[:LENT]->(z)")
    query = "MATCH (source)-[via]->(target) RETURN *"
    for options in ({}, {"cypher": query}):
        graph = db.read(**options, time="at", since="2024-02-01", until="2024-03-01")
        assert graph.types.value_counts().to_dict() == {"OWNS": 3, "PAID": 1}
        with pytest.raises(ga.InputError, match="No relationship lies in the time range"):
            db.read(**options, time="at", since="2030-01-01")
