"""Most real graphs are full of communities, so a group must also stand out from the others."""

from collections.abc import Sequence

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import norm

_FEWEST_EXCEPTIONS = 10
_MOST_NODES_IN_EXCEPTIONS = 0.3
_TAIL = 3.0
"""A group twice as strong is taken to be 2 to this power times as rare."""

ORDINARY_OF_ANY_LINKS, ORDINARY_OF_HEAVY_LINKS = 5.0, 0.5
"""Strengths that are ordinary even without peers. Any graph with triangles has a few weak blocks,
but few are heavy throughout."""


def rarity_among_peers(
    memory: Memory, strengths: Floats, members: Sequence[Ints], node_count: int, ordinary: float
) -> Floats:
    """−ln of the number of so strong groups, going by the strongest that must be ordinary."""
    usual, rank = norm(memory, "usual", lambda: _usual(strengths, members, node_count))
    bar = max(_TAIL * np.log1p(usual) + np.log(rank), _TAIL * np.log1p(ordinary))
    rarity: Floats = _TAIL * np.log1p(strengths) - bar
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
