"""Scores on the flagged relationships, or on the transaction nodes that stand for them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.store import ownership
from graphad_neo4j.store.connection import Connection, Row
from graphad_neo4j.store.cypher import any_of, has_any, name, property_name
from graphad_neo4j.store.lease import Lease
from graphad_neo4j.store.provenance import Provenance
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.user_query import vet
from graphad_neo4j.store.write_plan import EDGE_REASON, EDGE_SCORE, WritePlan

_LOCATED_AT_ONCE = 5000


@dataclass(frozen=True)
class Carrier:
    """The Cypher for one of the two things that can stand for an edge."""

    kind: str
    pattern: str
    """Binds `via`; takes labels or types."""
    group: str
    """Its type, or one of its labels."""
    outline: str
    """Tells it from a later one with the same internal id."""
    listing: str
    """Where a run records the groups that it wrote to."""

    def properties(self, prefix: str) -> tuple[str, str]:
        """The score and the reason."""
        return property_name(prefix, EDGE_SCORE[self.kind]), property_name(prefix, EDGE_REASON)


CARRIERS = {
    "relationship": Carrier(
        "relationship",
        "()-[via{}]->()",
        "type(via)",
        "[type(via), id(startNode(via)), id(endNode(via))]",
        "edgeTypes",
    ),
    "node": Carrier(
        "node",
        "(via{})",
        "coalesce(labels(via)[0], '')",
        "COLLECT { MATCH (via)--(other) RETURN id(other) ORDER BY id(other) LIMIT 8 }",
        "transferLabels",
    ),
}


def check_edges_free(connection: Connection, prefix: str, plan: WritePlan) -> None:
    """Refuse if a flagged relationship has a score from someone else."""
    score, reason = CARRIERS["relationship"].properties(prefix)
    rows = connection.read(
        f"MATCH ()-[it]->() WHERE id(it) IN $ids AND {has_any('it', [score])} "
        f"AND NOT {has_any('it', [reason])} RETURN type(it) AS type LIMIT 1",
        {"ids": plan.result.graph.edge_ids[plan.edges.index].tolist()},
    )
    if rows:
        raise ownership.foreign_property(f"{rows[0]['type']} relationships", score, prefix)


def locate(
    connection: Connection, plan: WritePlan, provenance: Provenance, neo4j_ids: Ints
) -> list[Row]:
    """The flagged edges that still have the identity, ends, type, weight and time that were read.

    `neo4j_ids` are those of the nodes, which have just been rechecked and marked.
    """
    assert provenance.carrier is not None
    carrier, graph, edges = CARRIERS[provenance.carrier], plan.result.graph, plan.edges
    identity = "toString(id(via)) = edge.id"
    if provenance.projection.transfer:  # these go by their key, where they have one
        identity += " OR any(key IN keys(via) WHERE toStringOrNull(via[key]) = edge.id)"
    marked = " AND ".join(has_any(end, plan.markers.values()) for end in ("source", "target"))
    statement = (
        f"{provenance.preamble}UNWIND $graphad_edges AS edge "
        "MATCH (source) WHERE id(source) = edge.source "
        f"MATCH (target) WHERE id(target) = edge.target WITH * WHERE {marked} "
        "WITH collect(edge {.*, source: source, target: target}) AS edges "
        f"CALL (edges) {{ {provenance.edges_like()} }} WITH edge, via WHERE {identity} "
        f"RETURN DISTINCT edge.row AS row, id(via) AS id, {carrier.group} AS kind, "
        f"{carrier.outline} AS outline"
    )
    wanted = pd.DataFrame(
        {
            "row": edges.index,
            "id": graph.edge_ids[edges.index].astype(str),
            "source": neo4j_ids[graph.source[edges.index]],
            "target": neo4j_ids[graph.target[edges.index]],
            "type": edges["type"],
            "weight": edges["weight"],
            "time": edges["time"].dt.tz_localize("UTC") if provenance.dated else edges["time"],
        }
    ).astype(object)
    records = wanted.where(wanted.notna(), None).to_dict("records")
    if provenance.query:  # its text comes from a folder, which others may have changed
        vet(connection, statement, {**provenance.parameters, "graphad_edges": []})
    found = [
        row
        for start in range(0, len(records), _LOCATED_AT_ONCE)
        for row in connection.read(
            statement,
            {**provenance.parameters, "graphad_edges": records[start : start + _LOCATED_AT_ONCE]},
        )
    ]
    matches = Counter(row["row"] for row in found)
    values = edges[["score", "reason"]].fillna({"reason": ""}).to_dict("index")
    located: list[dict[Any, Any]] = [
        {**row, **values[row["row"]]} for row in found if matches[row["row"]] == 1
    ]
    return sorted(located, key=lambda row: row["score"])


def write_edges(held: Lease, carrier: Carrier, located: list[Row]) -> None:
    score, reason = (f"via.{name(each)}" for each in carrier.properties(held.prefix))
    # A transaction with several receivers is several edges, and keeps the highest score.
    highest = {row["id"]: row for row in located}
    held.write_rows(
        "Scoring flagged relationships",
        f"MATCH {carrier.pattern.format('')} WHERE id(via) = row.id "
        f"WITH * WHERE {carrier.outline} = row.outline "
        f"AND NOT coalesce([{score}, {reason}] = [row.score, row.reason], false) "
        f"SET {score} = row.score, {reason} = row.reason",
        list(highest.values()),
    )


def remove_edge_scores(held: Lease, ledger: Ledger, kept: dict[str, list[Row]]) -> None:
    """From all that earlier runs scored, except those `kept`, which are given by carrier."""
    for kind, carrier in CARRIERS.items():
        if not (groups := ledger.all(carrier.listing)):
            continue
        score, reason = carrier.properties(held.prefix)
        # A relationship's type never changes, but a node's labels can.
        pattern = carrier.pattern.format(any_of(groups) if kind == "relationship" else "")
        marked = has_any("via", [reason])
        scored = held.connection.read(f"MATCH {pattern} WHERE {marked} RETURN id(via) AS id")
        spared = {row["id"] for row in kept.get(kind, ())}
        held.write_rows(
            "Removing earlier relationship scores",
            f"MATCH {carrier.pattern.format('')} WHERE id(via) = row.id "
            f"WITH via SKIP 0 WHERE {marked} REMOVE via.{name(score)}, via.{name(reason)}",
            [row for row in scored if row["id"] not in spared],
        )
