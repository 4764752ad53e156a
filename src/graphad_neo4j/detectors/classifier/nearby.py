"""How near each node is to known anomalies and known normal nodes.

A label that spreads comes back to its own node. So each group of nodes spreads its labels apart
from the others, and a known node is shown only those of the other groups.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.classifier.lots import FOLDS, GROUPS, groups_of
from graphad_neo4j.detectors.classifier.neighbours import directions, mean_over
from graphad_neo4j.graph import Graph

ALL_FOLDS = FOLDS
"""In place of the fold to leave out."""
_FAINT = 1e-4
_STEPS = {"a few steps away": 3, "in its region": 8}


@dataclass(frozen=True)
class Nearby:
    places: list[str]
    shares: Floats
    """By place, node, fold left out, and class: the chance that a walk ends at a known node."""

    @property
    def names(self) -> list[str]:
        kinds = ("known anomalies", "known normal nodes", "known anomalies")
        return [f"{kind} {place}" for kind in kinds for place in self.places]

    def values(self, nodes: Ints, without: int) -> Floats:
        anomalous, normal = self.shares[:, nodes, without].transpose(2, 1, 0)
        balance = (anomalous - normal) / (anomalous + normal + _FAINT)
        return np.hstack([anomalous**0.25, normal**0.25, balance])


def nearby_labels(graph: Graph, truth: Floats, lots: Array) -> Nearby:
    known = np.flatnonzero(~np.isnan(truth))
    groups = groups_of(lots[known])
    marks = np.zeros((graph.node_count, GROUPS, 2), np.float32)
    marks[known, groups, (truth[known] == 0).astype(int)] = 1
    counted = np.not_equal.outer(np.arange(GROUPS) % FOLDS, np.arange(FOLDS + 1))
    summing = np.kron(counted, np.eye(2)).astype(np.float32)
    shares = {}
    for place, reached in _spread(graph, marks.reshape(graph.node_count, -1)):
        others = reached.copy()
        others.reshape(marks.shape)[known, groups] = 0
        shares[place] = (others @ summing).reshape(-1, FOLDS + 1, 2)
    return Nearby(list(shares), np.stack(list(shares.values())))


def _spread(graph: Graph, marks: Floats) -> Iterator[tuple[str, Floats]]:
    for who, first, back in directions(graph):
        yield f"among its {who}", mean_over(first, marks)
        yield f"that share its {who}", mean_over(first, mean_over(back, marks))
    links = graph.undirected
    yield "among its neighbours", (near := mean_over(links, marks))
    yield "two steps away", (far := mean_over(links, near))
    for place, steps in _STEPS.items():
        for _ in range(steps):
            near, far = far, mean_over(links, far)
        # Two steps in a row, since in a graph with two sides every other step meets no label.
        yield place, (near + far) / 2
