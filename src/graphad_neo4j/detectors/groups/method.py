"""The parameters and the result of `Groups`."""

from math import log10
from typing import ClassVar

from pydantic import Field

from graphad_neo4j import progress
from graphad_neo4j.detectors.finder import Finder, Search, node_columns
from graphad_neo4j.detectors.groups.layers import layers_of
from graphad_neo4j.detectors.groups.regions import risk_of
from graphad_neo4j.detectors.groups.search import (
    Candidate,
    block_candidates,
    distinct,
    region_candidates,
)
from graphad_neo4j.detectors.groups.suspects import DETAILS, suspects_of
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column


class Groups(Finder):
    """Finds rings, bipartite blocks and connected regions of raised risk."""

    name: ClassVar[str] = "groups"
    columns: ClassVar[tuple[Column, ...]] = node_columns("groups", "group")
    table_columns: ClassVar[tuple[str, ...]] = DETAILS

    risk: str | None = Field(
        default=None,
        description="A node feature that is higher for riskier nodes, such as an earlier score. "
        "With it, connected regions of raised risk are found too.",
    )
    near_misses: int = Field(
        default=50, ge=0, description="How many of the best unflagged groups to list as well."
    )

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return 250 * nodes + 150 * relationships

    def _search(self, graph: Graph, learned: Learned | None) -> Search:
        learning = learned is None
        learned = learned or Learned()
        memory = Memory(learned.arrays, learning)
        flagged_above = -log10(self.false_alarms)
        regions: list[Candidate] = []
        blocks: list[Candidate] = []
        with progress.step("Finding groups") as advance:
            if self.risk is not None:
                regions += region_candidates(graph.undirected, risk_of(graph, self.risk))
            for layer in layers_of(graph):
                blocks += block_candidates(memory, layer)
                advance(1)
        found = [*distinct(regions, flagged_above), *distinct(blocks, flagged_above)]
        found.sort(key=lambda each: -each.rarity)
        flagged = sum(each.rarity > flagged_above for each in found)
        return Search(suspects_of(graph, found[: flagged + self.near_misses], self.risk), learned)
