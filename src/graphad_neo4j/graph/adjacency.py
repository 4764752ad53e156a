"""Merged views of a graph: one entry per pair of nodes, in compressed sparse rows."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.graph.selection import Merge
from graphad_neo4j.kernels import in_threads, kernel

_BUCKET_SIZE_BITS = 16


class Adjacency(NamedTuple):
    """Node i's neighbours are `indices[indptr[i]:indptr[i + 1]]`, ascending, without i itself."""

    indptr: Ints
    indices: Ints
    weights: Floats

    @property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)


def as_matrix(adjacency: Adjacency) -> csr_array:
    count = len(adjacency.indptr) - 1
    ones = np.ones(len(adjacency.indices), np.float32)
    return csr_array((ones, adjacency.indices, adjacency.indptr), shape=(count, count))


def merged(
    node_count: int, source: Ints, target: Ints, weight: Floats, merge: Merge, *, symmetric: bool
) -> Adjacency:
    """Drop self-loops and merge parallel relationships, both ways round if `symmetric`."""
    source, target = (np.ascontiguousarray(ends, np.int32) for ends in (source, target))
    if symmetric:
        source, target = np.minimum(source, target), np.maximum(source, target)
    pairs, weight = _sorted_pairs(node_count, source, target, np.asarray(weight, np.float64))
    repeated = np.flatnonzero(pairs[1:] == pairs[:-1]) + 1
    weight = _combined(weight, repeated, merge)
    pairs, cursor = np.delete(pairs, repeated), np.zeros(node_count + 2, np.int64)
    room = len(pairs) * (1 + symmetric)
    indices, weights = np.empty(room, np.int32), np.empty(room)
    _fill_rows(pairs, weight, symmetric, cursor, indices, weights)
    return Adjacency(cursor[:-1], indices[: cursor[-1]], weights[: cursor[-1]])


def _sorted_pairs(
    node_count: int, source: Ints, target: Ints, weight: Floats
) -> tuple[Ints, Floats]:
    """Each relationship as `source << 32 | target`, ascending, and its weight.

    Sorting plain integers is several times faster than argsort. So the source's high bits choose
    a bucket, and its low bits, the target and the place in the bucket make one key.
    """
    node_bits, place_bits = int(node_count).bit_length(), len(source).bit_length()
    bucket_bits = max(place_bits - _BUCKET_SIZE_BITS, 0)
    low_bits = max(min(node_bits - bucket_bits, 63 - node_bits - place_bits), 0)
    starts = np.zeros((node_count >> low_bits) + 2, np.int64)
    keys, dealt = np.empty(len(source), np.int64), np.empty(len(source))
    _deal(source, target, weight, low_bits, node_bits, place_bits, starts, keys, dealt)

    def sort_bucket(bucket: int) -> None:
        rows = slice(starts[bucket], starts[bucket + 1])
        part = keys[rows]
        part.sort()
        dealt[rows] = dealt.take(part & (1 << place_bits) - 1)
        part >>= place_bits
        part[:] = (part >> node_bits | bucket << low_bits) << 32 | part & (1 << node_bits) - 1

    in_threads(sort_bucket, np.flatnonzero(np.diff(starts)).tolist())
    return keys, dealt


@kernel
def _deal(
    source: Ints, target: Ints, weight: Floats, low_bits: int, node_bits: int, place_bits: int,
    starts: Ints, keys: Ints, dealt: Floats,
) -> None:  # fmt: skip
    for node in source:
        starts[node >> low_bits] += 1
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]
    for row in range(len(source)):
        bucket = source[row] >> low_bits
        starts[bucket] = place = starts[bucket] - 1
        low = source[row] - (bucket << low_bits)
        keys[place] = (low << node_bits | target[row]) << place_bits | place
        dealt[place] = weight[row]


def _combined(weight: Floats, repeated: Ints, merge: Merge) -> Floats:
    """One weight per pair. `repeated` are the rows that have the same pair as the row before."""
    once = np.delete(weight, repeated)
    if merge == "count":
        once[:] = 1
    if len(repeated) == 0:
        return once
    pair = repeated - np.arange(1, len(repeated) + 1)
    starts = np.flatnonzero(np.diff(pair, prepend=-1))
    shared, counts = pair[starts], np.diff(starts, append=len(pair)) + 1
    parts = np.insert(weight[repeated], starts, once[shared])
    starts += np.arange(len(starts))
    if merge == "count":
        once[shared] = counts
    elif merge in ("max", "min"):
        once[shared] = (np.maximum if merge == "max" else np.minimum).reduceat(parts, starts)
    else:
        # Adding in ascending order makes the rounding independent of the order of the rows.
        ascending = np.argsort(parts)
        total = np.bincount(np.repeat(np.arange(len(shared)), counts)[ascending], parts[ascending])
        once[shared] = total / counts if merge == "mean" else total
    return once


@kernel
def _fill_rows(
    pairs: Ints, weight: Floats, symmetric: bool, cursor: Ints, indices: Ints, weights: Floats
) -> None:
    # Counts go two places up, so that the cursors end as the row starts.
    for pair in pairs:
        row, column = pair >> 32, pair & 0xFFFFFFFF
        if row != column:
            cursor[row + 2] += 1
            if symmetric:
                cursor[column + 2] += 1
    for node in range(len(cursor) - 2):
        cursor[node + 2] += cursor[node + 1]
    for at in range(len(pairs)):
        row, column = pairs[at] >> 32, pairs[at] & 0xFFFFFFFF
        if row != column:
            indices[cursor[row + 1]], weights[cursor[row + 1]] = column, weight[at]
            cursor[row + 1] += 1
            if symmetric:
                indices[cursor[column + 1]], weights[cursor[column + 1]] = row, weight[at]
                cursor[column + 1] += 1
