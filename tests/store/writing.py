"""What the tests of writing share: a town whose findings are known, and views of what is stored."""

from typing import ClassVar

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from graphad_neo4j.detectors.finder import Finder, Search, node_columns
from graphad_neo4j.result import Suspect
from tests.store.helpers import cypher, snapshot

ACCOUNTS = {"labels": "Account", "types": "PAID", "key": "iban", "weight": "amount", "time": "at"}
LARGE = 1000


def town(db, accounts=40):
    """Groups of four, each a triangle with a tail. Two payments are large, and one has a twin."""
    cypher(
        db,
        """
        UNWIND range(0, $accounts - 1) AS i
        CREATE (it:Account {iban: 'a' + right('0000' + i, 5), number: i, age: 20 + i % 7})
        WITH i / 4 AS family, collect(it) AS four
        CREATE (owner:Person {name: 'Owner ' + family})
        FOREACH (owned IN four[..3] | CREATE (owner)-[:OWNS]->(owned))
        WITH * UNWIND [[0, 1], [1, 2], [2, 0], [2, 3], [0, 1]] AS ends
        WITH family, four[ends[0]] AS a, four[ends[1]] AS b
        CREATE (a)-[:PAID {amount: 10.5 + b.number % 50,
                           at: datetime('2024-01-01T12:00Z') + duration({days: family})}]->(b)
        """,
        accounts=accounts,
    )
    cypher(
        db,
        """
        UNWIND [[0, 1, 9000], [6, 7, 5000]] AS large
        MATCH (a:Account {number: large[0]})-[it:PAID]->(:Account {number: large[1]})
        WITH large, head(collect(it)) AS it SET it.amount = large[2]
        """,
    )


class Large(Finder):
    """Flags by amount alone, so that these tests do not depend on any detector's judgement."""

    name: ClassVar[str] = "edges"
    columns = node_columns("edges", "relationship")

    above: float = LARGE

    def _search(self, graph, learned):
        weight = np.zeros(graph.relationship_count) if graph.weight is None else graph.weight
        flagged = weight > self.above
        rarity = np.where(flagged, np.log1p(weight), -9)
        suspects = [
            Suspect(
                np.array([graph.source[row], graph.target[row]]),
                np.array([row]),
                rarity[row],
                "large",
                f"{weight[row]:,.0f} is a lot.",
            )
            for row in np.flatnonzero(flagged)
        ]
        table = graph.relationships().assign(
            score=self.scores(graph, rarity),
            flagged=flagged,
            reason=np.where(flagged, "A lot.", None),
        )
        return Search(suspects, table=table, node_surprise=np.arange(graph.node_count) / 1e5)


def analysed(db, projection=ACCOUNTS, above=LARGE, **changes):
    graph = db.read(**projection | changes)
    return ga.Analysis(methods=[Large(above=above), "grammar"]).fit(graph).result_


def expected(result, prefix="graphad"):
    """By id, the properties that a result should leave on its nodes."""
    columns = [each.name for each in result.columns if each.stored == "always"]
    return {
        node: {
            prefix + column.title().replace("_", ""): list(value) if np.ndim(value) else value
            for column, value in row.items()
            if np.ndim(value) or not pd.isna(value)
        }
        for node, row in result.nodes.filter(columns).to_dict("index").items()
    }


def stored(db, prefix="graphad", key="iban"):
    """By key, the prefix's properties on the nodes that have any."""
    rows = cypher(db, "MATCH (it) WHERE it[$key] IS NOT NULL RETURN it", key=key)
    found = {
        row["it"][key]: {name: it for name, it in row["it"].items() if name.startswith(prefix)}
        for row in rows
    }
    return {node: values for node, values in found.items() if values}


def scored_relationships(db):
    rows = cypher(db, "MATCH ()-[it]->() WHERE it.graphadScore IS NOT NULL RETURN it.amount AS it")
    return sorted(row["it"] for row in rows)


def records(db, label):
    return [dict(row["it"]) for row in cypher(db, f"MATCH (it:{label}) RETURN it ORDER BY it.name")]


def users_data(db, prefix="graphad"):
    """A snapshot without what graphad may add: prefixed names, its own nodes and their links."""

    def own(values):
        return {name: value for name, value in values.items() if not name.startswith(prefix)}

    everything = snapshot(db)
    return everything | {
        "nodes": {
            node: (labels, own(values))
            for node, (labels, values) in everything["nodes"].items()
            if labels not in (["GraphadRun"], ["GraphadRule"], ["GraphadCase"])
        },
        "relationships": {
            link: (*ends, own(values))
            for link, (*ends, values) in everything["relationships"].items()
            if not ends[1].startswith("GRAPHAD_")
        },
        "indexes": [it for it in everything["indexes"] if not it["name"].startswith("graphad_")],
    }


def assert_undone(db, original, prefix="graphad"):
    """The user's data is as it was, and after `clear` so is the whole database."""
    assert users_data(db, prefix) == original
    db.clear(prefix)
    assert snapshot(db) == original
