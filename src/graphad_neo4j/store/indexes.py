"""The indexes behind the templates. graphad drops only those that carry its own names."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from graphad_neo4j import progress
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import name

Indexes: TypeAlias = dict[str, str]
"""What follows FOR in each index's definition, by its name."""

_WAIT_SECONDS = 3600


def indexes_on(groups: Iterable[str], stored: str, pattern: str = "(via{})") -> Indexes:
    """An index on a property for each of these labels, or with a relationship pattern, types."""
    patterns = [pattern.format(f":{name(group)}") for group in groups if group]
    return {
        f"graphad_{stored}_{hashlib.sha256(each.encode()).hexdigest()[:8]}": (
            f"{each} ON (via.{name(stored)})"
        )
        for each in patterns
    }


def create_indexes(connection: Connection, indexes: Mapping[str, str]) -> None:
    if not indexes or not (missing := sorted(indexes.keys() - _names(connection))):
        return
    with progress.step("Building indexes"):
        for index in missing:
            connection.change_schema(
                f"CREATE INDEX {name(index)} IF NOT EXISTS FOR {indexes[index]}"
            )
        # Where the user has an equal index, ours was not made.
        for index in _names(connection).intersection(missing):
            connection.read(f"CALL db.awaitIndex($index, {_WAIT_SECONDS})", {"index": index})


def drop_indexes(connection: Connection, indexes: Iterable[str]) -> None:
    for index in _names(connection).intersection(indexes):
        connection.change_schema(f"DROP INDEX {name(index)} IF EXISTS")


def _names(connection: Connection) -> set[str]:
    return {row["name"] for row in connection.read("SHOW INDEXES YIELD name")}
