"""The indexes behind the templates. graphad drops only those that carry its own names."""

import hashlib
from collections.abc import Iterable, Mapping

from graphad_neo4j import progress
from graphad_neo4j.result import ranking_column
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import RULE, name

_WAIT_SECONDS = 3600


def wanted_indexes(labels: list[str], properties: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Label and property by index name, for the stored names by column."""
    ranking = ranking_column(properties)
    indexed = [properties[each] for each in (ranking, "subgraph_id") if each in properties]
    pairs = [(label, stored) for label in labels if label for stored in indexed]
    if "rule_id" in properties:
        pairs.append((RULE, "ruleId"))
    return {
        f"graphad_{stored}_{hashlib.sha256(label.encode()).hexdigest()[:8]}": (label, stored)
        for label, stored in pairs
    }


def create_indexes(connection: Connection, indexes: Mapping[str, tuple[str, str]]) -> None:
    if not indexes:
        return
    present = _names(connection)
    if not (missing := [index for index in indexes if index not in present]):
        return
    with progress.step("Building indexes"):
        for index in missing:
            label, stored = map(name, indexes[index])
            connection.change_schema(
                f"CREATE INDEX {name(index)} IF NOT EXISTS FOR (it:{label}) ON (it.{stored})"
            )
        # Where the user has an equal index, ours was not made.
        for index in _names(connection).intersection(missing):
            connection.read(f"CALL db.awaitIndex($index, {_WAIT_SECONDS})", {"index": index})


def drop_indexes(connection: Connection, indexes: Iterable[str]) -> None:
    for index in _names(connection).intersection(indexes):
        connection.change_schema(f"DROP INDEX {name(index)} IF EXISTS")


def _names(connection: Connection) -> set[str]:
    return {row["name"] for row in connection.read("SHOW INDEXES YIELD name")}
