"""To and from NetworkX."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.assembly import RawEdges, RawNodes, assemble
from graphad_neo4j.graph.model import Feature, Graph
from graphad_neo4j.graph.selection import KindSelection

if TYPE_CHECKING:
    import networkx as nx


def from_networkx(network: nx.Graph[Any], options: dict[str, Any]) -> Graph:
    if not hasattr(network, "is_directed"):
        raise InputError(f"Expected a NetworkX graph, not {type(network).__name__}.")
    node_data = [data for _, data in network.nodes(data=True)]
    links = list(network.edges(data=True))
    edge_data = [data for _, _, data in links]
    usual: dict[str, Any] = {
        "direction": "natural" if network.is_directed() else "undirected",
        "weight": "weight" if any("weight" in data for data in edge_data) else None,
    }
    selection = KindSelection(**(usual | options))
    position = {node: place for place, node in enumerate(network)}
    ends = np.array([(position[one], position[other]) for one, other, _ in links], np.int64)
    source, target = ends.reshape(-1, 2).T

    def of_nodes(name: str | None) -> pd.Series[Any] | None:
        return _attribute(node_data, name, "node") if name else None

    def of_edges(name: str | None) -> pd.Series[Any] | None:
        return _attribute(edge_data, name, "edge") if name else None

    labels, types = of_nodes(selection.label), of_edges(selection.type)
    nodes = RawNodes(
        ids=pd.Index(list(position), tupleize_cols=False),
        labels=None if labels is None else pd.Categorical(labels),
        features={name: _attribute(node_data, name, "node") for name in selection.features},
        truth=of_nodes(selection.truth),
    )
    edges = RawEdges(
        source,
        target,
        ids=np.arange(len(links)),
        types=None if types is None else pd.Categorical(types),
        weight=of_edges(selection.weight),
        time=of_edges(selection.time),
    )
    return assemble(nodes, edges, selection)


def to_networkx(graph: Graph) -> nx.MultiGraph[Any]:
    import networkx as nx

    own: dict[str, Feature] = {
        "label": pd.Series(graph.labels).cat.set_categories(_named(graph.labels))
    }
    if graph.truth is not None:
        own["truth"] = pd.Series(graph.truth)
    # A feature that is itself called "label" or "truth" keeps its name.
    node_data = _records(own | graph.features, graph.node_count)
    table = graph.relationships()
    table["type"] = table["type"].cat.set_categories(_named(graph.types))
    columns: dict[str, Feature] = {name: table[name] for name in table.columns[2:]}
    network: nx.MultiGraph[Any] = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    network.add_nodes_from(zip(graph.ids, node_data, strict=True))
    edge_data = _records(columns, len(table))
    keyed: Any = zip(table["source"], table["target"], table.index, edge_data, strict=True)
    network.add_edges_from(keyed)
    return network


def _attribute(data: Sequence[dict[str, Any]], name: str, kind: str) -> pd.Series[Any]:
    if data and not any(name in attributes for attributes in data):
        known = {key for attributes in data for key in attributes}
        raise InputError(f"No {kind} has an attribute '{name}'. {suggestion(name, known)}")
    return pd.Series([attributes.get(name) for attributes in data])


def _named(kinds: pd.Categorical[Any]) -> list[str]:
    return [kind for kind in kinds.categories if kind]


def _records(columns: dict[str, Feature], count: int) -> list[dict[str, Any]]:
    """One dictionary per row. As is usual in NetworkX, a missing value is left out."""
    records: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, column in columns.items():
        if isinstance(column, pd.Series):
            present = np.flatnonzero(column.notna())
            values = zip(present.tolist(), column.iloc[present].tolist(), strict=True)
        else:
            rows = column if isinstance(column, np.ndarray) else column.toarray()
            values = zip(range(count), rows, strict=True)
        for row, value in values:
            records[row][name] = value
    return records
