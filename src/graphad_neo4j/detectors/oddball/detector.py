"""OddBall's parameters and result columns."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import OneOrMany
from graphad_neo4j.method import Detector, Finding
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Result

_FORMAT = 1
_ON_REQUEST = {
    "oddball_surprise": "−log10 of the chance that a node of its kind and size is so far out.",
    "oddball_law": "The law behind the pattern.",
    "oddball_layer": "The relationship type in which it was seen; null for all types together.",
    "oddball_observed": "The node's value under that law.",
    "oddball_expected": "The usual value for its kind and size.",
    "dominant_source": "The id of the node at which the dominant link starts.",
    "dominant_target": "The id of the node at which it ends.",
    "ego_neighbors": "N: the egonet's nodes, without the node itself.",
    "ego_edges": "E: the egonet's edges.",
    "ego_weight": "W: their total weight.",
    "ego_eigenvalue": "λ: the largest eigenvalue of the egonet's weighted adjacency matrix.",
    "ego_rank_slope": "θ: the exponent of weight against rank inside the egonet.",
    "expected_edges": "E by the density law; 0 where it is not fitted.",
    "expected_weight": "W by the weight law; 0 where it is not fitted.",
    "expected_eigenvalue": "λ by the eigenvalue law; 0 where it is not fitted.",
    "out_of_line_density": "The published score under the density law; negative below the line.",
    "out_of_line_weight": "The same under the weight law.",
    "out_of_line_eigenvalue": "The same under the eigenvalue law.",
    "out_of_line_rank": "The same for the egonet's heaviest edge under its rank law.",
    "oddball_lof": "The highest local outlier factor in the three laws' planes; at least 1.",
}


def _spelled_alike(laws: list[str]) -> list[str]:
    sides = [[name.strip() for name in law.split("~")] for law in laws]
    for law, names in zip(laws, sides, strict=True):
        if len(names) != 2 or not all(names):
            raise ValueError(f"Law '{law}' must have the form y~x, such as 'ego_weight~age'.")
    return list(dict.fromkeys("~".join(names) for names in sides))


class OddBall(Detector):
    """Finds stars, cliques, heavy vicinities and dominant links by the laws that egonets obey.

    After Akoglu, McGlohon and Faloutsos, "OddBall: Spotting Anomalies in Weighted Graphs", 2010.
    """

    name: ClassVar[str] = "oddball"
    columns: ClassVar[tuple[Column, ...]] = (
        Column("oddball_score", "How far the node's neighbourhood is out of line."),
        Column(
            "oddball_pattern",
            "star, clique, heavy_vicinity, dominant_link or extreme; null where nothing is odd.",
        ),
        *(Column(name, description, "on request") for name, description in _ON_REQUEST.items()),
    )

    steps: int = Field(default=1, ge=1, le=6, description="How far an egonet reaches.")
    laws: Annotated[list[str], OneOrMany, AfterValidator(_spelled_alike)] = Field(
        default=[],
        description="A law of your own between two egonet measures or features: 'ego_weight~age'.",
    )
    by_type: bool = Field(
        default=True, description="Also score each relationship type as a layer of its own."
    )

    def _run(self, graph: Graph, learned: Learned | None) -> tuple[Learned, Result]:
        from graphad_neo4j.detectors.norms import Memory
        from graphad_neo4j.detectors.oddball.scoring import score

        memory = Memory({} if learned is None else learned.arrays, learning=learned is None)
        result = score(graph, memory, self.steps, self.laws, self.by_type)
        return learned or Learned({"format": _FORMAT}, dict(sorted(memory.arrays.items()))), result

    def findings(self, result: Result, nodes: Ints) -> list[Finding]:
        from graphad_neo4j.detectors.oddball.findings import describe

        return describe(result, nodes)

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return 600 * nodes + 100 * relationships
