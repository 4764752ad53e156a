"""Union-find with a limit on the weight of a set."""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.kernels import kernel


def united(one: Ints, other: Ints, weight: Ints, limit: int) -> Ints:
    """Join the two ends of each link in turn, unless together they weigh more than `limit`.

    Returns for each vertex the first vertex of its set.
    """
    root = np.arange(len(weight), dtype=np.int32)
    one, other = np.ascontiguousarray(one, np.int32), np.ascontiguousarray(other, np.int32)
    _unite(one, other, root, weight.astype(np.int32), limit)
    return root


def components(level: Level) -> Ints:
    return united(level.low, level.high, np.zeros(len(level), np.int32), 0)


@kernel
def _unite(one: Ints, other: Ints, root: Ints, weight: Ints, limit: int) -> None:
    for link in range(len(one)):
        a, b = one[link], other[link]
        while root[a] != a:
            root[a] = root[root[a]]
            a = root[a]
        while root[b] != b:
            root[b] = root[root[b]]
            b = root[b]
        if a != b and weight[a] + weight[b] <= limit:
            if b < a:
                a, b = b, a
            root[b] = a
            weight[a] += weight[b]
    for vertex in range(len(root)):
        root[vertex] = root[root[vertex]]
