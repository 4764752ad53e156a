"""Contracting the most frequent pairs, round after round."""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.forms import may_fit
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.parse import Contraction
from graphad_neo4j.grammar.pieces import PairCounts, pieces
from graphad_neo4j.grammar.pockets import pockets
from graphad_neo4j.grammar.union import components


def contract_greedily(
    contraction: Contraction, level: Level, known: list[PairCounts], rounds: int, size: int
) -> list[PairCounts]:
    """Returns the counts that ordered each round's links: the `known` ones, or the level's own."""
    cap, pairs = contraction.cap, list(known)
    for round_ in range(rounds):
        first = round_ == 0
        level = level if first else contraction.lifted(level)
        rest = level.only(contraction.free(level))
        rest = contraction.replace(rest, _whole(rest, cap))
        if first:
            rest = contraction.replace(rest, pockets(rest))
        rest = contraction.replace(rest, _strands(rest, cap))
        if not known:
            pairs.append(PairCounts.of(rest))
        rest = _cut(contraction, rest, pairs[round_], size, sweep=first)
        if first:
            # A piece can outgrow the cap when a swept vertex has several links into it.
            rest = _cut(contraction, rest, pairs[round_], size, sweep=False)
            contraction.replace(rest, np.arange(len(rest)))
    return pairs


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
