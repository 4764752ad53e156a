"""A stored analysis of the town with one confirmed case, and a question for every template."""

from types import SimpleNamespace

import pytest

import graphad_neo4j as ga
from tests.store.helpers import cypher, empty
from tests.store.writing import analysed, town
from tests.workbench.helpers import ODD_NAME

# Joins the families in twos, so that the large payments are linked and subgraphs nest.
BRIDGES = """
MATCH (a:Account), (b:Account) WHERE a.number % 8 = 3 AND b.number = a.number + 1
CREATE (a)-[:PAID {amount: 7.5, at: datetime('2024-02-01T12:00Z')}]->(b)
"""


@pytest.fixture(scope="package")
def investigation(server):
    with ga.connect(env_file=server.env_file) as db:
        empty(db)
        town(db)
        cypher(db, BRIDGES)
        cypher(db, "MATCH (it:Account) SET it.name = 'No. ' + it.number")
        cypher(db, "MATCH (it:Account {number: 0}) SET it.name = $name", name=ODD_NAME)
        result = analysed(db)
        db.write(result)
        confirmed, unjudged = result.cases.index[:2]
        db.query("verdict", id=confirmed, verdict="confirmed", by="Ann")
        result.cases.loc[confirmed, "verdict"] = "confirmed"
        lead = result.nodes.loc["a00000"]
        yield SimpleNamespace(
            db=db,
            result=result,
            confirmed=confirmed,
            unjudged=unjudged,
            values={
                "node": "a00000",
                "case": unjudged,
                "rule": lead["rule_id"],
                "subgraph": lead["subgraph_id"].partition("/")[0] + "/",
                "method": "edges",
                "label": "Account",
                "pattern": "large",
                "limit": 3,
                "levels": 1,
            },
        )
