"""Cutting a level into small connected pieces, the most frequent kinds of pair first."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.grammar.flat import Hashes, classes, mix, run_starts, sums
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.shape import FEWEST_COPIES
from graphad_neo4j.grammar.union import united


class PairCounts(NamedTuple):
    """How often each kind of pair occurs: two colours and the arcs between them."""

    kinds: Hashes
    """Ascending."""
    counts: Ints

    @classmethod
    def of(cls, level: Level) -> "PairCounts":
        return cls(*np.unique(level.pair_kinds, return_counts=True))

    def ranks(self, level: Level) -> Ints:
        """Per link, 0 for the most frequent kind, and so on. Unknown kinds come last."""
        kinds = level.pair_kinds
        if len(self.kinds) == 0:
            return np.zeros(len(kinds), np.int64)
        rank = np.argsort(np.argsort(-self.counts, kind="stable"))
        place = np.minimum(np.searchsorted(self.kinds, kinds), len(rank) - 1)
        return np.where(self.kinds[place] == kinds, rank[place], len(rank))


def pieces(level: Level, rank: Ints, size: int, cap: int, *, hubs: Bools, sweep: bool) -> Ints:
    """Group the vertices, taking links by `rank`; -1 where a vertex stays alone.

    A piece grows to `size` folded vertices, or with its leaves to `cap`. Hubs take only leaves.
    With `sweep`, vertices that were left over then join a neighbour as if they were its leaves.
    """
    low, high, _, _ = level.links
    count, degrees = len(level), level.degrees
    everyone = np.arange(count)
    leaf = degrees == 1
    leaf_links = np.flatnonzero(leaf[low] != leaf[high])
    group, weight = with_leaves(level, everyone, np.ones(count, np.int64), leaf_links, leaf, cap)
    members = np.bincount(group, minlength=count)
    busy = hubs | (members > FEWEST_COPIES) | (group != everyone)

    order = _in_order(level, rank, np.flatnonzero(~(busy[low] | busy[high])))
    root = united(low[order], high[order], weight, size)
    group, weight = root[group], sums(root, weight, count)
    if sweep:
        alone = (np.bincount(group, minlength=count)[group] == 1) & ~hubs
        order = _in_order(level, rank, np.flatnonzero(alone[low] != alone[high]))
        best = order[classes(np.where(alone[low[order]], low[order], high[order]))[1]]
        group, _ = with_leaves(level, group, weight, best, alone, cap)
    return np.where(np.bincount(group, minlength=count)[group] > 1, group, -1)


def with_leaves(
    level: Level, group: Ints, weight: Ints, links: Ints, leaf: Bools, cap: int
) -> tuple[Ints, Ints]:
    """Move the `leaf` end of each link to the other end's group, and add to that group's weight.

    Leaves of one kind fold, so they weigh as one. The commonest kinds go first, up to `cap`.
    """
    low, high, from_low, from_high = (column[links] for column in level.links)
    leaves, anchors = np.where(leaf[low], low, high), np.where(leaf[low], high, low)
    look = mix(np.where(leaf[low], from_low, from_high) + level.color_hashes[leaves])
    bunch, first = classes(look + mix(anchors))
    sizes, home = np.bincount(bunch), group[anchors[first]]
    order = np.lexsort((look[first], -sizes, home))
    cost = np.where(sizes >= FEWEST_COPIES, 1, sizes)
    before = np.cumsum(cost[order]) - cost[order]
    before -= np.maximum.accumulate(np.where(run_starts(home[order]), before, 0))
    fits = np.empty(len(order), bool)
    fits[order] = weight[home[order]] + before + cost[order] <= cap
    joined = group.copy()
    joined[leaves[fits[bunch]]] = home[bunch[fits[bunch]]]
    return joined, weight + sums(home[fits], cost[fits], len(weight))


def _in_order(level: Level, rank: Ints, links: Ints) -> Ints:
    """By rank, then the quieter ends first, then by what surrounds them rather than by name."""
    low, high = level.links.low[links], level.links.high[links]
    # Sorting one packed number, which ends in the link's own, is far faster than `np.lexsort`.
    key = np.minimum(rank[links], 2**11 - 1) << 52
    key |= np.minimum(level.degrees[low] + level.degrees[high], 2**10 - 1) << 42
    key |= (level.looks[low] + level.looks[high]) << 9
    own = (1 << len(rank).bit_length()) - 1
    ordered: Ints = np.sort(key & ~own | links) & own
    return ordered
