"""From an adjacency matrix."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.assembly import RawEdges, RawNodes, assemble
from graphad_neo4j.graph.matrices import node_feature, node_ids, one_of_each_pair, per_row
from graphad_neo4j.graph.model import Graph
from graphad_neo4j.graph.selection import Selection


def from_scipy(
    adjacency: Any, ids: Any, features: Any, labels: Any, truth: Any, options: dict[str, Any]
) -> Graph:
    shape = np.shape(adjacency)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"An adjacency matrix must be square, but this one has shape {shape}.")
    count = shape[0]
    if isinstance(adjacency, pd.DataFrame):
        adjacency = _by_id(adjacency.T, adjacency.index).T
        ids = adjacency.index if ids is None else ids
    if not sparse.issparse(adjacency) and (kind := np.asarray(adjacency).dtype).kind not in "biuf":
        raise InputError(f"An adjacency matrix must hold numbers, not {kind}.")
    named = None if ids is None else node_ids(ids, count)
    labels, truth = _by_id(labels, named), _by_id(truth, named)
    matrix = sparse.csr_array(adjacency, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    entries = matrix.tocoo()
    if not isinstance(features, Mapping | pd.DataFrame):
        features = {} if features is None else {"features": features}
    nodes = RawNodes(
        ids=node_ids(named, count),
        labels=None if labels is None else pd.Categorical(per_row(labels, count, "labels")),
        features={
            str(name): node_feature(_by_id(feature, named), count, str(name))
            for name, feature in features.items()
        },
        truth=None if truth is None else per_row(truth, count, "truth"),
    )
    edges = RawEdges(
        entries.row,
        entries.col,
        ids=np.arange(entries.nnz),
        weight=None if (entries.data == 1).all() else pd.Series(entries.data),
    )
    options = {"features": list(nodes.features)} | options
    selection = Selection(**options)
    edges, selection, notes = one_of_each_pair(edges, selection)
    return assemble(nodes, edges, selection, notes)


def _by_id(values: Any, ids: pd.Index[Any] | None) -> Any:
    """A pandas object that is indexed by these ids, in their order. Others go by position."""
    if ids is None or not isinstance(values, pd.Series | pd.DataFrame):
        return values
    index = values.index
    indexed = not isinstance(index, pd.RangeIndex) and index.is_unique and ids.isin(index).all()
    return values.loc[ids] if indexed else values
