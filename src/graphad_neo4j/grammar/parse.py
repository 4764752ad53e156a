"""The parse tree, and the contraction that builds one. Every inducer works through these."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from graphad_neo4j.arrays import Array, Bools, Ints
from graphad_neo4j.grammar.flat import classes, offsets
from graphad_neo4j.grammar.forms import fold_twins, may_fit
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.segments import rule_for
from graphad_neo4j.grammar.shape import Shape

Wanted: TypeAlias = Callable[[Shape], bool] | None


@dataclass(frozen=True, eq=False)
class Parse:
    """A forest of vertices: the graph's nodes by position, then one per application of a rule."""

    node_count: int
    shapes: list[Shape]
    """The distinct rules."""
    rule: Ints
    """Per application, its place in `shapes`."""
    parent: Ints
    """Per vertex, the vertex that replaced it; -1 for the vertices of the start graph."""
    slot: Ints
    """Per vertex, its role: the vertex of the parent's shape that stands for it."""
    copy: Ints
    """Per vertex, which copy of that role it is."""
    strays: Ints
    """Per application, the links between its members that its rule leaves out."""

    @cached_property
    def layers(self) -> list[Ints]:
        """The vertices at each depth, from the start graph inwards."""
        layers, inside = [], self.parent < 0
        while inside.any():
            layers.append(np.flatnonzero(inside))
            inside = inside[self.parent] & (self.parent >= 0)
        return layers

    @cached_property
    def depth(self) -> Ints:
        depth = np.zeros(len(self.parent), np.int32)
        for below, layer in enumerate(self.layers):
            depth[layer] = below
        return depth

    def ancestors(self, depth: int) -> Ints:
        """Per vertex, its ancestor at this depth, or itself if it lies no deeper."""
        ancestor = np.arange(len(self.parent), dtype=np.int32)
        for layer in self.layers[depth + 1 :]:
            ancestor[layer] = ancestor[self.parent[layer]]
        return ancestor

    def totals(self, values: Array) -> Array:
        """Per vertex, the sum of its own value and of all below it."""
        totals = values.copy()
        for layer in reversed(self.layers[1:]):
            np.add.at(totals, self.parent[layer], totals[layer])
        return totals


class Contraction:
    """A parse in the making. An inducer picks groups of vertices, and this makes them rules."""

    def __init__(self, node_count: int, cap: int) -> None:
        self.cap = cap
        self._node_count = node_count
        self._shapes: dict[Shape, int] = {}
        self._rule = np.empty(0, np.int32)
        self._stray_ends = np.empty(0, np.int64)
        self._links = np.full((3, node_count), -1, np.int32)  # parent, slot and copy

    def replace(self, level: Level, group: Ints, wanted: Wanted = None) -> Level:
        """Replace by a nonterminal each group that fits the cap when folded; -1 is no group.

        With `wanted`, only those whose rule it accepts. Returns what is left of `level`, without
        the new nonterminals.
        """
        inner, inner_group = _inside(level, group)
        if len(inner):
            hopeful = may_fit(inner, inner_group, self.cap)[inner_group]
            if hopeful.any():
                self._record(*_inside(inner, np.where(hopeful, inner_group, -1)), wanted)
        return level.only(self.free(level))

    def count_strays(self, ends: Ints) -> None:
        """Note links that were hidden from `replace`, by one end of each."""
        self._stray_ends = np.append(self._stray_ends, ends)

    def free(self, level: Level) -> Bools:
        """Which of the level's vertices have not been replaced."""
        free: Bools = self._links[0, level.vertices] < 0
        return free

    def outermost(self, vertices: Ints) -> Ints:
        """What stands for these vertices now."""
        while ((above := self._links[0, vertices]) >= 0).any():
            vertices = np.where(above >= 0, above, vertices)
        return vertices

    def lifted(self, level: Level) -> Level:
        """The level with all replacements so far carried out."""
        return level.merged(self.outermost(level.vertices))

    def parse(self) -> Parse:
        parent, slot, copy = self._links.copy()
        strays = np.bincount(parent[self._stray_ends] - self._node_count, minlength=len(self._rule))
        return Parse(self._node_count, list(self._shapes), self._rule, parent, slot, copy, strays)

    def _record(self, level: Level, group: Ints, wanted: Wanted) -> None:
        forms, form, vertex, copy = fold_twins(level, group, self.cap)
        found = [rule_for(each, level.alphabet.directed, self.cap) for each in forms]
        if wanted:
            found = [placed if placed and wanted(placed.shape) else None for placed in found]
        fitting = [placed for placed in found if placed]
        if not fitting:
            return
        # The appended entry serves form -1.
        fits = np.array([*(placed is not None for placed in found), False])
        taken = fits[form]
        members = np.flatnonzero(taken[group])
        fitted = (np.cumsum(fits) - 1)[form]
        row = offsets(np.array([len(p.slots) for p in fitting]))[fitted[group[members]]]
        row += vertex[members]
        self._links[:, level.vertices[members]] = (
            (self._links.shape[1] + np.cumsum(taken) - 1)[group[members]],
            np.concatenate([placed.slots for placed in fitting])[row],
            np.concatenate([placed.copies for placed in fitting])[row] + copy[members],
        )
        rules = [self._shapes.setdefault(placed.shape, len(self._shapes)) for placed in fitting]
        self._rule = np.append(self._rule, np.array(rules, np.int32)[fitted[taken]])
        self._links = np.pad(self._links, ((0, 0), (0, taken.sum())), constant_values=-1)


def _inside(level: Level, group: Ints) -> tuple[Level, Ints]:
    return level.within(group), classes(group[group >= 0])[0]
