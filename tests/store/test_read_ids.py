"""Which ids the nodes get, and names that need quoting."""

import pytest

import graphad_neo4j as ga
from tests.store.helpers import cypher, snapshot
from tests.store.reading import ODD_NAMES, edges, feature, unique


def test_large_integer_keys_stay_exact_beside_nodes_without_one(db):
    unique(db, "A", "id")
    cypher(db, "CREATE (:A {id: $n})-[:T]->(:A {id: $n + 2})", n=2**53 + 1)
    assert db.read().ids.tolist() == [2**53 + 1, 2**53 + 3]

    [row] = cypher(db, "CREATE (it:A) RETURN id(it) AS id")
    graph = db.read(labels="A")
    assert graph.ids.tolist() == [str(2**53 + 1), str(2**53 + 3), f"A#{row['id']}"]
    assert "The key id is missing on 1 A node" in graph.notes[0]


def test_nodes_without_any_key_go_by_internal_id(db):
    [row] = cypher(db, "CREATE (a:A)-[:T]->(b) RETURN id(a) AS a, id(b) AS b")
    graph = db.read()
    assert edges(graph) == [(row["a"], row["b"])]
    assert "The A and unlabelled nodes have no uniqueness constraint" in graph.notes[0]
    assert edges(db.read(around=row["b"])) == edges(graph)


def test_keys_that_collide_are_qualified_by_label(db):
    cypher(db, "CREATE (:User {id: 1, name: 'Ann'})-[:RATED]->(:Film {id: 1, title: 'Up'})")
    assert edges(db.read(key="id")) == [("User:1", "Film:1")]
    assert edges(db.read(key=["id", "Film.title"])) == [("1", "Up")]
    assert edges(db.read(key={"User": "name", "Film": "title"})) == [("Ann", "Up")]
    assert db.read(key="id", around="Film:1").node_count == 2
    with pytest.raises(ga.InputError, match=r"Several nodes have the id 1\. Write it as Label:1"):
        db.read(key="id", around=1)


def test_a_key_must_be_unique(db):
    cypher(db, "CREATE (:A {name: 'Ann'})-[:T]->(:A {name: 'Ann'})")
    with pytest.raises(ga.InputError, match="Several A nodes have name = 'Ann'"):
        db.read(key="name")


def test_a_key_of_another_type_is_spelled_out(db):
    cypher(db, "CREATE (:Day {on: date('2024-01-01')})-[:NEXT]->(:Day {on: date('2024-01-02')})")
    assert edges(db.read(key="on")) == [("2024-01-01", "2024-01-02")]


def test_a_node_with_several_labels_is_read_once_as_the_first(db):
    cypher(db, "CREATE (:Client:Mule {id: 1})-[:T]->(:Client {id: 2})")
    assert db.read(labels=["Mule", "Client"], key="id").labels.tolist() == ["Mule", "Client"]
    assert db.read(labels=["Client", "Mule"], key="id").labels.tolist() == ["Client", "Client"]
    assert db.read(key="id").labels.tolist() == ["Client", "Client"]


@pytest.mark.slow
@pytest.mark.parametrize("odd", ODD_NAMES)
def test_odd_names_and_values_stay_text(db, odd):
    label, hub, kind, back, key, size = (odd + suffix for suffix in "LHTBKS")
    cypher(
        db,
        "CREATE (a:$($label)), (b:$($label)), (hub:$($hub)), "
        "(a)-[out:$($kind)]->(hub), (hub)-[in:$($back)]->(b) "
        "SET a[$key] = $odd, b[$key] = 'b', hub[$key] = 'hub', a[$size] = 1, hub[$size] = 2, "
        "out[$size] = 3, in[$size] = 4",
        label=label,
        hub=hub,
        kind=kind,
        back=back,
        key=key,
        size=size,
        odd=odd,
    )
    before = snapshot(db)

    graph = db.read(labels=[label, hub], types=[kind, back], key=key, weight=size, features=size)
    assert edges(graph, "type", "weight") == sorted([(odd, "hub", kind, 3), ("hub", "b", back, 4)])
    assert feature(graph, size) == {odd: 1, "hub": 2}
    assert set(graph.labels) == {label, hub}
    near = db.read(key=[f"{label}.{key}", f"{hub}.{key}"], around=odd, hops=1, time=size, since=0)
    assert edges(near) == [(odd, "hub")]
    transfers = db.read(transfer=hub, from_type=kind, to_type=back, key=key, weight=size)
    assert edges(transfers, "type", "weight") == [(odd, "b", hub, 2)]
    assert set(db.read(labels=label, shared=hub, key=key).types) == {f"SHARED_{hub}"}
    assert {each.label for each in db.inspect().labels} == {label, hub}
    assert snapshot(db) == before
