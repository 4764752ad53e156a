"""Graphs with two sides, which have no triangles: finding the sides, and counting 4-cycles."""

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.graph.adjacency import Adjacency, merged
from graphad_neo4j.kernels import in_threads, kernel, thread_count

_LINKS_PER_TASK = 500_000
_MOST_INSIDE_A_SIDE = 0.15
"""Of the edges that close a cycle. The others prove nothing, since every tree has two sides."""


def two_sides(adjacency: Adjacency, guesses: list[Bools]) -> tuple[Bools, bool]:
    """The best split found from the guesses and from a search, and whether it is a good one.

    The side whose nodes have more neighbours is True.
    """
    indptr, indices, _ = adjacency
    degrees = adjacency.degrees
    roots, (searched, seen) = np.argsort(-degrees, kind="stable"), np.zeros((2, len(degrees)), bool)
    components = _alternate(indptr, indices, roots, searched, seen, np.empty_like(roots))
    splits = [*guesses, searched]
    missed = [_improve(indptr, indices, split) / 2 for split in splits]
    side = splits[int(np.argmin(missed))]
    if degrees[side].sum() * degrees[~side].astype(bool).sum() < (
        degrees[~side].sum() * degrees[side].astype(bool).sum()
    ):
        side = ~side
    closing = len(indices) // 2 - len(degrees) + components
    return side, min(missed) <= _MOST_INSIDE_A_SIDE * closing


def four_cycles(adjacency: Adjacency) -> Floats:
    """How many 4-cycles pass through each node (Chiba and Nishizeki's ordering by degree)."""
    degrees = adjacency.degrees
    rank = np.empty(len(degrees), np.int32)
    rank[np.argsort(degrees, kind="stable")] = np.arange(len(degrees))
    source, target = np.repeat(rank, degrees), rank[adjacency.indices]
    indptr, indices, _ = merged(
        len(rank), source, target, adjacency.weights, "max", symmetric=False
    )
    tasks = thread_count() * (len(indices) // _LINKS_PER_TASK + 1)
    total = np.zeros(len(rank))

    def count(share: int) -> Ints:
        cycles, scratch = np.zeros(len(rank), np.int64), np.zeros((2, len(rank) + 1), np.int32)
        _cycles(indptr, indices, share, tasks, cycles, *scratch)
        advance(1)
        return cycles

    with progress.step("Counting 4-cycles", tasks) as advance:
        for first in range(0, tasks, thread_count()):
            total += sum(in_threads(count, range(first, first + thread_count())))
    return total[rank]


def chance_cycles(adjacency: Adjacency, side: Bools) -> Floats:
    """The 4-cycles through each node in a random two-sided graph with the same degrees."""
    degrees = adjacency.degrees
    rows, others = np.repeat(np.arange(len(degrees)), degrees), degrees[adjacency.indices] - 1.0
    pairs = np.bincount(rows, others, len(side)) ** 2 - np.bincount(rows, others**2, len(side))
    wedges = np.bincount(side, degrees * (degrees - 1.0), 2)[side.astype(np.intp)]
    return np.asarray(pairs / 2 * wedges / (len(rows) / 2) ** 2)


@kernel
def _alternate(
    indptr: Ints, indices: Ints, roots: Ints, side: Bools, seen: Bools, queue: Ints
) -> int:
    """Put each node opposite the one that it is reached from. Returns the number of components."""
    head = tail = components = 0
    for root in roots:
        if not seen[root]:
            seen[root], side[root], queue[tail] = True, True, root
            tail, components = tail + 1, components + 1
        while head < tail:
            node = queue[head]
            head += 1
            for at in range(indptr[node], indptr[node + 1]):
                other = indices[at]
                if not seen[other]:
                    seen[other], side[other], queue[tail] = True, not side[node], other
                    tail += 1
    return components


@kernel
def _improve(indptr: Ints, indices: Ints, side: Bools) -> int:
    """Move nodes away from most of their neighbours. Returns the edge ends left inside a side."""
    inside = 0
    for _ in range(8):
        inside, moved = 0, False
        for node in range(len(side)):
            same, degree = 0, indptr[node + 1] - indptr[node]
            for at in range(indptr[node], indptr[node + 1]):
                same += side[indices[at]] == side[node]
            if 2 * same > degree:
                side[node], same, moved = not side[node], degree - same, True
            inside += same
        if not moved:
            break
    return inside


@kernel
def _cycles(
    indptr: Ints, indices: Ints, share: int, shares: int, cycles: Ints, paths: Ints, reached: Ints
) -> None:
    """Count each cycle from its highest node. Nodes are numbered by ascending degree."""
    for top in range(share, len(cycles), shares):
        count = 0
        for crediting in (False, True):
            for at in range(indptr[top], indptr[top + 1]):
                middle, through = indices[at], 0
                if middle > top:
                    break
                for beyond in range(indptr[middle], indptr[middle + 1]):
                    far = indices[beyond]
                    if far >= top:
                        break
                    if crediting:
                        through += paths[far] - 1
                    else:
                        reached[count] = far
                        count += paths[far] == 0
                        paths[far] += 1
                cycles[middle] += through
        for slot in range(count):
            far = reached[slot]
            closed = np.int64(paths[far]) * (paths[far] - 1) // 2
            cycles[top] += closed
            cycles[far] += closed
            paths[far] = 0
