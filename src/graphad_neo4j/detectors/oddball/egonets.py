"""Measuring every node's egonet: its size, its weight, its eigenvalue and its rank law."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.oddball.spectrum import MOST_STEPS, largest_eigenvalue
from graphad_neo4j.errors import TooLargeError
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import in_threads, kernel, thread_count

HUB_FACTOR = 4
"""To an ego, a neighbour with more than this many times its own degree is a hub."""
_MOST_VISITS = 3e9
_LINKS_PER_TASK = 500_000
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


def measure(adjacency: Adjacency, steps: int = 1, *, spectra: bool = True) -> Egonets:
    """Without `spectra`, only N, E and W are complete."""
    indptr, indices, weights = adjacency
    node_count = len(indptr) - 1
    upward = _upward(indptr, indices, weights)
    if steps > 1:
        _refuse_if_too_costly(adjacency, np.diff(upward[0][:, 0]), steps)
    table = np.zeros((len(Egonets._fields), node_count))
    most_edges = len(indices) // 2 + node_count + 1

    def measure_range(bounds: tuple[int, int]) -> None:
        start, stop = bounds
        marks, slots = np.zeros(node_count // 8 + 1, np.uint8), np.empty((3, node_count), np.int32)
        ends, amounts = np.empty((4, most_edges), np.int32), np.empty(most_edges)
        work = np.empty((5, max(node_count + 2, MOST_STEPS)))
        keys = np.empty(most_edges + _EDGES_PER_BATCH, np.int64)
        while start < stop:
            reached, used = _measure(
                start, stop, steps, spectra, *adjacency, *upward,
                marks, slots, ends, amounts, work, keys, table,
            )  # fmt: skip
            if used:
                _fit_rank_laws(keys[:used], table)
            advance(reached - start)
            start = reached

    tasks = len(indices) // _LINKS_PER_TASK + 1
    if len(indices) * steps**4 > _EDGES_PER_BATCH:
        tasks += 4 * thread_count() * steps**2
    cuts = np.searchsorted(indptr, np.linspace(0, len(indices), tasks + 1)).tolist()
    with progress.step("Measuring egonets", cuts[-1]) as advance:
        in_threads(measure_range, zip(cuts[:-1], cuts[1:], strict=True))  # noqa: RUF007
    return Egonets(*table)


def _refuse_if_too_costly(adjacency: Adjacency, upward_degrees: Ints, steps: int) -> None:
    own = upward_degrees + 1.0
    rows = np.repeat(np.arange(len(own)), adjacency.degrees)
    visits = own
    for _ in range(steps):
        visits = np.minimum(own + np.bincount(rows, visits[adjacency.indices], len(own)), own.sum())
    if visits.sum() > _MOST_VISITS:
        raise TooLargeError(
            f"Egonets of {steps} steps would take up to {visits.sum():,.0f} edge visits here, and "
            f"the limit is {_MOST_VISITS:,.0f}; the largest hub has {adjacency.degrees.max():,} "
            "neighbours. Use fewer --steps (steps=), or leave out the hubs' relationship types."
        )


@kernel
def _upward(indptr: Ints, indices: Ints, weights: Floats) -> tuple[Array, Array, Floats]:
    """Each edge once, at its end of lower degree, so that no row is longer than √(2·edges).

    The first array holds each node's row start and its degree, which are read together.
    """
    node_count = len(indptr) - 1
    degrees = np.empty(node_count, np.int32)
    for node in range(node_count):
        degrees[node] = indptr[node + 1] - indptr[node]
    rows = np.zeros((node_count + 1, 2), np.uint32)
    ups, up_weights = np.empty(len(indices) // 2 + 1, np.uint32), np.empty(len(indices) // 2 + 1)
    used = np.uint64(0)
    for node in range(node_count):
        rank = np.int64(degrees[node]) << 32 | node
        for at in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            other = np.uint32(indices[at])
            ups[used], up_weights[used] = other, weights[at]
            used += np.uint64(np.int64(degrees[other]) << 32 | np.int64(other) > rank)
        rows[node + 1, 0], rows[node, 1] = used, degrees[node]
    return rows, ups, up_weights


@kernel
def _measure(
    start: int, stop: int, steps: int, spectra: bool,
    indptr: Ints, indices: Ints, weights: Floats, rows: Array, ups: Array, up_weights: Floats,
    marks: Array, slots: Ints, ends: Ints, amounts: Floats, work: Floats, keys: Ints, table: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Fill `table` from `start` on, for one batch of edges. Returns the next node and keys used."""
    members, slot_of, local = slots[0], slots[1], slots[2]
    first, second = ends[0], ends[1]
    used, batch = 0, 0
    for ego in range(start, stop):
        if batch > _EDGES_PER_BATCH:
            return ego, used
        own, degree = indptr[ego], indptr[ego + 1] - indptr[ego]
        size = _mark_members(ego, steps, indptr, indices, marks, members)

        # Edges among the members. Every candidate is written, but only a hit moves the cursor.
        found, reach = np.uint64(0), 0.0
        for slot in range(size):
            member = np.uint32(members[slot])
            others = (rows[member, 1] - 1.0) * (rows[member, 1] <= HUB_FACTOR * degree)
            reach += others * others
            for at in range(np.uint64(rows[member, 0]), np.uint64(rows[member + 1, 0])):
                first[found], second[found] = slot, at
                found += np.uint64(marks[ups[at] >> 3] >> (ups[at] & 7) & 1)
        for slot in range(size):
            marks[members[slot] >> 3] = 0

        inner, total, heaviest = np.int64(found), 0.0, 0.0
        if inner > 0:
            for slot in range(size):
                slot_of[members[slot]], local[slot] = slot, 0
        close = 0
        for edge in range(inner):
            other = ups[second[edge]]
            amounts[edge], second[edge] = up_weights[second[edge]], slot_of[other]
            ends[2, close], ends[3, close] = first[edge], second[edge]
            close += rows[other, 1] <= HUB_FACTOR * degree
        for slot in range(degree):
            amounts[inner + slot] = weights[own + slot]
        for edge in range(inner + degree):
            total, heaviest = total + amounts[edge], max(heaviest, amounts[edge])
        table[0, ego], table[1, ego], table[2, ego] = size, inner + degree, total
        table[4, ego] = reach / max(len(indices), 1)
        batch += inner + degree
        if spectra and close > 0:
            table[3, ego] = _tightness(close, ends[2], ends[3], local)
        if not spectra or heaviest == 0:
            continue

        squares = 0.0
        for edge in range(inner + degree):
            amounts[edge] /= heaviest
            squares += amounts[edge] * amounts[edge]
            # Sorting these keys orders each egonet's weights, as the bits of a float32 order it.
            bits = np.float32(amounts[edge]).view(np.int32)
            keys[used] = ego << 32 | bits
            used += bits > 0
        table[8, ego] = heaviest
        if inner == 0:
            table[5, ego] = heaviest * np.sqrt(squares)
            continue
        nodes, count = _fold_leaves(inner, degree, first, second, amounts, local)
        table[5, ego] = heaviest * largest_eigenvalue(nodes, count, first, second, amounts, work)
    return stop, used


