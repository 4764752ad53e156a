"""Links that the neighbourhoods make unlikely.

What makes a link likely differs from graph to graph: triangles among friends, squares between
buyers and shops, nothing in a random graph. So a small logistic model learns to tell each kind's
links, each with itself taken out, from links between nodes picked at random.
"""

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.edges import paths
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import norm, surprise
from graphad_neo4j.graph.adjacency import Adjacency

_EXAMPLES = 6000
_LEAST_GAIN = 0.005
"""In the mean log loss, for a longer walk to be worth its time."""
_RIDGE = 1.0
_NEWTON_STEPS = 8
_CHUNK = 1 << 15
_ODDS_TO_SURPRISE = 2.0
_MOST_FOR_BEING_SINGLE = 3.0


def judge_links(
    memory: Memory, adjacency: Adjacency, source: Ints, target: Ints, pair: Ints, seed: int
) -> Floats:
    """−ln of the chance of so unlikely a link, for each relationship."""
    repeats = np.bincount(pair)
    one, other = np.empty((2, len(repeats)), np.int64)
    one[pair], other[pair] = source, target
    links = np.flatnonzero(one != other)
    if len(links) == 0:
        return np.zeros(len(pair))

    model = norm(memory, "model", lambda: _learn(adjacency, one[links], other[links], seed))
    measured, weights = paths.closeness(adjacency, one, other, int(model[0])), model[1:]
    odds = np.concatenate(
        [_features(measured[at : at + _CHUNK]) @ weights for at in range(0, len(one), _CHUNK)]
    )
    odds[one == other] = odds[links].min()
    # Where pairs deal with each other again and again, a single relationship stands out.
    doublings = np.minimum(np.log2(repeats).astype(int), 15)
    shares = norm(memory, "repeats", lambda: np.bincount(doublings, repeats, 16) / len(pair))
    by_chance = 0.8 * 0.2 ** np.arange(16)
    odds += np.log(by_chance / np.maximum(shares, np.exp(-_MOST_FOR_BEING_SINGLE)))[doublings]
    odds = odds[pair]
    # A link that is no likelier at random than for real is no surprise, whatever its rank.
    return np.minimum(surprise(memory, odds, 1.0), odds + _ODDS_TO_SURPRISE)


def _learn(adjacency: Adjacency, one: Ints, other: Ints, seed: int) -> Floats:
    """How many columns of `paths.closeness` are worth their time, and then the model's weights."""
    random = np.random.default_rng(seed)
    real = random.choice(len(one), min(len(one), _EXAMPLES), replace=False)
    starts, ends = (_picked(each, min(4 * len(one), _EXAMPLES), random) for each in (one, other))
    starts, ends = np.append(one[real], starts), np.append(other[real], ends)
    measured = paths.closeness(adjacency, starts[starts != ends], ends[starts != ends])
    is_drawn = np.arange(len(measured)) >= len(real)
    models: list[tuple[float, int, Floats]] = []
    for columns in (paths.SHARED, paths.DETOUR, paths.DETOUR + 1):
        known = measured * (np.arange(measured.shape[1]) < columns)
        weights, loss = _logistic(_features(known), is_drawn)
        models.append((loss + _LEAST_GAIN * len(models), columns, weights))
    _, columns, weights = min(models, key=lambda each: each[0])
    return np.append(columns, weights)


def _picked(ends: Ints, count: int, random: np.random.Generator) -> Ints:
    """Half of the picks go by the number of links, and half do not."""
    nodes = np.flatnonzero(np.bincount(ends))
    return np.where(
        np.arange(count) % 2, random.choice(ends, count), random.choice(nodes, count)
    ).astype(np.int64)


def _features(measured: Floats) -> Floats:
    smaller, larger, shared, two, three, detour = measured.T.astype(float)
    few, many = np.log1p(smaller), np.log1p(larger)
    reach = np.sqrt((smaller + 1) * (larger + 1))
    unmet = (shared + three == 0) & (detour <= 0)
    columns = [
        *(np.ones(len(few)), smaller == 0, few, many, few * few, few * many, many * many / 4),
        *(shared > 0, np.log1p(shared), np.log1p(100 * two), np.sqrt(shared / (smaller + 1))),
        *(three > 0, np.log1p(10 * three), np.log1p(1000 * three / reach), np.sqrt(three / reach)),
        *(detour > 0, np.log1p(300 * np.maximum(detour, 0)), detour == paths.DEAD_END),
        *(unmet * few, (shared == 0) * few),
    ]
    return np.array(columns).T


def _logistic(features: Floats, is_drawn: Bools) -> tuple[Floats, float]:
    """Weights that give the log-likelihood ratio of drawn to real, and their mean log loss."""
    offset = np.log(max(is_drawn.sum(), 1) / (~is_drawn).sum())
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = (1 + np.tanh((features @ weights + offset) / 2)) / 2
        slope = features.T @ (is_drawn - chance) - _RIDGE * weights
        curvature = (features.T * (chance * (1 - chance))) @ features
        weights += np.linalg.solve(curvature + _RIDGE * np.eye(len(weights)), slope)
    odds = features @ weights + offset
    return weights, float(np.logaddexp(0, np.where(is_drawn, -odds, odds)).mean())
