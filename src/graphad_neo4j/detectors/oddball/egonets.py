"""Measuring every node's egonet: its size, its weight, its eigenvalue and its rank law."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.oddball import triangles
from graphad_neo4j.detectors.oddball.spectrum import MOST_STEPS, largest_eigenvalue
from graphad_neo4j.errors import TooLargeError
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import in_threads, kernel

HUB_FACTOR = 4
"""To an ego, a neighbour with more than this many times its own degree is a hub."""
_MOST_VISITS = 3e9
_PASSES_PER_EDGE = 20
_EDGES_PER_BATCH = 50_000


class Egonets(NamedTuple):
    """One value per node."""

    neighbors: Floats
    edges: Floats
    weight: Floats
    tightness: Floats
    """Links per member in the densest group of neighbours that are not hubs."""
    chance_tightness: Floats
    """About the most that a random graph with the same degrees would have."""
    eigenvalue: Floats
    rank_slope: Floats
    """The exponent of weight against rank, over the edges of positive weight."""
    rank_fit: Floats
    """The R² of that line."""
    heaviest: Floats
    expected_heaviest: Floats
    """Where that line starts."""


def measure(adjacency: Adjacency, steps: int = 1) -> Egonets:
    degrees, counts = adjacency.degrees.astype(np.uint32), triangles.count(adjacency)
    sizes: Floats
    inner_edges: Floats
    if steps == 1:
        triangles.drop_open_edges(counts)
        sizes, inner_edges = counts.edges, counts.edges - counts.neighbors
    else:
        sizes = inner_edges = _bounded_visits(adjacency, counts.upward, steps)
    node_count, room = len(degrees), int(sizes.max(initial=0)) + 2
    table = np.zeros((len(Egonets._fields), node_count))
    log_ranks = np.log(np.arange(1, room, dtype=np.float32))

    def measure_range(nodes: tuple[int, int]) -> None:
        start, stop = nodes
        marks, slots = np.zeros(node_count, np.uint8), np.empty((3, node_count), np.uint32)
        ends, amounts = np.empty((4, room), np.uint32), np.empty(room)
        work = np.empty((5, max(min(node_count + 2, room), MOST_STEPS)))
        keys = np.empty(room + _EDGES_PER_BATCH, np.int64)
        while start < stop:
            reached, used = _measure(
                start, stop, steps, *adjacency, degrees, inner_edges, *counts.upward,
                marks, slots, ends, amounts, work, keys, table,
            )  # fmt: skip
            keys[:used].sort()
            logs = np.log(keys[:used].astype(np.int32).view(np.float32))
            _fit_rank_laws(keys, logs, log_ranks, table)
            advance(reached - start)
            start = reached

    with progress.step("Measuring egonets", node_count) as advance:
        in_threads(measure_range, triangles.tasks(np.cumsum(sizes * _PASSES_PER_EDGE)))
    return Egonets(*table)


def _bounded_visits(adjacency: Adjacency, upward: triangles.Upward, steps: int) -> Floats:
    """At most how many nodes and edges each wide egonet has. Refuses if that is too many."""
    own = upward.rows[:, 1] - upward.rows[:, 0] + 1.0
    rows = np.repeat(np.arange(len(own)), adjacency.degrees)
    visits: Floats = own
    for _ in range(steps):
        visits = np.minimum(own + np.bincount(rows, visits[adjacency.indices], len(own)), own.sum())
    if visits.sum() > _MOST_VISITS:
        raise TooLargeError(
            f"Egonets of {steps} steps would take up to {visits.sum():,.0f} edge visits here, and "
            f"the limit is {_MOST_VISITS:,.0f}; the largest hub has {adjacency.degrees.max():,} "
            "neighbours. Use fewer --steps (steps=), or leave out the hubs' relationship types."
        )
    return visits


@kernel
def _measure(
    start: int, stop: int, steps: int, indptr: Ints, indices: Ints, weights: Floats,
    degrees: Array, inner_edges: Floats, rows: Array, ups: Array, up_weights: Floats,
    marks: Array, slots: Array, ends: Array, amounts: Floats, work: Floats, keys: Ints,
    table: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Fill `table` from `start` on, for one batch of edges. Returns the next node and keys used.

    `inner_edges` is at least the number of each egonet's edges that do not touch the ego.
    """
    members, slot_of, local = slots[0], slots[1], slots[2]
    first, second = ends[0], ends[1]
    # Counters start as np.int64, since a plain 0 has numba compile the callees twice.
    used = 0
    for ego in range(start, stop):
        if used > _EDGES_PER_BATCH:
            return ego, used
        own, degree = indptr[ego], indptr[ego + 1] - indptr[ego]
        size, inner, reach = degree, int(np.int64(0)), 0.0
        for at in range(np.uint64(own), np.uint64(own + degree)):
            links = degrees[np.uint32(indices[at])]
            reach += (links - 1.0) * (links - 1.0) * (links <= HUB_FACTOR * degree)
        if inner_edges[ego] > 0:
            size = _mark_members(ego, steps, indptr, indices, marks, members)
            found = np.uint64(0)
            for slot in range(size):
                member = members[slot]
                slot_of[member], local[slot] = slot, 0
                for at in range(np.uint64(rows[member, 0]), np.uint64(rows[member, 1])):
                    first[found], second[found] = slot, at
                    found += marks[ups[at]]
            for slot in range(size):
                marks[members[slot]] = 0
            inner = int(np.int64(found))

        close = int(np.int64(0))
        for edge in range(inner):
            other = ups[second[edge]]
            amounts[edge], second[edge] = up_weights[second[edge]], slot_of[other]
            ends[2, close], ends[3, close] = first[edge], second[edge]
            close += degrees[other] <= HUB_FACTOR * degree
        total, heaviest = 0.0, 0.0
        for slot in range(degree):
            amounts[inner + slot] = weights[own + slot]
        for edge in range(inner + degree):
            total += amounts[edge]
            heaviest = amounts[edge] if amounts[edge] > heaviest else heaviest
        table[0, ego], table[1, ego], table[2, ego] = size, inner + degree, total
        table[3, ego] = _tightness(close, ends[2], ends[3], local)
        table[4, ego] = reach / (len(indices) + 1e-9)
        if heaviest == 0:
            continue

        squares, before = 0.0, used
        for edge in range(inner + degree):
            amounts[edge] /= heaviest
            squares += amounts[edge] * amounts[edge]
            # Sorting these keys orders each egonet's weights, as the bits of a float32 order it.
            bits = np.float32(amounts[edge]).view(np.int32)
            keys[used] = ego << 32 | bits
            used += 1 if bits > 0 else 0
        table[7, ego], table[8, ego], table[9, ego] = 1.0, heaviest, heaviest
        if squares == inner + degree:  # Equal weights lie on a level line, with nothing to sort.
            used = before
        if inner == 0:
            table[5, ego] = heaviest * np.sqrt(squares)
            continue
        nodes, count = _fold_leaves(inner, degree, first, second, amounts, local)
        table[5, ego] = heaviest * largest_eigenvalue(nodes, count, first, second, amounts, work)
    return stop, used


