"""What libraries that keep a graph in arrays share: rows by position, mirrored edges."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.assembly import RawEdges
from graphad_neo4j.graph.model import Feature
from graphad_neo4j.graph.selection import Selection
from graphad_neo4j.wording import counted

_AnySelection = TypeVar("_AnySelection", bound=Selection)


def per_row(values: Any, count: int, name: str, kind: str = "node") -> pd.Series[Any]:
    """One value for each node or edge, from a sequence or a matrix of one column."""
    if isinstance(values, str):
        raise InputError(f"'{name}' takes a value for each {kind}, not a name.")
    if getattr(values, "ndim", 1) != 1:
        if values.shape[1:] != (1,):
            raise InputError(
                f"'{name}' must hold one value for each {kind}, but has shape {values.shape}."
            )
        values = np.ravel(values)
    _check_length(len(values), count, name, kind)
    return pd.Series(values).reset_index(drop=True)


def node_ids(ids: Any, count: int) -> pd.Index[Any]:
    if ids is None:
        return pd.Index(np.arange(count))
    index: pd.Index[Any] = pd.Index(per_row(ids, count, "ids"), tupleize_cols=False)
    if (unusable := index.duplicated() | index.isna()).any():
        raise InputError(f"Each node needs an id of its own, but one has {index[unusable][0]!r}.")
    return index


def node_feature(values: Any, count: int, name: str) -> Feature:
    """A matrix stays a matrix, and a sparse one stays sparse."""
    if getattr(values, "ndim", 1) != 2:
        return per_row(values, count, name)
    _check_length(values.shape[0], count, name, "node")
    values = values if sparse.issparse(values) else np.asarray(values)
    if values.dtype.kind not in "biuf":
        raise InputError(f"The matrix '{name}' must hold numbers, not {values.dtype}.")
    convert: Any = sparse.csr_array if sparse.issparse(values) else np.asarray
    matrix: Feature = convert(values, dtype=np.result_type(values.dtype, np.float32))
    return matrix


def one_of_each_pair(
    edges: RawEdges, selection: _AnySelection
) -> tuple[RawEdges, _AnySelection, list[str]]:
    """Such libraries store an undirected edge once each way. Keep one, or its weight doubles."""
    chosen = "direction" in selection.model_fields_set
    if (chosen and selection.direction != "undirected") or not _is_mirrored(edges):
        return edges, selection, []
    note = "Every edge is stored both ways, so the graph is read as undirected."
    return (
        edges.take(np.flatnonzero(edges.source <= edges.target)),
        selection.model_copy(update={"direction": "undirected"}),
        [] if chosen else [note],
    )


def _is_mirrored(edges: RawEdges) -> bool:
    forward, backward = edges.source < edges.target, edges.source > edges.target
    if not forward.any() or forward.sum() != backward.sum():
        return False
    details = [column for column in (edges.types, edges.weight, edges.time) if column is not None]
    keys = np.array(
        [
            np.minimum(edges.source, edges.target),
            np.maximum(edges.source, edges.target),
            *(pd.factorize(pd.Series(column))[0] for column in details),
        ]
    )
    there, back = keys[:, forward], keys[:, backward]
    return np.array_equal(there[:, np.lexsort(there)], back[:, np.lexsort(back)])


def _check_length(length: int, count: int, name: str, kind: str) -> None:
    if length != count:
        raise InputError(
            f"'{name}' has {counted(length, 'row')}, but the graph has {counted(count, kind)}."
        )
