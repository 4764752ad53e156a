"""A rule unfolded into plain small graphs, which can be looked for anywhere."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate, product
from typing import NamedTuple, TypeAlias

from graphad_neo4j.grammar.shape import FEWEST_COPIES, Edge, Shape

LONGEST = 8
"""A shape whose ends are tied, such as a cycle, is looked for up to so many nodes."""

Arc: TypeAlias = tuple[int, int, str]


class Pattern(NamedTuple):
    """Nodes match it if they have these labels and these links among them, and no others."""

    labels: tuple[str, ...]
    arcs: frozenset[Arc]
    """Both ways round in an undirected rule."""
    slots: tuple[int, ...]
    """Per node, the vertex of the shape that it is a copy of."""
    keys: tuple[int, ...]
    """The nodes that tell one match from another. A fan is one match, whichever leaves prove it."""


@lru_cache(maxsize=4096)
def patterns_of(shape: Shape) -> tuple[Pattern, ...]:
    """The smallest first. None for a rule over subgraphs, a loose one or one in several parts."""
    if any(vertex.part for vertex in shape.vertices):
        return ()
    if any(edge.joins == "most" for edge in shape.edges):
        return ()
    smallest = unfolded(shape, FEWEST_COPIES)
    if len(search_order(smallest)) < len(smallest.labels):
        return ()
    if not is_tied(shape):  # every larger instance contains the smallest
        return (smallest,)
    longer = (unfolded(shape, length) for length in range(FEWEST_COPIES + 1, LONGEST + 1))
    return (smallest, *(each for each in longer if len(each.labels) <= LONGEST))


def is_tied(shape: Shape) -> bool:
    """Whether both ends of the repeated segment are attached to something."""
    return {"first", "last"} <= {end for edge in shape.edges for end in edge.joins.split("-")}


def unfolded(shape: Shape, length: int) -> Pattern:
    """With `length` copies of the segment, and the fewest copies of each crowd."""
    sizes = {"one": 1, "many": FEWEST_COPIES, "segment": length}
    counts = [sizes[vertex.copies] for vertex in shape.vertices]
    first = [0, *accumulate(counts)]
    arcs = {
        (first[edge.source] + here, first[edge.target] + there, edge.type)
        for edge in shape.edges
        for here, there in product(range(counts[edge.source]), range(counts[edge.target]))
        if _joins(shape, edge, here, there, length - 1)
    }
    if not shape.directed:
        arcs |= {(target, source, kind) for source, target, kind in arcs}
    slots = tuple(slot for slot, count in enumerate(counts) for _ in range(count))
    keys = [node for node, slot in enumerate(slots) if shape.vertices[slot].copies != "many"]
    labels = tuple(shape.vertices[slot].label for slot in slots)
    return Pattern(labels, frozenset(arcs), slots, tuple(keys or range(len(slots))))


def _joins(shape: Shape, edge: Edge, here: int, there: int, last: int) -> bool:
    """Whether an edge links these copies of its two ends."""
    if edge.joins in ("all", "most"):
        return edge.source != edge.target or here != there
    if edge.joins in ("first", "last"):
        copy = here if shape.vertices[edge.source].copies == "segment" else there
        return copy == last * (edge.joins == "last")
    ends = {
        "same": (here, here),
        "next": (here, here + 1),
        "previous": (here, here - 1),
        "last-first": (last, 0),
        "first-last": (0, last),
    }
    return (here, there) == ends[edge.joins]


@lru_cache(maxsize=4096)
def search_order(pattern: Pattern) -> tuple[int, ...]:
    """From the centre, which is the key node with most links, to the most constrained next."""
    near: list[set[int]] = [set() for _ in pattern.labels]
    for source, target, _ in pattern.arcs:
        near[source].add(target)
        near[target].add(source)
    order = [max(pattern.keys, key=lambda node: len(near[node]))]
    while onward := sorted(set().union(*(near[node] for node in order)) - set(order)):
        placed = set(order)
        order.append(max(onward, key=lambda n: (len(near[n] & placed), n in pattern.keys)))
    return tuple(order)
