"""What a method returns: tables keyed by the user's ids."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph import Graph

if TYPE_CHECKING:
    from graphad_neo4j.explanation import Explanation


@dataclass(frozen=True)
class Column:
    """One column of `Result.nodes`."""

    name: str
    description: str
    stored: Literal["always", "on request"] = "always"


@dataclass(frozen=True, eq=False)
class Suspect:
    """A relationship, group, flow or moment that might become a case."""

    members: Ints
    """Positions of its nodes, the most telling first."""
    relationships: Ints
    """Rows of the relationships that are its evidence."""
    rarity: float
    """−log10 of the number of equally odd ones that chance would put in this graph."""
    pattern: str
    """A short fixed name for the kind of oddity, such as `round_trip`."""
    reason: str
    """One plain sentence, in the user's terms and units."""
    details: dict[str, Any] = field(default_factory=dict)
    """Further columns of its row in the method's table."""


def ranking_column(columns: Iterable[str]) -> str | None:
    """The combined score, or else a single method's."""
    ranking = (each for each in columns if each.endswith("score") or each == "probability")
    return min(ranking, key=len, default=None)


@dataclass(repr=False, eq=False)
class Result:
    """Higher always means odder. Other tables are attributes too, such as `result.rules`."""

    graph: Graph
    nodes: pd.DataFrame
    """One row per node, indexed and ordered like `graph.ids`."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the run decided by itself, or left out, in sentences."""
    method: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    columns: tuple[Column, ...] = ()
    seconds: dict[str, float] = field(default_factory=dict)
    suspects: list[Suspect] = field(default_factory=list)
    """A finder's findings by position, oddest first. They are saved as its table."""

    def top(self, limit: int = 10) -> pd.DataFrame:
        """The nodes with the highest scores. Of a single method, with its own columns."""
        from graphad_neo4j.subgraphs import top_nodes

        table = top_nodes(self, limit)
        if "score" in self.nodes:
            return table
        own = [each.name for each in self.columns if each.stored == "always"]
        own = [name for name in own if name != ranking_column(own)]
        return table[["id", "score"]].join(self.nodes[own], on="id")

    def explain(self, node_id: Hashable, up: int = 0) -> Explanation:
        """Why a node scores as it does, the rule that covers it, and where else that occurs.

        `up` zooms out by so many rules.
        """
        from graphad_neo4j.explanation import explain

        return explain(self, node_id, up)

    def matches(
        self, rule_id: str, graph: Graph | None = None, limit: int = 10_000
    ) -> pd.DataFrame:
        """Where a rule's shape occurs in this graph, or in another: a row of `members` each."""
        from graphad_neo4j.subgraphs import matches_of

        return matches_of(self, rule_id, graph or self.graph, limit)

    def report(self, path: str | Path) -> None:
        """Write the findings as one HTML file that works offline."""
        from graphad_neo4j.views.report import write_report

        write_report(self, Path(path))

    def _repr_html_(self) -> str:
        from graphad_neo4j.views.notebook import result_html

        return result_html(self)

    def save(self, folder: str | Path, tables_as: Literal["csv", "tsv"] | None = None) -> None:
        """Write the tables to a folder as Parquet, and also as `tables_as`."""
        from graphad_neo4j.result_folder import save_result

        save_result(self, Path(folder), tables_as)

    @staticmethod
    def load(folder: str | Path) -> Result:
        """Read a folder that `save` or `graphad run --output` wrote."""
        from graphad_neo4j.result_folder import load_result

        return load_result(Path(folder))

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: dict[str, pd.DataFrame] = self.__dict__.get("tables", {})
        if name not in tables:
            raise AttributeError(
                f"This result has no table '{name}'. It has: {', '.join(['nodes', *tables])}."
            )
        return tables[name]

    def __repr__(self) -> str:
        sizes = {"nodes": self.nodes, **self.tables}
        listed = ", ".join(f"{name}: {len(table):,}" for name, table in sizes.items())
        return f"<Result of {self.method}; {listed}>"
