"""The classifier's parameters and result columns."""

from typing import ClassVar, Literal

import pandas as pd
from pydantic import Field

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import Moment
from graphad_neo4j.method import DEFAULT_SEED, Finding, Method
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Result

_FEWEST_ANOMALIES = 2


class Classifier(Method):
    """Learns from known cases how likely each node is to be one.

    A known node's own label has no part in its probability.
    """

    name: ClassVar[str] = "classifier"
    columns: ClassVar[tuple[Column, ...]] = (
        Column("probability", "How likely the node is to be an anomaly, going by the known cases."),
        Column(
            "probability_features",
            "What raises that probability most; null below the 10,000 highest.",
        ),
    )

    trees: int = Field(
        default=150, ge=30, le=10_000, description="The size of each of the two forests."
    )
    known_are: Literal["fair", "chosen"] | None = Field(
        default=None,
        description="Whether the known nodes are a fair sample, or were chosen as suspects. By "
        "default fair if 20 or more are normal, at least two per anomaly, verdicts aside.",
    )
    known_share: float = Field(
        default=0.5,
        gt=0,
        le=1,
        description="The share of all anomalies that is known. It sets the level of the "
        "probabilities where the known nodes were chosen.",
    )
    known_at: Moment = Field(
        default=None,
        description="Learn from the graph as it stood before this time, and from the labels of "
        "the nodes it had then. By default, just after the known nodes' last relationship.",
    )
    seed: int = Field(default=DEFAULT_SEED, ge=0, description="The seed of all that is random.")

    def suits(self, graph: Graph) -> bool:
        from graphad_neo4j.detectors.classifier.run import lesson

        if graph.truth is None or (graph.truth == 1).sum() < _FEWEST_ANOMALIES:
            return False
        truth = lesson(graph, self.known_at)[1]
        return bool(_FEWEST_ANOMALIES <= (truth == 1).sum() < len(truth))

    def _run(
        self, graph: Graph, learned: Learned | None, signals: pd.DataFrame | None = None
    ) -> tuple[Learned, Result]:
        """`signals` are the detectors' columns, of which it uses each `*_surprise`."""
        from graphad_neo4j.detectors.classifier.run import run

        return run(self, graph, learned, signals)

    def findings(self, result: Result, nodes: Ints) -> list[Finding]:
        """Why the nodes at these positions are likely. The witnesses are known anomalies nearby."""
        graph, found = result.graph, []
        rows = result.nodes[[each.name for each in self.columns]].iloc[nodes]
        indptr, indices, _ = graph.undirected
        for node, (probability, features) in zip(nodes, rows.to_numpy(), strict=True):
            others = indices[indptr[node] : indptr[node + 1]]
            witnesses = [] if graph.truth is None else others[graph.truth[others] == 1].tolist()
            why = f": {features}" if isinstance(features, str) else ""
            reason = f"Resembles the known cases, with probability {probability:.2g}{why}."
            found.append(Finding("like_known_cases", reason, witnesses))
        return found

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return (3000 + 100 * feature_width) * nodes + 100 * relationships
