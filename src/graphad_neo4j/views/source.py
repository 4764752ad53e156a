"""What a report asks of results, and a `Result`'s answers. Neo4j's are in `store.reporting`."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.result import Result
from graphad_neo4j.subgraphs import members_of, ranked_subgraphs, scores_of
from graphad_neo4j.views.overview import Node, Overview, nodes_at, overview_of, present

Record: TypeAlias = dict[str, Any]
"""A row of a table, by the names that a result's tables have, without missing values."""
LOOK_ALIKES = 3
MOST_MEMBERS, MOST_LINKS = 200, 2000
"""Of one subgraph. More would not be drawn."""


class Link(NamedTuple):
    source: str
    target: str
    type: str = ""
    weight: float | None = None
    time: datetime | float | None = None


class Level(NamedTuple):
    rule_id: str
    size: int


@dataclass(frozen=True)
class Subgraph:
    members: list[str]
    """The highest-scoring first."""
    links: list[Link]
    """The pairs that are linked."""
    boundary: tuple[int, int]
    """How many relationships enter it and leave it."""

    @property
    def lead(self) -> str:
        return self.members[0]


@dataclass(frozen=True)
class Run:
    method: str
    parameters: Record
    selection: Record
    """The options that chose and read the graph."""
    notes: list[str]
    seconds: dict[str, float]
    facts: dict[str, str] = field(default_factory=dict)
    """Where and when, by caption."""
    whole: bool = True
    """Whether every node's results are at hand. If not, a subgraph may be larger than it seems."""

    @property
    def directed(self) -> bool:
        return self.selection.get("direction") != "undirected"


class Source(Protocol):
    run: Run
    overview: Overview

    def cases(self) -> list[Record]:
        """Highest score first."""

    def rules(self) -> dict[str, Record]:
        """Each has the ids of its best subgraphs in `top_instances`."""

    def levels(self, roots: Collection[str]) -> dict[str, Level]:
        """These outermost subgraphs, and all within them."""

    def subgraphs(self, subgraph_ids: Collection[str]) -> dict[str, Subgraph]: ...

    def nodes(self, node_ids: Collection[str]) -> dict[str, Node]:
        """Those that still exist."""


def outwards(subgraph_id: str) -> list[str]:
    """A subgraph's id, and those of the subgraphs around it."""
    return [subgraph_id[: end.end()] for end in re.finditer("/", subgraph_id)][::-1]


def links_of(edges: pd.DataFrame) -> list[Link]:
    """From a table with `source` and `target`, and any of `type`, `weight` and `time`."""
    rows = map(present, edges.filter(Link._fields).to_dict("records"))
    return [Link(str(row.pop("source")), str(row.pop("target")), **row) for row in rows]


class ResultSource:
    def __init__(self, result: Result) -> None:
        self.result, self.graph = result, result.graph
        self.overview = overview_of(result)
        origin = self.graph.origin.record if self.graph.origin else {}
        self.run = Run(
            result.method,
            result.parameters,
            origin.get("projection") or self.graph.selection.model_dump(mode="json"),
            result.notes,
            result.seconds,
            {"Database": origin["database"]} if origin.get("database") else {},
        )

    def cases(self) -> list[Record]:
        if "cases" not in self.result.tables:
            return []
        cases = self.result.cases.sort_values(["score", "case_id"], ascending=[False, True])
        return list(map(present, cases.reset_index().to_dict("records")))

    def rules(self) -> dict[str, Record]:
        if "rules" not in self.result.tables:
            return {}
        best = ranked_subgraphs(self.result).groupby("rule_id").head(LOOK_ALIKES + 1)
        instances = best.groupby("rule_id").groups
        return {
            str(rule_id): present(row) | {"top_instances": list(instances.get(rule_id, ()))}
            for rule_id, row in self.result.rules.to_dict("index").items()
        }

    def levels(self, roots: Collection[str]) -> dict[str, Level]:
        if not roots:
            return {}
        table = self.result.subgraphs[["rule_id", "size"]]
        near = table[table.index.str[: max(map(len, roots))].isin(list(roots))]
        return {row[0]: Level(*row[1:]) for row in near.itertuples()}

    def subgraphs(self, subgraph_ids: Collection[str]) -> dict[str, Subgraph]:
        if not subgraph_ids:
            return {}
        graph, scores = self.graph, scores_of(self.result).to_numpy(float)
        members = members_of(self.result, list(subgraph_ids))
        involved = np.zeros(graph.node_count, bool)
        involved[np.concatenate(list(members.values()))] = True
        rows = np.flatnonzero(involved[graph.source] & involved[graph.target])
        source, target = graph.source[rows], graph.target[rows]
        degrees = [
            np.bincount(end, minlength=len(involved)) for end in (graph.target, graph.source)
        ]

        def subgraph(nodes: Ints) -> Subgraph:
            inside = np.zeros(len(involved), bool)
            inside[nodes] = True
            inner = rows[inside[source] & inside[target]]
            entering, leaving = (int(each[nodes].sum()) - len(inner) for each in degrees)
            best = nodes[np.argsort(-scores[nodes], kind="stable")[:MOST_MEMBERS]]
            pairs = np.unique(np.column_stack([graph.source[inner], graph.target[inner]]), axis=0)
            ends = (map(str, graph.ids[each].tolist()) for each in pairs[:MOST_LINKS].T)
            links = [Link(*each) for each in zip(*ends, strict=True)]
            return Subgraph(list(map(str, graph.ids[best])), links, (entering, leaving))

        return {subgraph_id: subgraph(nodes) for subgraph_id, nodes in members.items()}

    def nodes(self, node_ids: Collection[str]) -> dict[str, Node]:
        ids = self.graph.ids
        spelled = ids.map(str) if ids.dtype == object else ids.astype(str)
        positions = np.flatnonzero(spelled.isin(list(node_ids)))
        return {node.id: node for node in nodes_at(self.result, positions)}
