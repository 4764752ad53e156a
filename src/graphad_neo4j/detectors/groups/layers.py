"""The views of a graph in which blocks are sought: each type, its heavy links, and all types."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools
from graphad_neo4j.detectors.edges.kinds import ends_of
from graphad_neo4j.detectors.groups.blocks import FEWEST_MEMBERS, Block
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.adjacency import Adjacency

_HEAVY_ABOVE = 0.75
_MOSTLY = 0.7


class Layer(NamedTuple):
    type: str | None
    """None for several types together."""
    heavier_than: float | None
    adjacency: Adjacency
    bipartite: bool
    whole: Adjacency
    """With its light links too."""

    def owns(self, block: Block) -> bool:
        """False for what is only the heavy share of an ordinary block."""
        if self.heavier_than is None:
            return True
        indptr, indices, _ = self.whole
        reached = np.concatenate(
            [indices[indptr[each] : indptr[each + 1]] for each in block.sides[0]]
        )
        links = np.isin(reached, block.sides[-1]).sum() / (3 - len(block.sides))
        return bool(block.links >= _MOSTLY * links)


def layers_of(graph: Graph) -> Iterator[Layer]:
    types = graph.types.categories
    if len(types) > 1:
        yield Layer(None, None, graph.undirected, _bipartite(graph), graph.undirected)
    for code, name in enumerate(types):
        kept = graph.types.codes == code
        if np.count_nonzero(kept) < FEWEST_MEMBERS:
            continue
        part = graph.keep_relationships(kept) if len(types) > 1 else graph
        adjacency, bipartite = part.undirected, _bipartite(part)
        yield Layer(str(name), None, adjacency, bipartite, adjacency)
        # Friends are dense too, but with small amounts. Among the large ones a ring stands alone.
        if part.weighted and len(adjacency.weights):
            limit = float(np.quantile(adjacency.weights, _HEAVY_ABOVE, method="lower"))
            # Sums that are equal but for rounding stay on one side, whatever the unit.
            heavy = adjacency.weights > limit * (1 + 1e-9)
            yield Layer(str(name), limit, _only(adjacency, heavy), bipartite, adjacency)


def _bipartite(graph: Graph) -> bool:
    """Whether no node is both a source and a target."""
    source, target = ends_of(graph, slice(None))
    is_source = np.zeros(graph.node_count, bool)
    is_source[source] = True
    return not is_source[target].any()


def _only(adjacency: Adjacency, kept: Bools) -> Adjacency:
    places = np.flatnonzero(kept)
    indptr = np.searchsorted(places, adjacency.indptr)
    return Adjacency(indptr, adjacency.indices[places], adjacency.weights[places])
