"""Three signs for each node, each against the nodes of its own label."""

import numpy as np
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.scale import joined, softened
from graphad_neo4j.detectors.signals.axes import summarised
from graphad_neo4j.detectors.tails import surprise
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.adjacency import as_matrix
from graphad_neo4j.graph.feature_parts import Matrix

PATTERNS = ("out_of_place", "unlike_nearby", "odd_values")
_FEWEST_PEERS = 5
_WEIGHT_OF_SECOND_STEP = 1.5
# The least rise in each sign that may make a node e times rarer.
_LEAST_SCALES = (0.4, 0.25, 0.25)
_TINY = 1e-6


def judge(graph: Graph, features: Matrix, memory: Memory, seed: int) -> tuple[Floats, Ints]:
    """Each node's surprise, and its strongest sign."""
    signs = np.zeros((len(PATTERNS), graph.node_count))
    links = as_matrix(graph.undirected)
    for code, label in enumerate(graph.labels.categories):
        if len(nodes := np.flatnonzero(graph.labels.codes == code)) < _FEWEST_PEERS:
            continue
        own = memory.under(label)
        place, oddness = summarised(own, features[nodes], seed)
        direction = place / np.maximum(np.linalg.norm(place, axis=1, keepdims=True), _TINY)
        nearby, known = _mean_nearby(links, nodes, np.hstack([place, direction]))
        usual_place, usual_direction = np.hsplit(nearby, 2)
        values = (
            -np.einsum("ij,ij->i", direction, usual_direction),
            np.log1p(np.square(place - usual_place).sum(axis=1)),
            np.log1p(oddness),
        )
        for sign, judged in enumerate((known, known, np.ones_like(known))):
            if judged.any():
                signs[sign, nodes[judged]] = surprise(
                    own.under(PATTERNS[sign]), values[sign][judged], _LEAST_SCALES[sign]
                )
    return softened(joined(signs / np.log(10))), signs.argmax(axis=0)


def _mean_nearby(links: csr_array, nodes: Ints, values: Floats) -> tuple[Floats, Bools]:
    """The mean over the other `nodes` that a walk of one or two steps reaches, and if it does.

    The second step steadies the mean of few neighbours, and is all there is between two kinds.
    """
    own = links[nodes]
    per_link = 1 / np.maximum(np.diff(links.indptr), 1).astype(np.float32)
    reached = np.flatnonzero(np.bincount(own.indices, minlength=links.shape[0]))
    first, onward = own[:, reached], per_link[reached, None]
    values = np.column_stack([values, np.ones(len(nodes))])
    second = first @ (onward * (first.T @ values)) - (first @ onward.astype(float)) * values
    sums = own[:, nodes] @ values + _WEIGHT_OF_SECOND_STEP * second
    return sums[:, :-1] / np.maximum(sums[:, -1:], _TINY), sums[:, -1] > _TINY
