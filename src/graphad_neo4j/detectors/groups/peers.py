"""Most real graphs are full of communities, so a group must also stand out from the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import norm

_FEWEST_EXCEPTIONS = 10
_MOST_NODES_IN_EXCEPTIONS = 0.3
_TAIL = 3.0
"""A group twice as strong is taken to be 2 to this power times as rare."""


class Floor(NamedTuple):
    """What stands in for the peers of a group that has few."""

    tail: float
    ordinary: float


ANY_LINKS = Floor(_TAIL, 5.0)
"""Any graph with triangles has a few weak blocks."""
HEAVY_LINKS = Floor(4.0, 1.1)
"""Few blocks are heavy throughout, and in generated payment networks they thin out this fast."""


def rarity_among_peers(
    memory: Memory, strengths: Floats, members: Sequence[Ints], node_count: int, floor: Floor
) -> Floats:
    """−ln of the number of so strong groups, going by the strongest that must be ordinary."""
    usual, rank = norm(memory, "usual", lambda: _usual(strengths, members, node_count))
    levels = np.log1p(strengths)
    rarity: Floats = np.minimum(
        _TAIL * (levels - np.log1p(usual)) - np.log(rank),
        floor.tail * (levels - np.log1p(floor.ordinary)),
    )
    return rarity


def _usual(strengths: Floats, members: Sequence[Ints], node_count: int) -> tuple[float, int]:
    """The strength and rank of the first group that is too many, or too much, for an exception."""
    most = max(_FEWEST_EXCEPTIONS, int(np.sqrt(node_count) / 2))
    covered: set[int] = set()
    for rank, group in enumerate(np.argsort(-strengths, kind="stable")[:most], 1):
        if rank == most or len(covered) > _MOST_NODES_IN_EXCEPTIONS * node_count:
            return strengths[group], rank
        covered.update(members[group].tolist())
    return 0, 1
