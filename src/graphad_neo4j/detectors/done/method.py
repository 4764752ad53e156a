"""DONE's declaration: its parameters and columns."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

from graphad_neo4j.arrays import Ints
from graphad_neo4j.detectors.done import memory
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import DEFAULT_SEED, Detector, Finding
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Result


def _loss_weight(default: float, term: str) -> float:
    return Field(default=default, ge=0, le=1000, description=f"Loss weight of {term}.")


class Done(Detector):
    """Finds nodes whose links, whose properties, or the two together do not fit the graph."""

    name: ClassVar[str] = "done"
    columns: ClassVar[tuple[Column, ...]] = (
        Column("done_score", "DONE's summary, against nodes of the same label and similar degree."),
        Column("done_structure", "Share of the structural error: linked across communities."),
        Column("done_attribute", "Share of the attribute error: properties that do not fit."),
        Column("done_combined", "Share of the disagreement between links and properties."),
        Column("done_kind", "`structural`, `attribute` or `combined`.", "on request"),
        Column("done_features", "Up to three features that contribute most.", "on request"),
        Column("done_surprise", "−log10 of the chance of so high a score.", "on request"),
        Column("done_embedding", "The structure code, then the attribute code.", "on request"),
    )

    epochs: int = Field(default=30, ge=1, description="The most passes over the graph.")
    tolerance: float = Field(
        default=0.01,
        ge=0,
        description="Stop once an epoch adds less than this share to the loss's fall; 0 never.",
    )
    width: int = Field(
        default=32, ge=2, le=2048, description="Size of each code; the embedding has twice as many."
    )
    depth: int = Field(default=2, ge=1, le=16, description="Layers in each encoder and decoder.")
    adversarial: bool = Field(
        default=False, description="AdONE: align the two codes with a discriminator."
    )
    structure: Literal["adjacency", "walk"] = Field(
        default="adjacency", description="Describe a node by its links, or by a restarting walk."
    )
    edge_weights: bool = Field(default=True, description="Let heavier relationships count more.")
    structure_proximity: float = _loss_weight(5, "rebuilding a node's links")
    structure_homophily: float = _loss_weight(1, "neighbours having like structure codes")
    attribute_proximity: float = _loss_weight(1, "rebuilding a node's features")
    attribute_homophily: float = _loss_weight(1, "neighbours having like attribute codes")
    agreement: float = _loss_weight(1, "a node's two codes agreeing")
    top_k: int = Field(default=20, ge=0, description="Rows of the table `done_top`.")
    device: str = Field(
        default="auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="`cpu`, `cuda` or `cuda:N`; `auto` takes a GPU if there is one.",
    )
    memory_gb: float | None = Field(
        default=None, gt=0, description="Memory that training may take. By default, what is free."
    )
    seed: int = Field(default=DEFAULT_SEED, ge=0, description="Seed of the starting weights.")

    @property
    def loss_weights(self) -> list[float]:
        """The paper's α₁ to α₅."""
        return [
            self.structure_proximity,
            self.structure_homophily,
            self.attribute_proximity,
            self.attribute_homophily,
            self.agreement,
        ]

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return memory.resident(self, nodes, 2 * relationships, feature_width, nodes * feature_width)

    def findings(self, result: Result, nodes: Ints) -> list[Finding]:
        from graphad_neo4j.detectors.done.findings import findings

        return findings(result, nodes)

    def _run(self, graph: Graph, learned: Learned | None) -> tuple[Learned, Result]:
        from graphad_neo4j.detectors.done.run import run

        return run(self, graph, learned)
