"""Folding the twins of many groups at once, and finding the few distinct forms among them.

Only those go on to the exact canonical form, which is slower.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.grammar.flat import (
    classes,
    distinct,
    mix,
    places,
    sums,
)
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.shape import FEWEST_COPIES, Edge, Vertex

_FEWEST_IN_DENSE = 5
# Complete layers, which fold to so few vertices, keep their exact shape however dense they are.
_MOST_LAYERS = 4


class Form(NamedTuple):
    """A group with its twins folded, in no particular order."""

    vertices: list[Vertex]
    edges: list[Edge]


class Folded(NamedTuple):
    forms: list[Form]
    form: Ints
    """Per group; -1 where no further folding can bring it within the cap."""
    vertex: Ints
    """Per member, the vertex of its group's form that stands for it."""
    copy: Ints
    """Per member, which of that vertex's copies it is."""


def may_fit(level: Level, group: Ints, cap: int) -> Bools:
    """A quick test, per group, that spares large tangled ones the work of folding."""
    span = len(level)
    # The first, the last and the other copies of a vertex may differ in degree, and no more.
    degrees = np.bincount(distinct(group.astype(np.int64) * span + level.degrees) // span)
    return (degrees <= 3 * cap) | _dense(level, group)


def fold_twins(level: Level, group: Ints, cap: int) -> Folded:
    """`level` has only the arcs inside groups, which are numbered from 0 without gaps."""
    twin = _twins(level, group)
    everyone = np.arange(len(level))
    dense = _dense(level, group) & ~_regular(level, group, twin)
    side, first = _sides(level, group)
    twin = np.where(dense[group], first[side], twin)

    stands = twin == everyone
    slot = (np.cumsum(stands) - 1)[twin]
    slots, owner, many = level.only(stands), group[stands], np.bincount(slot) > 1
    own = mix(slots.color_hashes + many.astype(np.uint64))
    # Ordering by surroundings makes most isomorphic groups equal, vertex for vertex.
    seen = slots.surroundings(slots.surroundings(own))
    place = places(owner, seen)
    source, target, kind = _slot_arcs(level, slot, place)
    arc_owner = owner[source]
    arc_hashes = mix(mix(mix(place[source]) + place[target].astype(np.uint64)) ^ mix(~kind))
    hashes = sums(owner, mix(own + mix(place)), len(dense)) + mix(dense)
    hashes += sums(arc_owner, arc_hashes, len(dense))

    # Two steps see the first two and last two copies of a segment differently from the rest.
    hopeful = np.flatnonzero(np.bincount(owner[classes(seen + mix(owner))[1]]) <= 5 * cap)
    form = np.full(len(dense), -1)
    form[hopeful], firsts = classes(hashes[hopeful])
    examples = hopeful[firsts]
    vertices = _rows(owner, examples, place, slots.color, many)
    edges = _rows(arc_owner, examples, kind, place[source], place[target], kind)
    colors, types = level.alphabet.colors, level.alphabet.types
    crowds = [color._replace(copies="many") for color in colors]
    forms = [
        Form(
            [(crowds if folded else colors)[color] for color, folded in members],
            [Edge(u, v, types[t], "most" if loose else "all") for u, v, t in arcs],
        )
        for members, arcs, loose in zip(vertices, edges, dense[examples], strict=True)
    ]
    return Folded(forms, form, place[slot], places(slot))


def _twins(level: Level, group: Ints) -> Ints:
    """The first of the vertices that have the same colour and the same links as each."""
    low, high, from_low, from_high = level.links
    everyone = np.arange(len(level))
    name = mix(everyone)
    low_sees, high_sees = mix(from_low + name[high]), mix(from_high + name[low])
    around = mix(level.color_hashes + mix(group))
    around += sums(low, low_sees, len(level)) + sums(high, high_sees, len(level))
    number, first = classes(around)
    twin = first[number]
    # Twins that are linked to each other, as in a clique, agree but for that link.
    linked = (from_low == from_high) & (around[low] - low_sees == around[high] - high_sees)
    np.minimum.at(twin, high[linked], low[linked].astype(twin.dtype))
    return np.where(np.bincount(twin)[twin] >= FEWEST_COPIES, twin, everyone)


def _sides(level: Level, group: Ints) -> tuple[Ints, Ints]:
    return classes(group.astype(np.int64) * len(level.alphabet.colors) + level.color)


def _dense(level: Level, group: Ints) -> Bools:
    """Groups with twice a tree's links, and half of those that they could have: among vertices
    of one colour, or else only across two colours."""
    size = np.bincount(group)
    links = sums(group, level.degrees, len(size)) // 2
    side, first = _sides(level, group)
    members, colors = np.bincount(side), np.bincount(group[first])
    alike = sums(group[first], members * (members - 1) // 2, len(size))
    possible = np.where(colors == 1, alike, size * (size - 1) // 2 - alike)
    dense: Bools = (size >= _FEWEST_IN_DENSE) & (2 * links >= possible) & (links >= 2 * (size - 1))
    if (dense & (colors > 1)).any():
        dense &= (colors == 1) | (colors == 2) & ~_linked_within(level, group, level.color)
    return dense


def _regular(level: Level, group: Ints, twin: Ints) -> Bools:
    """Groups that are a clique, or a few layers of twins."""
    folded = np.bincount(group[twin == np.arange(len(level))])
    regular: Bools = (folded == 1) | (folded <= _MOST_LAYERS) & ~_linked_within(level, group, twin)
    return regular


def _linked_within(level: Level, group: Ints, kind: Ints) -> Bools:
    """Per group, whether any two vertices of one kind are linked."""
    inner = level.low[kind[level.low] == kind[level.high]]
    return np.bincount(group[inner], minlength=group.max() + 1) > 0


def _slot_arcs(level: Level, slot: Ints, place: Ints) -> tuple[Ints, ...]:
    """The distinct arcs between folded vertices, as sources, targets and types."""
    one, other = slot[level.low], slot[level.high]
    turned = level.arc & 1 if level.alphabet.directed else place[one] > place[other]
    arcs = np.where(turned, other, one), np.where(turned, one, other), level.arc >> 1
    bounds = len(place), len(place), max(len(level.alphabet.types), 1)
    return np.unravel_index(distinct(np.ravel_multi_index(arcs, bounds)), bounds)


def _rows(
    owner: Ints, examples: Ints, key: Ints, *columns: Ints | Bools
) -> Iterator[Iterator[tuple[int, ...]]]:
    """For each example group, the rows of `columns` that it owns, ordered by `key`."""
    wanted = np.flatnonzero(np.isin(owner, examples))
    wanted = wanted[np.lexsort((key[wanted], owner[wanted]))]
    values = [column[wanted].tolist() for column in columns]
    starts, stops = (np.searchsorted(owner[wanted], examples + past) for past in (0, 1))
    for start, stop in zip(starts, stops, strict=True):
        yield zip(*(column[start:stop] for column in values), strict=True)
