"""What the tests of reading share: a small bank, and plain views of a graph."""

from graphad_neo4j.store.advice import suggest
from graphad_neo4j.store.catalog import Catalog
from tests.store.helpers import cypher

ODD_NAMES = [
    "two words",
    "back`tick",
    "\\u0060) DETACH DELETE it //",
    "💸 it's \\ a.b",
]


def unique(db, label, key):
    cypher(db, f"CREATE CONSTRAINT FOR (it:{label}) REQUIRE it.{key} IS UNIQUE")


def bank(db):
    """Accounts z, a and 007 pay each other, and `idle` does not. Two people own three of them."""
    unique(db, "Account", "iban")
    unique(db, "Person", "name")
    cypher(
        db,
        """
        CREATE (z:Account {iban: 'z', age: 3}), (a:Account {iban: 'a', age: 5}),
          (bond:Account {iban: '007'}), (:Account {iban: 'idle', age: 1}),
          (ann:Person {name: 'Ann', age: 40}), (bo:Person {name: 'Bo'}),
          (z)-[:PAID {amount: 0.5, at: date('2024-01-01')}]->(a),
          (z)-[:PAID {amount: 2, at: date('2024-02-01')}]->(a),
          (a)-[:PAID {amount: 4.0, at: date('2024-03-01')}]->(z),
          (bond)-[:PAID {amount: 8.0, at: date('2024-04-01')}]->(bond),
          (a)-[:LENT {amount: 16.0, at: date('2024-05-01')}]->(bond),
          (ann)-[:OWNS]->(z), (ann)-[:OWNS]->(a), (bo)-[:OWNS]->(bond)
        """,
    )


def transfers(db, sender, receiver):
    unique(db, "Account", "id")
    unique(db, "Tx", "ref")
    cypher(db, "UNWIND ['a', 'b', 'c'] AS id CREATE (:Account {id: id})")
    cypher(
        db,
        "UNWIND [['a', 'b', 1], ['a', 'b', 2], ['b', 'c', 3], ['c', 'c', 4]] AS row "
        "MATCH (a:Account {id: row[0]}), (b:Account {id: row[1]}) "
        f"CREATE (a){sender}(:Tx {{ref: 't' + row[2], amount: 10 * row[2], "
        f"at: date({{year: 2024, month: row[2]}})}}){receiver}(b)",
    )


def suggested(db):
    return suggest(Catalog(db.connection), db.inspect())


def edges(graph, *columns):
    """Sorted tuples of source, target and these columns."""
    table = graph.relationships()[["source", "target", *columns]]
    return sorted(table.itertuples(index=False, name=None))


def feature(graph, name):
    """The values that are there, by id."""
    return graph.features[name].set_axis(graph.ids).dropna().to_dict()
