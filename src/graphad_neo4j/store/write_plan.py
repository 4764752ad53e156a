"""What a write would store, worked out without a database."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.selection import Names
from graphad_neo4j.options import Options
from graphad_neo4j.result import Column, Result
from graphad_neo4j.store.cypher import property_name
from graphad_neo4j.store.runs import DEFAULT_PREFIX
from graphad_neo4j.wording import counted, listed


class Writing(Options):
    prefix: str = Field(
        default=DEFAULT_PREFIX,
        pattern=r"^[A-Za-z][A-Za-z0-9_]*$",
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

    def stored_columns(self, declared: Iterable[Column]) -> list[str]:
        declared = list(declared)
        names = [column.name for column in declared]
        for wanted in self.store:
            if wanted not in names:
                raise InputError(f"No column '{wanted}' to store. {suggestion(wanted, names)}")
        always = [column.name for column in declared if column.stored == "always"]
        if self.only_flagged and "flagged" not in always:
            raise InputError("A single method flags nothing, so 'only_flagged' does not apply.")
        return list(dict.fromkeys([*always, *self.store]))


@dataclass(frozen=True)
class WritePlan:
    result: Result
    rows: Ints
    """Positions of the nodes to write to."""
    properties: dict[str, str]
    """The stored name of each column."""
    rule_ids: list[str] | None

    @classmethod
    def of(cls, result: Result, writing: Writing) -> WritePlan:
        nodes = result.nodes
        columns = writing.stored_columns(result.columns)
        for missing in set(writing.store) - set(nodes.columns):
            raise InputError(f"The result has no column '{missing}'. {suggestion(missing, nodes)}")
        rows = np.arange(len(nodes))
        rule_ids = list(result.rules.index) if "rules" in result.tables else None
        if writing.only_flagged:
            members = result.cases["members"].explode()
            rows = np.flatnonzero(nodes["flagged"] | nodes.index.isin(members))
            if rule_ids is not None:
                rule_ids = sorted(set(nodes["rule_ids"].iloc[rows].explode().dropna()))
        properties = {
            each: property_name(writing.prefix, each) for each in columns if each in nodes
        }
        return cls(result, rows, properties, rule_ids)

    def __str__(self) -> str:
        values = sum(self.result.nodes[each].iloc[self.rows].count() for each in self.properties)
        parts = [
            f"{counted(values, 'property', 'properties')} on {counted(len(self.rows), 'node')}"
        ]
        if self.rule_ids:
            parts.append(counted(len(self.rule_ids), "rule"))
        if "cases" in self.result.tables:
            parts.append(counted(len(self.result.cases), "case"))
        return listed([*parts, "a run record"])
