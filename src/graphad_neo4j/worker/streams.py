"""A result as pages of rows. Each page is a statement that finds its nodes in the caller's view.

Internal ids suffice, since none is reused while the caller's transaction is open.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.result import Result, ranking_column
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.cypher import camel_case, name
from graphad_neo4j.store.provenance import Provenance

_PAGE_ROWS = 20_000
_NODES = ("node", "source", "target")
_LOOK_UPS = {
    "members": "COLLECT {{ UNWIND {} AS id MATCH (it) WHERE id(it) = id RETURN it }}",
    "relationships": "COLLECT {{ UNWIND {} AS id MATCH ()-[it]->() WHERE id(it) = id RETURN it }}",
    "relationship": "COLLECT {{ MATCH ()-[it]->() WHERE id(it) = {} RETURN it }}[0]",
}


def stream(
    result: Result, stored: list[str], yielded: list[str], send: Callable[[str, Any], None]
) -> None:
    """Send the rows, oddest first. What the procedure has no column for goes into `more`."""
    table = _table(result, stored, yielded)
    if ranking := ranking_column(table.columns):
        table = table.sort_values(ranking, ascending=False, kind="stable")
    pages = _Pages(result, table, yielded)
    in_batches(
        "Sending rows",
        len(table),
        lambda batch: send(pages.statement, pages.parameters(table.iloc[batch])),
        largest=_PAGE_ROWS,
    )


def _table(result: Result, stored: list[str], yielded: list[str]) -> pd.DataFrame:
    """With the user's ids in the columns that become nodes."""
    if "node" in yielded:
        nodes = result.nodes[[each for each in stored if each in result.nodes]]
        return nodes.assign(node=nodes.index).reset_index(drop=True)
    table = result.tables[result.method]
    return table.assign(relationship=table.index) if "relationship" in yielded else table


class _Pages:
    def __init__(self, result: Result, table: pd.DataFrame, yielded: list[str]) -> None:
        assert result.graph.origin is not None
        self.ids = result.graph.ids
        self.neo4j_ids = result.graph.origin.nodes["neo4j_id"].to_numpy()
        self.columns = list(table.columns)
        if Provenance.model_validate(result.graph.origin.record).carrier != "relationship":
            edges = ("relationship", "relationships")
            self.columns = [each for each in self.columns if each not in edges]

        clauses, values = ["UNWIND range(0, $size - 1) AS i"], {}
        for at, column in enumerate(self.columns):
            value = f"$c{at}[i]"
            if column in _NODES:
                # Without the barrier, the planner may pair all nodes before it seeks.
                clauses.append(f"MATCH ({column}) WHERE id({column}) = {value} WITH * SKIP 0")
                value = column
            values[camel_case(column)] = _LOOK_UPS.get(column, "{}").format(value)
        more = ", ".join(f"{name(k)}: {value}" for k, value in values.items() if k not in yielded)
        own = [f"{value} AS {name(key)}" for key, value in values.items() if key in yielded]
        self.statement = f"{' '.join(clauses)} RETURN {', '.join(own)}, {{{more}}} AS more"

    def parameters(self, rows: pd.DataFrame) -> dict[str, Any]:
        columns = {f"c{at}": self._sent(rows[each]) for at, each in enumerate(self.columns)}
        return {"size": len(rows), **columns}

    def _sent(self, column: pd.Series[Any]) -> Any:
        if column.name in _NODES:
            return self._internal(column)
        return [*map(self._internal, column)] if column.name == "members" else _values(column)

    def _internal(self, user_ids: Any) -> Ints:
        return np.asarray(self.neo4j_ids[self.ids.get_indexer(user_ids)])


def _values(column: pd.Series[Any]) -> list[Any]:
    """Neo4j sorts NaN above every score, so what is missing is null. Times are in UTC."""
    if pd.api.types.is_datetime64_dtype(column):
        column = column.dt.tz_localize("UTC")
    values = column.to_numpy(object, copy=True)
    values[column.isna().to_numpy()] = None
    return list(values.tolist())
