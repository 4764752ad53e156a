"""A collection of snapshots as one graph, in which each has its own copy of its nodes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors.history import appended, earlier, id_hashes, numbered
from graphad_neo4j.grammar.flat import mix, name_hashes
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.adjacency import Adjacency, merged
from graphad_neo4j.model_file import Learned

UP, DOWN, BOTH = 1, 2, 3
ALL_TYPES = 0
"""The layer key of all types together."""
_PAIRS_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class Links:
    """Distinct pairs of copies. A part is one snapshot's relationships of one type, or of all."""

    part: Ints
    """Per copy, ascending."""
    node: Ints
    """Per copy, its position in the graph."""
    low: Ints
    high: Ints
    ways: Ints
    """Per pair, `UP` from `low` to `high`, `DOWN` or `BOTH`."""
    weight: Floats
    directed: bool

    @cached_property
    def adjacency(self) -> Adjacency:
        return merged(len(self.part), self.low, self.high, self.weight, "sum", symmetric=True)

    def only(self, pairs: Bools) -> tuple[Links, Ints]:
        """These pairs, and the copies that they touch."""
        copies, ends = numbered(np.concatenate([self.low[pairs], self.high[pairs]]))
        low, high = np.split(ends, 2)
        kept = replace(
            self, part=self.part[copies], node=self.node[copies], low=low, high=high,
            ways=self.ways[pairs], weight=self.weight[pairs],
        )  # fmt: skip
        return kept, copies

    def batches(self) -> Iterator[tuple[Links, slice, slice]]:
        """Whole parts at a time, to bound memory; with their copies and pairs among all."""
        first_parts = self.part[self.low[_PAIRS_PER_BATCH::_PAIRS_PER_BATCH]]
        cuts = np.unique([0, *np.searchsorted(self.part, first_parts), len(self.part)])
        for start, stop in pairwise(cuts.tolist()):
            copies, pairs = slice(start, stop), slice(*np.searchsorted(self.low, [start, stop]))
            batch = Links(
                self.part[copies], self.node[copies], self.low[pairs] - start,
                self.high[pairs] - start, self.ways[pairs], self.weight[pairs], self.directed,
            )  # fmt: skip
            yield batch, copies, pairs

    def arcs(self, pairs: Bools) -> tuple[Ints, Ints]:
        """The sources and targets of these pairs."""
        up, down = pairs & (self.ways != DOWN), pairs & (self.ways != UP)
        return (
            np.concatenate([self.low[up], self.high[down]]),
            np.concatenate([self.high[up], self.low[down]]),
        )

    def per_copy(self, pairs: Bools | slice = slice(None)) -> Ints:
        """How many of these pairs each copy is in."""
        return np.bincount(np.append(self.low[pairs], self.high[pairs]), minlength=len(self.part))


class Collection(NamedTuple):
    links: Links
    snapshot: Ints
    """Per part, ascending."""
    type: Ints
    """Per part, the code of its type; -1 for all types together."""
    layer: Ints
    """Per part, a key for its type that means the same in every graph."""
    rows: Ints
    """The graph's relationships; twice where their snapshot has several types."""
    row_part: Ints
    row_source: Ints
    """Per row, the copy at which it starts."""
    row_target: Ints


def collect(graph: Graph, rows: Ints, snapshot: Ints) -> Collection:
    """`snapshot` numbers the snapshot of each of the graph's `rows`."""
    slots = len(graph.types.categories) + 1
    keys = snapshot * slots + graph.types.codes[rows] + 1
    if slots > 2:
        mixed = (np.bincount(numbered(keys)[0] // slots) > 1)[snapshot]
        rows, keys = np.append(rows, rows[mixed]), np.append(keys, snapshot[mixed] * slots)
    parts, row_part = numbered(keys)
    offset = row_part * graph.node_count
    copies, ends = numbered(np.append(offset + graph.source[rows], offset + graph.target[rows]))
    source, target = np.split(ends, 2)

    apart = np.flatnonzero(source != target)
    one, other = source[apart], target[apart]
    pairs, pair = numbered(np.minimum(one, other) * len(copies) + np.maximum(one, other))
    ways = np.full(len(pairs), 0 if graph.directed else UP, np.int8)
    if graph.directed:
        ways[pair[one < other]] = UP
        ways[pair[one > other]] |= DOWN
    weight = np.zeros(len(pairs))
    if graph.weight is not None:
        weight += np.bincount(pair, np.nan_to_num(graph.weight[rows[apart]]), len(pairs))
    part, node = np.divmod(copies, graph.node_count)
    links = Links(part, node, *np.divmod(pairs, len(copies)), ways, weight, graph.directed)
    layers = np.append(ALL_TYPES, name_hashes(map(str, graph.types.categories)).view(np.int64))
    of, slot = np.divmod(parts, slots)
    return Collection(links, of, slot - 1, layers[slot], rows, row_part, source, target)


class Novelty(NamedTuple):
    new: Bools
    """Per pair, whether no earlier window had it."""
    known: Ints
    """Per copy, its partners in all earlier windows."""
    history: dict[str, dict[str, Array]]

    def only(self, copies: Ints | slice, pairs: Bools | slice) -> Novelty:
        return self._replace(new=self.new[pairs], known=self.known[copies])


def novelty(graph: Graph, collection: Collection, window: Ints, learned: Learned | None) -> Novelty:
    """`window` is that of each part."""
    links = collection.links
    who = mix(id_hashes(graph.ids)[links.node] ^ collection.layer[links.part]).view(np.int64)
    when = window[links.part]
    # The sum is the same from either end, however two graphs order their ids.
    key = who[links.low] + who[links.high]
    old_pairs, old_nodes = (earlier(learned, name, window[0]) for name in ("pairs", "nodes"))
    new = ~pd.Index(appended(old_pairs, key=key)["key"]).duplicated()
    new = new[len(new) - len(key) :]
    gained = links.per_copy(new)
    nodes = appended(old_nodes, key=who, window=when, gained=gained.astype(np.int32))
    total = pd.Series(nodes["gained"]).groupby(nodes["key"], sort=False).cumsum()
    history = {
        "pairs": appended(old_pairs, key=key[new], window=when[links.low[new]]),
        "nodes": {name: column[nodes["gained"] > 0] for name, column in nodes.items()},
    }
    return Novelty(new, np.asarray(total, np.int64)[len(total) - len(who) :] - gained, history)
