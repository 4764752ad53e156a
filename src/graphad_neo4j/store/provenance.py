"""What was read, kept with every result: enough to find its nodes and edges again.

The methods that return Cypher give the bodies of subqueries. Each returns the edges as the graph
had them (`source`, `target`, `type`, `weight`, `time`), with `via` and the real `paths`.
"""

from typing import Any, Literal

from pydantic import BaseModel, computed_field

from graphad_neo4j.store.cypher import any_of, where
from graphad_neo4j.store.identity import Naming
from graphad_neo4j.store.layouts import layout_of, time_conditions
from graphad_neo4j.store.link_patterns import link_patterns
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.tracing import MOST_ROUTES, ROW
from graphad_neo4j.store.user_query import UserQuery
from graphad_neo4j.store.values import moment_of

_LONGEST_ROUTE = 6
# A case's evidence has ten decimals.
_DIFFERS = "coalesce(abs({0} - {1}) > 1e-9 + 1e-15 * abs({1}), false)"


class Provenance(BaseModel):
    database: str | None
    projection: Projection
    naming: Naming
    types: list[str]
    """The relationship types that were read."""
    dated: bool
    query: UserQuery | None
    tracer: str | None = None
    """Set by a write, where the query's own patterns give the paths. See `tracing`."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def links(self) -> dict[str, list[str]] | None:
        """How each type of edge is written in a pattern, for monitors."""
        return link_patterns(self.projection, self.types)

    @property
    def labels(self) -> list[str]:
        return [kind.label for kind in self.naming.kinds]

    @property
    def parameters(self) -> dict[str, Any]:
        return self.projection.parameters

    @property
    def preamble(self) -> str:
        return self.query.preamble if self.query else ""

    @property
    def carrier(self) -> Literal["relationship", "node"] | None:
        """What stands for an edge in the database, if any one thing does."""
        if self.query is not None:
            if self.query.via == "null":
                return None
            return "relationship" if self.query.via_is_relationship else "node"
        if self.projection.shared:
            return None
        return "node" if self.projection.transfer else "relationship"

    def nodes_named(self) -> str:
        """The `node` for each `id` in `ids`."""
        return f"UNWIND ids AS id\n{self.naming.find('id')}\nRETURN id, node"

    def edges_within(self, subgraph_property: str) -> str:
        """The edges inside each `subgraph` of `subgraphs`."""
        inside = [f"{end}.{subgraph_property} STARTS WITH subgraph" for end in ("source", "target")]
        if self.query is not None:
            found = f"{self._rows()}\nUNWIND [subgraph IN subgraphs {where(*inside)}] AS subgraph"
        else:
            found = (
                "UNWIND subgraphs AS subgraph\n"
                f"MATCH (source{any_of(self.labels)}) WHERE {inside[0]}\n"
                # Without this barrier the planner may pair all members before it expands.
                f"WITH subgraph, source SKIP 0\n{self._matched(['subgraph'], inside[1])}"
            )
        return f"{found}\n{self._returned('subgraph')}"

    def edges_like(self) -> str:
        """For each `edge` of `edges`, those with its ends, type, weight and time."""
        start, end = (f"edge.{each}" for each in self._ends())
        if self.query is not None:
            found = (
                "WITH *, [edge IN edges | edge.source] + [edge IN edges | edge.target] AS ends\n"
                f"{self._rows('source IN ends', 'target IN ends')}\n"
                f"UNWIND [edge IN edges WHERE {start} = source AND {end} = target] AS edge"
            )
        else:
            found = (
                f"UNWIND edges AS edge\nWITH edge, {start} AS source, {end} AS target SKIP 0\n"
                f"{self._matched(['edge'])}"
            )
        times = ["toFloatOrNull(time)", "edge.time"]
        if self.dated:
            times = [f"({moment_of('time')}).epochMillis", "edge.time.epochMillis"]
        differs = f"{_DIFFERS.format('weight', 'edge.weight')} OR {_DIFFERS.format(*times)}"
        return (
            f"{found}\nWITH * WHERE type = edge.type AND NOT ({differs})\n{self._returned('edge')}"
        )

    def edges_where(self, condition: str, types: list[str]) -> str:
        """The edges whose `via` meets a condition. Only relationships of these `types` can."""
        if self.query is not None:
            return f"{self._rows(condition)}\n{self._returned()}"
        fewer = [each for each in self.types if each in types] or self.types
        narrowed = self.model_copy(update={"types": fewer})
        return f"{narrowed._matched([], condition)}\n{self._returned()}"

    def _ends(self) -> tuple[str, str]:
        reverse = self.projection.direction == "reverse"
        return ("target", "source") if reverse else ("source", "target")

    def _rows(self, *conditions: str) -> str:
        assert self.query is not None
        in_range = time_conditions(self.projection, "time", self.dated)
        return (
            f"{self.query.rows()}\nWITH * {where(*conditions, *in_range)}\n"
            f"WITH *, {self._amount('weight')} AS weight, "
            f"{{source: source, target: target, via: via, weight: weight, time: time}} AS {ROW}"
        )

    def _matched(self, kept: list[str], *conditions: str) -> str:
        layout = layout_of(self.projection, self.types, self.dated)
        weight = self._amount(layout.weight) if layout.weight else "null"
        if self.projection.transfer and layout.weight:
            middle = layout.pattern.removeprefix("(source)").removesuffix("(target)")
            weight += f" / COUNT {{ (){middle}() }}"
        bound = ", ".join([*kept, "source", "via", "target"])
        paths = "collect(path)" if self.projection.shared else "[path]"
        return (
            f"{layout.match(*conditions, path='path = ')}\n"
            f"WITH {bound}, {paths} AS paths\n"
            f"WITH *, {layout.type_name()} AS type, {weight} AS weight, "
            f"{layout.time or 'null'} AS time"
        )

    def _amount(self, stored: str) -> str:
        amount = f"abs(toFloatOrNull({stored}))"
        if self.projection.parse_weight and self.projection.decimal != ".":
            # Only the whole column can tell whether "1.250" is above a thousand.
            amount = f"CASE WHEN {stored} =~ '.*[.][0-9]{{3}}' THEN null ELSE {amount} END"
        if (missing := self.projection.missing_weight) is not None:
            amount = f"CASE WHEN {stored} IS NULL THEN toFloat('{missing}') ELSE {amount} END"
        return amount

    def _returned(self, *kept: str) -> str:
        start, end = self._ends()
        columns = [
            *kept,
            f"{start} AS source",
            f"{end} AS target",
            "via, type, weight, time, paths",
        ]
        traced = self.tracer or (f"WITH *, {_route(self.query)} AS paths" if self.query else "")
        return f"{traced}\nRETURN {', '.join(columns)}"


def _route(query: UserQuery) -> str:
    if query.via_is_relationship:
        return "COLLECT { MATCH path = ()-[via]->() RETURN path }"

    def shortest(start: str, end: str) -> str:
        return (
            f"COLLECT {{ UNWIND [x IN [1] WHERE {start} <> {end}] AS once MATCH path = "
            f"allShortestPaths(({start})-[{any_of(query.types_named)}*..{_LONGEST_ROUTE}]-({end})) "
            f"RETURN path LIMIT {MOST_ROUTES} }}"
        )

    if query.via == "null":
        return shortest("source", "target")
    return f"{shortest('source', 'via')} + {shortest('via', 'target')}"
