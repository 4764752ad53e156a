"""What a database holds. Neo4j answers a misspelt name with no rows; here it is an error."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.store.connection import Connection, NotAllowedError
from graphad_neo4j.store.cypher import RUN, has_any, is_tool_label, is_tool_type, name

SAMPLE_SIZE = 1000


class Catalog:
    """Answers are cached, so make a new one for each job."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @cached_property
    def all_labels(self) -> list[str]:
        return self._names("db.labels() YIELD label AS name")

    @cached_property
    def labels(self) -> list[str]:
        return [label for label in self.all_labels if not is_tool_label(label)]

    @cached_property
    def types(self) -> list[str]:
        names = self._names("db.relationshipTypes() YIELD relationshipType AS name")
        return [each for each in names if not is_tool_type(each)]

    @cached_property
    def properties(self) -> list[str]:
        """Every property name that was ever used."""
        return self._names("db.propertyKeys() YIELD propertyKey AS name")

    @cached_property
    def own_properties(self) -> set[str]:
        """The properties that graphad wrote, under any prefix."""
        rows = self.connection.read(f"MATCH (run:{RUN}) RETURN DISTINCT run.properties AS names")
        return {each for row in rows for each in row["names"] or ()}

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each label that has one, the property of its uniqueness constraint."""
        try:
            constraints = self.connection.constraints()
        except NotAllowedError:
            return {}
        unique = [
            (row["labelsOrTypes"][0], row["properties"][0])
            for row in constraints
            if row["entityType"] == "NODE"
            and ("UNIQUE" in row["type"] or "KEY" in row["type"])
            and len(row["properties"]) == 1
        ]
        # Of several, one called id wins, and else the first by name.
        return dict(sorted(unique, key=lambda pair: (pair[1].lower() != "id", pair), reverse=True))

    def count(self, match: str, parameters: dict[str, Any] | None = None) -> int:
        """Immediate for a pattern with one label or type and no condition; else a scan."""
        return int(self.connection.read(f"MATCH {match} RETURN count(*) AS n", parameters)[0]["n"])

    def check_labels(self, labels: Iterable[str]) -> None:
        self._check("label", labels, self.labels)

    def check_types(self, types: Iterable[str]) -> None:
        self._check("relationship type", types, self.types)

    def example(self, pattern: str, property_name: str) -> Any:
        """One value of a property of `it` in the pattern, or None."""
        if property_name not in self.properties:
            return None
        rows = self.connection.read(
            f"MATCH {pattern} WHERE {has_any('it', [property_name])} "
            f"RETURN it.{name(property_name)} AS value LIMIT 1"
        )
        return rows[0]["value"] if rows else None

    def required_example(self, patterns: list[str], property_name: str, holders: str) -> Any:
        if property_name in self.own_properties:
            raise InputError(f"'{property_name}' was written by graphad, so it cannot be input.")
        for pattern in patterns:
            if (value := self.example(pattern, property_name)) is not None:
                return value
        known = {each for pattern in patterns for row in self.sample(pattern) for each in row}
        raise InputError(
            f"No property '{property_name}' on {holders}. {suggestion(property_name, known)}"
        )

    def sample(self, pattern: str) -> list[dict[str, Any]]:
        """The user's own properties of the first few `it` in the pattern."""
        rows = self.connection.read(
            f"MATCH {pattern} RETURN properties(it) AS properties LIMIT {SAMPLE_SIZE}"
        )
        own = self.own_properties
        return [
            {key: value for key, value in row["properties"].items() if key not in own}
            for row in rows
        ]

    def _names(self, call: str) -> list[str]:
        return sorted(row["name"] for row in self.connection.read(f"CALL {call} RETURN name"))

    def _check(self, what: str, names: Iterable[str], known: list[str]) -> None:
        for each in names:
            if each not in known:
                raise InputError(
                    f"No {what} {each} in database '{self.connection.database}'. "
                    f"{suggestion(each, known)}"
                )
