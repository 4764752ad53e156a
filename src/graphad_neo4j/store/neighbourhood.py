"""The nodes within a few steps of chosen ones."""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.store import scan
from graphad_neo4j.store.cypher import any_of
from graphad_neo4j.store.identity import Kind, Naming
from graphad_neo4j.store.read_edges import PatternReader
from graphad_neo4j.store.read_nodes import NodeReader
from graphad_neo4j.wording import counted

_NO_LIMIT = 2**31


def neighbourhood(nodes: NodeReader, edges: PatternReader) -> Ints:
    """Internal ids. A hub that is reached is kept, but only a chosen one is looked beyond."""
    projection = edges.projection
    members = frontier = _chosen(nodes)
    hubs = 0
    for hop in range(projection.hops):
        limit = projection.hub_limit if hop else _NO_LIMIT
        frontier, hubs_met = _step(edges, frontier, limit)
        frontier = np.setdiff1d(frontier, members)
        members, hubs = np.union1d(members, frontier), hubs + hubs_met
    if hubs:
        edges.notes.append(
            f"The neighbourhood stops at {counted(hubs, 'node')} with more than "
            f"{projection.hub_limit:,} neighbours (--hub-limit)."
        )
    return members


def _chosen(nodes: NodeReader) -> Ints:
    kinds = [nodes.kind(label) for label in nodes.ranked_labels()]
    if not nodes.projection.labels:
        kinds.append(Kind(label=""))
    labels = any_of(nodes.projection.labels)
    forms = ["text", "qualified"] + ([] if any(kind.key for kind in kinds) else ["internal"])
    statement = " UNION ".join(
        f"{Naming.model_validate({'kinds': kinds, 'form': form}).find('$id')} "
        f"MATCH (node{labels}) RETURN id(node) AS id"
        for form in forms
    )
    found = []
    for wanted in nodes.projection.around:
        rows = nodes.catalog.connection.read(statement, {"id": wanted})
        if len(rows) != 1:
            keys = ", ".join(f"{kind.label}.{kind.key}" for kind in kinds if kind.key)
            raise InputError(
                f"Several nodes have the id {wanted!r}. Write it as Label:{wanted}."
                if rows
                else f"No node has the id {wanted!r}. The keys are: {keys or 'none; name --key'}."
            )
        found.append(rows[0]["id"])
    return np.unique(found)


def _step(edges: PatternReader, frontier: Ints, limit: int) -> tuple[Ints, int]:
    """The neighbours of those frontier nodes that have at most `limit`, and how many have more."""
    outwards, inwards = (
        f"WITH it AS {near} {edges.layout.match(*edges.end_conditions())} RETURN id({far}) AS far"
        for near, far in (("source", "target"), ("target", "source"))
    )
    found = scan.scan(
        edges.catalog.connection,
        "Following relationships",
        frontier,
        lambda listed: (
            f"MATCH (it) WHERE id(it) IN {listed} "
            f"WITH COLLECT {{ CALL (it) {{ {outwards} UNION {inwards} }} "
            f"RETURN far LIMIT {limit + 1} }} AS near "
            f"UNWIND CASE WHEN size(near) > {limit} THEN [-1] ELSE near END AS far"
        ),
        {"far": scan.integer_field("far")},
        rows_per_id=50,
    )["far"].to_numpy()
    return np.unique(found[found >= 0]), int((found < 0).sum())
