"""The densest part of a graph, as a seed.

A block that holds much of the graph's links makes its own members look busy, so that a few of them
are nothing special. It has to be taken whole.
"""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph.adjacency import Adjacency, as_matrix

_PEELED_BELOW = 0.8
_MOST_PEELS = 30
_SPLITTING_ROUNDS = 4
_ACROSS_IF_TWO_SIDED = 0.75
_SETTLING_ROUNDS = 6
_SHARE_OF_TYPICAL = 0.55
_FEWEST_SET_APART = 16
_MOST_NODES_SET_APART = 1 / 3
_STEP = 2.0
"""A weak member of a group that is set apart has this many times a close outsider's links to it."""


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


def settled(adjacency: Adjacency, core: Ints) -> Ints:
    """The nodes whose links to the core, in number and as a share, are like a typical member's."""
    links = as_matrix(adjacency)
    # Most of a graph is no ring, and costly to read again and again.
    for _ in range(_SETTLING_ROUNDS if 2 * len(core) < links.shape[0] else 0):
        inward = np.bincount(links[core].indices, minlength=links.shape[0])
        if len(core) == 0 or (typical := np.median(inward[core])) < _FEWEST_SET_APART / 2:
            return core[:0]
        share = inward / np.maximum(adjacency.degrees, 1)
        devoted = share > _SHARE_OF_TYPICAL * np.median(share[core])
        core = np.flatnonzero((inward > _SHARE_OF_TYPICAL * typical) & devoted)
    return core


def is_set_apart(adjacency: Adjacency, members: Ints, node_count: int) -> bool:
    """Whether links to the group fall off in a step at its border. Around hubs they fade."""
    if not _FEWEST_SET_APART <= len(members) <= _MOST_NODES_SET_APART * node_count:
        return False
    indptr, indices, _ = adjacency
    ends = np.concatenate([indices[indptr[each] : indptr[each + 1]] for each in members])
    reached, inward = np.unique(ends, return_counts=True)
    inside, fringe = np.isin(reached, members), len(members) // 4
    outsiders = np.sort(np.append(inward[~inside], np.zeros(fringe)))
    return bool(np.sort(inward[inside])[fringe] > _STEP * outsiders[-fringe])
