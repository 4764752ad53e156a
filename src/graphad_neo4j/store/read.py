"""From a projection to a `Graph`: check it, weigh it, read it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j import memory
from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.assembly import RawEdges, RawNodes, assemble
from graphad_neo4j.graph.model import Origin
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import name
from graphad_neo4j.store.identity import Naming
from graphad_neo4j.store.neighbourhood import neighbourhood
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.provenance import Provenance
from graphad_neo4j.store.read_cases import read_cases, with_verdicts
from graphad_neo4j.store.read_edges import PatternReader
from graphad_neo4j.store.read_nodes import NodeReader
from graphad_neo4j.store.read_query import QueryReader
from graphad_neo4j.store.runs import DEFAULT_PREFIX
from graphad_neo4j.store.transfers import with_transfer_types
from graphad_neo4j.wording import counted, listed

MemoryNeeded: TypeAlias = Callable[[int, int, int], int]
"""Bytes for a job on so many nodes, relationships and feature columns."""

_EdgeReader: TypeAlias = PatternReader | QueryReader
_BYTES_PER_NODE, _BYTES_PER_VALUE, _BYTES_PER_EDGE = 300, 40, 110


def read_graph(
    connection: Connection,
    projection: Projection,
    job: MemoryNeeded | None = None,
    prefix: str = DEFAULT_PREFIX,
) -> Graph:
    """With the cases and verdicts that are stored under `prefix`."""
    projection, node_reader, edge_reader = _readers(connection, projection)
    if projection.around:
        assert isinstance(edge_reader, PatternReader)
        members = neighbourhood(node_reader, edge_reader)
        edges = _checked_range(edge_reader.read(among=members), edge_reader, projection)
        size = _memory_needed(len(members), len(edges), node_reader.width, job)
        memory.require(size, len(members), len(edges))
        nodes, origin, naming = node_reader.read(members)
    elif projection.labels:
        _refuse_if_too_large(node_reader, edge_reader, job)
        nodes, origin, naming = node_reader.read(None)  # first, as a bad key stops the job
        edges = _checked_range(edge_reader.read(), edge_reader, projection)
    else:
        _refuse_if_too_large(node_reader, edge_reader, job)
        edges = _checked_range(edge_reader.read(), edge_reader, projection)
        ends = pd.concat([edges["source"], edges["target"]]).unique()
        nodes, origin, naming = node_reader.read(np.sort(ends))

    provenance = Provenance(
        database=connection.database,
        projection=projection,
        naming=naming,
        types=edge_reader.types,
        dated=edge_reader.dated,
        query=edge_reader.query,
    )
    kept = _between(edges, origin["neo4j_id"].to_numpy())
    notes = [*edge_reader.notes, *_keyless_notes(naming, nodes, origin)]
    if len(kept.source) == 0:
        notes.append("No relationship of the projection joins two of its nodes.")
    graph = assemble(
        nodes, kept, projection, notes, Origin(provenance.model_dump(mode="json"), origin)
    )
    if projection.transfer:
        graph = _with_divided_weights(graph, projection.transfer)
    return with_verdicts(graph, read_cases(connection, prefix, graph))


def estimate(
    connection: Connection, projection: Projection, job: MemoryNeeded
) -> tuple[int, int, int]:
    """Upper bounds on bytes, nodes and relationships, from the server's counts."""
    _, nodes, edges = _readers(connection, projection)
    return _needs(nodes, edges.rough_count(), job)


def _readers(
    connection: Connection, projection: Projection
) -> tuple[Projection, NodeReader, _EdgeReader]:
    catalog = Catalog(connection)
    catalog.check_labels(
        filter(None, [*projection.labels, *projection.shared, projection.transfer])
    )
    projection = with_transfer_types(catalog, projection)
    nodes = NodeReader(catalog, projection)
    if projection.cypher:
        return projection, nodes, QueryReader(catalog, projection)
    transfer = nodes.kind(projection.transfer) if projection.transfer else None
    return projection, nodes, PatternReader(catalog, projection, transfer)


