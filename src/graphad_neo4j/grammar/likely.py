"""From the chance of each link to the rings that the links form.

As the bar is lowered, links join into ever larger groups. A group is worth the log odds of its
links, and more if it has a tidy shape. It replaces the groups inside it if it is worth more.
"""

import numpy as np
from scipy.special import logit

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.grammar.flat import classes
from graphad_neo4j.grammar.pockets import tidy
from graphad_neo4j.grammar.union import united

_BARS = np.arange(6.5, -4.6, -0.75)  # as log odds, like the next three
_SURE = 7.0
_EVEN = -1.5  # A missed member costs more than a false one.
_TIDY = 7.0
_LARGEST_TANGLE = 24


def likely_rings(source: Ints, target: Ints, chance: Floats, directed: bool) -> list[Ints]:
    """Disjoint sets of nodes, the likeliest first."""
    odds = np.minimum(logit(chance), _SURE)
    links = np.flatnonzero(odds > _BARS[-1])
    links = links[np.argsort(-odds[links], kind="stable")]
    ends = np.column_stack([source[links], target[links]]).ravel()
    number, first = classes(ends)
    count, (source, target), odds = len(first), number.reshape(-1, 2).T, odds[links]
    ring, worth = np.full(count, -1), np.zeros(count)  # A ring's worth is at its first member.
    for bar in _BARS:
        one, other = source[odds > bar], target[odds > bar]
        root = united(one, other, np.zeros(count, np.int32), 0)
        neat = tidy(one, other, root, directed)
        value = np.bincount(root[one], odds[odds > bar] - _EVEN, count) + _TIDY * neat
        better = value > np.bincount(root, worth, count)
        better &= neat | (np.bincount(root, minlength=count) <= _LARGEST_TANGLE)
        ring, worth = np.where(better[root], root, ring), np.where(better[root], value, worth)
    members = np.flatnonzero(ring >= 0)
    members = members[np.argsort(ring[members], kind="stable")]
    sizes = np.unique(ring[members], return_counts=True)[1]
    return np.split(ends[first[members]], np.cumsum(sizes))[:-1]
