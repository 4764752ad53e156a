"""A rule as a Cypher query that finds its matches, with no help from stored results."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

from graphad_neo4j.cypher_names import any_of
from graphad_neo4j.grammar.patterns import Pattern, search_order
from graphad_neo4j.graph import Graph


class Monitors:
    """Writes monitors for the layout that a graph was read in."""

    def __init__(self, graph: Graph) -> None:
        arrow = "->" if graph.directed else "-"
        plain = {kind: [f"-[{any_of([kind])}]{arrow}"] for kind in graph.types.categories}
        self._links: dict[str, list[str]] | None = (
            graph.origin.record.get("links") if graph.origin else plain
        )
        self._direction = graph.selection.direction

    def query(self, patterns: Sequence[Pattern]) -> str | None:
        """None where the edges are the rows of a query, which no pattern can follow."""
        if not self._links:
            return None
        self._variables = (f"via{number}" for number in count(1))
        return "\nUNION\n".join(map(self._one, patterns))

    def _one(self, pattern: Pattern) -> str:
        order = search_order(pattern)
        names = {node: f"n{place}" for place, node in enumerate(order, 1)}
        keys = [node for node in order if node in pattern.keys]
        returned = _list(names[node] for node in keys)
        # The search order reaches the key nodes early. Beyond them, one proof is enough.
        leading = order[: order.index(keys[-1]) + 1]
        lines, exact = self._matched(pattern, names, leading, []), self._exact(pattern, names)
        if len(keys) < len(order):
            proof = [*self._matched(pattern, names, order, keys), *exact, "RETURN 1"]
            exact = [
                f"WITH DISTINCT {returned[1:-1]}",
                "WITH * WHERE EXISTS {",
                *_indented(proof),
                "}",
            ]
        ordered = f"COLLECT {{ UNWIND {returned} AS node RETURN node ORDER BY node }}"
        return "\n".join([*lines, *exact, f"RETURN DISTINCT {ordered} AS nodes"])

    def _matched(
        self, pattern: Pattern, names: dict[int, str], nodes: Sequence[int], bound: Sequence[int]
    ) -> list[str]:
        """A subquery per node, so that parallel relationships do not multiply the rows."""
        lines, placed = [], list(bound)
        for node in (each for each in nodes if each not in bound):
            spelled = {
                **names,
                node: ("it" if placed else names[node]) + any_of([pattern.labels[node]]),
            }
            # A clause per link, since one relationship may serve two edges of a projection.
            clauses = " ".join(
                f"MATCH {self._link(spelled[source], spelled[target], kind)}"
                for source, target, kind in sorted(pattern.arcs)
                if node in (source, target) and (source in placed or target in placed)
                if self._direction != "undirected" or target == node
            )
            if alike := [names[n] for n in placed if pattern.labels[n] == pattern.labels[node]]:
                clauses += f" WHERE NOT it IN {_list(alike)}"
            step = f"UNWIND COLLECT {{ {clauses} RETURN DISTINCT it }} AS {names[node]}"
            lines.append(step if placed else f"MATCH ({spelled[node]})")
            placed.append(node)
        return lines

    def _exact(self, pattern: Pattern, names: dict[int, str]) -> list[str]:
        """The nodes have the pattern's links, so they have no others if the number is right."""
        assert self._links is not None
        nodes = _list(names.values())
        linked = _list(f"EXISTS {{ {self._link('a', 'b', kind)} }}" for kind in self._links)
        return [
            "WITH * WHERE COUNT {",
            f"  UNWIND {nodes} AS a UNWIND {nodes} AS b",
            f"  UNWIND {linked} AS linked",
            "  WITH * WHERE linked AND a <> b RETURN 1",
            f"}} = {len(pattern.arcs)}",
        ] * bool(pattern.arcs)

    def _link(self, source: str, target: str, kind: str) -> str:
        assert self._links is not None
        if self._direction == "reverse":
            source, target = target, source
        return f"({source}){next(self._variables).join(self._links[kind])}({target})"


def _list(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
