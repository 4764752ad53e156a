"""Which known labels an inducer may read, and which are held out for the rules' statistics."""

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.grammar.flat import id_hashes, mix, sums
from graphad_neo4j.grammar.union import united
from graphad_neo4j.graph import Graph

LARGEST_RING = 64


def rings(graph: Graph, anomalous: Bools) -> Ints:
    """Per node, the first of the linked anomalies that it is one of; else the node itself."""
    among = anomalous[graph.source] & anomalous[graph.target]
    source, target = graph.source[among], graph.target[among]
    order = np.lexsort((target, source))
    return united(source[order], target[order], np.ones(graph.node_count, np.int32), LARGEST_RING)


def training_truth(graph: Graph, held_out: float, seed: int) -> Floats:
    """The graph's truth, with a share of it made unknown.

    A ring goes whole to one side, since one member gives the others away. Rings are dealt in the
    order of their shapes, so that both sides get some of each.
    """
    if graph.truth is None:
        return np.full(graph.node_count, np.nan)
    count, anomalous = graph.node_count, graph.truth == 1
    luck = mix(id_hashes(graph) + mix(np.array([seed % 2**63])))
    ring = rings(graph, anomalous)
    inner = anomalous[graph.source] & (ring[graph.source] == ring[graph.target])
    firsts = np.unique(ring[anomalous])
    busiest = np.zeros((2, count), np.int64)
    for most, ends in zip(busiest, (graph.source, graph.target), strict=True):
        np.maximum.at(most, ring, np.bincount(ends[inner], minlength=count))
    size = sums(ring, np.ones(count, np.int64), count)
    kind = np.minimum(busiest[:, firsts], 3)
    dealt = firsts[np.lexsort((luck[firsts], size[firsts], *kind))]
    hidden = luck / 2**64 < held_out
    hidden[dealt] = np.diff(np.floor(np.arange(len(dealt) + 1) * held_out + 1e-9)) > 0
    return np.where(hidden[ring], np.nan, graph.truth)
