"""What a method returns: tables keyed by the user's ids."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from graphad_neo4j.graph import Graph


@dataclass(frozen=True)
class Column:
    """One column of `Result.nodes`. Names that end in `*` stand for a family of columns."""

    name: str
    description: str
    stored: Literal["always", "on request"] = "always"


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
