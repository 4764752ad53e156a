"""Dense blocks, grown from seeds.

A block has two sides, each densely linked to the other; a ring is a block whose sides are the same
nodes. Given one side, the other is every node whose links to it are better explained by the
block's density than by the node's degree. So links to popular nodes, or to many, hide nothing.
"""

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.edges.paths import sample_start
from graphad_neo4j.kernels import kernel

_SAMPLE = 20
_MOST_NEIGHBOURS_READ = 128
_BUSIEST_NEIGHBOUR = 12
"""In multiples of the node's own degree. Busier ones say next to nothing about it."""
_SEED_SIZE = 6
_ROUNDS = 20
_FRESH_ROUNDS = 2
"""In these, links that an earlier block explains bring no node in."""
_CAREFUL_ROUNDS = 4
_SHARE_OF_BEST = 0.3
_LARGEST_SIDE = 5000
_COSTLY = 5000
_EXPLAINED = 1 << 16
_FIRST_DENSITY = 0.5
_LEAST_DENSITY = 0.04
_MOST_DENSITY = 0.9
_SMALL_SIDE = 30
_LIFT_OF_SMALL, _LIFT_OF_LARGE = 2.2, 1.4
"""An outsider may have this many times the links to the block that its degree predicts."""
_HALO = 0.02
"""And in any case this share of a member's links."""
_BAR = 0.4
"""A member's evidence, as a share of what it takes to pick one node out of the whole graph."""


