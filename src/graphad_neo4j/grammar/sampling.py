"""New graphs from a grammar, as in vertex replacement.

A nonterminal's left side is its number of nodes, its height and its boundary: so many
relationships of each kind and direction. It is replaced by an application with the same left side,
drawn at random and so by its rule's frequency. The boundary is dealt out among the new vertices.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.flat import classes, mix, offsets, places, sums, unrolled
from graphad_neo4j.grammar.parse import Parse

_FEWEST_ROOTS = 4


class Arcs(NamedTuple):
    source: Ints
    target: Ints
    type: Ints


class Sample(NamedTuple):
    models: Ints
    """Per new node, the original node whose part it plays."""
    arcs: Arcs


class _Groups:
    """Rows by their owner, in the order of `key`."""

    def __init__(self, owner: Ints, count: int, key: Ints) -> None:
        self._order = np.lexsort((key, owner))
        self.sizes = np.bincount(owner, minlength=count)
        self._first = offsets(self.sizes)

    def of(self, owners: Ints) -> tuple[Ints, Ints]:
        """For each row of each of these owners: which of them it is, and the row."""
        which, place = unrolled(self.sizes[owners])
        return which, self._order[self._first[owners][which] + place]

    def any_of(self, owners: Ints, random: np.random.Generator) -> Ints:
        """One row of each of these owners."""
        rows: Ints = self._order[self._first[owners] + random.integers(self.sizes[owners])]
        return rows


class Productions:
    """Each application of a parse, with its links and the member that has each boundary end."""

    def __init__(self, parse: Parse, arcs: Arcs, parted: tuple[Ints, Ints]) -> None:
        """`parted` are the outermost two vertices that each of `arcs` runs between."""
        self._parse = parse
        total, parent = len(parse.parent), parse.parent
        self._size = parse.totals((np.arange(total) < parse.node_count).astype(np.int64))
        self._place = places(parent + 1)
        self._members = _Groups(parent + 1, total + 1, self._place)
        proper = arcs.source != arcs.target
        self._links = Arcs(parted[0][proper], parted[1][proper], arcs.type[proper])
        self._inner = _Groups(parent[self._links.source] + 1, total + 1, self._links.type)

        vertex = np.concatenate([arcs.source[proper], arcs.target[proper]])
        top, kind = np.concatenate(self._links[:2]), _kinds(self._links.type)
        holders, kinds, passed = [vertex], [kind], [np.zeros_like(vertex)]
        while (going := vertex != top).any():
            vertex, top, kind = vertex[going], top[going], kind[going]
            passed.append(self._place[vertex])
            holders.append(vertex := parent[vertex])
            kinds.append(kind)
        holder, self._kind, self._passed = map(np.concatenate, (holders, kinds, passed))
        self._boundary = _Groups(holder, total, self._kind)

        height = np.zeros(total, np.int64)
        for layer in reversed(parse.layers[1:]):
            np.maximum.at(height, parent[layer], height[layer] + 1)
        self._left = classes(
            sums(holder, mix(self._kind), total) + mix(~mix(self._size) + mix(height))
        )[0]
        self._alike = _Groups(self._left, total, self._left)

    def sample(self, nodes: int, random: np.random.Generator) -> Sample:
        vertices = self._start(nodes, random)
        holder, rows = self._boundary.of(vertices)
        kind = self._kind[rows]
        end, types = _paired(holder, kind, random)
        models: list[Ints] = []
        finished, all_types, links, placed = [], [types], len(types), 0
        while len(vertices):
            is_node = vertices < self._parse.node_count
            number = np.where(is_node, np.cumsum(is_node) + placed, np.cumsum(~is_node)) - 1
            models.append(vertices[is_node])
            placed += len(models[-1])
            done = is_node[holder]
            finished.append(np.array([end[done], number[holder[done]]]))
            holder, kind, end = number[holder[~done]], kind[~done], end[~done]

            chosen = self._alike.any_of(self._left[vertices[~is_node]], random)
            vertices = self._members.of(chosen + 1)[1]
            first = offsets(self._members.sizes[chosen + 1])
            dealt = np.lexsort((random.random(len(end)), kind, holder))
            which, rows = self._boundary.of(chosen)
            owner, inner = self._inner.of(chosen + 1)
            new = [first[owner] + self._place[side[inner]] for side in self._links[:2]]
            holder = np.concatenate([first[which] + self._passed[rows], *new])
            kind = np.concatenate([kind[dealt], _kinds(self._links.type[inner])])
            fresh = 2 * (links + np.arange(len(inner)))
            end = np.concatenate([end[dealt], fresh, fresh + 1])
            all_types.append(self._links.type[inner])
            links += len(inner)
        end, node = np.concatenate(finished, axis=1)
        ends = np.empty(2 * links, np.int64)
        ends[end[end >= 0]] = node[end >= 0]
        return Sample(
            np.concatenate(models), Arcs(ends[::2], ends[1::2], np.concatenate(all_types))
        )

    def _start(self, nodes: int, random: np.random.Generator) -> Ints:
        """Vertices with so many nodes in all: the outermost that are small enough, in turn."""
        size, parent = self._size, self._parse.parent
        drawn, limit = [], max(nodes // _FEWEST_ROOTS, 1)
        if nodes >= self._parse.node_count:
            limit = nodes
        while nodes:
            small = size <= min(limit, nodes)
            outermost = np.flatnonzero(small & ((parent < 0) | ~small[parent]))
            whole, rest = divmod(nodes, self._parse.node_count)
            shuffled = random.permutation(outermost)
            drawn += [outermost] * whole + [shuffled[np.cumsum(size[shuffled]) <= rest]]
            nodes = rest - int(size[drawn[-1]].sum())
        return np.concatenate(drawn)


def _kinds(types: Ints) -> Ints:
    """Of the sources' ends, then of the targets'."""
    return np.concatenate([2 * types, 2 * types + 1]).astype(np.int64)


def _paired(holder: Ints, kind: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Join the start vertices' ends at random, each source to a target of its type.

    Gives each end its number, 2i and 2i + 1 for link i or -1 if it is left over; and the types.
    """
    rank, types = places(kind, random.random(len(kind))), kind >> 1
    order = np.lexsort((kind, rank, types))
    one, other = order[:-1], order[1:]
    joined = (types[one] == types[other]) & (rank[one] == rank[other])
    joined &= holder[one] != holder[other]
    end = np.full(len(kind), -1)
    end[np.column_stack([one, other])[joined].ravel()] = np.arange(2 * joined.sum())
    return end, types[one[joined]]
