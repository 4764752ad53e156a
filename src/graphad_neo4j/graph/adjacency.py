"""Merged views of a graph: one entry per pair of nodes, in compressed sparse rows."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.graph.selection import Merge


class Adjacency(NamedTuple):
    """Node i's neighbours are `indices[indptr[i]:indptr[i + 1]]`, ascending, without i itself."""

    indptr: Ints
    indices: Ints
    weights: Floats

    @property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)


def merged(
    node_count: int, source: Ints, target: Ints, weight: Floats, merge: Merge, *, symmetric: bool
) -> Adjacency:
    """Drop self-loops and merge parallel relationships, both ways round if `symmetric`."""
    if symmetric:
        source, target = np.concatenate([source, target]), np.concatenate([target, source])
        weight = np.concatenate([weight, weight])
    kept = source != target
    pair = source[kept].astype(np.int64) * node_count + target[kept]
    order = np.argsort(pair, kind="stable")
    pair, weight = pair[order], weight[kept][order]
    starts = np.flatnonzero(np.diff(pair, prepend=-1))
    counts = np.diff(starts, append=len(pair)).astype(np.float64)
    combine = {"max": np.maximum, "min": np.minimum}.get(merge, np.add)
    weights = counts if merge == "count" else combine.reduceat(weight, starts)
    if merge == "mean":
        weights = weights / counts
    rows, columns = np.divmod(pair[starts], node_count)
    indptr = np.searchsorted(rows, np.arange(node_count + 1))
    return Adjacency(indptr, columns.astype(np.int32), weights)
