"""Running the Cypher templates on stored results."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd
from neo4j.time import Date, DateTime

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.values import times
from graphad_neo4j.result_queries import table_of
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection, Row
from graphad_neo4j.store.cypher import any_of
from graphad_neo4j.store.filling import Filler
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.user_query import vet
from graphad_neo4j.store.values import plain
from graphad_neo4j.template_errors import check_method, no_rules, no_such
from graphad_neo4j.template_files import Template


def statement_of(template: Template, ledger: Ledger) -> str:
    filler = Filler.of(ledger)
    return filler.preamble + filler.body(template)


def run_template(
    connection: Connection, template: Template, ledger: Ledger, given: Mapping[str, Any]
) -> pd.DataFrame:
    arguments, statement = template.arguments(given), statement_of(template, ledger)
    if template.writes:
        rows = list(filter(None, [connection.write(statement, arguments)]))
    else:
        _check_answerable(template, ledger)
        if ledger.provenance().query:  # kept in the database, where others may have changed it
            vet(connection, statement, arguments)
        rows = connection.read(statement, arguments)
    if not rows:
        for name, value in arguments.items():
            if value != template.parameters[name].default:
                _check_exists(connection, ledger, template.parameters[name].subject, value)
    table = table_of(rows, list(rows[0]) if rows else connection.plan(statement, arguments).columns)
    for column in table.columns.intersection(["time", "started", "verdict_at"]):
        if table[column].notna().any() and (column != "time" or ledger.provenance().dated):
            order = ledger.provenance().projection.date_order if ledger.runs else None
            moments = [plain(it) if isinstance(it, Date | DateTime) else it for it in table[column]]
            table[column] = times(pd.Series(moments, dtype=object), column, order)
    return table


def named_node(connection: Connection, ledger: Ledger, node_id: object) -> Row:
    """The `node` with this id, with its `id` and `label` as results have them."""
    provenance = ledger.provenance()
    naming = provenance.naming
    columns = f"node, {naming.id_of('node')} AS id, {naming.label_of('node')} AS label"
    found = f"WITH [$id] AS ids CALL (ids) {{ {Filler.of(ledger).nodes_named()} }}"
    if rows := connection.read(f"{found} RETURN {columns}", {"id": str(node_id)}):
        return rows[0]
    examples = connection.read(f"MATCH (node{any_of(provenance.labels)}) RETURN {columns} LIMIT 1")
    hint = f" Ids look like {examples[0]['id']}." if examples else ""
    raise InputError(f"No node with id {str(node_id)!r}.{hint}")


def _check_answerable(template: Template, ledger: Ledger) -> None:
    if template.needs_rules and "rule_id" not in ledger.columns():
        raise no_rules()
    if template.name == "edges" and ledger.provenance().carrier is None:
        warnings.warn(
            "No one relationship or transaction node stands for an edge of this projection, so "
            "flagged edges are stored as cases only. The template 'cases' lists them.",
            stacklevel=5,
        )


def _check_exists(connection: Connection, ledger: Ledger, subject: str, value: str) -> None:
    """Neo4j answers a misspelt name with no rows, which would pass for a clean bill of health."""
    match subject:
        case "node" | "member":
            named_node(connection, ledger, value)
        case "label":
            Catalog(connection).check_labels([value])
        case "method":
            check_method(value, ledger.columns())
        case "case" | "rule" | "subgraph":
            if not connection.read(Filler.of(ledger).lookup(subject), {"value": value}):
                raise no_such(subject, value)