@kernel
def seeds_of(indptr: Ints, indices: Ints, explained: Floats, nodes: Ints) -> tuple[Floats, Ints]:
    """Each node with those that share its neighbours most beyond chance, and how far beyond."""
    # Side by side for the cache.
    tally = np.zeros((len(indptr) - 1, 2), np.float32)
    counts, evidence = tally[:, 0], tally[:, 1]
    repeated = np.empty(len(indptr) - 1, np.int64)
    seeds = np.full((len(nodes), _SEED_SIZE), -1, np.int64)
    strength, best = np.zeros(len(nodes)), np.empty(_SEED_SIZE)
    visited = np.empty(_MOST_NEIGHBOURS_READ * _SAMPLE, np.int64)
    for row, node in enumerate(nodes):
        degree = indptr[node + 1] - indptr[node]
        visits = found = 0
        for at in range(indptr[node], indptr[node + 1], degree // _MOST_NEIGHBOURS_READ + 1):
            if 2 * explained[at] > _FIRST_DENSITY:
                continue
            via = indices[at]
            busyness = indptr[via + 1] - indptr[via]
            unlikely = np.log(len(indices) / (degree * busyness))
            if unlikely < 1 or busyness > _BUSIEST_NEIGHBOUR * degree:
                continue
            # Busy neighbours lead to the graph's core, which is costly to grow and is found anyway.
            unlikely /= np.sqrt(busyness)
            first = sample_start(indptr, indices, via, node, _SAMPLE)
            for place in range(first, min(first + _SAMPLE, indptr[via + 1])):
                other = indices[place]
                counts[other] += 1
                evidence[other] += unlikely
                visited[visits] = repeated[found] = other
                visits += 1
                found += counts[other] == 2 and other != node
        best[:] = 0
        for other in repeated[:found]:
            ratio = (indptr[other + 1] - indptr[other]) / degree
            value = evidence[other] / np.sqrt(max(ratio, 1))
            place = _SEED_SIZE
            while place > 1 and value > best[place - 1]:
                if place < _SEED_SIZE:
                    best[place], seeds[row, place] = best[place - 1], seeds[row, place - 1]
                place -= 1
                best[place], seeds[row, place] = value, other
        for other in visited[:visits]:
            counts[other], evidence[other] = 0, 0
        seeds[row, 0] = node
        # Cheap seeds go first, or the graph's core would use up the budget.
        volume = 0
        for other in seeds[row]:
            volume += indptr[other + 1] - indptr[other] if other >= 0 else 0
        strength[row] = best.sum() / np.sqrt(volume) if best[2] > 0 else 0
    return strength, seeds


@kernel
def grow(
    indptr: Ints, indices: Ints, explained: Floats, seed: Ints, bipartite: bool, reads: Ints,
    counts: Ints, touched: Ints, inside: Bools,
) -> tuple[Ints, Ints, int]:  # fmt: skip
    """Both sides, or an empty one and the dead end; and the work done.

    The last three arrays are scratch.
    `reads` counts each node's costly rounds, over all seeds.
    `counts` has a node's links to the given side, and in its high bits the explained ones.
    """
    given, before = seed[:_LARGEST_SIDE], seed[:0]
    density, work = _FIRST_DENSITY, 0
    for round_ in range(_ROUNDS):
        reached = volume = worn = 0
        for node in given:
            volume += indptr[node + 1] - indptr[node]
            worn += (indptr[node + 1] - indptr[node]) * (reads[node] > _ROUNDS)
        # Many seeds drift to the graph's core, which need not be read again and again.
        if volume > _COSTLY and 2 * worn > volume:
            return seed[:0], seed, work
        for node in given:
            inside[node] = True
            reads[node] += volume > _COSTLY
            for at in range(indptr[node], indptr[node + 1]):
                other = indices[at]
                counts[other] += 1 + (2 * explained[at] > density) * _EXPLAINED
                if counts[other] % _EXPLAINED == 2:
                    touched[reached] = other
                    reached += 1
        work += volume
        within = density * len(given) * len(before)
        # The chance that a link from elsewhere ends at one given node of this side.
        pull = (max(volume - within, 0) / len(given) + 1) / max(len(indices) - 2 * within, volume)
        hit = min(density, _MOST_DENSITY)
        # The bar is low at first, when the given side is still a guess.
        bar = np.log(len(counts) / max(len(before), _SEED_SIZE)) * min(round_ / 3, 1) * _BAR
        lift = _LIFT_OF_SMALL if len(given) < _SMALL_SIDE else _LIFT_OF_LARGE
        # A link of a bipartite graph has only half of the ends to choose from.
        pull *= lift * (1 + bipartite)
        gains = np.zeros(reached)
        for at, other in enumerate(touched[:reached]):
            count, size = counts[other] % _EXPLAINED, len(given) - inside[other]
            if round_ < _FRESH_ROUNDS and count - counts[other] // _EXPLAINED < 2:
                continue
            rest = indptr[other + 1] - indptr[other] - count
            chance = max(-np.expm1(-(rest + 1) * pull), hit * _HALO)
            if chance < hit:
                gains[at] = count * np.log(hit / chance)
                gains[at] += (size - count) * np.log((1 - hit) / (1 - chance))
                # A young block takes only the best, or it would drift to the graph's core.
                if round_ < _CAREFUL_ROUNDS:
                    bar = max(bar, gains[at] * _SHARE_OF_BEST)
        kept = links = known = places = 0
        for at in range(reached):
            if gains[at] > bar:
                touched[kept] = other = touched[at]
                kept += 1
                links += counts[other] % _EXPLAINED
                known += counts[other] // _EXPLAINED
                places += len(given) - inside[other]
        for node in given:
            inside[node] = False
            for at in range(indptr[node], indptr[node + 1]):
                counts[indices[at]] = 0
        density = links / max(places, 1)
        if not 2 <= kept <= _LARGEST_SIDE or density < _LEAST_DENSITY or 2 * known > links:
            return seed[:0], given, work
        settled = kept == len(before) and touched[:kept].sum() == before.sum()
        given, before = touched[:kept].copy(), given
        if settled and round_ > _CAREFUL_ROUNDS:
            break
    return given, before, work


@kernel
def explain(
    indptr: Ints, indices: Ints, one: Ints, other: Ints, density: float, explained: Floats,
    inside: Bools,
) -> None:  # fmt: skip
    """Give the block's links its density. Only a block twice as dense can claim them again."""
    for start, end in ((one, other), (other, one)):
        for node in end:
            inside[node] = True
        for node in start:
            for at in range(indptr[node], indptr[node + 1]):
                if inside[indices[at]]:
                    explained[at] = max(explained[at], density)
        for node in end:
            inside[node] = False
