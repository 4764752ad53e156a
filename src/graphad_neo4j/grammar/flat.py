"""Hashing and grouping on flat arrays."""

from collections.abc import Iterable
from hashlib import sha256
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphad_neo4j.arrays import Array, Bools, Ints
from graphad_neo4j.graph import Graph

Hashes: TypeAlias = NDArray[np.uint64]

_CACHED = 2**15  # values that stay in the processor's cache over several passes


def mix(values: Array) -> Hashes:
    """SplitMix64. Sums of mixed values hash multisets; saved grammars hold such hashes."""
    mixed = values.astype(np.uint64)
    for start in range(0, len(mixed), _CACHED):
        block = mixed[start : start + _CACHED]
        block += np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            block ^= block >> np.uint64(shift)
            block *= np.uint64(factor)
        block ^= block >> np.uint64(31)
    return mixed


def name_hashes(names: Iterable[str]) -> Hashes:
    digests = b"".join(sha256(name.encode()).digest()[:8] for name in names)
    return np.frombuffer(digests, "<u8").astype(np.uint64)


def id_hashes(graph: Graph) -> Hashes:
    ids = graph.ids if graph.ids.dtype != object else graph.ids.map(repr)
    return pd.util.hash_array(ids.to_numpy(), categorize=False)


def sums(group: Ints, values: Array, count: int) -> Array:
    """The total of `values` in each of `count` groups, exactly and in their own type."""
    totals = np.zeros(count, values.dtype)
    np.add.at(totals, group, values)
    return totals


def run_starts(ordered: Array) -> Bools:
    """Where a value differs from the one before it."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def distinct(values: Array) -> Array:
    """The distinct values, ascending. On large arrays this is several times `np.unique`'s speed."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def classes(values: Array) -> tuple[Ints, Ints]:
    """Number equal values alike, by first appearance; and where each number first appears."""
    number = pd.factorize(values)[0]
    return number, np.flatnonzero(run_starts(np.maximum.accumulate(number)))


def offsets(counts: Ints) -> Ints:
    """Where each of consecutive stretches of these lengths begins."""
    return np.cumsum(counts) - counts


def unrolled(counts: Ints) -> tuple[Ints, Ints]:
    """For each item of consecutive stretches of these lengths: its stretch, and its place in it."""
    stretch = np.repeat(np.arange(len(counts)), counts)
    return stretch, np.arange(len(stretch)) - offsets(counts)[stretch]


def places(group: Ints, *keys: Array) -> Ints:
    """Each item's place within its group, by `keys` (the first decides) and then by position."""
    place = np.empty(len(group), np.int64)
    place[np.lexsort((*reversed(keys), group))] = unrolled(np.bincount(group))[1]
    return place
