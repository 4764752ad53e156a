"""What `inspect` finds, and that the projection which it suggests can be read."""

import pytest

from tests.store.helpers import cypher, snapshot
from tests.store.reading import bank, edges, suggested, transfers


def test_labels_types_keys_and_the_suggestion(db):
    bank(db)
    before = snapshot(db)
    found = db.inspect()
    labels = [(it.label, it.count, it.key) for it in found.labels]
    assert labels == [("Account", 4, "iban"), ("Person", 2, "name")]
    assert [(it.type, it.count, it.sources, it.targets) for it in found.types] == [
        ("PAID", 4, ["Account"], ["Account"]),
        ("OWNS", 3, ["Person"], ["Account"]),
        ("LENT", 1, ["Account"], ["Account"]),
    ]
    assert [(it.name, it.filled) for it in found.labels[0].properties] == [
        ("age", 0.75),
        ("iban", 1),
    ]
    assert suggested(db) == {
        "labels": ["Account", "Person"],
        "types": ["PAID", "OWNS", "LENT"],
        "weight": "amount",
        "time": "at",
        "features": ["age"],
    }
    assert db.read(**suggested(db)).relationship_count == 8
    assert snapshot(db) == before


def test_kinds_of_property_and_which_become_features_or_keys(db):
    cypher(
        db,
        """
        UNWIND range(1, 12) AS i
        CREATE (a:A {accountId: i, age: i, open: i > 6, tier: ['x', 'y'][i % 2], remark: 'r' + i,
          page: CASE WHEN i < 5 THEN 'p' + i ELSE 'NULL' END, fee: i + '.50', same: 1,
          born: date({year: 2000 + i}), joined: i + '/01/2020', at: point({x: i, y: 0}),
          tags: ['t'], either: [i, 'x'][i % 2], isFraud: i = 1})-[:T {discount: i}]->(a)
        """,
    )
    assert {it.name: it.kind for it in db.inspect().labels[0].properties} == {
        **dict.fromkeys(["accountId", "age", "same"], "number"),
        **dict.fromkeys(["open", "isFraud"], "boolean"),
        **dict.fromkeys(["remark", "page"], "text"),
        **dict.fromkeys(["born", "joined"], "date"),
        "tier": "category",
        "fee": "numeric text",
        "at": "vector",
        "tags": "list",
        "either": "mixed",
    }
    assert suggested(db) == {
        "labels": ["A"],
        "types": ["T"],
        "key": ["A.accountId"],
        "features": ["age", "at", "open", "tier"],
    }


def test_transfers_stored_as_nodes_are_recognised(db):
    transfers(db, "<-[:FROM]-", "-[:TO]->")
    options = suggested(db)
    assert options == {
        "labels": ["Account"],
        "transfer": "Tx",
        "from_type": "FROM",
        "to_type": "TO",
        "weight": "amount",
        "time": "at",
    }
    assert edges(db.read(**options), "weight")[0] == ("a", "b", 10)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        ({"amount": 1}, {"amount": -1}, {"weight": "amount", "absolute_weight": True}),
        ({"amount": 1}, {"amount": "2.5"}, {"weight": "amount", "parse_weight": True}),
        ({"amount": 1}, {}, {"weight": "amount", "missing_weight": 0}),
        ({"amount": 1}, {"amount": float("inf")}, {"weight": "amount", "missing_weight": 0}),
        ({"at": "01/02/2024"}, {"at": "31/01/2024"}, {"time": "at"}),
        ({"at": "01/02/2024"}, {"at": "02/01/2024"}, {}),
        ({"at": "2024-01-02"}, {"at": "soon"}, {}),
    ],
)
def test_the_suggestion_allows_for_values_beyond_the_sample(db, monkeypatch, usual, odd, expected):
    monkeypatch.setattr("graphad_neo4j.store.catalog.SAMPLE_SIZE", 3)
    cypher(
        db,
        "CREATE (a:A) FOREACH (_ IN range(1, 11) | CREATE (a)-[it:T]->(a) SET it = $it)",
        it=usual,
    )
    # Ids are reused in any order, so only a scan tells which one comes last.
    cypher(db, "MATCH ()-[it:T]->() WITH last(collect(it)) AS it SET it = $odd", odd=odd)
    options = suggested(db)
    assert options == {"labels": ["A"], "types": ["T"], **expected}
    assert db.read(**options).relationship_count == 11


@pytest.mark.parametrize("stamp", [1_700_000_000, 1_700_000_000_000, "1700000000"])
def test_unix_times_and_ids_in_lower_case_are_recognised(db, stamp):
    cypher(
        db,
        "UNWIND range(1, 5) AS i "
        "CREATE (a:A {uid: i, paid: i})-[:T {responseTime: i, timestamp: $stamp}]->(a)",
        stamp=stamp,
    )
    options = suggested(db)
    assert (options["key"], options["features"]) == (["A.uid"], ["paid"])
    assert options["time"] == "timestamp"
    assert db.read(**options, since=stamp).relationship_count == 5


def test_nothing_to_suggest(db):
    assert (db.inspect().labels, suggested(db)) == ([], None)
    cypher(db, "CREATE (:A), ()-[:T]->()")
    assert suggested(db) is None
