"""Induction by hierarchical clustering, after CNRG (Sikdar, Hibshman and Weninger, 2019).

The dendrogram grows from the bottom, and each of its clusters of about `size` children is a rule.
Two clusters are close if they share many links for their volumes.
"""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.focus import contract_groups
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.parse import Contraction
from graphad_neo4j.grammar.pieces import pieces

_RANKS_PER_HALVING = 16


def contract_clusters(contraction: Contraction, nodes: Level, size: int) -> None:
    """Goes on until each connected component is one subgraph."""
    level = nodes.only(contraction.free(nodes))
    rank = _closeness_ranks(level, *level.links[:2])
    contract_groups(contraction, level, _clusters(level, rank, size, contraction.cap))
    contraction.replace(level, np.where(contraction.free(level), np.arange(len(level)), -1))
    while len((level := contraction.lifted(nodes)).arc):
        above = np.searchsorted(level.vertices, contraction.outermost(nodes.vertices))
        rank = _closeness_ranks(level, above[nodes.links.low], above[nodes.links.high])
        contract_groups(contraction, level, _clusters(level, rank, size, contraction.cap))


def _clusters(level: Level, rank: Ints, size: int, cap: int) -> Ints:
    return pieces(level, rank, size, cap, hubs=np.zeros(len(level), bool), sweep=True)


def _closeness_ranks(level: Level, one: Ints, other: Ints) -> Ints:
    """Per link of the level, given where in it the graph's own links end. The closest is 0."""
    volume = np.bincount(np.concatenate([one, other]), minlength=len(level))
    keys = np.minimum(one, other).astype(np.int64) * len(level) + np.maximum(one, other)
    shared = np.unique(keys[one != other], return_counts=True)[1]
    distance = volume[level.links.low] * volume[level.links.high] / shared
    return np.asarray(_RANKS_PER_HALVING * np.log2(distance), np.int64)
