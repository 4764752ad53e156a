"""A projection written in Cypher: making sure that it only reads, and what it returns."""

from __future__ import annotations

import re
from typing import Any

from pydantic import BaseModel

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection, Plan, StatementError
from graphad_neo4j.store.cypher import name
from graphad_neo4j.store.projection import Projection

_VERSION = re.compile(r"\s*CYPHER\s+\d+\b", re.I)
# Neo4j counts these as reads, though they reach outside the database or stop other people's work.
_REACHING_OUT = {"LoadCSV": "LOAD CSV", "TerminateTransactions": "TERMINATE TRANSACTION"}


class UserQuery(BaseModel, frozen=True):
    """The user's text, and an expression over its columns for each part of an edge."""

    text: str
    via: str = "null"
    weight: str | None = None
    time: str | None = None
    type: str = "''"
    via_is_relationship: bool = False
    types_named: list[str] = []
    """The relationship types that the text mentions: an edge's real path runs over these."""

    @property
    def preamble(self) -> str:
        """A leading `CYPHER 25`, which must move to the front of any statement around the query."""
        return f"{match[0]} " if (match := _VERSION.match(self.text)) else ""

    def rows(self) -> str:
        """Clauses that bind source, target, via, weight, time and type, and nothing else."""
        body = _VERSION.sub("", self.text, count=1) if self.preamble else self.text
        return (
            f"CALL () {{ CALL () {{\n{body}\n}} "
            f"RETURN source, target, {self.via} AS via, {self.weight or 'null'} AS weight, "
            f"{self.time or 'null'} AS time, {self.type} AS type }}"
        )


def vet(connection: Connection, text: str, parameters: dict[str, Any]) -> Plan:
    """The query's plan, if running it can change nothing."""
    try:
        plan = connection.plan(text, parameters)
    except StatementError as error:
        raise InputError(f"The query is not valid. {error}") from None
    if not plan.read_only:
        raise InputError("The query could change the database, so it was not run.")
    for operator in plan.operators & _REACHING_OUT.keys():
        raise InputError(f"A projection cannot use {_REACHING_OUT[operator]}.")
    return plan


def understand(catalog: Catalog, projection: Projection) -> tuple[UserQuery, Any]:
    """The checked query, and one of its times, if it has any."""
    assert projection.cypher is not None
    text = projection.cypher.strip().rstrip(";")
    plan = vet(catalog.connection, text, projection.parameters)
    _check_names(catalog, plan)
    for end in ("source", "target"):
        if end not in plan.columns:
            raise InputError(
                "The query must return the nodes source and target, as in RETURN a AS source, "
                f"b AS target. It returns: {', '.join(plan.columns) or 'nothing'}."
            )
    for column in plan.columns:
        if not column.isidentifier() and name(column) not in text:
            raise InputError(f"Name the column {column} with AS, as in {column} AS weight.")

    def chosen(option: str, choice: str | None) -> str | None:
        if (choice or option) in plan.columns:
            return name(choice or option)
        if choice and "via" in plan.columns and choice in catalog.properties:
            return f"via.{name(choice)}"
        if choice and option not in plan.columns:
            raise InputError(f"The query returns no '{choice}'. {suggestion(choice, plan.columns)}")
        return option if choice else None

    query = UserQuery(
        text=text,
        via="via" if "via" in plan.columns else "null",
        weight=chosen("weight", projection.weight),
        time=chosen("time", projection.time),
        types_named=[each for each in catalog.types if _mentions(text, each)],
    )
    first = _first_row(catalog.connection, query, projection.parameters)
    is_relationship = first["via"].startswith("RELATIONSHIP")
    if "type" in plan.columns:
        edge_type = "coalesce(toString(type), '')"
    elif query.via != "null":
        edge_type = f"coalesce({'type(via)' if is_relationship else 'labels(via)[0]'}, '')"
    else:
        edge_type = "''"
    understood = {"type": edge_type, "via_is_relationship": is_relationship}
    return query.model_copy(update=understood), first["time"]


def _mentions(text: str, word: str) -> bool:
    return name(word) in text or re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


def _check_names(catalog: Catalog, plan: Plan) -> None:
    known = {
        "01N50": ("label", catalog.labels),
        "01N51": ("relationship type", catalog.types),
        "01N52": ("property", catalog.properties),
    }
    for status, description in plan.warnings.items():
        if status == "01N60":
            raise InputError(f"The query lacks a parameter; give it with -p. {description}")
        if status in known and (quoted := re.search(r"`(.+?)`", description)):
            what, choices = known[status]
            raise InputError(
                f"No {what} {quoted[1]} in database '{catalog.connection.database}'. "
                f"{suggestion(quoted[1], choices)}"
            )


def _first_row(
    connection: Connection, query: UserQuery, parameters: dict[str, Any]
) -> dict[str, Any]:
    def first(condition: str, columns: str) -> list[dict[str, Any]]:
        return connection.read(
            f"{query.preamble}{query.rows()} WITH * WHERE {condition} RETURN {columns} LIMIT 1",
            parameters,
        )

    rows = first(
        "source IS NOT NULL AND target IS NOT NULL",
        ", ".join(f"valueType({each}) AS {each}" for each in ("source", "target", "via")),
    )
    if not rows:
        raise InputError("The query returns no rows, so there is nothing to analyse.")
    allowed = {"source": ("NODE",), "target": ("NODE",), "via": ("NODE", "RELATIONSHIP", "NULL")}
    for column, kinds in allowed.items():
        if (kind := rows[0][column].removesuffix(" NOT NULL")) not in kinds:
            wanted = " or ".join(kinds[:2]).lower()
            raise InputError(f"The query's {column} must be a whole {wanted}, but is {kind}.")
    timed = first("time IS NOT NULL", "time") if query.time else []
    return {**rows[0], "time": timed[0]["time"] if timed else None}
