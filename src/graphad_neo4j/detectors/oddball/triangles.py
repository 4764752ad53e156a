"""N, E and W of every one-step egonet, by meeting each triangle once."""

from collections import defaultdict
from itertools import pairwise
from threading import get_ident
from typing import NamedTuple

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import in_threads, kernel, thread_count

_LEAST_TASK = 100_000
_MOST_TASK = 50_000_000
"""In edge visits. A task is worth a thread, yet short enough for progress and Ctrl-C."""


class Upward(NamedTuple):
    """Each edge once, at its end of lower degree, so that no row is longer than √(2·edges)."""

    rows: Array
    """Where each node's row starts and stops."""
    ends: Array
    weights: Floats


class Counts(NamedTuple):
    neighbors: Floats
    edges: Floats
    weight: Floats
    upward: Upward
    in_triangle: Bools
    """For each edge of `upward`."""


def count(adjacency: Adjacency) -> Counts:
    degrees = adjacency.degrees.astype(np.uint32)
    node_count, room = len(degrees), len(adjacency.indices) + 1
    upward = Upward(np.empty((node_count, 2), np.uint32), np.empty(room, np.uint32), np.empty(room))
    weight = np.empty(node_count)

    def orient(nodes: tuple[int, int]) -> None:
        start, stop = nodes
        _orient(start, stop, *adjacency, degrees, *upward, weight)

    in_threads(orient, tasks(adjacency.indptr[1:]))

    in_triangle = np.zeros(room, np.bool_)
    # A triangle adds to three nodes, so each thread has sums of its own.
    sums: dict[int, Floats] = defaultdict(lambda: np.zeros((node_count, 2)))

    def close(nodes: tuple[int, int]) -> None:
        marks, places = np.zeros(node_count, np.uint8), np.empty((2, node_count + 1), np.uint32)
        _close(*nodes, *upward, marks, places[0], places[1], in_triangle, sums[get_ident()])
        advance(nodes[1] - nodes[0])

    lengths = (upward.rows[:, 1] - upward.rows[:, 0]).astype(np.int64)
    with progress.step("Counting triangles", node_count) as advance:
        in_threads(close, tasks(np.cumsum(lengths * (lengths + 1))))
    edges = degrees.astype(np.float64)
    for part in sums.values():
        edges += part[:, 0]
        weight += part[:, 1]
    return Counts(degrees.astype(np.float64), edges, weight, upward, in_triangle)


def tasks(visits: Array) -> list[tuple[int, int]]:
    """Ranges of nodes that are about equally much work, given the work up to each node."""
    total = int(visits[-1]) if len(visits) else 0
    number = min(total // _LEAST_TASK + 1, 4 * thread_count()) + total // _MOST_TASK
    cuts = np.searchsorted(visits, np.arange(1, number) * (total // number))
    return list(pairwise([0, *cuts.tolist(), len(visits)]))


def drop_open_edges(counts: Counts) -> None:
    """Leave in `upward` only the edges of triangles. No other edge joins two neighbours."""
    _keep(counts.in_triangle, *counts.upward)


@kernel
def _orient(
    start: int, stop: int, indptr: Ints, indices: Ints, weights: Floats, degrees: Array,
    rows: Array, ups: Array, up_weights: Floats, own_weight: Floats,
) -> None:  # fmt: skip
    used = np.uint64(indptr[start])
    for node in range(start, stop):
        rank, total = np.int64(degrees[node]) << 32 | node, 0.0
        rows[node, 0] = used
        for at in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            other = np.uint32(indices[at])
            ups[used], up_weights[used] = other, weights[at]
            used += np.uint64(np.int64(degrees[other]) << 32 | np.int64(other) > rank)
            total += weights[at]
        rows[node, 1], own_weight[node] = used, total


@kernel
def _close(
    start: int, stop: int, rows: Array, ups: Array, up_weights: Floats,
    marks: Array, edge_to: Array, hits: Array, in_triangle: Bools, sums: Floats,
) -> None:  # fmt: skip
    """Give each corner of a triangle one edge, and the weight of the side opposite."""
    for low in range(start, stop):
        begin, end = np.uint64(rows[low, 0]), np.uint64(rows[low, 1])
        if end - begin < 2:
            continue
        for at in range(begin, end):
            marks[ups[at]], edge_to[ups[at]] = 1, at
        for base in range(begin, end):
            middle, found = ups[base], np.uint64(0)
            # Every candidate is written, but only a hit moves the cursor: no branch to mispredict.
            for at in range(np.uint64(rows[middle, 0]), np.uint64(rows[middle, 1])):
                hits[found] = at
                found += marks[ups[at]]
            if found == 0:
                continue
            for_low = for_middle = 0.0
            for hit in range(found):
                top = hits[hit]
                high = ups[top]
                side = edge_to[high]
                for_low, for_middle = for_low + up_weights[top], for_middle + up_weights[side]
                sums[high, 0] += 1
                sums[high, 1] += up_weights[base]
                in_triangle[top] = in_triangle[side] = True
            in_triangle[base] = True
            sums[low, 0] += found
            sums[low, 1] += for_low
            sums[middle, 0] += found
            sums[middle, 1] += for_middle
        for at in range(begin, end):
            marks[ups[at]] = 0


@kernel
def _keep(kept: Bools, rows: Array, ups: Array, up_weights: Floats) -> None:
    used = np.uint64(0)
    for node in range(len(rows)):
        begin, rows[node, 0] = np.uint64(rows[node, 0]), used
        for at in range(begin, np.uint64(rows[node, 1])):
            ups[used], up_weights[used] = ups[at], up_weights[at]
            used += np.uint64(kept[at])
        rows[node, 1] = used
