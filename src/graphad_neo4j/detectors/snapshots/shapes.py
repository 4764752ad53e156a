"""Cores, blocks and cycles. What is found at a copy depends on its component alone."""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy.sparse import coo_array, csr_array

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.snapshots.collection import BOTH, Links
from graphad_neo4j.kernels import kernel

_CYCLE_BUDGET = 256
"""The links that the search for a cycle may follow from one node."""
_MOST_SHARED = 40
"""The neighbours beyond which a node is left out of blocks. A wider block is a dense core."""


def components(
    count: int, source: Ints, target: Ints, connection: Literal["weak", "strong"] = "weak"
) -> Ints:
    from scipy.sparse.csgraph import connected_components

    found: Ints = connected_components(_matrix(count, source, target), connection=connection)[1]
    return found


def cores(links: Links) -> Ints:
    """Per copy, the largest k for which it lies in a group where each has k links."""
    indptr, indices, _ = links.adjacency
    degrees = np.diff(indptr).astype(np.int32)
    _peel(indptr, indices, degrees, np.arange(len(degrees)), np.empty(len(degrees), np.int64))
    return degrees


def blocks(links: Links, core: Ints) -> Floats:
    """Per copy, its squares with the non-neighbours that share 3 or more of its neighbours.

    Each counts by the share of neighbours in common, as busy nodes share some by chance.
    """
    indptr, indices, _ = links.adjacency
    degrees = np.diff(indptr)
    usable = (core >= 3) & (degrees <= _MOST_SHARED)
    squares = np.zeros(len(core))
    _count_squares(
        indptr, indices, usable, squares, np.zeros(len(core), np.int8),
        np.empty(_MOST_SHARED**2, np.int32),
    )  # fmt: skip
    return squares


def cycles(links: Links) -> tuple[Ints, Floats]:
    """Per copy, its shortest cycle of one-way links, and the chance that a walk keeps to that.

    The length is 0 if it has none, and -1 if none is near.
    """
    count = len(links.part)
    source, target = links.arcs(links.ways != BOTH)
    component = components(count, source, target, "strong")
    inside = component[source] == component[target]
    matrix = _matrix(count, source[inside], target[inside])
    lengths, keeping = np.zeros(count, np.int32), np.zeros(count)
    _search_cycles(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32),
        np.bincount(source, minlength=count), lengths, keeping, np.full(count, -1, np.int32),
        np.empty((2, _CYCLE_BUDGET + 1), np.int32), np.empty(_CYCLE_BUDGET + 1),
    )  # fmt: skip
    return lengths, keeping


def _matrix(count: int, source: Ints, target: Ints) -> csr_array:
    return coo_array((np.ones(len(source)), (source, target)), (count, count)).tocsr()


@kernel
def _peel(indptr: Ints, indices: Ints, degrees: Ints, left: Ints, stack: Ints) -> None:
    """Lower `degrees` to core numbers. A node is scanned once per level below its own."""
    count, level = len(left), 0
    while count:
        height = 0
        for node in left[:count]:
            if degrees[node] == level:
                stack[height] = node
                height += 1
        while height:
            height -= 1
            node = stack[height]
            for other in indices[indptr[node] : indptr[node + 1]]:
                if degrees[other] > level:
                    degrees[other] -= 1
                    if degrees[other] == level:
                        stack[height] = other
                        height += 1
        kept = 0
        for node in left[:count]:
            left[kept] = node
            kept += degrees[node] > level
        count, level = kept, level + 1


@kernel
def _count_squares(
    indptr: Ints, indices: Ints, usable: Bools, squares: Floats, shared: Ints, met: Ints
) -> None:
    for node in range(len(usable)):
        if not usable[node]:
            continue
        count, start, stop = 0, indptr[node], indptr[node + 1]
        for at in range(start, stop):
            middle = indices[at]
            if usable[middle]:
                for step in range(indptr[middle], indptr[middle + 1]):
                    other = indices[step]
                    if other > node:
                        met[count] = other
                        count += shared[other] == 0
                        shared[other] += 1
        for at in range(start, stop):
            shared[indices[at]] = 0
        for other in met[:count]:
            common, shared[other] = np.float64(shared[other]), 0
            if common >= 3:
                wider = max(stop - start, indptr[other + 1] - indptr[other])
                squares[node] += common * (common - 1) / 2 * common / wider
                squares[other] += common * (common - 1) / 2 * common / wider


@kernel
def _search_cycles(
    indptr: Ints, indices: Ints, exits: Ints, lengths: Ints, keeping: Floats,
    seen: Ints, queue: Ints, chances: Floats,
) -> None:  # fmt: skip
    for start in range(len(lengths)):
        if indptr[start] == indptr[start + 1]:
            continue
        lengths[start] = -1
        queue[0, 0], queue[1, 0], chances[0] = start, 1, 1.0
        head, tail, budget = 0, 1, _CYCLE_BUDGET
        while head < tail and budget > 0:
            node, steps = queue[0, head], queue[1, head]
            chance = chances[head] / exits[node]
            head += 1
            stop = min(indptr[node + 1], indptr[node] + budget)
            budget -= stop - indptr[node]
            for other in indices[indptr[node] : stop]:
                if other == start:
                    lengths[start], keeping[start], budget = steps, chance, 0
                    break
                if seen[other] != start:
                    seen[other], queue[0, tail], queue[1, tail] = start, other, steps + 1
                    chances[tail] = chance
                    tail += 1
