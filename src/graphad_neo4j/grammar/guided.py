"""The default with labels: trees learn which links hold the known rings together.

A first set of trees judges each link by itself. A second one judges it again, knowing what the
first thinks of the links beside it, which brings in the small payments of a large scheme.
"""

from typing import NamedTuple

import numpy as np

from graphad_neo4j import memory
from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.grammar.flat import classes, places
from graphad_neo4j.grammar.labels import rings
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.likely import likely_rings
from graphad_neo4j.grammar.link_features import Pairs, link_features
from graphad_neo4j.grammar.pockets import pockets
from graphad_neo4j.grammar.trees import grow, judge
from graphad_neo4j.graph import Graph

_BYTES_PER_PAIR = 500
_FOLDS = 3
_ENOUGH_NORMAL = 5000
_UNLABELLED_WEIGHT = 0.05
_DOUBTFUL = 0.2
_USUAL_LINKS = 10  # in a ring
_ORDINARY = 0.1  # of the median chance of the rings' links
_WORTH_A_SECOND_LOOK = 0.003
_CONVINCING = 0.8


class Guidance(NamedTuple):
    sets: list[Ints]
    """The rings, known or likely; the likeliest first."""
    probability: Floats
    """Per node, that of its likeliest link."""
    trees: list[str]


class _Lessons(NamedTuple):
    """Per link, whether it lies inside a ring, and its weight in training."""

    inner: Bools
    weight: Floats


def guide(
    graph: Graph, level: Level, truth: Floats, known: list[str] | None, seed: int
) -> Guidance:
    """Find rings by the `known` trees, or else by new ones that learn from `truth`."""
    count, pairs = graph.node_count, Pairs.of(graph, level)
    memory.require(_BYTES_PER_PAIR * len(pairs), count, graph.relationship_count)
    pocket = pockets(level)
    features = link_features(graph, level, pairs, pocket)
    one, other = truth[pairs.source], truth[pairs.target]
    inner, normal = (one == 1) & (other == 1), (one == 0) | (other == 0)
    if known:
        first, second = known
        alone = judge(first, features)
    else:
        ring = classes(rings(graph, truth == 1))[0]
        ring = ring[np.where(other == 1, pairs.target, pairs.source)]
        # A ring of many links should not drown one of few.
        share = np.sqrt(_USUAL_LINKS / np.maximum(np.bincount(ring, inner)[ring], 1))
        lessons = _Lessons(inner, np.where(inner, share, normal))
        if normal.sum() < min(_ENOUGH_NORMAL, len(pairs) / 4):
            lessons = _with_stand_ins(lessons, features, normal | (one == 1) | (other == 1), seed)
        alone = _out_of_fold(lessons, features, ring % _FOLDS, seed)
        inner, weight = _without_ordinary(lessons, count, pairs, alone)
        first = grow(features, inner, weight, seed)
        alone = np.where(weight > 0, alone, judge(first, features))

    rows = np.flatnonzero(inner | (_best_beside(count, pairs, alone) > _WORTH_A_SECOND_LOOK))
    table = np.hstack([features[rows], _company(count, pairs, rows, alone[rows])])
    if not known:
        second = grow(table, inner[rows], weight[rows], seed)
    chance = np.minimum(alone, _WORTH_A_SECOND_LOOK)
    chance[rows] = judge(second, table)
    settled = np.where(inner, 1, chance * ~normal)
    sets = likely_rings(pairs.source, pairs.target, settled, graph.directed)
    # A doubtful ring is not worth breaking up a pocket for.
    firm = (pocket < 0) | (_likeliest(count, pairs, settled) > _CONVINCING)
    sets = [each for each in sets if firm[each].mean() > 0.5]
    return Guidance(sets, _likeliest(count, pairs, chance), [first, second])


def _with_stand_ins(lessons: _Lessons, features: Floats, labelled: Bools, seed: int) -> _Lessons:
    """Unlabelled links are mostly normal, but the rings to be found are among them. Those that
    look nothing like the known rings stand in for normal ones."""
    inner, weight = lessons
    rough = judge(grow(features, inner, np.where(labelled, 1, _UNLABELLED_WEIGHT), seed), features)
    return _Lessons(inner, np.where(weight > 0, weight, rough < _DOUBTFUL))


def _out_of_fold(lessons: _Lessons, features: Floats, fold: Ints, seed: int) -> Floats:
    """The chance of each link that is taught, by trees that have not seen its ring. The second
    trees learn from these, since they will be asked about rings that the first ones never saw."""
    (inner, weight), chance = lessons, np.zeros(len(fold))
    for each in range(_FOLDS):
        held = (fold == each) & (weight > 0)
        seen = weight * ~held if (inner & ~held).any() else weight
        chance[held] = judge(grow(features, inner, seen, seed), features[held])
    return chance


def _without_ordinary(lessons: _Lessons, count: int, pairs: Pairs, chance: Floats) -> _Lessons:
    """Members of rings also pay each other for ordinary things, which teaches nothing."""
    inner, weight = lessons
    telling = inner & (chance >= _ORDINARY * np.median(chance[inner]))
    tied = _likeliest(count, pairs, telling.astype(float)) > 0
    ordinary = inner & ~telling & tied[pairs.source] & tied[pairs.target]
    return _Lessons(inner & ~ordinary, weight * ~ordinary)


def _likeliest(count: int, pairs: Pairs, chance: Floats) -> Floats:
    likeliest = np.zeros(count)
    for ends in (pairs.source, pairs.target):
        np.maximum.at(likeliest, ends, chance)
    return likeliest


def _best_beside(count: int, pairs: Pairs, chance: Floats) -> Floats:
    """Per link, the highest chance at either of its ends."""
    likeliest = _likeliest(count, pairs, chance)
    return np.maximum(likeliest[pairs.source], likeliest[pairs.target])


def _company(count: int, pairs: Pairs, rows: Ints, chance: Floats) -> Floats:
    """Per row, its own chance and, at each end, the other links that leave and that enter it: the
    sum of their chances, and how the likeliest one differs in weight and time."""
    ends, own = (pairs.source[rows], pairs.target[rows]), np.arange(len(rows))
    weight, time = pairs.weight[rows], pairs.time[rows]
    columns = [chance]
    for side in ends:
        place, total = places(side, -chance), np.bincount(side, chance, count)
        best = np.full((2, count), -1)
        best[place[place < 2], side[place < 2]] = own[place < 2]
        for end in ends:
            peer = np.where(best[0, end] == own, best[1, end], best[0, end])
            likely = np.where(peer >= 0, chance[peer], 0)
            columns += [likely, total[end] - chance * (side is end)]
            telling = likely > _WORTH_A_SECOND_LOOK
            columns.append(np.where(telling, weight - weight[peer], 9))
            columns.append(np.log(np.where(telling, abs(time - time[peer]), 9) + 0.005))
    return np.column_stack(columns).round(3).astype(np.float32)
