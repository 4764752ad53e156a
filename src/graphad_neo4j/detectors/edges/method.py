"""The parameters and the result of `Edges`."""

from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.finder import Finder, Search, node_columns
from graphad_neo4j.detectors.scale import FLAGGED_ABOVE, score_of, softened
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import DEFAULT_SEED
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column

_NEAR_MISS = 10
"""This many times the false alarms also get a reason, as an analysis may yet flag them."""


class Edges(Finder):
    """Scores each relationship by its amount, its ends' neighbourhoods, its type and its time."""

    name: ClassVar[str] = "edges"
    columns: ClassVar[tuple[Column, ...]] = node_columns("edges", "relationship")

    seed: int = Field(
        default=DEFAULT_SEED,
        ge=0,
        description="Seeds the random links that real ones are told from.",
    )

    def scores(self, graph: Graph, rarity: Floats) -> Floats:
        count = max(graph.relationship_count, 1)
        return score_of(rarity + np.log10(count), count, self.false_alarms)

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return 200 * nodes + 300 * relationships

    def _search(self, graph: Graph, learned: Learned | None) -> Search:
        from graphad_neo4j.detectors.edges.evidence import PATTERNS, census_of, gather
        from graphad_neo4j.detectors.edges.kinds import kinds_of
        from graphad_neo4j.detectors.edges.suspects import suspects_among
        from graphad_neo4j.detectors.norms import Memory

        kinds = kinds_of(graph)
        learning = learned is None
        learned = learned or Learned({"kinds": [*census_of(kinds).items()]})
        usual = {tuple(name): count for name, count in learned.facts["kinds"]}
        evidence = gather(graph, kinds, usual, Memory(learned.arrays, learning), self.seed)

        rarity = evidence.surprise - np.log10(max(graph.relationship_count, 1))
        scores = self.scores(graph, rarity)
        flagged = scores > FLAGGED_ABOVE
        suspects = suspects_among(graph, kinds, evidence, np.flatnonzero(flagged))
        reasons = {row: each.reason for each in suspects for row in each.relationships.tolist()}
        table = graph.relationships().assign(
            score=scores,
            flagged=flagged,
            pattern=pd.Categorical.from_codes(evidence.pattern, pd.Index(PATTERNS)),
            reason=pd.Series(reasons, dtype=str).reindex(pd.RangeIndex(len(scores))).array,
        )
        near = np.flatnonzero(~flagged & (rarity > -np.log10(_NEAR_MISS * self.false_alarms)))
        suspects += suspects_among(graph, kinds, evidence, near)

        surprise = _node_surprise(graph, evidence.surprise)
        return Search(suspects, learned, table=table, node_surprise=surprise)


def _node_surprise(graph: Graph, surprise: Floats) -> Floats:
    """That of each node's oddest relationship, given how many it has: a hub has many tries."""
    oddest, tries = np.full(graph.node_count, -np.inf), np.zeros(graph.node_count)
    for ends in (graph.source, graph.target):
        np.maximum.at(oddest, ends, surprise)
        tries += np.bincount(ends, minlength=graph.node_count)
    tries = np.maximum(tries, max(graph.relationship_count / max(graph.node_count, 1), 1))
    return softened(oddest - np.log10(tries))
