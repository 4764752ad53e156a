"""The parameters and result of `Snapshots`."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import ClassVar, Self

from pydantic import Field, model_validator

from graphad_neo4j.detectors.finder import Search, node_columns
from graphad_neo4j.detectors.history import HistoryFinder
from graphad_neo4j.detectors.windows import Window
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column


class Snapshots(HistoryFinder):
    """Scores whole graphs in a collection: time windows, values of a property, or components."""

    name: ClassVar[str] = "snapshots"
    columns: ClassVar[tuple[Column, ...]] = node_columns(name, "snapshot")
    table_columns: ClassVar[tuple[str, ...]] = (
        *("snapshot", "start", "end", "type"),
        *("node_count", "relationship_count", "rules", "rule_names"),
    )
    default_window: ClassVar[str] = "week"

    by: str | None = Field(
        default=None,
        description="Split by 'time', by 'component', by relationship 'type', or by this node "
        "feature. "
        "By default by time where there are times, and else by component.",
    )
    window: Window = Field(
        default=None,
        description="The length of a window: '7D', '12h', 'week', 'month', or a number where "
        "times are plain numbers. By default a week.",
    )

    @model_validator(mode="after")
    def _split_one_way(self) -> Self:
        if self.window is not None and self.by not in (None, "time"):
            raise ValueError(f"Split either by '{self.by}' or into windows, not both.")
        return self

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return 100 * nodes + 500 * relationships

    def _search(self, graph: Graph, learned: Learned | None) -> Search:
        from graphad_neo4j.detectors.snapshots import search, splits
        from graphad_neo4j.detectors.snapshots.rules import blank

        timed = graph.time is not None or self.window is not None
        by = self.by or (splits.TIME if timed else splits.COMPONENT)
        if learned is not None:
            by = learned.facts.get("by", by)
        study = None
        if by == splits.TIME:
            if timeline := self._timeline(graph, learned):
                study = search.study_windows(graph, timeline, learned)
            notes = ["No relationship has a time, so there are no windows."]
        else:
            if by in graph.features or by not in (splits.COMPONENT, splits.TYPE):
                split = splits.by_property(graph, by)
            elif by == splits.COMPONENT:
                split = splits.by_component(graph)
            else:
                # The types are the snapshots here, and so no layers of them.
                split, graph = splits.by_type(graph), replace(graph, types=blank(len(graph.types)))
            if len(split.rows):
                study = search.study_collection(graph, split, by, learned)
            notes = split.notes
        if study is None:
            return Search([], learned or Learned(), notes)
        return search.report(graph, study, partial(self.scores, graph))
