"""To and from PyTorch Geometric."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from graphad_neo4j.arrays import Array
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.assembly import RawEdges, RawNodes, assemble
from graphad_neo4j.graph.matrices import node_feature, node_ids, one_of_each_pair, per_row
from graphad_neo4j.graph.model import Feature, Graph
from graphad_neo4j.graph.selection import KindSelection

if TYPE_CHECKING:
    from torch_geometric.data import Data

# Attributes that mean the same in every data set. `y` is not one: it often holds classes.
_USUAL = {
    "features": "x",
    "weight": "edge_weight",
    "time": "edge_time",
    "label": "node_type",
    "type": "edge_type",
}
_MOST_DENSE_CATEGORIES = 256


def from_pyg(data: Data, options: dict[str, Any]) -> Graph:
    if not hasattr(data, "stores"):
        raise InputError(f"Expected one Data object, like dataset[0], not {type(data).__name__}.")
    if hasattr(data, "edge_types"):
        raise InputError("Pass data.to_homogeneous(), which keeps the node and edge types.")
    usual: dict[str, Any] = {option: name for option, name in _USUAL.items() if name in data}
    if "directed" in data:
        usual["direction"] = "natural" if data.directed else "undirected"
    selection = KindSelection(**(usual | options))
    ends = _attribute(data, "edge_index")
    if ends.ndim != 2 or len(ends) != 2:
        raise InputError(f"edge_index must have the shape (2, edges), not {ends.shape}.")
    source, target = ends.astype(np.int64)
    count = data.num_nodes
    if len(outside := [end for end in (source, target) if ((end < 0) | (end >= count)).any()]):
        raise InputError(
            f"edge_index runs from {outside[0].min()} to {outside[0].max()}, but the nodes are "
            f"numbered from 0 to {count - 1}."
        )

    def column(name: str | None, rows: int, kind: str) -> pd.Series[Any] | None:
        return per_row(_attribute(data, name), rows, name, kind) if name else None

    def kinds(name: str | None, rows: int, kind: str) -> pd.Categorical[Any] | None:
        codes = column(name, rows, kind)
        if codes is not None and f"{name}_names" in data:
            return pd.Categorical.from_codes(codes, data[f"{name}_names"])
        return None if codes is None else pd.Categorical(codes)

    nodes = RawNodes(
        ids=node_ids(_attribute(data, "ids") if "ids" in data else None, count),
        labels=kinds(selection.label, count, "node"),
        features={
            name: node_feature(_attribute(data, name), count, name) for name in selection.features
        },
        truth=column(selection.truth, count, "node"),
    )
    time = column(selection.time, len(source), "edge")
    if time is not None and (unit := getattr(data, f"{selection.time}_unit", None)):
        time = pd.Series(time.to_numpy().view(f"datetime64[{unit}]"))
    types = kinds(selection.type, len(source), "edge")
    weight = column(selection.weight, len(source), "edge")
    edges = RawEdges(source, target, np.arange(len(source)), types, weight, time)
    edges, selection, notes = one_of_each_pair(edges, selection)
    return assemble(nodes, edges, selection, notes)


def to_pyg(graph: Graph) -> Data:
    from torch_geometric.data import Data

    rows = np.arange(graph.relationship_count)
    ends = np.array([graph.source, graph.target], np.int64)
    if not graph.directed:
        mirrored = np.flatnonzero(graph.source != graph.target)
        rows, ends = np.concatenate([rows, mirrored]), np.hstack([ends, ends[::-1, mirrored]])
    data = Data(edge_index=torch.from_numpy(ends), num_nodes=graph.node_count)
    data.ids, data.directed = graph.ids.tolist(), graph.directed
    if graph.features:
        data.x = _joined([_numeric(*feature) for feature in graph.features.items()])
    if graph.truth is not None:
        data.y = torch.tensor(graph.truth, dtype=torch.float32)
    if graph.weight is not None:
        data.edge_weight = torch.tensor(graph.weight[rows], dtype=torch.float32)
    if graph.time is not None and graph.time.dtype.kind == "M":
        data.edge_time, data.edge_time_unit = torch.tensor(graph.time[rows].view(np.int64)), "us"
    elif graph.time is not None:
        data.edge_time = torch.tensor(graph.time[rows])
    for name, kinds in (("node_type", graph.labels), ("edge_type", graph.types[rows])):
        if any(kinds.categories):
            data[name] = torch.tensor(kinds.codes, dtype=torch.int64)
            data[f"{name}_names"] = kinds.categories.tolist()
    return data


def _attribute(data: Data, name: str) -> Any:
    if name not in data:
        raise InputError(f"The data has no attribute '{name}'. {suggestion(name, data.keys())}")
    value = data[name]
    if not isinstance(value, torch.Tensor):
        return value
    value = value.detach().cpu()
    if value.dtype in (torch.bfloat16, torch.float16):
        value = value.float()
    if value.layout == torch.strided:
        return value.numpy()
    coo: Any = value.to_sparse(layout=torch.sparse_coo).coalesce()
    return sparse.csr_array((coo.values().numpy(), tuple(coo.indices().numpy())), coo.shape)


def _numeric(name: str, feature: Feature) -> Array | sparse.csr_array:
    """A feature's columns, unscaled: one per category for text, and seconds for dates."""
    if not isinstance(feature, pd.Series):
        return feature
    if feature.dtype.kind == "M":
        feature = (feature - pd.Timestamp(0, tz=feature.dt.tz)).dt.total_seconds()
    feature = feature.convert_dtypes()
    if pd.api.types.is_numeric_dtype(feature):
        return feature.to_numpy(np.float32, na_value=np.nan)[:, None]
    present = np.flatnonzero(feature.notna())
    if np.ndim(feature.iloc[present[0]]) == 0:
        codes, kinds = pd.factorize(feature.iloc[present].astype(str), sort=True)
        ones = np.ones(len(present), np.float32)
        indicators = sparse.csr_array((ones, (present, codes)), (len(feature), len(kinds)))
        return indicators if len(kinds) > _MOST_DENSE_CATEGORIES else indicators.toarray()
    try:
        vectors = np.array(feature.iloc[present].tolist(), np.float32).reshape(len(present), -1)
    except ValueError:
        raise InputError(
            f"Feature '{name}' has no place in x, as its lists are not numbers of one length."
        ) from None
    matrix = np.full((len(feature), vectors.shape[1]), np.nan, np.float32)
    matrix[present] = vectors
    return matrix


def _joined(blocks: list[Any]) -> torch.Tensor:
    if not any(map(sparse.issparse, blocks)):
        return torch.tensor(np.hstack(blocks), dtype=torch.float32)
    matrix = sparse.hstack([sparse.coo_array(block) for block in blocks], format="coo")
    return torch.sparse_coo_tensor(
        torch.tensor(np.array(matrix.coords, np.int64)),
        torch.tensor(matrix.data, dtype=torch.float32),
        matrix.shape,
        check_invariants=True,
    ).coalesce()