@kernel
def _mark_members(
    ego: int, steps: int, indptr: Ints, indices: Ints, marks: Array, members: Ints
) -> int:
    """List and mark the nodes within `steps` of the ego, its own neighbours first."""
    size = 0
    for at in range(indptr[ego], indptr[ego + 1]):
        members[size] = other = indices[at]
        marks[other >> 3] |= 1 << (other & 7)
        size += 1
    expanded = 0
    for _ in range(steps - 1):
        frontier, expanded = expanded, size
        for slot in range(frontier, expanded):
            for at in range(indptr[members[slot]], indptr[members[slot] + 1]):
                other = indices[at]
                if other != ego and not marks[other >> 3] >> (other & 7) & 1:
                    marks[other >> 3] |= 1 << (other & 7)
                    members[size] = other
                    size += 1
    return size


@kernel
def _tightness(count: int, first: Ints, second: Ints, links: Ints) -> float:
    """The highest mean degree met while peeling off those below it. Leaves `links` at zero."""
    best = 0.0
    while count > best * (best + 1) / 2:
        nodes = 0
        for edge in range(count):
            nodes += np.int64(links[first[edge]] == 0) + np.int64(links[second[edge]] == 0)
            links[first[edge]] += 1
            links[second[edge]] += 1
        mean = 2 * count / nodes
        best, kept = max(best, mean), 0
        for edge in range(count):
            one, other = first[edge], second[edge]
            if min(links[one], links[other]) > 0.75 * mean:
                first[edge], second[edge] = first[kept], second[kept]
                first[kept], second[kept] = one, other
                kept += 1
        for edge in range(count):
            links[first[edge]] = links[second[edge]] = 0
        count = kept if kept < 0.95 * count else 0
    return best


@kernel
def _fold_leaves(
    inner: int, degree: int, first: Ints, second: Ints, amounts: Floats, local: Ints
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


def _fit_rank_laws(keys: Ints, table: Floats) -> None:
    """Least squares of log weight on log rank, in each egonet of one batch."""
    keys.sort()
    logs = np.log(keys.astype(np.int32).view(np.float32))
    _fit_lines(keys, logs, np.log(np.arange(1, len(keys) + 1, dtype=np.float32)), table)


@kernel
def _fit_lines(keys: Ints, logs: Floats, log_ranks: Floats, table: Floats) -> None:
    at = len(keys) - 1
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
