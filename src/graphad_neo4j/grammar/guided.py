"""The default with labels: trees learn which links hold the known rings together.

A first set of trees judges each link by itself. A second one judges it again, knowing what the
first thinks of the links beside it, which brings in the small payments of a large scheme.
"""

from typing import Any, NamedTuple

import lightgbm
import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.grammar.flat import classes, places
from graphad_neo4j.grammar.labels import rings
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.likely import likely_rings
from graphad_neo4j.grammar.link_features import Pairs, link_features
from graphad_neo4j.graph import Graph
from graphad_neo4j.kernels import thread_count

_FOLDS = 3
_MOST_ROWS = 20_000  # of each kind, in training
# Unlabelled links are mostly normal, but the rings to be found are among them.
_UNLABELLED_WEIGHT = 0.05
_ENOUGH_NORMAL = 5000
_ORDINARY = 0.1
_POWER = 0.5
_DOUBTFUL = 0.2
_WORTH_A_SECOND_LOOK = 0.02
_TREES = 60
_SETTINGS: dict[str, Any] = {
    "objective": "binary",
    "learning_rate": 0.2,
    "num_leaves": 12,
    "min_data_in_leaf": 3,
    "min_data_in_bin": 1,
    "lambda_l2": 0.2,
    "max_delta_step": 3.0,
    "feature_fraction_bynode": 0.5,
    "extra_trees": True,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Guidance(NamedTuple):
    sets: list[Ints]
    """The rings, known or likely; the likeliest first."""
    probability: Floats
    """Per node, that of its likeliest link."""
    trees: list[str]


def guide(
    graph: Graph, level: Level, truth: Floats, known: list[str] | None, seed: int
) -> Guidance:
    """Find rings by the `known` trees, or else by new ones that learn from `truth`."""
    count, pairs = graph.node_count, Pairs.of(graph, level)
    features = link_features(graph, level, pairs)
    one, other = truth[pairs.source], truth[pairs.target]
    inner, normal = (one == 1) & (other == 1), (one == 0) | (other == 0)
    if known:
        first, second = known
        alone = _judge(first, features)
    else:
        taught = inner | normal
        if normal.sum() < min(_ENOUGH_NORMAL, len(pairs) / 4):
            # Those links stand in for normal ones that look nothing like the rings'.
            weight = np.where(taught | (one == 1) | (other == 1), 1, _UNLABELLED_WEIGHT)
            taught |= _judge(_grow(features, inner, weight, seed), features) < _DOUBTFUL
        ring = classes(rings(graph, truth == 1))[0][
            np.where(other == 1, pairs.target, pairs.source)
        ]
        # A ring of many links should not drown one of few.
        weight = np.where(inner, (10 / np.maximum(np.bincount(ring, inner)[ring], 1)) ** _POWER, 1)
        first = _grow(features, inner, weight * taught, seed)
        alone = _judge(first, features)
        # The second trees must learn from opinions that were formed without the link in question.
        for held in (taught & (ring % _FOLDS == each) for each in range(_FOLDS)):
            if (inner & ~held).any():
                alone[held] = _judge(
                    _grow(features, inner, weight * (taught & ~held), seed), features[held]
                )
        # Members of two rings also pay each other for ordinary things.
        telling = inner & (alone >= _ORDINARY * np.median(alone[inner]))
        held_by = _likeliest(count, pairs, telling) > 0
        ordinary = inner & ~telling & held_by[pairs.source] & held_by[pairs.target]
        if ordinary.any():
            inner, taught = inner & ~ordinary, taught & ~ordinary
            first = _grow(features, inner, weight * taught, seed)
            alone[~taught] = _judge(first, features[~taught])

    rows = np.flatnonzero(inner | (_best_beside(count, pairs, alone) > _WORTH_A_SECOND_LOOK))
    table = np.hstack([features[rows], _company(count, pairs, rows, alone[rows])])
    if not known:
        second = _grow(table, inner[rows], (weight * taught)[rows], seed)
    chance = np.minimum(alone, _WORTH_A_SECOND_LOOK)
    chance[rows] = _judge(second, table)
    sets = likely_rings(
        pairs.source, pairs.target, np.where(inner, 1, chance * ~normal), graph.directed
    )
    return Guidance(sets, _likeliest(count, pairs, chance), [first, second])


def _grow(table: Floats, inner: Bools, weight: Floats, seed: int) -> str:
    """Trees from the rows that have a weight, or from a sample of them."""
    random, rows, weights = np.random.default_rng(seed), [], []
    for kind in (inner, ~inner):
        found = np.flatnonzero(kind & (weight > 0))
        rows.append(random.permutation(found)[:_MOST_ROWS])
        weights.append(weight[rows[-1]] * max(len(found) / _MOST_ROWS, 1))
    taken = np.concatenate(rows)
    data = lightgbm.Dataset(table[taken], inner[taken], weight=np.concatenate(weights))
    settings = _SETTINGS | {"seed": seed % 2**31, "num_threads": 1}
    return lightgbm.train(settings, data, _TREES).model_to_string()


def _judge(trees: str, table: Floats) -> Floats:
    if len(table) == 0:
        return np.empty(0)
    return np.asarray(lightgbm.Booster(model_str=trees).predict(table, num_threads=thread_count()))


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
