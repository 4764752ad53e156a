"""The search for dense blocks, and what is known of each."""

from collections.abc import Iterator
from math import lgamma, log, sqrt
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.groups.core import core_seed, is_set_apart, settled
from graphad_neo4j.detectors.groups.growth import explain, grow, seeds_of
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import in_threads, kernel, thread_count

FEWEST_MEMBERS = 4
_FEWEST_ON_A_SIDE = 3
_PASSES = 2
_WORK = (0, 2e5, 1e10), (2e5, 4e6, 5e10)
"""The budget of one pass in links read, by the number of link ends."""
_WORK_PER_SEED = 300
_COST_OF_SUCCESS = 0.1
_SAY_OF_FRAGMENTS = 0.3
_SEEDS_AT_ONCE = 1 << 16
_TINY = 1e-9
_SLACK = 0.05
_FEW_MEMBERS = 10
_ENOUGH_CONTACTS = 3
_SELF_EXPLAINED = 0.25
"""The share of a ring's links that its degrees must predict before its own are discounted."""
_MUCH_THE_SAME = 0.6
_PLAIN_TO_SEE = 200.0
"""A ring of this strength stands out as it is."""


class Block(NamedTuple):
    sides: tuple[Ints, ...]
    """Two disjoint sides, or one whose nodes are linked among themselves."""
    members: Ints
    links: int
    places: int
    """The pairs that could be linked."""
    expected: float
    """Links by the members' degrees."""
    evidence: float
    """−ln of a bound on the number of such blocks in a random graph with the same degrees."""
    strengths: tuple[float, float]
    """What blocks are compared by: as a tight group, and as a group of strangers."""
    discounted: bool
    """Whether `expected` goes by the members' links to outsiders alone."""

    @property
    def density(self) -> float:
        return self.links / self.places


def dense_blocks(adjacency: Adjacency, bipartite: bool) -> list[Block]:
    core = core_seed(adjacency)
    blocks = list(_grown_blocks(adjacency, bipartite, core))
    if not bipartite and (ring := _overgrown_ring(adjacency, core, blocks)):
        return [each for each in blocks if not _much_the_same(each, ring.members)] + [ring]
    return blocks


def _overgrown_ring(adjacency: Adjacency, core: Ints, found: list[Block]) -> Block | None:
    """The core, if it is a ring so large that its own links make its degrees explain it."""
    present, core = int(np.count_nonzero(adjacency.degrees)), settled(adjacency, core)
    if not is_set_apart(adjacency, core, present):
        return None
    # Growth tells members from hubs better than peeling does.
    alike = [each for each in found if _much_the_same(each, core)]
    sides = max(alike, key=lambda each: each.evidence).sides if alike else (core,)
    if len(sides) == 2 or any(max(each.strengths) > _PLAIN_TO_SEE for each in alike):
        return None
    count = len(adjacency.degrees)
    scratch = np.zeros(count, np.int32), np.zeros(count, np.bool_)
    ring = _measured(adjacency, sides, present, False, scratch, may_discount=True)
    return ring if ring.discounted and ring.evidence > 0 else None


def _much_the_same(block: Block, members: Ints) -> bool:
    least = _MUCH_THE_SAME * max(len(block.members), len(members))
    return len(block.members) >= least and len(np.intersect1d(block.members, members)) >= least


