"""A rule's right side, its canonical form and its id.

Rule ids are stored in users' databases. Anything here that changes an id needs a new FORMAT.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, NamedTuple, TypeAlias

from graphad_neo4j.errors import InputError

FORMAT = 1
FEWEST_COPIES = 3

Copies: TypeAlias = Literal["one", "many", "segment"]
Joins: TypeAlias = Literal[
    "all", "most", "same", "next", "previous", "first", "last", "last-first", "first-last"
]

_FROM_TARGET: dict[Joins, Joins] = {
    "next": "previous",
    "previous": "next",
    "last-first": "first-last",
    "first-last": "last-first",
}
_FROM_OTHER_END: dict[Joins, Joins] = {**_FROM_TARGET, "first": "last", "last": "first"}


class Vertex(NamedTuple):
    label: str
    copies: Copies = "one"
    """`many` interchangeable copies, or one in each copy of the rule's repeated `segment`."""
    part: bool = False
    """Whether this is a nonterminal, which stands for a whole subgraph."""


class Edge(NamedTuple):
    source: int
    target: int
    type: str
    joins: Joins = "all"
    """Which copies of the source are linked to which copies of the target."""


@dataclass(frozen=True)
class Shape:
    """A small labelled graph, in which a vertex may stand for a number of copies."""

    vertices: tuple[Vertex, ...]
    edges: tuple[Edge, ...]
    directed: bool = True

    @cached_property
    def text(self) -> str:
        """As JSON, in ASCII and without spaces."""
        document = {
            "format": FORMAT,
            "directed": self.directed,
            "vertices": [
                {"part" if part else "label": label, "copies": copies}
                for label, copies, part in self.vertices
            ],
            "edges": [edge._asdict() for edge in self.edges],
        }
        return json.dumps(document, separators=(",", ":"))

    @cached_property
    def neighbors(self) -> list[set[int]]:
        """Per vertex, the other vertices that it is linked with, either way."""
        near: list[set[int]] = [set() for _ in self.vertices]
        for source, target, _, _ in self.edges:
            if source != target:
                near[source].add(target)
                near[target].add(source)
        return near

    @classmethod
    def from_text(cls, text: str) -> Shape:
        document = json.loads(text)
        if document["format"] > FORMAT:
            raise InputError("This rule was made by a newer graphad. Upgrade graphad to read it.")
        vertices = tuple(
            Vertex(vertex.get("label", vertex.get("part")), vertex["copies"], "part" in vertex)
            for vertex in document["vertices"]
        )
        edges = tuple(Edge(**edge) for edge in document["edges"])
        return cls(vertices, edges, document["directed"])

    @property
    def rule_id(self) -> str:
        """The id of a shape that is in canonical form."""
        return f"r{FORMAT}-{sha256(self.text.encode()).hexdigest()[:16]}"


class Canonical(NamedTuple):
    shape: Shape
    slots: list[int]
    """Where each of the given vertices stands in `shape`."""
    backwards: bool
    """Whether `shape` counts the segment's copies from the other end."""


def canonical(vertices: Sequence[Vertex], edges: Iterable[Edge], directed: bool) -> Canonical:
    """The one form that all isomorphic shapes share: the least that refinement leads to."""
    readings = [list(set(edges))]
    if any(vertex.copies == "segment" for vertex in vertices):
        readings.append([Edge(*e[:3], _FROM_OTHER_END.get(e.joins, e.joins)) for e in readings[0]])
    least, backwards, slots = min(
        (_renumbered(reading, order, directed), backwards, order)
        for backwards, reading in enumerate(readings)
        for order in _orders(
            _ranks(vertices), _renumbered(reading, range(len(vertices)), directed), directed
        )
    )
    return Canonical(Shape(tuple(sorted(vertices)), least, directed), slots, bool(backwards))


def _orders(colors: list[int], edges: tuple[Edge, ...], directed: bool) -> Iterator[list[int]]:
    """Numberings of the vertices: refine the colours, then try each way to break the first tie."""
    colors = _refined(colors, edges, directed)
    if len(set(colors)) == len(colors):
        yield colors
        return
    tie = min(color for color in colors if colors.count(color) > 1)
    tried: list[int] = []
    for chosen in (vertex for vertex, color in enumerate(colors) if color == tie):
        if not any(
            _interchangeable(chosen, other, len(colors), edges, directed) for other in tried
        ):
            tried.append(chosen)
            split = _ranks([(color, vertex != chosen) for vertex, color in enumerate(colors)])
            yield from _orders(split, edges, directed)


def _refined(colors: list[int], edges: tuple[Edge, ...], directed: bool) -> list[int]:
    """Split colours by what surrounds each vertex, until nothing changes."""
    while len(set(colors)) < len(colors):
        around: list[list[tuple[bool, str, str, int]]] = [[] for _ in colors]
        for source, target, kind, joins in edges:
            around[source].append((False, kind, joins, colors[target]))
            around[target].append((directed, kind, _FROM_TARGET.get(joins, joins), colors[source]))
        finer = _ranks([(color, *sorted(seen)) for color, seen in zip(colors, around, strict=True)])
        if finer == colors:
            break
        colors = finer
    return colors


def _interchangeable(
    one: int, other: int, count: int, edges: tuple[Edge, ...], directed: bool
) -> bool:
    swap = list(range(count))
    swap[one], swap[other] = other, one
    return _renumbered(edges, swap, directed) == edges


def _renumbered(edges: Iterable[Edge], number: Sequence[int], directed: bool) -> tuple[Edge, ...]:
    moved = [Edge(number[u], number[v], kind, joins) for u, v, kind, joins in edges]
    if not directed:
        moved = list({min(edge, _turned(edge)) for edge in moved})
    return tuple(sorted(moved))


def _turned(edge: Edge) -> Edge:
    return Edge(edge.target, edge.source, edge.type, _FROM_TARGET.get(edge.joins, edge.joins))


def _ranks(values: Sequence[Any]) -> list[int]:
    rank = {value: place for place, value in enumerate(sorted(set(values)))}
    return [rank[value] for value in values]
