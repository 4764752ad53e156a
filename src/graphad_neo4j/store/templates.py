"""Running the Cypher templates on stored results, and keeping their text for the plugin."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd
from neo4j.time import Date, DateTime

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.values import times
from graphad_neo4j.result_queries import table_of
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection, Row
from graphad_neo4j.store.cypher import CASE, RULE, RUN, any_of, property_name
from graphad_neo4j.store.filling import Filler
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.tracing import spelled
from graphad_neo4j.store.user_query import vet
from graphad_neo4j.store.values import plain
from graphad_neo4j.template_errors import check_method, no_rules, no_such
from graphad_neo4j.template_files import Parameter, Template, templates

if TYPE_CHECKING:
    from graphad_neo4j.store.lease import Lease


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


def store_templates(held: Lease) -> None:
    """Put the templates that read on the run's record, ready to run with one map of parameters."""
    filler = Filler.of(Ledger.read(held.connection, held.prefix))
    reading = [each for each in templates().values() if not each.writes]
    declared = {
        f"{each.name}.{name}": parameter
        for each in reading
        for name, parameter in each.parameters.items()
    }
    stored = {
        "templateNames": [each.name for each in reading],
        "templateTexts": [
            filler.preamble
            + filler.body(each, {name: _from_map(it) for name, it in each.parameters.items()})
            for each in reading
        ],
        "templateParameters": list(declared),
        "templateRequired": [name for name, it in declared.items() if it.default is None],
    }
    held.write(
        f"MATCH (it:{RUN} {{prefix: $prefix}}) WHERE it.runId = $run OR it.templateNames <> [] "
        "SET it += CASE it.runId WHEN $run THEN $stored ELSE $removed END WITH count(*) AS outcome",
        {"stored": stored, "removed": dict.fromkeys(stored)},
    )


def _from_map(parameter: Parameter) -> str:
    given = f"$parameters.{parameter.name}"
    if not isinstance(parameter.default, int):
        given = f"toString({given})"
    return (
        given if parameter.default is None else f"coalesce({given}, {spelled(parameter.default)})"
    )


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
            statement = f"MATCH {_holder(ledger, subject)} RETURN 1 LIMIT 1"
            if not connection.read(statement, {"prefix": ledger.prefix, "value": value}):
                raise no_such(subject, value)


def _holder(ledger: Ledger, subject: str) -> str:
    if subject != "subgraph":
        return f"(:{CASE if subject == 'case' else RULE} {{prefix: $prefix, {subject}Id: $value}})"
    return (
        f"(it{any_of(ledger.provenance().labels)}) WHERE $value ENDS WITH '/' "
        f"AND it.{property_name(ledger.prefix, 'subgraph_id')} STARTS WITH $value"
    )