def _grown_blocks(adjacency: Adjacency, bipartite: bool, core: Ints) -> Iterator[Block]:
    """Blocks that degrees do not explain, for an amount of work that is linear in the links."""
    indptr, indices, _ = adjacency
    count, present = len(indptr) - 1, int(np.count_nonzero(adjacency.degrees))
    explained = np.zeros(len(indices), np.float32)
    counts, inside = np.zeros(count, np.int32), np.zeros(count, np.bool_)
    touched, reads = np.empty(count, np.int64), np.zeros(count, np.int32)
    tried, placed = np.zeros((2, count), np.bool_)
    nodes = np.flatnonzero(adjacency.degrees >= _FEWEST_ON_A_SIDE)

    def rate(some: Ints) -> tuple[Floats, Ints]:
        return seeds_of(indptr, indices, explained, some)

    def grown(seed: Ints) -> tuple[Block | None, int]:
        one, other, work = grow(
            indptr, indices, explained, seed, bipartite, reads, counts, touched, inside
        )
        tried[one] = tried[other] = True
        if len(one) == 0 or not (sides := _sides(one, other)):
            return None, work
        block = _measured(adjacency, sides, present, bipartite, (counts, inside))
        explain(indptr, indices, one, other, block.density, explained, inside)
        return block, work

    for _ in range(_PASSES):
        shares = np.array_split(nodes, thread_count() + len(nodes) // _SEEDS_AT_ONCE)
        promise, seeds = map(np.concatenate, zip(*in_threads(rate, shares), strict=True))
        budget: float = np.interp(len(indices), *_WORK)
        tried[:] = placed[:] = False
        for seed in seeds[np.argsort(-promise, kind="stable")[: np.count_nonzero(promise)]]:
            if budget < 0:
                break
            if tried[seed[0]]:
                continue
            block, work = grown(seed[seed >= 0])
            cost: float = work + _WORK_PER_SEED
            if block is not None and block.evidence > 0:
                yield block
                placed[block.members] = True
                # The search goes on for longer where it keeps finding blocks.
                cost *= _COST_OF_SUCCESS
            budget -= cost
        # A member of one block may be in another too.
        nodes = np.flatnonzero(placed)

    # Fragments of the core must not stand in its way; only clearly denser blocks within it do.
    reads[:] = 0
    explained *= _SAY_OF_FRAGMENTS
    block, _ = grown(core)
    if block is not None and block.evidence > 0:
        yield block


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
    may_discount: bool = False,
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
    expected = first[_EXPECTED] / times
    density = links / places
    choices = sum(
        _choices(indptr[side + 1] - indptr[side], node_count, len(indices)) for side in sides
    )
    # Averaging over all pairs lets one busy member hide the rest, so each link counts too.
    by_link = first[_LINK_SURPRISE] / times + links * log(density)
    by_link += (places - links) * log(max(1 - density, _TINY))
    if discounted := may_discount and bool(expected > _SELF_EXPLAINED * links):
        outward = float(adjacency.degrees[one].sum()) - 2 * links
        expected = min(outward**2 / 2 / max(ends - 2 * links, 1) + _TINY, expected)
    beyond_degrees = max(divergence(links, expected, places), by_link)
    evidence = beyond_degrees - choices

    # Nodes that share contacts outside are part of something larger, and so is their density.
    echo = sqrt(first[_ECHO] * second[_ECHO]) / times
    beyond_echo = min(beyond_degrees, divergence(links, echo + _TINY, places)) - choices
    size = sum(map(len, sides))
    excess = max(beyond_echo, 0) / sqrt(size)
    both = first + second
    apart = both[_APART] / (len(one) + len(other)) + _SLACK
    shared = (both[_SHARED] + 1) / (both[_WITH_CONTACTS] + 2) + _SLACK
    # A few nodes have nothing in common quite easily.
    strangeness = apart**2 / shared * size / (size + _FEW_MEMBERS)
    strengths = excess * density, excess * strangeness
    members = np.concatenate(sides)
    return Block(sides, members, links, places, expected, evidence, strengths, discounted)


def _choices(degrees: Ints, node_count: int, ends: int) -> float:
    """−ln of the chance of picking these nodes, evenly or by degree. Few nodes are very busy."""
    evenly = lgamma(node_count + 1) - lgamma(node_count - len(degrees) + 1)
    return min(evenly, float(np.log(ends / degrees).sum())) - lgamma(len(degrees) + 1)


_LINKS, _LINK_SURPRISE, _EXPECTED, _ECHO, _APART, _SHARED, _WITH_CONTACTS = range(7)


@kernel
def _chance(degree: int, other_degree: int, ends: float) -> float:
    """Of a link between two nodes, by their degrees. In a complete graph it is 1."""
    return min(degree * other_degree / (ends - (degree + other_degree) / 2), 1.0)


@kernel
def _survey(
    indptr: Ints, indices: Ints, side: Ints, other: Ints, ends: float, counts: Ints, inside: Bools
) -> Floats:
    """Sums over the nodes of `side`. A contact is a neighbour that is not in `other`.

    Links: those to `other`; also −ln of their chances, and how many the degrees predict.
    Echo: the links that would come back if each contact passed one on at random.
    Shared: the share of a node's contacts that the rest of the side has too, beyond chance.
    Apart: its other contacts, as a share of its links.
    """
    sums, volume = np.zeros(7), 0
    for node in other:
        inside[node] = True
    for node in side:
        degree = indptr[node + 1] - indptr[node]
        volume += degree
        for partner in other:
            if partner != node:
                sums[_EXPECTED] += _chance(degree, indptr[partner + 1] - indptr[partner], ends)
        for contact in indices[indptr[node] : indptr[node + 1]]:
            if inside[contact]:
                sums[_LINKS] += 1
                chance = _chance(degree, indptr[contact + 1] - indptr[contact], ends)
                sums[_LINK_SURPRISE] -= np.log(chance)
            else:
                sums[_ECHO] += 2 * counts[contact] / (indptr[contact + 1] - indptr[contact])
                counts[contact] += 1
    pull = (volume - sums[_LINKS]) * (1 - 1 / len(side)) / ends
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
