"""Pockets: tidy shapes that hang on the rest of the graph by a few links.

From each quiet vertex a set grows, always by the neighbour that leaves it the smallest boundary.
"""

import numpy as np
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.grammar.flat import distinct, run_starts
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.kernels import kernel

_LARGEST = 32  # Longer strands and wider fans are found by other means.
_WIDEST_BOUNDARY = 28
_BUSIEST_SEED = 12
_OUT, _IN = 1, 2


def pockets(level: Level) -> Ints:
    """Per vertex, its pocket; -1 for most. Of two that overlap, the more closed one stays."""
    count, (low, high, _, _) = len(level), level.links
    starts = np.flatnonzero(run_starts(level.low) | run_starts(level.high))
    ways = np.bitwise_or.reduceat(1 << (level.arc & 1), starts).astype(np.int8)
    back = (ways & _OUT) << 1 | ways >> 1
    ends = np.concatenate([low, high]), np.concatenate([high, low])
    near = csr_array((np.concatenate([ways, back]), ends), (count, count))
    way = near.data * np.int8(level.alphabet.directed)
    links = near.indptr.astype(np.int32), near.indices.astype(np.int32), way, level.looks

    group, closure = np.full(count, -1), np.zeros(count, np.int64)
    seeds = np.flatnonzero((level.degrees > 0) & (level.degrees <= _BUSIEST_SEED))
    _grow(*links, seeds, closure, group, False)
    seeds = np.flatnonzero(closure)
    _grow(*links, seeds[np.lexsort((level.looks[seeds], -closure[seeds]))], closure, group, True)
    return group


def tidy(source: Ints, target: Ints, root: Ints, directed: bool) -> Bools:
    """At the root of each group that these arcs connect, whether its shape is tidy."""
    count = len(root)
    links = np.divmod(
        distinct(np.minimum(source, target) * count + np.maximum(source, target)), count
    )
    tied = np.column_stack(
        [np.bincount(ends, minlength=count) for ends in (np.concatenate(links), target, source)]
    )
    tied[:, 1:] *= directed
    found = np.zeros(count, bool)
    _mark_tidy(tied, np.argsort(root, kind="stable"), np.bincount(root), found)
    return found


@kernel
def _mark_tidy(tied: Ints, members: Ints, sizes: Ints, found: Bools) -> None:
    start = 0
    for root, size in enumerate(sizes):
        group = members[start : start + size]
        found[root] = size > 2 and _is_tidy(tied, group)
        start += size


@kernel
def _grow(
    indptr: Ints, indices: Ints, way: Ints, looks: Ints,
    seeds: Ints, closure: Ints, group: Ints, claim: bool,
) -> None:  # fmt: skip
    """Note the `closure` of each seed's best pocket. With `claim`, take it if it is still free."""
    # Per vertex, its links with the set: all, those from the set, and those into it.
    tied = np.zeros((len(group), 3), np.int8)
    inside = np.zeros(len(group), np.bool_)
    seen = np.zeros(_LARGEST * (_WIDEST_BOUNDARY + 2), np.int64)  # the members come first
    for seed in seeds:
        if group[seed] >= 0:
            continue
        seen[0], known, size, links, boundary = seed, 1, 0, 0, 0
        best, best_size = 0, 0
        while size < min(known, _LARGEST):
            choice, least = size, _WIDEST_BOUNDARY + 1
            for place in range(size, known):
                vertex = seen[place]
                after = boundary + indptr[vertex + 1] - indptr[vertex] - 2 * tied[vertex, 0]
                if after < least or (after == least and looks[vertex] < looks[seen[choice]]):
                    choice, least = place, after
            if least > _WIDEST_BOUNDARY:
                break
            vertex = seen[choice]
            seen[choice], seen[size] = seen[size], vertex
            inside[vertex] = True
            size, links, boundary = size + 1, links + tied[vertex, 0], least
            for at in range(indptr[vertex], indptr[vertex + 1]):
                other = indices[at]
                if tied[other, 0] == 0 and not inside[other]:
                    seen[known] = other
                    known += 1
                tied[other, 0] += 1
                tied[other, 1] += way[at] & _OUT
                tied[other, 2] += way[at] >> 1
            closed = 2 * links - 3 * boundary + 1
            if closed > best and _is_tidy(tied, seen[:size]):
                best, best_size = closed, size
        # One that still grew at the limit is only a part of something larger.
        closure[seed] = best if best_size < _LARGEST - 1 else 0
        free = claim
        for vertex in seen[:best_size]:
            free &= group[vertex] < 0
        for place in range(known):
            vertex = seen[place]
            tied[vertex, 0] = tied[vertex, 1] = tied[vertex, 2] = 0
            inside[vertex] = False
            if free and place < best_size:
                group[vertex] = seed


@kernel
def _is_tidy(tied: Ints, members: Ints) -> bool:
    """Whether these have no loose end, or are a fan, chain or comb whose arrows agree."""
    size = len(members)
    ends = leaves = plain = most = most_in = most_out = 0
    for member in members:
        ends += tied[member, 0]
        leaves += tied[member, 0] < 2
        plain += tied[member, 0] == 2
        most = max(most, tied[member, 0])
        most_in, most_out = max(most_in, tied[member, 1]), max(most_out, tied[member, 2])
    if leaves == 0:
        return True
    if ends >= 2 * size or size < 5 or min(most_in, most_out) > 1:
        return False
    if most == size - 1:
        return max(most_in, most_out) == most or most_in == 0
    return most == 2 or (most == 3 and plain <= 2 and size >= 7)
