"""What a write would store, worked out without a database."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.selection import Names
from graphad_neo4j.options import Options
from graphad_neo4j.result import Column, Result
from graphad_neo4j.result_queries import flagged_edges
from graphad_neo4j.store.cypher import property_name
from graphad_neo4j.store.runs import DEFAULT_PREFIX
from graphad_neo4j.subgraphs import members_of
from graphad_neo4j.wording import counted, listed

EDGE_REASON = "edge_reason"
"""The marker of a flagged edge."""
EDGE_SCORE = {"relationship": "score", "node": "transfer_score"}
"""By what stands for the edge. On a node, `score` would pass for the node's own."""


class Writing(Options):
    prefix: str = Field(
        default=DEFAULT_PREFIX,
        description="What the names of stored properties start with.",
    )
    replace: bool = Field(
        default=False,
        description="Replace another projection's results under this prefix, and overwrite "
        "properties of the same name.",
    )
    link: bool = Field(
        default=False, description="Link each case to its members and its rule, for Bloom."
    )
    only_flagged: bool = Field(
        default=False, description="Write only to flagged nodes and their subgraphs."
    )
    store: Names = Field(default=[], description="An on-request column to store as well.")
    rate: float | None = Field(default=None, gt=0, description="The most nodes to write a second.")
    indexes: bool = Field(default=True, description="Create the indexes that the templates use.")

    @field_validator("prefix")
    @classmethod
    def _is_a_plain_name(cls, prefix: str) -> str:
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", prefix):
            raise ValueError(
                f"The prefix {prefix!r} must be a letter, followed by letters, digits or _."
            )
        return prefix

    def stored_columns(self, declared: Iterable[Column]) -> list[str]:
        stored = {column.name: column.stored == "always" for column in declared}
        for wanted in self.store:
            if wanted not in stored:
                raise InputError(f"No column '{wanted}' to store. {suggestion(wanted, stored)}")
        return [name for name, always in stored.items() if always or name in self.store]


@dataclass(frozen=True)
class WritePlan:
    result: Result
    rows: Ints
    """Positions of the nodes to write to."""
    properties: dict[str, str]
    """The stored name of each column."""
    rule_ids: list[str] | None
    edges: pd.DataFrame
    """The flagged relationships."""

    @classmethod
    def of(cls, result: Result, writing: Writing) -> WritePlan:
        nodes, edges = result.nodes, flagged_edges(result)
        columns = writing.stored_columns(result.columns)
        for missing in set(writing.store) - set(nodes.columns):
            raise InputError(f"The result has no column '{missing}'. {suggestion(missing, nodes)}")
        rows = _flagged_rows(result, edges) if writing.only_flagged else np.arange(len(nodes))
        rule_ids = list(result.rules.index) if "rules" in result.tables else None
        if writing.only_flagged and rule_ids is not None:
            rule_ids = sorted(set(nodes["rule_ids"].iloc[rows].explode().dropna()))
        properties = {
            each: property_name(writing.prefix, each) for each in columns if each in nodes
        }
        return cls(result, rows, properties, rule_ids, edges)

    @property
    def markers(self) -> dict[str, str]:
        """The properties that mark a node as written, by column. See `ownership`."""
        return {
            column: stored
            for column, stored in self.properties.items()
            if column.endswith("_score") or column == "subgraph_id"
        } or self.properties

    def __str__(self) -> str:
        values = sum(self.result.nodes[each].iloc[self.rows].count() for each in self.properties)
        counts = {
            "relationship score": len(self.edges),
            "rule": len(self.rule_ids or ()),
            "case": len(self.result.tables.get("cases", ())),
        }
        parts = [
            f"{counted(values, 'property', 'properties')} on {counted(len(self.rows), 'node')}",
            *(counted(count, thing) for thing, count in counts.items() if count),
        ]
        return listed([*parts, "a run record"])


def nothing_flagged() -> InputError:
    return InputError(
        "This method alone flags nothing, so --only-flagged (only_flagged=True) does not apply."
    )


def _flagged_rows(result: Result, edges: pd.DataFrame) -> Ints:
    if "cases" not in result.tables:
        raise nothing_flagged()
    nodes = result.nodes
    named = [result.cases["members"].explode(), edges["source"], edges["target"]]
    kept = np.logical_or.reduce([nodes.index.isin(ids.tolist()) for ids in named])
    if "flagged" in nodes:
        kept |= nodes["flagged"].to_numpy()
    if "flagged" in nodes and "subgraph_id" in nodes:
        subgraphs = nodes["subgraph_id"][nodes["flagged"]].dropna().unique().tolist()
        for members in members_of(result, subgraphs).values():
            kept[members] = True
    return np.flatnonzero(kept)
