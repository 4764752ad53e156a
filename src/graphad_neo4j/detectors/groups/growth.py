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
_SEED_SIZE = 6
_ROUNDS = 12
_CAREFUL_ROUNDS = 4
_SHARE_OF_BEST = 0.3
_LARGEST_SIDE = 5000
_LEAST_DENSITY = 0.04
_MOST_DENSITY = 0.9
_LEAST_LIFT = 2.0
"""An outsider may have this many times the links to the block that its degree predicts."""
_HALO = 0.02
"""And in any case this share of a member's links."""
_BAR = 0.5
"""A member's evidence, as a share of what it takes to pick one node out of the whole graph."""


@kernel
def seeds_of(indptr: Ints, indices: Ints, explained: Bools, nodes: Ints) -> tuple[Floats, Ints]:
    """Each node with those that share its neighbours most beyond chance, and how far beyond."""
    counts = np.zeros(len(indptr) - 1, np.int32)
    evidence = np.zeros(len(indptr) - 1, np.float32)
    repeated = np.empty(len(indptr) - 1, np.int64)
    seeds = np.full((len(nodes), _SEED_SIZE), -1, np.int64)
    strength, best = np.zeros(len(nodes)), np.empty(_SEED_SIZE)
    visited = np.empty(_MOST_NEIGHBOURS_READ * _SAMPLE, np.int64)
    for row, node in enumerate(nodes):
        degree = indptr[node + 1] - indptr[node]
        visits = found = 0
        for at in range(indptr[node], indptr[node + 1], degree // _MOST_NEIGHBOURS_READ + 1):
            if explained[at]:
                continue
            via = indices[at]
            unlikely = np.log(len(indices) / (degree * (indptr[via + 1] - indptr[via])))
            if unlikely < 1:
                continue
            # Busy neighbours lead to the graph's core, which is costly to grow and is found anyway.
            unlikely /= np.sqrt(indptr[via + 1] - indptr[via])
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
        strength[row] = best.sum() if best[2] > 0 else 0
    return strength, seeds


@kernel
def grow(
    indptr: Ints, indices: Ints, seed: Ints, counts: Ints, touched: Ints, inside: Bools
) -> tuple[Ints, Ints, int]:
    """Both sides, or empty ones; and the work done. The other arrays are scratch."""
    given, before = seed, seed[:0]
    density, work = 0.0, 0
    for round_ in range(_ROUNDS):
        reached = volume = 0
        for node in given:
            inside[node] = True
            volume += indptr[node + 1] - indptr[node]
            for at in range(indptr[node], indptr[node + 1]):
                other = indices[at]
                counts[other] += 1
                if counts[other] == 2:
                    touched[reached] = other
                    reached += 1
        work += volume
        within = density * len(given) * len(before)
        # The chance that a link from elsewhere ends at one given node of this side.
        pull = (max(volume - within, 0) / len(given) + 1) / max(len(indices) - 2 * within, volume)
        # At first the block has no density yet, and the bar is low.
        hit = min(density, _MOST_DENSITY) if round_ else 0.5
        bar = np.log(len(counts) / max(len(before), _SEED_SIZE)) * min(round_ / 3, 1) * _BAR
        gains = np.zeros(reached)
        for at, other in enumerate(touched[:reached]):
            count, size = counts[other], len(given) - inside[other]
            rest = indptr[other + 1] - indptr[other] - count
            chance = max(-np.expm1(-(rest + 1) * pull * _LEAST_LIFT), hit * _HALO)
            if chance < hit:
                gains[at] = count * np.log(hit / chance)
                gains[at] += (size - count) * np.log((1 - hit) / (1 - chance))
                # A young block takes only the best, or it would drift to the graph's core.
                if round_ < _CAREFUL_ROUNDS:
                    bar = max(bar, gains[at] * _SHARE_OF_BEST)
        kept = links = places = 0
        for at in range(reached):
            if gains[at] > bar:
                touched[kept] = other = touched[at]
                kept += 1
                links, places = links + counts[other], places + len(given) - inside[other]
        for node in given:
            inside[node] = False
            for at in range(indptr[node], indptr[node + 1]):
                counts[indices[at]] = 0
        density = links / max(places, 1)
        if kept < 2 or kept > _LARGEST_SIDE or density < _LEAST_DENSITY:
            return seed[:0], seed[:0], work
        settled = kept == len(before) and touched[:kept].sum() == before.sum()
        given, before = touched[:kept].copy(), given
        if settled and round_ > _CAREFUL_ROUNDS:
            break
    return given, before, work


@kernel
def explain(
    indptr: Ints, indices: Ints, one: Ints, other: Ints, explained: Bools, inside: Bools
) -> bool:
    """Mark the block's links as explained. True unless nearly all of them already were."""
    links = new = 0
    for start, end in ((one, other), (other, one)):
        for node in end:
            inside[node] = True
        for node in start:
            for at in range(indptr[node], indptr[node + 1]):
                if inside[indices[at]]:
                    links += 1
                    new += not explained[at]
                    explained[at] = True
        for node in end:
            inside[node] = False
    return 10 * new > links
