"""Findings that are a plain shape but for a few stray links.

Members of a scheme also pay each other for dinner. Were such links part of the rule, each scheme
would get a rule of its own, so they are left to the instance.
"""

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.grammar.flat import classes, places, sums
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.names import centre, is_plain
from graphad_neo4j.grammar.parse import Contraction
from graphad_neo4j.grammar.union import components
from graphad_neo4j.graph import Graph

_LARGEST_SHARE = 1 / 3  # of a component's links, and of their weight
_TIMES_LIGHTER = 3
_FEWEST_SPOKES = 6


def replace_plain(contraction: Contraction, level: Level, graph: Graph) -> Level:
    """Replace the components that are plain, or nearly so. Returns what is left."""
    weight = _weights(level, graph)
    group = components(level)
    contraction.replace(level, group, wanted=is_plain)
    for stray, wanted in (
        (_light(group[level.low], weight), is_plain),
        (_outside_fans(level, group), is_plain),
        (_between_spokes(level, group), lambda shape: centre(shape) is not None),
    ):
        few = _few(group[level.low], stray, weight, len(level))[group] & contraction.free(level)
        contraction.replace(level.without(stray), np.where(few, group, -1), wanted=wanted)
        taken = few & ~contraction.free(level)
        contraction.count_strays(level.vertices[level.low[stray & taken[level.low]]])
    return level.only(contraction.free(level))


def _weights(level: Level, graph: Graph) -> Floats:
    """Per arc, the total weight of its relationships; 1 where the graph has no weights."""
    if graph.weight is None or np.isnan(graph.weight).all():
        return np.ones(len(level.arc))
    rows, arcs = level.arcs_of(graph)
    weight = np.nan_to_num(graph.weight[rows], nan=float(np.nanmedian(graph.weight)))
    return sums(arcs, weight, len(level.arc))


def _few(owner: Ints, stray: Bools, weight: Floats, count: int) -> Bools:
    """Per group, whether it has strays, and they are a small share of it."""
    few: Bools = np.bincount(owner[stray], minlength=count) > 0
    for measure in (np.ones(len(owner)), weight):
        whole = np.bincount(owner, measure, count)
        few &= np.bincount(owner, measure * stray, count) <= _LARGEST_SHARE * whole
    return few


def _light(owner: Ints, weight: Floats) -> Bools:
    """The arcs below a wide gap in weight, among the lightest of each group."""
    order = np.lexsort((weight, owner))
    lightest = places(owner[order]) + 1 <= _LARGEST_SHARE * np.bincount(owner)[owner[order]]
    lighter, heavier = order[:-1], order[1:]
    below_gap = lighter[lightest[:-1] & (_TIMES_LIGHTER * weight[lighter] < weight[heavier])]
    limit = np.full(owner.max(initial=0) + 1, -1.0)
    np.maximum.at(limit, owner[below_gap], weight[below_gap])
    return weight <= limit[owner]


def _outside_fans(level: Level, group: Ints) -> Bools:
    """The arcs at neither end of which like arcs reach half of the group."""
    ends = np.concatenate([level.low, level.high]).astype(np.int64)
    seen = np.concatenate([level.arc, level.arc ^ level.alphabet.directed])
    fan = classes(seen * np.int64(len(level)) + ends)[0]
    widest = np.bincount(fan)[fan].reshape(2, -1).max(axis=0)
    outside: Bools = 2 * widest < np.bincount(group)[group[level.low]]
    return outside


def _between_spokes(level: Level, group: Ints) -> Bools:
    """The arcs that touch no vertex which is linked with all the rest of its group."""
    hub = (level.degrees == np.bincount(group)[group] - 1) & (level.degrees >= _FEWEST_SPOKES)
    between: Bools = ~(hub[level.low] | hub[level.high])
    return between
