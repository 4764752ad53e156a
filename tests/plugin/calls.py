"""Calling the procedures as a client would."""

import pytest
from neo4j.exceptions import Neo4jError

KEYS = {
    "nodeLabels": ["Account"],
    "relationshipTypes": ["PAID"],
    "relationshipWeightProperty": "amount",
    "time": "time",
    "featureProperties": ["age", "balance"],
}
PROJECTION = {
    "labels": ["Account"],
    "types": ["PAID"],
    "weight": "amount",
    "time": "time",
    "features": ["age", "balance"],
}


def run(db, statement, **parameters):
    """In a transaction of its own, and with no retries."""
    with db.connection.driver.session(database=db.connection.database) as session:
        return [dict(record) for record in session.run(statement, parameters)]


def call(db, procedure, **keys):
    return run(db, f"CALL graphad.{procedure}($keys)", keys=KEYS | keys)


def refusal(db, statement="CALL graphad.oddball.stats($keys)", **keys):
    with pytest.raises(Neo4jError) as caught:
        run(db, statement, keys=KEYS | keys)
    return caught.value.message
