"""Filling in the Cypher templates for a stored run.

A template is valid as it stands, for any label and the default prefix. Filling in replaces
property names that start with `graphad`, the text `'graphad'`, `/*labels*/`, `elementId(x)`,
and each region from `// <tag>` to `// </tag>`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from graphad_neo4j.result_queries import table_of
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import any_of, has_any, literal, property_name
from graphad_neo4j.store.runs import DEFAULT_PREFIX, Ledger
from graphad_neo4j.store.user_query import vet
from graphad_neo4j.store.write_plan import EDGE_REASON
from graphad_neo4j.template_files import Template

_SLOT = re.compile(
    r"(?P<region>// <(?P<tag>\w+)>\n(?P<body>.*?)\s*// </(?P=tag)>)|(?P<labels>/\*labels\*/)"
    rf"|elementId\((?P<node>\w+)\)|(?P<prefix>'{DEFAULT_PREFIX}')|\$(?P<parameter>\w+)"
    rf"|(?<!via\.)(?P<ranking>{DEFAULT_PREFIX}Score\b)|\b{DEFAULT_PREFIX}(?P<property>[A-Z]\w*)",
    re.S,
)
_OWN_PARAMETER = "graphad_"
"""Keeps a template's parameters apart from those of the user's projection query."""


def filled(template: Template, ledger: Ledger, parameter_prefix: str = "") -> str:
    """For the labels, keys, layout and prefix of the stored results, so that indexes serve."""
    provenance, prefix = ledger.provenance(), ledger.prefix

    def region(tag: str, body: str) -> str:
        match tag:
            case "nodes":
                return provenance.nodes_named()
            case "within":
                return provenance.edges_within(property_name(prefix, "subgraph_id"))
            case "like":
                return provenance.edges_like()
            case "flagged":
                flagged = has_any("via", [property_name(prefix, EDGE_REASON)])
                return provenance.edges_where(flagged, ledger.all("edgeTypes"))
        # An index gives its order only to a MATCH with a single label.
        return "\nUNION\n".join(fill(body, [label]) for label in provenance.labels)

    def fill(text: str, labels: list[str]) -> str:
        def slot(found: re.Match[str]) -> str:
            match found.lastgroup:
                case "region":
                    return region(found["tag"], found["body"])
                case "labels":
                    return any_of(labels)
                case "node":
                    return provenance.naming.id_of(found["node"])
                case "prefix":
                    return literal(prefix)
                case "ranking":
                    return property_name(prefix, ledger.ranking() or "score")
                case "property":
                    return prefix + found["property"]
            return f"${parameter_prefix}{found['parameter']}"

        return _SLOT.sub(slot, text)

    return provenance.preamble + fill(template.text, provenance.labels)


def statement_of(
    template: Template, ledger: Ledger, given: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The filled text and all of its parameters."""
    own = {_OWN_PARAMETER + name: value for name, value in template.arguments(given).items()}
    return filled(template, ledger, _OWN_PARAMETER), {**ledger.provenance().parameters, **own}


def run_template(
    connection: Connection, template: Template, ledger: Ledger, given: Mapping[str, Any]
) -> pd.DataFrame:
    statement, parameters = statement_of(template, ledger, given)
    if ledger.provenance().query:  # kept in the database, where others may have changed it
        vet(connection, statement, parameters)
    rows = connection.read(statement, parameters)
    columns = list(rows[0]) if rows else connection.plan(statement, parameters).columns
    return table_of(rows, columns)
