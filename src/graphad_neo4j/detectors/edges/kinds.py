"""Kinds of relationship, which are compared among themselves: a type between two labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.kernels import kernel

_FEWEST_FOR_OWN_NORMS = 50


class Kinds(NamedTuple):
    of_row: Ints
    counts: Ints
    names: list[tuple[str, str, str]]
    """Each kind's type, source label and target label, in sorted order."""

    def classes(self) -> Iterator[tuple[tuple[str, ...], Ints]]:
        """The name and the rows of each kind. Those too rare to have norms share one class."""
        rare = len(self.counts)
        classes = np.where(self.counts < _FEWEST_FOR_OWN_NORMS, rare, np.arange(rare))[self.of_row]
        rows = grouped(np.arange(len(classes)), classes, rare + 1)
        parts = np.split(rows, np.cumsum(np.bincount(classes, minlength=rare + 1))[:-1])
        return (each for each in zip([*self.names, ()], parts, strict=True) if len(each[1]))


def kinds_of(graph: Graph) -> Kinds:
    labels, types = graph.labels.categories, graph.types.categories
    start, end = graph.labels.codes[graph.source], graph.labels.codes[graph.target]
    if not graph.directed:
        start, end = np.minimum(start, end), np.maximum(start, end)
    width = len(labels)
    keys = (graph.types.codes.astype(np.int64) * width + start) * width + end
    of_row, distinct = pd.factorize(keys, sort=True)
    names = [
        (str(types[key // width**2]), str(labels[key // width % width]), str(labels[key % width]))
        for key in distinct.tolist()
    ]
    return Kinds(of_row, np.bincount(of_row, minlength=len(names)), names)


def ends_of(graph: Graph, rows: Ints | slice) -> tuple[Ints, Ints]:
    """Sources and targets. Without direction, the end with the earlier label or id is first."""
    source, target = graph.source[rows].astype(np.int64), graph.target[rows].astype(np.int64)
    if graph.directed:
        return source, target
    start, end = graph.labels.codes[source], graph.labels.codes[target]
    turned = (start > end) | (start == end) & (source > target)
    return np.where(turned, target, source), np.where(turned, source, target)


def pair_numbers(source: Ints, target: Ints, node_count: int) -> Ints:
    """Each row's pair, numbered from 0 in the order of source and target."""
    order = grouped(grouped(np.arange(len(source)), target, node_count), source, node_count)
    keys = (source << 32 | target)[order]
    numbers = np.empty(len(source), np.int64)
    numbers[order] = np.cumsum(np.diff(keys, prepend=keys[:1]) != 0)
    return numbers


@kernel
def grouped(rows: Ints, keys: Ints, key_count: int) -> Ints:
    """`rows` in the order of their keys, and otherwise as they were."""
    cursor = np.zeros(key_count + 1, np.int64)
    own = np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        own[at] = keys[rows[at]]
    for key in own:
        cursor[key + 1] += 1
    for at in range(key_count):
        cursor[at + 1] += cursor[at]
    ordered = np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        ordered[cursor[own[at]]] = rows[at]
        cursor[own[at]] += 1
    return ordered