def _memory_needed(nodes: int, edges: int, width: int, job: MemoryNeeded | None) -> int:
    graph = (_BYTES_PER_NODE + _BYTES_PER_VALUE * width) * nodes + _BYTES_PER_EDGE * edges
    return graph + (job(nodes, edges, width) if job else 0)


def _needs(nodes: NodeReader, edge_count: int, job: MemoryNeeded | None) -> tuple[int, int, int]:
    catalog, labels = nodes.catalog, nodes.projection.labels
    all_nodes = sum(catalog.count(f"(:{name(label)})") for label in labels) or catalog.count("()")
    node_count = all_nodes if labels else min(all_nodes, 2 * edge_count)
    return _memory_needed(node_count, edge_count, nodes.width, job), node_count, edge_count


def _refuse_if_too_large(nodes: NodeReader, edges: _EdgeReader, job: MemoryNeeded | None) -> None:
    # Only when the quick bound does not fit is an exact count worth its scan.
    if _needs(nodes, edges.rough_count(), job)[0] > memory.available():
        memory.require(*_needs(nodes, edges.exact_count(), job))


def _checked_range(
    edges: pd.DataFrame, reader: _EdgeReader, projection: Projection
) -> pd.DataFrame:
    """A type without any times holds in every range. One whose times are all outside does not."""
    if "time" not in edges or (projection.since is None and projection.until is None):
        return edges
    has_time = edges["time"].notna().groupby(edges["type"]).any()
    if not has_time.any():
        raise InputError("No relationship lies in the time range, so there is nothing to analyse.")
    outside = [str(each) for each in has_time.index[~has_time] if reader.has_times(str(each))]
    return edges[~edges["type"].isin(outside)].reset_index(drop=True) if outside else edges


def _with_divided_weights(graph: Graph, label: str) -> Graph:
    """A transfer with several senders or receivers is an edge for each pair of them."""
    transfers = pd.factorize(graph.edge_ids)[0]
    pairs = np.bincount(transfers)
    if graph.weight is None or not (several := int((pairs > 1).sum())):
        return graph
    note = (
        f"{counted(several, f'{label} node')} had several senders or receivers. Each one's "
        "weight is divided evenly among its pairs."
    )
    return replace(graph, weight=graph.weight / pairs[transfers], notes=(*graph.notes, note))


def _positions(nodes: Ints, *ends: Ints) -> list[Ints]:
    """Where each internal id stands among the nodes, or -1."""
    size = 1 + max(int(ids.max(initial=0)) for ids in (nodes, *ends))
    if size > len(nodes) + sum(map(len, ends)):
        return [pd.Index(nodes).get_indexer(pd.Index(ids)) for ids in ends]
    # A plain table is several times faster than a hash table that outgrows the cache.
    position = np.full(size, -1, np.int32)
    position[nodes] = np.arange(len(nodes))
    return [position[ids] for ids in ends]


def _between(edges: pd.DataFrame, nodes: Ints) -> RawEdges:
    """The edges with both ends among the nodes. Others may have come or gone meanwhile."""
    source, target = _positions(nodes, edges["source"].to_numpy(), edges["target"].to_numpy())
    raw = RawEdges(
        source=source,
        target=target,
        ids=edges["via"].to_numpy(),
        types=pd.Categorical(edges["type"]),
        weight=edges.get("weight"),
        time=edges.get("time"),
    )
    inside = (raw.source >= 0) & (raw.target >= 0)
    return raw if inside.all() else raw.take(np.flatnonzero(inside))


def _keyless_notes(naming: Naming, nodes: RawNodes, origin: pd.DataFrame) -> Iterator[str]:
    if keyless := [kind.label or "unlabelled" for kind in naming.kinds if kind.key is None]:
        yield (
            f"The {listed(keyless)} nodes have no uniqueness constraint, so they go by Neo4j's "
            "internal ids. Name a key with --key (key=) for ids that last."
        )
    lacking = pd.Series(nodes.labels)[origin["integer_key"].isna() & origin["text_key"].isna()]
    for kind in naming.kinds:
        if kind.key and (count := int((lacking == kind.label).sum())):
            yield (
                f"The key {kind.key} is missing on {counted(count, f'{kind.label} node')}, "
                f"named by internal id instead, as in {kind.label}#12."
            )
