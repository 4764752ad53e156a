"""The parameters and result of `Changes`."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from graphad_neo4j.arrays import Ints
from graphad_neo4j.detectors.finder import Search, node_columns
from graphad_neo4j.detectors.history import HistoryFinder
from graphad_neo4j.detectors.windows import Window
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import Finding
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Result

_MOST_WITNESSES = 100


class Changes(HistoryFinder):
    """Compares each node with its own past: its partners, relationships and weight per window."""

    name: ClassVar[str] = "changes"
    columns: ClassVar[tuple[Column, ...]] = node_columns(name, "change")
    table_columns: ClassVar[tuple[str, ...]] = (
        *("node", "start", "end", "type", "direction"),
        *("measure", "value", "peak_before"),
    )
    default_window: ClassVar[str] = "day"

    window: Window = Field(
        default=None,
        description="The length of a window: '7D', '12h', 'week', 'month', or a number where "
        "times are plain numbers. By default a day.",
    )

    def suits(self, graph: Graph) -> bool:
        return graph.time is not None

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return 100 * nodes + 400 * relationships

    def findings(self, result: Result, nodes: Ints) -> list[Finding]:
        """A node's partners are witnesses of its change, but get no score for it."""
        return [_witnessed(result.graph, each) for each in super().findings(result, nodes)]

    def _search(self, graph: Graph, learned: Learned | None) -> Search:
        from graphad_neo4j.detectors.changes.search import search

        if timeline := self._timeline(graph, learned):
            return search(graph, timeline, learned, self.false_alarms)
        return Search([], learned or Learned())


def _witnessed(graph: Graph, finding: Finding) -> Finding:
    if finding.suspect is None:
        return finding
    rows, node = finding.suspect.relationships, finding.suspect.members[0]
    partners = np.where(graph.source[rows] == node, graph.target[rows], graph.source[rows])
    weight = np.ones(len(rows)) if graph.weight is None else np.nan_to_num(graph.weight[rows])
    totals = pd.Series(weight).groupby(partners).sum().drop(node, errors="ignore")
    return replace(finding, witnesses=totals.nlargest(_MOST_WITNESSES).index.tolist())
