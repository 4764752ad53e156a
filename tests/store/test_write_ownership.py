"""graphad changes only what it wrote, and writes only to the nodes that it read."""

import pytest

from graphad_neo4j.errors import ConflictError, InputError
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.write import check_write
from graphad_neo4j.store.write_plan import Writing
from tests.store.helpers import cypher, empty, snapshot
from tests.store.writing import (
    ACCOUNTS,
    analysed,
    assert_undone,
    expected,
    records,
    scored_relationships,
    stored,
    town,
)

OWNERS = {"types": "OWNS", "key": ["iban", "name"]}
KEYS = pytest.mark.parametrize("key", ["iban", "number", []], ids=["text", "integer", "none"])


def test_another_projection_needs_another_prefix_or_replace(db, original):
    accounts, owners = analysed(db), analysed(db, OWNERS)
    db.write(accounts, indexes=False)
    before = snapshot(db)
    with pytest.raises(ConflictError, match=r"labels Account; types PAID.*--prefix.*--replace"):
        db.write(owners)
    with pytest.raises(ConflictError, match="another projection"):
        check_write(db.connection, Projection(**OWNERS), owners.columns, Writing())
    assert snapshot(db) == before

    db.write(owners, indexes=False, prefix="owning")
    assert stored(db, "owning") | stored(db, "owning", "name") == expected(owners, "owning")
    db.clear("owning")
    assert snapshot(db) == before

    db.write(owners, indexes=False, replace=True)
    assert stored(db) | stored(db, key="name") == expected(owners)
    assert scored_relationships(db) == records(db, "GraphadCase") == []
    assert_undone(db, original)


@pytest.mark.parametrize("holder", ["(it:Account {number: 9})", "()-[it:PAID {amount: 9000}]->()"])
def test_a_property_of_the_users_stops_the_run(db, original, holder):
    cypher(db, f"MATCH {holder} SET it.riskScore = 'mine'")
    before, result = snapshot(db), analysed(db)
    with pytest.raises(ConflictError, match=r"riskScore that graphad did not write.*--replace"):
        db.write(result, prefix="risk")
    assert snapshot(db) == before
    db.write(result, prefix="risk", replace=True, indexes=False)
    assert_undone(db, original, "risk")


def test_the_users_properties_and_indexes_of_the_same_name_survive(db, original):
    cypher(db, "MATCH (it:Person) SET it.riskScore = 7")
    cypher(db, "MATCH ()-[it:PAID]->() WHERE it.amount < 100 SET it.riskScore = 8")
    cypher(db, "CREATE INDEX mine FOR (it:Account) ON (it.riskScore)")
    before, result = snapshot(db), analysed(db)
    for _ in range(2):
        db.write(result, prefix="risk")
    db.clear("risk")
    assert snapshot(db) == before


def test_a_prefix_is_a_plain_name(db, original):
    with pytest.raises(InputError, match="prefix"):
        db.write(analysed(db), prefix="my scores")
    with pytest.raises(InputError, match="prefix"):
        db.clear("")
    assert snapshot(db) == original


def test_a_node_that_lost_its_label_loses_its_values(db, original):
    db.write(analysed(db), indexes=False)
    cypher(db, "MATCH (it:Account {number: 39}) REMOVE it:Account SET it:Closed")
    assert db.write(analysed(db), indexes=False).cleared == 1
    assert "a00039" not in stored(db)


def test_a_node_that_left_is_found_beyond_the_ids_of_the_projection(db, original):
    db.write(analysed(db), indexes=False)
    cypher(db, "MATCH (it:Account) WITH it ORDER BY id(it) LIMIT 1 REMOVE it:Account SET it:Closed")
    assert db.write(analysed(db), indexes=False).cleared == 1


def test_repeated_runs_add_nothing_to_what_a_write_reads(db, original):
    result = analysed(db)
    for _ in range(4):
        db.write(result, indexes=False)
    brief, full = (read(db.connection, "graphad") for read in (Ledger.brief, Ledger.read))
    assert (len(brief.runs), len(full.runs)) == (2, 4)  # the first run replaced nothing
    assert (brief.columns(), brief.all("markers")) == (full.columns(), full.all("markers"))


@KEYS
def test_no_score_lands_on_a_node_that_has_become_another(db, original, key):
    result = analysed(db, key=key)
    cypher(db, "MATCH (it:Account {number: 7}) SET it = {iban: 'new', number: 99}")
    cypher(db, "MATCH (it:Account {number: 20}) REMOVE it:Account SET it:Closed")
    before = snapshot(db)
    summary = db.write(result, indexes=False, link=True)

    assert (summary.written, len(summary.skipped)) == (38, 2)
    assert "Skipped 2 nodes" in summary.notes[0]
    assert stored(db).keys().isdisjoint(["new", "a00020"])
    assert scored_relationships(db) == [9000]
    assert cypher(db, "MATCH (:GraphadCase)-->(it {iban: 'new'}) RETURN it") == []
    assert_undone(db, before)


