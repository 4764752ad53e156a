"""The graph that is left at some stage of contraction."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.grammar.flat import Hashes, distinct, mix, name_hashes, run_starts, sums
from graphad_neo4j.grammar.shape import Vertex
from graphad_neo4j.graph import Graph

# A hub has more neighbours than both of these allow.
_HUB_DEGREE = 16
_HUB_TIMES_MEAN = 6


@dataclass(frozen=True)
class Alphabet:
    """What the codes of a graph's levels stand for."""

    colors: list[Vertex]
    """The labels, and last the nonterminal."""
    types: list[str]
    directed: bool

    @property
    def arc_kinds(self) -> int:
        return 2 * max(len(self.types), 1)

    @cached_property
    def color_hashes(self) -> Hashes:
        return name_hashes(f"{'part' if part else 'label'}:{name}" for name, _, part in self.colors)

    @cached_property
    def arc_hashes(self) -> Hashes:
        ways = ("out", "in") if self.directed else ("any", "any")
        return name_hashes(f"{way}:{name}" for name in self.types for way in ways)


class Links(NamedTuple):
    """The pairs of adjacent vertices, with a hash of the arcs between them as each end sees it."""

    low: Ints
    high: Ints
    from_low: Hashes
    from_high: Hashes


@dataclass(frozen=True, eq=False)
class Level:
    """Distinct arcs, sorted, without self-loops. Their ends are positions in `vertices`."""

    alphabet: Alphabet
    vertices: Ints
    """Numbered as in a `Parse`."""
    color: Ints
    low: Ints
    high: Ints
    arc: Ints
    """Twice the type's code, plus one if the arc runs from `high` to `low`."""

    @classmethod
    def of(cls, graph: Graph) -> Level:
        colors = [*map(Vertex, graph.labels.categories), Vertex("", part=True)]
        alphabet = Alphabet(colors, list(graph.types.categories), graph.directed)
        arc = 2 * graph.types.codes.astype(np.int32)
        arcs = _tidied(alphabet, graph.node_count, graph.source, graph.target, arc)
        return cls(
            alphabet, np.arange(graph.node_count), graph.labels.codes.astype(np.int32), *arcs
        )

    def __len__(self) -> int:
        return len(self.vertices)

    def within(self, group: Ints) -> Level:
        """The vertices whose group is not -1, and the arcs that stay inside a group."""
        kept = group >= 0
        if kept.all() and not np.diff(group).any():
            return self
        position = np.cumsum(kept, dtype=np.int32) - 1
        inside = np.flatnonzero(kept[self.low])
        inside = inside[group[self.low[inside]] == group[self.high[inside]]]
        arcs = position[self.low[inside]], position[self.high[inside]], self.arc[inside]
        return Level(self.alphabet, self.vertices[kept], self.color[kept], *arcs)

    def only(self, kept: Bools) -> Level:
        return self.within(kept.astype(np.int8) - 1)

    def without(self, arcs: Bools) -> Level:
        return replace(self, low=self.low[~arcs], high=self.high[~arcs], arc=self.arc[~arcs])

    def arcs_of(self, graph: Graph) -> tuple[Ints, Ints]:
        """The rows of the relationships behind this level of nodes, and the arc of each."""
        position = np.full(graph.node_count, -1, np.int32)
        position[self.vertices] = np.arange(len(self))
        one, other = position[graph.source], position[graph.target]
        rows = np.flatnonzero((one >= 0) & (other >= 0))
        arc = 2 * graph.types.codes[rows].astype(np.int32)
        keys = _keys(self.alphabet, len(self), one[rows], other[rows], arc)
        own = _keys(self.alphabet, len(self), self.low, self.high, self.arc)
        found = np.isin(keys, own)
        return rows[found], np.searchsorted(own, keys[found])

    def merged(self, into: Ints) -> Level:
        """With each vertex replaced by the one named in `into`: itself, or a nonterminal."""
        vertices, position = np.unique(into, return_inverse=True)
        color = np.full(len(vertices), len(self.alphabet.colors) - 1, np.int32)
        stays = into == self.vertices
        color[position[stays]] = self.color[stays]
        ends = position.astype(np.int32)
        low, high, arc = _tidied(
            self.alphabet, len(vertices), ends[self.low], ends[self.high], self.arc
        )
        return replace(self, vertices=vertices, color=color, low=low, high=high, arc=arc)

    @cached_property
    def links(self) -> Links:
        starts = np.flatnonzero(run_starts(self.low) | run_starts(self.high))
        hashes = self.alphabet.arc_hashes
        from_low = np.add.reduceat(hashes[self.arc], starts)
        from_high = np.add.reduceat(hashes[self.arc ^ 1], starts)
        return Links(self.low[starts], self.high[starts], from_low, from_high)

    @cached_property
    def color_hashes(self) -> Hashes:
        return self.alphabet.color_hashes[self.color]

    @cached_property
    def degrees(self) -> Ints:
        low, high, _, _ = self.links
        return np.bincount(low, minlength=len(self)) + np.bincount(high, minlength=len(self))

    @cached_property
    def hub_degree(self) -> float:
        """The most neighbours that a vertex can have without being a hub."""
        mean = self.degrees.sum() / max(np.count_nonzero(self.degrees), 1)
        return float(max(_HUB_DEGREE, _HUB_TIMES_MEAN * mean))

    @cached_property
    def looks(self) -> Ints:
        """32 bits per vertex that depend on what is near it and not on its name, to break ties."""
        seen = self.surroundings(self.color_hashes + mix(self.degrees))
        return (seen >> np.uint64(32)).astype(np.int64)

    @cached_property
    def pair_kinds(self) -> Hashes:
        """Per link, a hash of its two colours and the arcs between them."""
        low, high, from_low, from_high = self.links
        return mix(self.color_hashes[low] + from_low) + mix(self.color_hashes[high] + from_high)

    def surroundings(self, own: Hashes) -> Hashes:
        """A hash of each vertex's `own` value with its links and its neighbours' values."""
        low, high, from_low, from_high = self.links
        seen = sums(low, mix(from_low + own[high]), len(self))
        return mix(own + seen + sums(high, mix(from_high + own[low]), len(self)))


def _keys(alphabet: Alphabet, count: int, one: Ints, other: Ints, arc: Ints) -> Ints:
    """One number per arc, by which a level sorts them."""
    if alphabet.directed:
        arc = arc ^ (one > other)
    ends = np.minimum(one, other), np.maximum(one, other)
    return np.ravel_multi_index((*ends, arc), (count, count, alphabet.arc_kinds))


def _tidied(
    alphabet: Alphabet, count: int, one: Ints, other: Ints, arc: Ints
) -> tuple[Ints, Ints, Ints]:
    keys = _keys(alphabet, count, one, other, arc)
    pair, arc = np.divmod(distinct(keys[one != other]), alphabet.arc_kinds)
    low, high = np.divmod(pair, count)
    return low.astype(np.int32), high.astype(np.int32), arc.astype(np.int32)
