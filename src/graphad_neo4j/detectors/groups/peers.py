"""Most real graphs are full of communities, so a group must also stand out from the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.edges.tails import norm
from graphad_neo4j.detectors.norms import Memory

_FEWEST_EXCEPTIONS = 10
_MOST_NODES_IN_EXCEPTIONS = 0.3


class Standard(NamedTuple):
    tail: float
    """A group twice as strong is taken to be 2 to this power times as rare."""
    least: float
    """A group of this strength is ordinary even where it has no peers."""


ANY_LINKS = Standard(3.0, 5.0)
"""Any graph with triangles has a few weak blocks."""
HEAVY_LINKS = Standard(1.5, 0.0)
"""Few blocks are heavy throughout, so there is little to say how strong they may get."""


def rarity_among_peers(
    memory: Memory, strengths: Floats, members: Sequence[Ints], node_count: int, standard: Standard
) -> Floats:
    """−ln of the number of so strong groups, going by the strongest that must be ordinary."""
    usual, rank = norm(memory, "usual", lambda: _usual(strengths, members, node_count))
    tail, least = standard
    bar = max(tail * np.log1p(usual) + np.log(rank), tail * np.log1p(least))
    rarity: Floats = tail * np.log1p(strengths) - bar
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
