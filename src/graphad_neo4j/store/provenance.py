"""What was read, kept with every result: enough to find its nodes and edges again."""

from typing import Any

from pydantic import BaseModel

from graphad_neo4j.store.cypher import any_of, where
from graphad_neo4j.store.identity import Naming
from graphad_neo4j.store.layouts import layout_of, time_conditions
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.user_query import UserQuery

_LONGEST_ROUTE = 6


class Provenance(BaseModel):
    database: str | None
    projection: Projection
    naming: Naming
    types: list[str]
    """The relationship types that were read."""
    dated: bool
    query: UserQuery | None

    @property
    def labels(self) -> list[str]:
        return [kind.label for kind in self.naming.kinds]

    @property
    def parameters(self) -> dict[str, Any]:
        return self.projection.parameters

    def edges_within(self, subgraph_property: str) -> str:
        """Cypher for the edges inside each of the `subgraphs`, with the real paths behind them."""
        inside = [f"{end}.{subgraph_property} STARTS WITH subgraph" for end in ("source", "target")]
        ends = "target AS source, source AS target"
        if self.projection.direction != "reverse":
            ends = "source, target"
        if self.query is not None:
            return (
                f"{self.query.rows()}\n"
                f"WITH * {where(*time_conditions(self.projection, 'time', self.dated))}\n"
                f"UNWIND [subgraph IN subgraphs {where(*inside)}] AS subgraph\n"
                f"RETURN subgraph, {ends}, type, weight, time, {_route(self.query)} AS paths"
            )
        layout = layout_of(self.projection, self.types, self.dated)
        return (
            "UNWIND subgraphs AS subgraph\n"
            f"MATCH (source{any_of(self.labels)}) WHERE {inside[0]}\n"
            # Without this barrier the planner may pair all members before it expands.
            "WITH subgraph, source SKIP 0\n"
            f"{layout.match(inside[1], path='path = ')}\n"
            f"RETURN subgraph, {ends}, {layout.type_name()} AS type, "
            f"{layout.weight or 'null'} AS weight, {layout.time or 'null'} AS time, [path] AS paths"
        )


def _route(query: UserQuery) -> str:
    if query.via_is_relationship:
        return "COLLECT { MATCH path = ()-[link]->() WHERE link = via RETURN path }"

    def shortest(start: str, end: str) -> str:
        return (
            f"COLLECT {{ UNWIND [x IN [1] WHERE {start} <> {end}] AS once MATCH path = "
            f"allShortestPaths(({start})-[{any_of(query.types_named)}*..{_LONGEST_ROUTE}]-({end})) "
            "RETURN path LIMIT 25 }"
        )

    if query.via == "null":
        return shortest("source", "target")
    return f"{shortest('source', 'via')} + {shortest('via', 'target')}"
