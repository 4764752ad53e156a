"""How close two nodes are without the link between them, at a bounded cost for each pair."""

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.edges.kinds import grouped
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import in_threads, kernel, thread_count

SMALLER, LARGER, SHARED, TWO_STEPS, THREE_STEPS, DETOUR = range(6)
"""Columns: the ends' other neighbours; those in common; the weight of the paths by length."""
DEAD_END = -1.0
"""The `DETOUR` where one end leads nowhere far."""

_SAMPLE = 32
_DETOUR_NODES = 64
_DETOUR_DEGREE = 16


def closeness(adjacency: Adjacency, one: Ints, other: Ints, columns: int = DETOUR + 1) -> Floats:
    """A row of the columns above for each pair. Only so many `columns` are measured.

    With no more than the two degrees, every pair is taken to be linked.
    """
    degrees = adjacency.degrees
    measured = np.zeros((len(one), DETOUR + 1), np.float32)
    if columns <= SHARED:
        measured[:, SMALLER] = np.maximum(np.minimum(degrees[one], degrees[other]) - 1, 0)
        measured[:, LARGER] = np.maximum(np.maximum(degrees[one], degrees[other]) - 1, 0)
        return measured
    turned = (degrees[one] < degrees[other]) | (degrees[one] == degrees[other]) & (one > other)
    large, small = np.where(turned, other, one), np.where(turned, one, other)
    order = grouped(np.arange(len(one)), large, len(degrees))
    large, small = large[order], small[order]
    arrays = adjacency.indptr, adjacency.indices

    def measure(rows: slice) -> None:
        _short_paths(*arrays, large[rows], small[rows], measured[rows])
        if columns > DETOUR:
            _detours(*arrays, large[rows], small[rows], measured[rows])

    cuts = np.linspace(0, len(one), 4 * thread_count() + 1).astype(int)
    in_threads(measure, map(slice, cuts[:-1], cuts[1:]))
    result = np.empty_like(measured)
    result[order] = measured
    return result


@kernel
def sample_start(indptr: Ints, indices: Ints, node: int, after: int, most: int) -> int:
    """Where to start reading `most` of a node's neighbours: at `after`, or as near as fits.

    So the samples that different nodes give for one `after` overlap as their neighbours do.
    """
    low, high = indptr[node], indptr[node + 1] - most
    while low < high:
        middle = (low + high) // 2
        if indices[middle] < after:
            low = middle + 1
        else:
            high = middle
    return int(low)


@kernel
def _short_paths(indptr: Ints, indices: Ints, large: Ints, small: Ints, out: Floats) -> None:
    """Paths count for less the more links their inner nodes have. Pairs are grouped by `large`."""
    # Per node, side by side for the cache: whose walk came by, in one step, and in two.
    seen = np.full((len(indptr) - 1, 2), -1, np.int32)
    mass = np.zeros(len(indptr) - 1, np.float32)
    weight = np.empty(len(indptr) - 1, np.float32)
    for node in range(len(weight)):
        weight[node] = 1 / np.sqrt(indptr[node + 1] - indptr[node])
    for row in range(len(large)):
        start, end = large[row], small[row]
        if row == 0 or start != large[row - 1]:
            for at in range(indptr[start], indptr[start + 1]):
                via = indices[at]
                seen[via, 0] = start
                first = sample_start(indptr, indices, via, start, _SAMPLE)
                for place in range(first, min(first + _SAMPLE, indptr[via + 1])):
                    reached = indices[place]
                    if seen[reached, 1] != start:
                        seen[reached, 1], mass[reached] = start, 0
                    mass[reached] += weight[via]
        linked = seen[end, 0] == start
        degree = indptr[end + 1] - indptr[end]
        own = weight[end] if linked else np.float32(0)
        first = sample_start(indptr, indices, end, start, _SAMPLE)
        shared = two = three = 0.0
        for place in range(first, min(first + _SAMPLE, indptr[end + 1])):
            via = indices[place]
            if via != start:
                if seen[via, 0] == start:
                    shared += 1
                    two += weight[via] ** 2
                if seen[via, 1] == start:
                    three += (mass[via] - own) * weight[via]
        scale = max(degree / _SAMPLE, 1)
        out[row, SMALLER] = degree - linked
        out[row, LARGER] = indptr[start + 1] - indptr[start] - linked
        out[row, SHARED] = shared * scale
        out[row, TWO_STEPS] = two * scale
        out[row, THREE_STEPS] = three * scale


@kernel
def _detours(indptr: Ints, indices: Ints, large: Ints, small: Ints, out: Floats) -> None:
    """Where no short path is known: how well two small searches, one from each end, meet."""
    seen = np.full(len(indptr) - 1, -1, np.int64)
    mass = np.zeros(len(indptr) - 1, np.float32)
    queue = np.empty(_DETOUR_NODES, np.int64)
    for row in range(len(large)):
        if out[row, SHARED] + out[row, THREE_STEPS] > 0 or out[row, SMALLER] > _DETOUR_DEGREE:
            continue
        met, stuck = 0.0, False
        for side in range(2):
            start, avoided = (small[row], large[row]) if side == 0 else (large[row], small[row])
            mark = 2 * row + side
            if seen[start] == mark - 1 and side == 1:
                met += mass[start]
            queue[0], seen[start], mass[start] = start, mark, 1
            head, tail = 0, 1
            while head < tail < _DETOUR_NODES:
                node = queue[head]
                head += 1
                passed = mass[node] / np.sqrt(indptr[node + 1] - indptr[node] + 1)
                first = sample_start(indptr, indices, node, small[row], _SAMPLE)
                for place in range(first, min(first + _SAMPLE, indptr[node + 1])):
                    reached = indices[place]
                    if seen[reached] == mark or (node == start and reached == avoided):
                        continue
                    if side == 1 and seen[reached] == mark - 1:
                        met += passed * mass[reached]
                    elif tail < _DETOUR_NODES:
                        queue[tail], seen[reached], mass[reached] = reached, mark, passed
                        tail += 1
            stuck |= tail < _DETOUR_NODES // 4
        out[row, DETOUR] = DEAD_END if stuck and met == 0 else met
