"""The search for dense blocks, and what is known of each."""

from collections.abc import Iterator
from math import expm1, lgamma, log, sqrt
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.groups.growth import explain, grow, seeds_of
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import in_threads, kernel, thread_count

FEWEST_MEMBERS = 4
_FEWEST_ON_A_SIDE = 3
_PASSES = 2
_WORK_PER_LINK = 3
_LEAST_WORK = 500_000
_WORK_PER_SEED = 1000
_COST_OF_SUCCESS = 0.1
_SEEDS_AT_ONCE = 1 << 16
_SLACK = 0.05
_ENOUGH_CONTACTS = 3


class Block(NamedTuple):
    sides: tuple[Ints, ...]
    """Two disjoint sides, or one whose nodes are linked among themselves."""
    links: int
    places: int
    """The pairs that could be linked."""
    expected: float
    """Links by the members' degrees."""
    evidence: float
    """−ln of a bound on the number of such blocks in a random graph with the same degrees."""
    strengths: tuple[float, float]
    """What blocks are compared by: as a tight group, and as a group of strangers."""

    @property
    def members(self) -> Ints:
        return np.concatenate(self.sides)


def dense_blocks(adjacency: Adjacency, bipartite: bool) -> Iterator[Block]:
    """The work is bounded by a multiple of the number of links."""
    indptr, indices, _ = adjacency
    count, present = len(indptr) - 1, int(np.count_nonzero(adjacency.degrees))
    explained = np.zeros(len(indices), np.bool_)
    counts, inside = np.zeros(count, np.int32), np.zeros(count, np.bool_)
    touched = np.empty(count, np.int64)
    nodes = np.flatnonzero(adjacency.degrees >= _FEWEST_ON_A_SIDE)

    def rate(some: Ints) -> tuple[Floats, Ints]:
        return seeds_of(indptr, indices, explained, some)

    for _ in range(_PASSES):
        shares = np.array_split(nodes, thread_count() + len(nodes) // _SEEDS_AT_ONCE)
        promise, seeds = map(np.concatenate, zip(*in_threads(rate, shares), strict=True))
        budget: float = _LEAST_WORK + _WORK_PER_LINK * len(indices)
        tried, placed = np.zeros((2, count), np.bool_)
        for seed in seeds[np.argsort(-promise, kind="stable")[: np.count_nonzero(promise)]]:
            if tried[seed[0]]:
                continue
            one, other, work = grow(indptr, indices, seed[seed >= 0], counts, touched, inside)
            cost: float = work + _WORK_PER_SEED
            tried[one] = tried[other] = True
            sides = _sides(one, other)
            if sides and explain(indptr, indices, one, other, explained, inside):
                block = _measured(adjacency, sides, present, bipartite, (counts, inside))
                yield block
                # The search goes on for longer where it keeps finding blocks.
                if block.evidence > 0:
                    placed[one] = placed[other] = True
                    cost *= _COST_OF_SUCCESS
            budget -= cost
            if budget < 0:
                break
        # A member of one block may be in another too.
        nodes = np.flatnonzero(placed)


def divergence(hits: float, expected: float, trials: float) -> float:
    """−ln of Chernoff's bound on the chance of so many hits."""
    if hits <= expected:
        return 0.0
    misses = trials - hits
    spared = misses * log(misses / (trials - expected)) if misses else 0
    return hits * log(hits / expected) + spared


def _sides(one: Ints, other: Ints) -> tuple[Ints, ...]:
    """One side if the two are much the same, and none if the block is too small."""
    first, second = {*one.tolist()}, {*other.tolist()}
    both = first & second
    if 2 * len(both) >= min(len(first), len(second)):
        sides, fewest = [first | second], FEWEST_MEMBERS
    else:
        sides, fewest = [first, second - both], _FEWEST_ON_A_SIDE
    return tuple(np.array(sorted(each)) for each in sides) if min(map(len, sides)) >= fewest else ()


def _measured(
    adjacency: Adjacency,
    sides: tuple[Ints, ...],
    node_count: int,
    bipartite: bool,
    scratch: tuple[Ints, Bools],
) -> Block:
    indptr, indices, _ = adjacency
    one, other = sides[0], sides[-1]
    ends = len(indices) / (1 + bipartite)
    first = _survey(indptr, indices, one, other, ends, *scratch)
    second = _survey(indptr, indices, other, one, ends, *scratch) if len(sides) == 2 else first
    # In a ring, each link and each pair is seen from both ends.
    times = 3 - len(sides)
    links = int(first[_LINKS]) // times
    places = len(one) * (len(other) - (times - 1)) // times
    expected = -places * expm1(-first[_VOLUME] * second[_VOLUME] / (len(one) * len(other) * ends))
    choices = sum(
        lgamma(node_count + 1) - lgamma(len(side) + 1) - lgamma(node_count - len(side) + 1)
        for side in sides
    )
    evidence = divergence(links, expected, places) - choices

    # Nodes that share contacts outside are part of something larger, and so is their density.
    echo = sqrt(first[_ECHO] * second[_ECHO]) / times
    excess = divergence(links, max(expected, echo), places) / sqrt(sum(map(len, sides)))
    both = first + second
    apart = both[_APART] / (len(one) + len(other)) + _SLACK
    shared = (both[_SHARED] + 1) / (both[_WITH_CONTACTS] + 2) + _SLACK
    strengths = excess * links / places, excess * apart / shared
    return Block(sides, links, places, expected, evidence, strengths)


_LINKS, _VOLUME, _ECHO, _APART, _SHARED, _WITH_CONTACTS = range(6)


@kernel
def _survey(
    indptr: Ints, indices: Ints, side: Ints, other: Ints, ends: float, counts: Ints, inside: Bools
) -> Floats:
    """Sums over the nodes of `side`. A contact is a neighbour that is not in `other`.

    Links: those to `other`. Volume: all links. Echo: the links that would come back if each
    contact passed one on at random. Shared: the share of a node's contacts that the rest of the
    side has too, beyond chance. Apart: its other contacts, as a share of its links.
    """
    sums = np.zeros(6)
    for node in other:
        inside[node] = True
    for node in side:
        sums[_VOLUME] += indptr[node + 1] - indptr[node]
        for contact in indices[indptr[node] : indptr[node + 1]]:
            if inside[contact]:
                sums[_LINKS] += 1
            else:
                sums[_ECHO] += 2 * counts[contact] / (indptr[contact + 1] - indptr[contact])
                counts[contact] += 1
    pull = (sums[_VOLUME] - sums[_LINKS]) * (1 - 1 / len(side)) / ends
    for node in side:
        contacts = shared = 0.0
        for contact in indices[indptr[node] : indptr[node + 1]]:
            contacts += not inside[contact]
            if counts[contact] > 1:
                by_chance = pull * (indptr[contact + 1] - indptr[contact] - 1)
                shared += max(1 - 2 * by_chance / (counts[contact] - 1), 0)
        sums[_APART] += (contacts - shared) / (indptr[node + 1] - indptr[node])
        sums[_SHARED] += shared / max(contacts, _ENOUGH_CONTACTS)
        sums[_WITH_CONTACTS] += min(contacts / _ENOUGH_CONTACTS, 1)
    for node in other:
        inside[node] = False
    for node in side:
        for contact in indices[indptr[node] : indptr[node + 1]]:
            counts[contact] = 0
    return sums