def hand_over_id(db, result, number, successor):
    """Delete an account, and let the result take a new node for the holder of its id.

    When a server really reuses an id is up to the server, and can be never.
    """
    [ids] = cypher(
        db,
        f"MATCH (it:Account {{number: $number}}) CREATE (new:Account {successor}) "
        "WITH it, id(it) AS old, id(new) AS new DETACH DELETE it RETURN old, new",
        number=number,
    )
    origin = result.graph.origin.nodes
    origin["neo4j_id"] = origin["neo4j_id"].replace(ids["old"], ids["new"])


@KEYS
def test_no_score_lands_on_a_reused_id(db, original, key):
    result = analysed(db, key=key)
    hand_over_id(db, result, 39, "{iban: 'new', number: 99}")
    before = snapshot(db)

    assert len(db.write(result, indexes=False).skipped) == 1
    assert "new" not in stored(db)
    assert_undone(db, before)


def test_a_neighbour_tells_alike_nodes_apart(db):
    cypher(db, "UNWIND range(1, 30) AS i CREATE (:Account {number: 0})-[:PAID]->(:Shop {id: i})")
    cypher(db, "MATCH (it)-->(:Shop {id: 1}) SET it.number = 1")
    result = analysed(db, {"types": "PAID", "key": "Shop.id"})
    hand_over_id(db, result, 1, "{number: 1}")

    assert len(db.write(result, indexes=False).skipped) == 1
    assert list(stored(db, key="number")) == [0]


def test_distinct_nodes_keep_their_scores_when_their_neighbours_go(db, original):
    result = analysed(db, key=[])
    cypher(db, "MATCH (it) WHERE it:Person OR it.number % 4 <> 3 DETACH DELETE it")
    assert db.write(result, indexes=False).written == 10


def test_no_score_lands_on_a_relationship_that_has_changed(db, original):
    result = analysed(db)
    cypher(db, "MATCH ()-[it:PAID {amount: 5000}]->() SET it.amount = 50")
    summary = db.write(result, indexes=False)
    assert scored_relationships(db) == [9000]
    assert "Skipped 1 flagged relationship" in summary.notes[0]


def test_after_a_reload_nodes_are_found_by_key(db, original):
    result = analysed(db)
    empty(db)
    cypher(db, "UNWIND range(1, 3) AS i CREATE (:Account {iban: 'other ' + i})")
    before = snapshot(db)
    with pytest.raises(ConflictError, match="None of the result's nodes"):
        db.write(result)
    assert snapshot(db) == before

    town(db)
    db.write(result, indexes=False)
    assert stored(db) == expected(result)


def test_names_and_values_stay_text(db):
    odd = "a b` \\u0060) DETACH DELETE it //' $id graphadScore 🕵"
    quoted = odd.replace("\\", "\\u005C").replace("`", "``")
    town(db)
    cypher(
        db,
        f"MATCH (it:Account) SET it:`L{quoted}`, it.`k{quoted}` = it.iban + $odd "
        "WITH count(*) AS n "
        f"MATCH (a)-[paid:PAID]->(b) CREATE (a)-[:`T{quoted}` {{`w{quoted}`: paid.amount}}]->(b)",
        odd=odd,
    )
    original = snapshot(db)
    names = {"labels": "L" + odd, "types": "T" + odd, "key": "k" + odd, "weight": "w" + odd}
    result, lead = analysed(db, names), "a00000" + odd
    assert db.write(result, link=True).relationships == 2

    assert stored(db, key="k" + odd) == expected(result)
    assert db.query("top", limit=1)["id"][0] == lead
    assert str(db.explain(lead)) == str(result.explain(lead))
    assert db.query("edges", type="T" + odd)["weight"].tolist() == [9000, 5000]
    [case_id] = db.query("cases", member=lead)["case_id"]
    [[path]] = db.query("case", id=case_id)["paths"]
    assert path.relationships[0].type == "T" + odd
    assert_undone(db, original)


def test_a_fingerprint_survives_an_unrelated_change(db, original):
    result = analysed(db, {name: it for name, it in ACCOUNTS.items() if name != "key"})
    cypher(db, "MATCH (it:Account) SET it.age = it.age + 1")
    assert db.write(result, indexes=False).written == 40
