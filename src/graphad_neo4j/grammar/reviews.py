"""Known labels as evidence: which may be used, what each is compared with, and what counts once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.grammar.flat import mix
from graphad_neo4j.grammar.matching import Found
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.graph import Graph

_LARGEST_RING = 40
"""More linked anomalies than this are a region of the graph rather than one scheme."""
_PEERS = 100
"""Reviewed nodes that are enough for a base rate."""


class Reviews(NamedTuple):
    nodes: Ints
    """Those whose label may be used, in an order that has nothing to do with their ids."""
    anomalous: Bools
    band: Ints
    """The same for nodes of one label and like degree."""
    units: Ints
    """Per node, its case or else its subgraph; and in a second row, its ring of anomalies."""

    @classmethod
    def of(
        cls, graph: Graph, parse: Parse, degrees: Ints, focused: Ints, trained: Bools | None
    ) -> Reviews | None:
        if graph.truth is None:
            return None
        usable = ~np.isnan(graph.truth) & (True if trained is None else ~trained)
        if not usable.any():
            return None
        nodes, anomalous = np.flatnonzero(usable), graph.truth == 1
        band = np.zeros(graph.node_count, np.int64)
        band[nodes] = _bands(graph.labels.codes[nodes], degrees[nodes])
        units = np.array([_pieces(parse, focused), len(parse.parent) + _rings(graph, anomalous)])
        return cls(nodes[np.argsort(mix(nodes))], anomalous, band, units.astype(np.int32))

    def evidence(self, found: Found) -> Floats:
        """Per match: 1, whether its centre is an anomaly, and the share of anomalies in its band.

        That share is among the nodes that were asked, which a ring's are not once it has a match.
        """
        centres, asked = found.nodes[:, 0], self.nodes[found.asked]
        peers, own = self.band[asked], self.band[centres]
        base_rate = np.bincount(peers, self.anomalous[asked])[own] / np.bincount(peers)[own]
        return np.column_stack([np.ones(len(centres)), self.anomalous[centres], base_rate])


def _bands(labels: Ints, degrees: Ints) -> Ints:
    """Degrees between the same powers of two, cut finer wherever there are enough nodes.

    With many labels, even the step from 4 links to 7 would pass for the effect of a shape.
    """
    octave = labels.astype(np.int64) << 40 | np.frexp(degrees)[1].astype(np.int64) << 32
    ordered = np.sort(octave | degrees)
    start, rank, stop = np.searchsorted(ordered, [octave, octave | degrees, octave + 2**32])
    last = np.maximum((stop - start) // _PEERS - 1, 0)
    return np.asarray(start + np.minimum((rank - start) // _PEERS, last))


def _pieces(parse: Parse, focused: Ints) -> Ints:
    count = parse.node_count
    cover = np.full(len(parse.parent), -1)
    cover[count + focused] = count + focused
    for layer in parse.layers[1:]:
        cover[layer] = np.maximum(cover[layer], cover[parse.parent[layer]])
    own = np.where(parse.parent[:count] >= 0, parse.parent[:count], np.arange(count))
    return np.where(cover[:count] >= 0, cover[:count], own)


def _rings(graph: Graph, anomalous: Bools) -> Ints:
    count = graph.node_count
    inner = anomalous[graph.source] & anomalous[graph.target]
    ends = graph.source[inner], graph.target[inner]
    links = coo_array((np.ones(inner.sum(), bool), ends), (count, count))
    ring = connected_components(links, directed=False)[1]
    return np.where(np.bincount(ring)[ring] <= _LARGEST_RING, ring, count + np.arange(count))


def statuses(graph: Graph, parse: Parse) -> Ints:
    """Per application: 0 with a known anomaly, 1 if all its nodes are known normal, or else 2."""
    if graph.truth is None:
        return np.full(len(parse.rule), 2)
    anomalies, unknown = (
        parse.totals(np.pad(each.astype(np.int64), (0, len(parse.rule))))[parse.node_count :]
        for each in (graph.truth == 1, np.isnan(graph.truth))
    )
    return np.select([anomalies > 0, unknown == 0], [0, 1], 2)