@kernel
def _mark_members(
    ego: int, steps: int, indptr: Ints, indices: Ints, marks: Array, members: Array
) -> int:
    """List and mark the nodes within `steps` of the ego, its own neighbours first."""
    size = 0
    for at in range(indptr[ego], indptr[ego + 1]):
        members[size], marks[indices[at]] = indices[at], 1
        size += 1
    expanded = 0
    for _ in range(steps - 1):
        frontier, expanded = expanded, size
        for slot in range(frontier, expanded):
            for at in range(indptr[members[slot]], indptr[members[slot] + 1]):
                other = indices[at]
                if other != ego and not marks[other]:
                    members[size], marks[other] = other, 1
                    size += 1
    return size


@kernel
def _tightness(count: int, first: Array, second: Array, links: Array) -> float:
    """The highest mean degree met while peeling off those below it. Leaves `links` at zero."""
    best = 0.0
    while count > best * (best + 1) / 2:
        nodes = 0
        for edge in range(count):
            nodes += int(links[first[edge]] == 0) + int(links[second[edge]] == 0)
            links[first[edge]] += 1
            links[second[edge]] += 1
        mean = 2 * count / nodes
        best, kept = max(best, mean), 0
        for edge in range(count):
            one, other = first[edge], second[edge]
            if links[one] > 0.75 * mean and links[other] > 0.75 * mean:
                first[edge], second[edge] = first[kept], second[kept]
                first[kept], second[kept] = one, other
                kept += 1
        for edge in range(count):
            links[first[edge]] = links[second[edge]] = 0
        count = kept if kept < 0.95 * count else 0
    return best


@kernel
def _fold_leaves(
    inner: int, degree: int, first: Array, second: Array, amounts: Floats, local: Array
) -> tuple[int, int]:
    """Renumber the egonet, with the ego as 0. Returns how many nodes and edges it then has.

    Neighbours that touch only the ego become one node, 1, whose edge weighs √Σw². That keeps the
    eigenvalue, and shrinks most egonets to a few nodes.
    """
    nodes = 2
    for edge in range(inner):
        one, other = first[edge], second[edge]
        for slot in (one, other):
            if local[slot] == 0:
                local[slot] = nodes
                nodes += 1
        first[edge], second[edge] = local[one], local[other]
    count, squares = inner, 0.0
    for slot in range(degree):
        amount = amounts[inner + slot]
        if local[slot] == 0:
            squares += amount * amount
        else:
            first[count], second[count], amounts[count] = 0, local[slot], amount
            count += 1
    first[count], second[count], amounts[count] = 0, 1, np.sqrt(squares)
    return nodes, count + 1


@kernel
def _fit_rank_laws(keys: Ints, logs: Floats, log_ranks: Floats, table: Floats) -> None:
    """Least squares of log weight on log rank, in each egonet of one sorted batch."""
    at = len(logs) - 1
    while at >= 0:
        ego, count = keys[at] >> 32, 0
        x = y = xx = xy = yy = 0.0
        while at >= 0 and keys[at] >> 32 == ego:
            rank, log = np.float64(log_ranks[count]), np.float64(logs[at])
            x, y, xx, xy, yy = x + rank, y + log, xx + rank * rank, xy + rank * log, yy + log * log
            at, count = at - 1, count + 1
        xx, xy, yy = xx - x * x / count, xy - x * y / count, yy - y * y / count
        slope = xy / xx if count > 1 else 0.0
        table[6, ego], table[7, ego] = slope, slope * xy / yy if yy > 0 else 1.0
        table[9, ego] = table[8, ego] * np.exp((y - slope * x) / count)
