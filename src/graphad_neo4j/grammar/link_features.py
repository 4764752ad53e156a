"""What a link looks like where it stands: the input of the heads that judge links.

No label enters here, and neither the unit of the weights nor that of the times matters.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.grammar.flat import Hashes, name_hashes, run_starts
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.graph import Graph
from graphad_neo4j.kernels import kernel

_COMPARED = 8  # At a node, a link is compared with so many lighter and so many heavier ones.
_LIKE_WEIGHT = 0.35  # as a natural logarithm
_LIKE_TIME = 0.1  # of the whole period
_NONE = 9.0
_PLAIN_COLUMNS, _ECHO_COLUMNS = 23, 9
_HEAVIEST = 4


@dataclass(frozen=True, eq=False)
class Pairs:
    """The linked pairs of nodes, lightest first, each as its heaviest relationship."""

    source: Ints
    target: Ints
    weight: Floats
    """The logarithm, less the median one; 0 without weights."""
    time: Floats
    """As a share of the whole period; 0 without times."""
    count: Ints
    type_hashes: Hashes

    @classmethod
    def of(cls, graph: Graph, level: Level) -> Pairs:
        source, target = graph.source, graph.target
        if not graph.directed:
            rank = level.degrees << 32 | level.looks
            turn = (rank[source] > rank[target]) | (rank[source] == rank[target]) & (
                source > target
            )
            source, target = np.where(turn, target, source), np.where(turn, source, target)
        weight, time = _log_weights(graph), _shares_of_period(graph)
        key = source.astype(np.int64) * graph.node_count + target
        rows = np.flatnonzero(source != target)
        rows = rows[np.argsort(key[rows])]
        starts = np.flatnonzero(run_starts(key[rows]))
        # One number ranks a pair's relationships by weight, time and type, and so picks one.
        merit = np.round(weight * 1000).astype(np.int64) << 36
        merit += (np.round(time * 10_000).astype(np.int64) << 20) + graph.types.codes
        count = np.diff(starts, append=len(rows))
        rows = rows[merit[rows] == np.repeat(np.maximum.reduceat(merit[rows], starts), count)]
        rows = rows[run_starts(key[rows])]
        order = np.argsort(merit[rows], kind="stable")
        rows = rows[order]
        types = name_hashes(graph.types.categories)[graph.types.codes[rows]]
        return cls(source[rows], target[rows], weight[rows], time[rows], count[order], types)

    def __len__(self) -> int:
        return len(self.source)

    def at_nodes(self, node_count: int) -> csr_array:
        """A row per node, with twice the number of each of its pairs, plus one at the target."""
        ends = np.column_stack([self.source, self.target]).ravel()
        marks = np.ones(len(ends), bool), (ends, np.arange(len(ends)))
        return csr_array(marks, (node_count, len(ends)))


def link_features(graph: Graph, level: Level, pairs: Pairs, pocket: Ints) -> Floats:
    """A float32 row per pair."""
    count, source, target = graph.node_count, pairs.source, pairs.target
    degrees, (low, high, _, _) = level.degrees, level.links
    sent, received = (np.bincount(ends, minlength=count) for ends in (source, target))

    def around(values: Floats) -> Floats:
        totals = np.bincount(low, values[high], count) + np.bincount(high, values[low], count)
        return np.asarray(totals / np.maximum(degrees, 1))

    near = around(np.log1p(degrees))
    per_node = [*np.log1p([degrees, sent, received]), near, around(near)]
    per_node.append(_as_number(level.color_hashes))
    weights = np.bincount(source, pairs.weight, count) + np.bincount(target, pairs.weight, count)
    at_nodes = pairs.at_nodes(count)
    indptr, halves = at_nodes.indptr.astype(np.int64), at_nodes.indices.astype(np.int64)
    ends = np.column_stack([source, target]).ravel().astype(np.int32)
    shared = np.zeros(len(pairs), np.float32)
    _count_shared(indptr, halves, ends, shared)
    together = (pocket[source] >= 0) & (pocket[source] == pocket[target])

    def columns() -> Iterator[Floats]:
        yield from (pairs.weight, np.log(pairs.count), _as_number(pairs.type_hashes))
        # Trees cut a column into bins of equal counts, which would blur the heaviest links.
        yield np.maximum(pairs.weight, pairs.weight[len(pairs) * 99 // 100 :][:1].sum())
        yield np.log1p(shared)
        yield shared / np.minimum(degrees[source], degrees[target])
        yield together * np.log1p(np.bincount(pocket + 1))[pocket[source] + 1]
        for end in (source, target):
            yield from (values[end] for values in per_node)
            others = np.maximum((sent + received)[end] - 1, 1)
            yield pairs.weight - (weights[end] - pairs.weight) / others
            yield (pocket[end] >= 0) & ~together

    table = np.empty((len(pairs), _PLAIN_COLUMNS + 2 * _ECHO_COLUMNS), np.float32, order="F")
    for place, column in enumerate(columns()):
        table[:, place] = column
    echoes = np.zeros((len(ends), _ECHO_COLUMNS), np.float32)
    _find_echoes(indptr, halves, pairs.weight, pairs.time, echoes)
    table[:, _PLAIN_COLUMNS:] = echoes.reshape(len(pairs), 2 * _ECHO_COLUMNS)
    return table.round(3, out=table)


def _as_number(hashes: Hashes) -> Floats:
    """A name as a number that is the same in every graph."""
    return np.asarray(hashes % np.uint64(1000) / 1000)


def _log_weights(graph: Graph) -> Floats:
    if graph.weight is None or not (positive := graph.weight > 0).any():
        return np.zeros(graph.relationship_count)
    logs = np.log(np.maximum(graph.weight, graph.weight[positive].min()))
    return np.asarray(np.nan_to_num(logs - np.median(logs[positive])).round(3))


def _shares_of_period(graph: Graph) -> Floats:
    if graph.time is None or not (known := ~np.isnan(graph.time)).any():
        return np.zeros(graph.relationship_count)
    first, last = np.quantile(graph.time[known], [0.01, 0.99], method="nearest")
    if first == last:
        return np.zeros(graph.relationship_count)
    return np.asarray(np.nan_to_num((graph.time - first) / (last - first)).clip(-1, 2).round(4) + 1)


@kernel
def _count_shared(indptr: Ints, halves: Ints, ends: Ints, shared: Floats) -> None:
    """Per pair, the links from its quieter end to neighbours of the other end."""
    marked_by = np.full(len(indptr), -1)
    for node in range(len(indptr) - 1):
        own = halves[indptr[node] : indptr[node + 1]]
        for half in own:
            marked_by[ends[half ^ 1]] = node
        for half in own:
            other = ends[half ^ 1]
            if indptr[other + 1] - indptr[other] <= len(own):
                found = 0
                for onward in halves[indptr[other] : indptr[other + 1]]:
                    found += marked_by[ends[onward ^ 1]] == node
                shared[half >> 1] = max(shared[half >> 1], found)


@kernel
def _find_echoes(indptr: Ints, halves: Ints, weight: Floats, time: Floats, echoes: Floats) -> None:
    """Per end of a pair: how near in weight and time the nearest other pair that leaves the node
    is, and the nearest that enters it; how many of either are alike; how many are heavier; and of
    the heaviest that leave and that enter, the delay and the weight of the nearest in time."""
    for node in range(len(indptr) - 1):
        start, stop = indptr[node], indptr[node + 1]
        for at in range(start, stop):
            half = halves[at]
            echoes[half, 0] = echoes[half, 1] = _NONE
            for beside in range(max(start, at - _COMPARED), min(stop, at + _COMPARED + 1)):
                other = halves[beside]
                if beside != at:
                    ratio = abs(weight[half >> 1] - weight[other >> 1])
                    delay = abs(time[half >> 1] - time[other >> 1])
                    apart = (ratio + 0.05) * (delay + 0.01)
                    echoes[half, other & 1] = min(echoes[half, other & 1], apart)
                    echoes[half, 2 + (other & 1)] += ratio < _LIKE_WEIGHT and delay < _LIKE_TIME
                    echoes[half, 4] += weight[other >> 1] > weight[half >> 1]
            echoes[half, 5] = echoes[half, 6] = _NONE
            for beside in range(max(at + 1, stop - _HEAVIEST), stop):
                other = halves[beside]
                delay = abs(time[half >> 1] - time[other >> 1]) + 0.005
                if delay <= echoes[half, 5 + (other & 1)]:
                    echoes[half, 5 + (other & 1)] = delay
                    echoes[half, 7 + (other & 1)] = weight[other >> 1]
            for column in (0, 1, 5, 6):
                echoes[half, column] = np.log(echoes[half, column])
