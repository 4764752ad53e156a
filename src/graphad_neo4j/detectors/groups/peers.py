"""Most real graphs are full of communities, so a group must also stand out from the others."""

from collections.abc import Sequence

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.edges.tails import norm
from graphad_neo4j.detectors.oddball.memory import Memory

_FEWEST_EXCEPTIONS = 10
_MOST_NODES_IN_EXCEPTIONS = 0.3
_LEAST_USUAL_STRENGTH = 1.0
_TAIL = 3.0
"""A group twice as strong is taken to be 2³ times as rare."""


def rarity_among_peers(
    memory: Memory, strengths: Floats, members: Sequence[Ints], node_count: int
) -> Floats:
    """−ln of the number of so strong groups, going by the strongest that must be ordinary."""
    usual, rank = norm(memory, "usual", lambda: _usual(strengths, members, node_count))
    rarity: Floats = _TAIL * np.log((strengths + 1) / (usual + 1)) - np.log(rank)
    return rarity


def _usual(strengths: Floats, members: Sequence[Ints], node_count: int) -> tuple[float, int]:
    """The strength and rank of the first group that is too many, or too much, for an exception."""
    most = max(_FEWEST_EXCEPTIONS, int(np.sqrt(node_count) / 2))
    covered: set[int] = set()
    for rank, group in enumerate(np.argsort(-strengths, kind="stable")[:most], 1):
        if rank == most or len(covered) > _MOST_NODES_IN_EXCEPTIONS * node_count:
            return max(strengths[group], _LEAST_USUAL_STRENGTH), rank
        covered.update(members[group].tolist())
    return _LEAST_USUAL_STRENGTH, max(len(strengths), 1)
