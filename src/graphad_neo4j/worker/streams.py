"""A result as pages of rows. Each page is a statement that finds its nodes in the caller's view.

An internal id may have passed to another node meanwhile, so each is checked against the user's id.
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


def stream(
    result: Result, stored: list[str], yielded: list[str], send: Callable[[str, Any], None]
) -> None:
    """Send the rows, oddest first. What the procedure has no column for goes into `more`."""
    table = _table(result, stored, yielded)
    if ranking := ranking_column(table.columns) or next(iter({"probability"} & {*table}), None):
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
        provenance = Provenance.model_validate(result.graph.origin.record)
        self.naming = provenance.naming
        self.nodes = [each for each in ("node", "source", "target") if each in table]
        edges = [each for each in ("relationship", "relationships") if each in table]
        self.edges = edges if provenance.carrier == "relationship" else []
        self.plain = [each for each in table if each not in (*self.nodes, "members", *edges)]

        values = {camel_case(each): f"$c{at}[i]" for at, each in enumerate(self.plain)}
        clauses = ["UNWIND range(0, $size - 1) AS i"]
        for each in self.nodes:
            clauses.append(f"{self._match(each, f'${each}[i]', f'${each}_ids[i]')} WITH * SKIP 0")
            values[each] = each
        if "members" in table:
            member = self._match("it", "$members[i][j]", "$members_ids[i][j]")
            values["members"] = (
                f"COLLECT {{ UNWIND range(0, size($members[i]) - 1) AS j {member} RETURN it }}"
            )
        if "relationship" in self.edges:
            values["relationship"] = (
                "COLLECT { MATCH ()-[it]->() WHERE id(it) = $relationship[i] "
                "AND startNode(it) IN [source, target] AND endNode(it) IN [source, target] "
                "RETURN it }[0]"
            )
        if "relationships" in self.edges:
            values["relationships"] = (
                "COLLECT { MATCH ()-[it]->() WHERE id(it) IN $relationships[i] RETURN it }"
            )
        more = ", ".join(f"{name(k)}: {value}" for k, value in values.items() if k not in yielded)
        own = [f"{value} AS {name(key)}" for key, value in values.items() if key in yielded]
        self.statement = f"{' '.join(clauses)} RETURN {', '.join(own)}, {{{more}}} AS more"

    def parameters(self, rows: pd.DataFrame) -> dict[str, Any]:
        parameters: dict[str, Any] = {"size": len(rows)}
        parameters |= {f"c{at}": _values(rows[each]) for at, each in enumerate(self.plain)}
        parameters |= {each: rows[each].tolist() for each in self.edges}
        for each in self.nodes:
            parameters[each] = self._internal(rows[each])
            parameters[f"{each}_ids"] = rows[each].tolist()
        if "members" in rows:
            parameters["members"] = [self._internal(each) for each in rows["members"]]
            parameters["members_ids"] = rows["members"].tolist()
        return parameters

    def _match(self, node: str, internal: str, user_id: str) -> str:
        same = f"{self.naming.id_of(node)} = {user_id}"
        return f"MATCH ({node}) WHERE id({node}) = {internal} AND {same}"

    def _internal(self, user_ids: Any) -> Ints:
        return np.asarray(self.neo4j_ids[self.ids.get_indexer(user_ids)])


def _values(column: pd.Series[Any]) -> list[Any]:
    """Neo4j sorts NaN above every score, so what is missing is null. Times are in UTC."""
    if pd.api.types.is_datetime64_dtype(column):
        column = column.dt.tz_localize("UTC")
    return list(np.where(column.notna(), column.to_numpy(object), None).tolist())
