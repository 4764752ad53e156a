"""Links that the neighbourhoods make unlikely.

What makes a link likely differs from graph to graph: triangles among friends, squares between
buyers and shops, nothing in a random graph. So a small logistic model learns to tell each kind's
links, each with itself taken out, from links between nodes picked at random.
"""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.edges import paths
from graphad_neo4j.detectors.edges.tails import norm, surprise
from graphad_neo4j.detectors.oddball.memory import Memory
from graphad_neo4j.graph.adjacency import Adjacency

_EXAMPLES = 8000
_RIDGE = 1.0
_NEWTON_STEPS = 8
_CHUNK = 1 << 15
_ODDS_TO_SURPRISE = 2.0
_MOST_FOR_BEING_SINGLE = 3.0


class Links(NamedTuple):
    surprise: Floats
    closeness: Floats
    """The columns of `paths.closeness`, for each pair."""


def judge_links(
    memory: Memory, adjacency: Adjacency, source: Ints, target: Ints, pair: Ints, seed: int
) -> Links:
    repeats = np.bincount(pair)
    one, other = np.empty((2, len(repeats)), np.int64)
    one[pair], other[pair] = source, target
    measured = paths.closeness(adjacency, one, other)
    links = np.flatnonzero(one != other)
    if len(links) == 0:
        return Links(np.zeros(len(pair)), measured)

    def learn() -> Floats:
        random = np.random.default_rng(seed)
        real = measured[random.choice(links, min(len(links), _EXAMPLES), replace=False)]
        count = min(4 * len(links), _EXAMPLES)
        starts, ends = (_picked(each[links], count, random) for each in (one, other))
        drawn = paths.closeness(adjacency, starts[starts != ends], ends[starts != ends])
        return _logistic(_features(real), _features(drawn))

    weights = norm(memory, "weights", learn)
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
    return Links(np.minimum(surprise(memory, odds, 1.0), odds + _ODDS_TO_SURPRISE), measured)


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


def _logistic(real: Floats, drawn: Floats) -> Floats:
    """Weights that give the log-likelihood ratio of drawn to real."""
    features = np.concatenate([real, drawn])
    is_drawn = np.arange(len(features)) >= len(real)
    offset = np.log(max(len(drawn), 1) / len(real))
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = (1 + np.tanh((features @ weights + offset) / 2)) / 2
        slope = features.T @ (is_drawn - chance) - _RIDGE * weights
        curvature = (features.T * (chance * (1 - chance))) @ features
        weights += np.linalg.solve(curvature + _RIDGE * np.eye(len(weights)), slope)
    return weights
