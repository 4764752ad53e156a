"""What an explanation is made from. A result's tables can give it, and so can a database."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

import pandas as pd

from graphad_neo4j.explanation_signals import score_steps
from graphad_neo4j.result import Result
from graphad_neo4j.subgraphs import (
    STATUSES,
    edges_within,
    instances_of,
    members_of,
    scores_of,
    with_members,
)

SHOWN = 5
"""How many other subgraphs of each status an explanation lists."""

Facts: TypeAlias = dict[str, Any]
"""A row by its column names, without the nulls."""


class Cover(NamedTuple):
    """A subgraph, and the others of its rule."""

    facts: Facts
    members: pd.DataFrame
    """`id`, `subgraph_id`, `rule_ids` and `score`, by id."""
    edges: pd.DataFrame
    others: pd.DataFrame
    """`subgraph_id`, `status`, `score` and `members` of the best of each status, best first."""
    counts: dict[str, int]


class Source(Protocol):
    directed: bool

    def node(self, node_id: Hashable) -> tuple[Hashable, str, Facts]:
        """Its id as results have it, its label and its columns."""

    def steps(self) -> Mapping[str, list[float]]:
        """As `score_steps` gives them."""

    def rules(self, rule_ids: list[str]) -> list[Facts]: ...

    def cover(self, subgraph_id: str, rule: Facts) -> Cover | None:
        """None if only some of its members are known."""


class ResultSource:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.directed = result.graph.directed

    def node(self, node_id: Hashable) -> tuple[Hashable, str, Facts]:
        graph = self.result.graph
        position = graph.position(node_id)
        shown = [column.name for column in self.result.columns if column.stored == "always"]
        [values] = _facts(self.result.nodes.iloc[[position]].filter(shown))
        if "rule_ids" in values:
            values["rule_ids"] = list(values["rule_ids"])
        return graph.ids[[position]].tolist()[0], str(graph.labels[position]), values

    def steps(self) -> Mapping[str, list[float]]:
        return score_steps(self.result)

    def rules(self, rule_ids: list[str]) -> list[Facts]:
        return _facts(self.result.rules.loc[rule_ids].reset_index(names="id"))

    def cover(self, subgraph_id: str, rule: Facts) -> Cover:
        result = self.result
        [rows] = members_of(result, [subgraph_id]).values()
        members = result.nodes[["subgraph_id", "rule_ids"]].iloc[rows]
        members = members.assign(score=scores_of(result).iloc[rows].fillna(0))
        others = instances_of(result, rule["id"]).drop(subgraph_id)
        return Cover(
            _facts(result.subgraphs.loc[[subgraph_id]])[0],
            members.rename_axis("id").reset_index(),
            edges_within(result, subgraph_id),
            with_members(result, others.groupby("status").head(SHOWN)),
            {status: int((others["status"] == status).sum()) for status in STATUSES},
        )


def _facts(table: pd.DataFrame) -> list[Facts]:
    return [
        {
            str(name): value
            for name, value in row.items()
            if not (pd.api.types.is_scalar(value) and pd.isna(value))
        }
        for row in table.to_dict("index").values()
    ]
