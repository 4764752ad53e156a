"""The default inducer: findings first, then the most frequent pairs, round after round."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.focus import contract_focus
from graphad_neo4j.grammar.forms import may_fit
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.parse import Contraction, Parse
from graphad_neo4j.grammar.pieces import PairCounts, pieces
from graphad_neo4j.grammar.union import components
from graphad_neo4j.graph import Graph


class Induced(NamedTuple):
    parse: Parse
    covers: Ints
    """Per focus set, the vertex that covers its finding."""
    pairs: list[PairCounts]
    """Per round, the counts that ordered its links."""


def induce(
    graph: Graph, sets: list[Ints], known: list[PairCounts], *, rounds: int, size: int, cap: int
) -> Induced:
    """Pairs are ordered by the `known` counts; without any, they are counted in `graph`."""
    contraction = Contraction(graph.node_count, cap)
    pairs = list(known)
    with progress.step("Inducing a grammar", rounds + 1) as advance:
        level = Level.of(graph)
        covers = contract_focus(contraction, level, sets, graph) if sets else np.empty(0, np.int64)
        advance(1)
        for round_ in range(rounds):
            first = round_ == 0
            level = level if first else contraction.lifted(level)
            rest = level.only(contraction.free(level))
            rest = contraction.replace(rest, _whole(rest, cap))
            rest = contraction.replace(rest, _strands(rest, cap))
            if not known:
                pairs.append(PairCounts.of(rest))
            rest = _cut(contraction, rest, pairs[round_], size, sweep=first)
            if first:
                # A piece can outgrow the cap when a swept vertex has several links into it.
                rest = _cut(contraction, rest, pairs[round_], size, sweep=False)
                contraction.replace(rest, np.arange(len(rest)))
            advance(1)
    return Induced(contraction.parse(), covers, pairs)


def _whole(level: Level, cap: int) -> Ints:
    """The components of several vertices that might each be one rule."""
    component = components(level)
    return np.where(may_fit(level, component, cap)[component] & (level.degrees > 0), component, -1)


def _strands(level: Level, cap: int) -> Ints:
    """Stretches without branches, but for leaves, that are too large to be a rule unfolded."""
    low, high, _, _ = level.links
    leaf = level.degrees == 1
    anchors = np.concatenate([low[leaf[high]], high[leaf[low]]])
    thin = level.degrees - np.bincount(anchors, minlength=len(level)) <= 2
    thin &= level.degrees <= cap
    component = components(level.only(thin))
    group = np.full(len(level), -1)
    group[thin] = np.where(np.bincount(component)[component] > cap, component, -1)
    return group


def _cut(
    contraction: Contraction, level: Level, pairs: PairCounts, size: int, *, sweep: bool
) -> Level:
    hubs = level.degrees > level.hub_degree
    group = pieces(level, pairs.ranks(level), size, contraction.cap, hubs=hubs, sweep=sweep)
    return contraction.replace(level, group)
