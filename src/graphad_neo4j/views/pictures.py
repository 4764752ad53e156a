"""What is drawn of a subgraph, and of a rule."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations, product

from graphad_neo4j.grammar.shape import Edge, Shape
from graphad_neo4j.views.drawing import Arrow, Dot, Drawing, drawn, shortened
from graphad_neo4j.views.overview import Node
from graphad_neo4j.views.source import Link
from graphad_neo4j.wording import amount, counted, listed

_MOST_DOTS, _MOST_ARROWS, _MOST_CAPTIONED = 30, 120, 20
_COLOURS = 6
_THUMBNAIL, _RULE = 0.36, 0.5


@dataclass(frozen=True)
class Painter:
    """Draws all pictures of one page alike."""

    labels: Sequence[str]
    """The most frequent first, which decides their colours."""
    nodes: Mapping[str, Node]
    directed: bool

    def colour(self, label: str) -> str:
        return f"hue{self.labels.index(label) % _COLOURS}" if label in self.labels else "unknown"

    def node(self, node_id: str) -> Node:
        return self.nodes.get(node_id) or Node(id=node_id)

    def subgraph(
        self, members: Sequence[str], links: Sequence[Link], lead: str = "", *,
        star: bool = False, small: bool = False,
    ) -> Drawing:  # fmt: skip
        """A `star` has the lead as its centre."""
        shown = shown_nodes(members, links, lead, star)
        bundles: dict[tuple[str, str], list[Link]] = defaultdict(list)
        for link in links:
            if link.source in shown and link.target in shown:
                ends = link.source, link.target
                bundles[ends if self.directed else min(ends, ends[::-1])].append(link)
        # Nodes go rather than arrows, so that no node seems less linked than it is.
        while len(bundles) > _MOST_ARROWS:
            dropped = shown.pop()
            bundles = {ends: each for ends, each in bundles.items() if dropped not in ends}
        crowded = len(bundles) > min(_MOST_CAPTIONED, 1.8 * len(shown))
        arrows = [
            Arrow(*ends) if small else self._arrow(ends, bundles[ends], crowded)
            for ends in sorted(bundles)
        ]
        for arrow in arrows:
            arrow.look += " faint" * (star and lead not in (arrow.source, arrow.target))
        dots = [self._dot(self.node(each), lead, small) for each in shown]
        scale, centre = _THUMBNAIL if small else 1, lead if star else None
        return drawn(dots, arrows, directed=self.directed, scale=scale, centre=centre)

    def rule(self, shape_text: str, *, small: bool = False) -> Drawing:
        """The right side, with a few copies of whatever may repeat."""
        shape = Shape.from_text(shape_text)
        closed = any(
            edge.source == edge.target and edge.joins not in ("next", "previous")
            for edge in shape.edges
        )
        repeats = 5 if closed and len(shape.vertices) == 1 else 3
        copies = [range(1 if each.copies == "one" else repeats) for each in shape.vertices]
        dots = [
            Dot(
                f"{slot}.{copy}",
                tip="A subgraph" if vertex.part else vertex.label,
                look=("part" if vertex.part else self.colour(vertex.label))
                + " copy" * (vertex.copies != "one"),
            )
            for slot, vertex in enumerate(shape.vertices)
            for copy in copies[slot]
        ]
        arrows: dict[tuple[str, str], Arrow] = {}
        several_types = len({edge.type for edge in shape.edges}) > 1 and not small
        for edge in shape.edges:
            joined = _joined(shape, edge, copies[edge.source], copies[edge.target])
            for at, (one, other) in enumerate(joined):
                ends = f"{edge.source}.{one}", f"{edge.target}.{other}"
                arrow = arrows.setdefault(ends, Arrow(*ends, look="maybe" * (edge.joins == "most")))
                arrow.tip = f"{arrow.tip} {edge.type}".strip()
                arrow.type = shortened(arrow.tip, 12) if several_types and at == 0 else arrow.type
        directed = shape.directed and all(edge.joins != "most" for edge in shape.edges)
        scale = _THUMBNAIL if small else _RULE
        return drawn(dots, list(arrows.values()), directed=directed, scale=scale)

    def _dot(self, node: Node, lead: str, small: bool) -> Dot:
        look = self.colour(node.label) + " flagged" * node.flagged + " lead" * (node.id == lead)
        if small:
            return Dot(node.id, tip=node.id, look=look)
        score = "" if node.score is None else f", score {node.score:.2f}"
        tip = f"{node.label} {node.id}{score}{', flagged' * node.flagged}".strip()
        return Dot(node.id, node.id, tip, look)

    def _arrow(self, ends: tuple[str, str], links: list[Link], crowded: bool) -> Arrow:
        types = sorted({each.type for each in links} - {""})
        total = amount(_total(links)) if any(each.weight is not None for each in links) else ""
        many = f"({len(links):,})" if len(links) > 1 else ""
        what = counted(len(links), f"{listed(types, 'or')} relationship".strip())
        tip = f"{ends[0]} {'→' if self.directed else '–'} {ends[1]}: {what}"
        tip += f", {total}{' in all' * (len(links) > 1)}" * bool(total)
        caption = f"{total} {many}".strip()
        return Arrow(*ends, shortened("|".join(types), 16), caption, tip, "crowded" * crowded)


def shown_nodes(members: Sequence[str], links: Sequence[Link], lead: str, star: bool) -> list[str]:
    """As many as can be drawn: the lead, then by number of links, then by their weight.

    A star's most linked nodes would draw as a clique, so its spokes go by the heaviest link with
    the centre, and then by the fewest other links.
    """
    degree: Counter[str] = Counter(dict.fromkeys(members, 0))
    weight: dict[str, float] = defaultdict(float)
    spokes: dict[str, float] = defaultdict(float)
    for link in links:
        for end, other in permutations((link.source, link.target)):
            degree[end] += 1
            weight[end] += link.weight or 0
            if other == lead:
                spokes[end] += link.weight or 0

    def rank(node: str) -> tuple[float, ...]:
        if star:
            return node != lead, node not in spokes, -spokes.get(node, 0), degree[node]
        return node != lead, -degree[node], -weight[node]

    return sorted(degree, key=rank)[:_MOST_DOTS]


def _total(links: list[Link]) -> float:
    return sum(each.weight or 0 for each in links)


def _joined(shape: Shape, edge: Edge, sources: range, targets: range) -> list[tuple[int, int]]:
    """Which copies of its source an edge links with which copies of its target."""
    if step := {"same": [0], "next": [1], "previous": [-1]}.get(edge.joins):
        return [(each, each + step[0]) for each in sources if each + step[0] in targets]

    def named(slot: int, copies: range, which: str) -> range:
        in_segment = shape.vertices[slot].copies == "segment"
        return (
            {"first": copies[:1], "last": copies[-1:]}.get(which, copies) if in_segment else copies
        )

    pairs = product(
        named(edge.source, sources, edge.joins.partition("-")[0]),
        named(edge.target, targets, edge.joins.rpartition("-")[2]),
    )
    if edge.source != edge.target or "-" in edge.joins:
        return list(pairs)
    one_way = edge.joins == "most" or not shape.directed
    return [(one, other) for one, other in pairs if one < other or (one > other and not one_way)]
