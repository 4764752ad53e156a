"""Each node's own links: how heavy they are, which way they run, and whom they reach."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.oddball.power_laws import logs
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import kernel

_LIGHTEST = 0.05
"""Added to weights, in typical weights, before taking logarithms: zero is only fairly light."""


class Links(NamedTuple):
    """In typical weights."""

    total: Floats
    level: Floats
    """The mean logarithm, leaving out the heaviest link."""
    heaviest: Floats
    rival: Floats
    """The next heaviest link at either end of the heaviest, and at least a typical one."""
    partner: Ints
    """The other end of the heaviest."""


class Flows(NamedTuple):
    in_neighbors: Floats
    out_neighbors: Floats
    in_weight: Floats
    out_weight: Floats


def own_links(adjacency: Adjacency, unit: float) -> Links:
    count = len(adjacency.indptr) - 1
    levels = logs(adjacency.weights / unit + _LIGHTEST)
    table, partner = np.zeros((4, count)), np.zeros(count, np.int64)
    _summarise(*adjacency, levels, table, partner)
    total, heaviest, second = table[:3] / unit
    mutual = partner[partner] == np.arange(count)
    rival = np.maximum(second, np.where(mutual, second[partner], heaviest[partner])).clip(min=1)
    return Links(total, table[3] / np.maximum(adjacency.degrees - 1, 1), heaviest, rival, partner)


def flows(outgoing: Adjacency) -> Flows:
    degrees = outgoing.degrees
    return Flows(
        np.bincount(outgoing.indices, minlength=len(degrees)).astype(np.float64),
        degrees.astype(np.float64),
        np.bincount(outgoing.indices, outgoing.weights, len(degrees)).astype(np.float64),
        row_sums(outgoing, outgoing.weights),
    )


def row_sums(adjacency: Adjacency, values: Floats) -> Floats:
    """For each node, the sum over its links of one value per link."""
    linked, sums = np.flatnonzero(adjacency.degrees), np.zeros(len(adjacency.indptr) - 1)
    sums[linked] = np.add.reduceat(values, adjacency.indptr[linked])
    return sums


def weights_between(adjacency: Adjacency, sources: Ints, targets: Ints) -> Floats:
    """Zero where there is no link. A bisection of all the rows at once."""
    low, stop = adjacency.indptr[sources], adjacency.indptr[sources + 1]
    high = stop.copy()
    while len(open_ := np.flatnonzero(low < high)):
        middle = (low[open_] + high[open_]) // 2
        before = adjacency.indices[middle] < targets[open_]
        low[open_[before]], high[open_[~before]] = middle[before] + 1, middle[~before]
    found = (low < stop) & (adjacency.indices.take(low, mode="clip") == targets)
    return np.asarray(adjacency.weights.take(low, mode="clip") * found)


@kernel
def _summarise(
    indptr: Ints, indices: Ints, weights: Floats, levels: Floats, table: Floats, partner: Ints
) -> None:
    for node in range(len(partner)):
        total = level = heaviest = second = 0.0
        top = np.uint64(indptr[node])
        for at in range(top, np.uint64(indptr[node + 1])):
            weight = weights[at]
            total, level = total + weight, level + levels[at]
            lesser = heaviest if weight > heaviest else weight
            second = lesser if lesser > second else second
            top = np.uint64(at) if weight > heaviest else top
            heaviest = weight if weight > heaviest else heaviest
        if indptr[node + 1] > indptr[node]:
            table[0, node], table[1, node], table[2, node] = total, heaviest, second
            table[3, node], partner[node] = level - levels[top], indices[top]
