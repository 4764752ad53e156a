"""Reading stored results back: templates as tables, and explanations."""

from __future__ import annotations

import warnings
from typing import Any

import pandas as pd
from neo4j.time import Date, DateTime

from graphad_neo4j.errors import InputError
from graphad_neo4j.explanation import SIMILAR_SHOWN, Explanation, Rule
from graphad_neo4j.graph.values import times
from graphad_neo4j.result_queries import EDGE_COLUMNS, no_such_case
from graphad_neo4j.store.connection import Connection, Row
from graphad_neo4j.store.cypher import RULE, any_of, property_name
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.templates import run_template
from graphad_neo4j.store.values import plain
from graphad_neo4j.template_files import template

_ABOUT_A_NODE = ("explain", "similar")


class StoredResults:
    def __init__(self, connection: Connection, prefix: str) -> None:
        self.connection = connection
        self.ledger = Ledger.required(connection, prefix)
        self.provenance = self.ledger.provenance()
        if (status := self.ledger.runs[0]["status"]) != "complete":
            warnings.warn(
                f"The last write under '{prefix}' is not complete ({status}), so these results may "
                "come from two runs. The next complete run repairs that.",
                stacklevel=3,
            )

    def query(self, name: str, given: dict[str, Any]) -> pd.DataFrame:
        chosen = template(name)
        arguments = chosen.arguments(given)
        if name in _ABOUT_A_NODE:
            self._node(arguments["id"])
            if "rule_id" not in self.ledger.columns():
                raise InputError("No rules are stored: the grammar was not among the methods.")
        if name == "edges" and self.provenance.carrier is None:
            warnings.warn(
                "No one relationship or transaction node stands for an edge of this projection, so "
                "flagged edges are stored as cases only. The template 'cases' lists them.",
                stacklevel=3,
            )
        table = run_template(self.connection, chosen, self.ledger, arguments)
        if name == "case" and table.empty:
            raise no_such_case(arguments["id"])
        if "time" in table and self.provenance.dated and table["time"].notna().any():
            moments = [
                plain(each) if isinstance(each, Date | DateTime) else each for each in table["time"]
            ]
            order = self.provenance.projection.date_order
            table["time"] = times(pd.Series(moments, dtype=object), "time", order)
        return table

    def explain(self, node_id: object) -> Explanation:
        found = self._node(str(node_id))
        stored = {each: property_name(self.ledger.prefix, each) for each in self.ledger.columns()}
        values = {each: found["node"][key] for each, key in stored.items() if key in found["node"]}
        directed = self.provenance.projection.direction != "undirected"
        about = (found["id"], found["label"], values, directed)
        if "rule_id" not in values:
            return Explanation(*about)
        [row] = self.connection.read(
            f"RETURN COLLECT {{ UNWIND $rules AS id "
            f"MATCH (it:{RULE} {{ruleId: id, prefix: $prefix}}) "
            "RETURN it } AS rules, "
            f"COLLECT {{ MATCH (it{any_of(self.provenance.labels)}) "
            f"WHERE it.{stored['subgraph_id']} STARTS WITH $subgraph "
            f"RETURN {self.provenance.naming.id_of('it')} AS id ORDER BY id }} AS members",
            {
                "rules": values["rule_ids"],
                "subgraph": values["subgraph_id"],
                "prefix": self.ledger.prefix,
            },
        )
        edges = self.query("explain", {"id": node_id})
        similar = self.query("similar", {"id": node_id, "limit": SIMILAR_SHOWN})
        rules = row["rules"]
        strays = {
            subgraph_id: count
            for it in rules
            for subgraph_id, count in zip(it["strayInstances"], it["strayCounts"], strict=True)
        }
        return Explanation(
            *about,
            rules=[Rule(it["ruleId"], it["name"], it["sentence"], it["instances"]) for it in rules],
            members=row["members"],
            edges=edges[EDGE_COLUMNS],
            similar=similar[["subgraph_id", "score", "members"]],
            strays=strays.get(values["subgraph_id"], 0),
        )

    def _node(self, node_id: str) -> Row:
        naming = self.provenance.naming
        columns = f"node, {naming.id_of('node')} AS id, {naming.label_of('node')} AS label"
        rows = self.connection.read(f"{naming.find('$id')} RETURN {columns}", {"id": node_id})
        if not rows:
            examples = self.connection.read(
                f"MATCH (node{any_of(self.provenance.labels)}) RETURN {columns} LIMIT 1"
            )
            hint = f" Ids look like {examples[0]['id']}." if examples else ""
            raise InputError(f"No node with id {node_id!r}.{hint}")
        return rows[0]
