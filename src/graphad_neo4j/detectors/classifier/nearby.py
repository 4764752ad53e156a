"""How near each node is to known anomalies and known normal nodes.

A label that spreads comes back to its own node. So each group of nodes spreads its labels apart
from the others, and a node that is known or learned from is shown only those of other groups.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors.classifier.lots import FOLDS, GROUPS, groups_of
from graphad_neo4j.detectors.classifier.neighbours import directions, mean_over
from graphad_neo4j.graph import Graph

ALL_FOLDS = FOLDS
"""In place of the fold to leave out."""
_ALL_GROUPS = FOLDS + 1
KNOWN_ANOMALIES = "known anomalies"
_FAINT = 1e-4
_STEPS = {"a few steps away": 3, "in its region": 8}


@dataclass(frozen=True)
class Nearby:
    places: list[str]
    degrees: Floats
    shares: Floats
    """The chance that a walk ends at a known node: by place, node, fold left out, and class."""

    @property
    def names(self) -> list[str]:
        kinds = [*[KNOWN_ANOMALIES, "known normal nodes"] * 2, KNOWN_ANOMALIES]
        return [f"{kind} {place}" for kind in kinds for place in self.places]

    @property
    def signs(self) -> Ints:
        """Which way each column may point.

        A node lacks its own label, so in a well-mixed graph an anomaly sees slightly fewer
        anomalies than others do. A tree that may cut either way learns that.
        """
        return np.repeat([1, -1, 1, -1, 1], len(self.places))

    def values(self, nodes: Ints, without: int, sees_all: Bools) -> Floats:
        variants = np.where(sees_all, _ALL_GROUPS, without)
        anomalous, normal = self.shares[:, nodes, variants].transpose(2, 1, 0)
        balance = (anomalous - normal) / (anomalous + normal + _FAINT)
        shares = np.hstack([anomalous, normal])
        counts = shares * self.degrees[nodes, None]
        return np.hstack([shares**0.25, counts**0.25, balance])


def nearby_labels(graph: Graph, truth: Floats, lots: Array) -> Nearby:
    known = np.flatnonzero(~np.isnan(truth))
    groups, everyone = groups_of(lots), np.arange(graph.node_count)
    marks = np.zeros((graph.node_count, GROUPS, 2), np.float32)
    marks[known, groups[known], (truth[known] == 0).astype(int)] = 1
    counted = np.not_equal.outer(np.arange(GROUPS) % FOLDS, np.arange(FOLDS + 1))
    summing = np.kron(counted, np.eye(2)).astype(np.float32)
    # Scaled to the level of the others, which lack a group.
    whole = summing[:, -2:] * np.float32(1 - 1 / GROUPS)
    shares = {}
    for place, reached in _spread(graph, marks.reshape(graph.node_count, -1)):
        others = reached.copy()
        others.reshape(marks.shape)[everyone, groups] = 0
        shares[place] = np.hstack([others @ summing, reached @ whole]).reshape(-1, FOLDS + 2, 2)
    degrees = graph.undirected.degrees.astype(np.float32)
    return Nearby(list(shares), degrees, np.stack(list(shares.values())))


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
