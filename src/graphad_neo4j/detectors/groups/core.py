"""The densest part of a graph, as a seed.

A block that holds much of the graph's links makes its own members look busy, so that a few of them
are nothing special. It has to be taken whole.
"""

import numpy as np
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph.adjacency import Adjacency

_PEELED_BELOW = 0.8
_MOST_PEELS = 30
_SPLITTING_ROUNDS = 4
_ACROSS_IF_TWO_SIDED = 0.75


def as_matrix(adjacency: Adjacency) -> csr_array:
    count = len(adjacency.indptr) - 1
    ones = np.ones(len(adjacency.indices), np.float32)
    return csr_array((ones, adjacency.indices, adjacency.indptr), shape=(count, count))


def core_seed(adjacency: Adjacency) -> Ints:
    """The nodes left at the highest mean degree while peeling; or one side, if they have two."""
    links = best = as_matrix(adjacency)
    nodes = core = np.arange(links.shape[0])
    for _ in range(_MOST_PEELS):
        kept = np.flatnonzero(np.diff(links.indptr) > _PEELED_BELOW * links.nnz / len(nodes))
        if len(kept) in (0, len(nodes)):
            break
        nodes, links = nodes[kept], links[kept][:, kept]
        if links.nnz / len(nodes) > best.nnz / len(core):
            core, best = nodes, links
    degrees = np.diff(best.indptr)
    # From a typical node's neighbours on, the side becomes the nodes that favour it, by turns.
    side = best[[np.argsort(degrees, kind="stable")[len(core) // 2]]].toarray()[0] > 0
    for _ in range(_SPLITTING_ROUNDS):
        side = (best @ side) * degrees.sum() > degrees * degrees[side].sum()
    across = 2 * (best @ side)[~side].sum()
    return core[side] if across > _ACROSS_IF_TWO_SIDED * best.nnz else core
