"""Judging each node's errors against those of its peers: nodes of its label and similar degree."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.done.attribution import attributed_errors
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.peers import Peers
from graphad_neo4j.graph import Graph

_FEWEST_PEERS, _MOST_BANDS = 40, 6
# However alike peers are, so small a difference is ordinary. The second is in the features' own
# deviations, which keeps a rare flag from looking enormous on an otherwise uniform graph.
_LEAST_SPREAD, _LEAST_FEATURE_SPREAD = 0.1, 0.3
# The chance of a score falls no faster than this power of it.
_STEEPEST_TAIL = 6


class Judged(NamedTuple):
    shares: Floats
    """The paper's three scores, each summing to 1."""
    score: Floats
    kind: Ints
    surprise: Floats


def calibrated(
    graph: Graph, terms: Floats, embedding: Floats, new: Bools, variety: float
) -> Judged:
    """`variety` is the typical length of a row of features; `new` nodes were not trained on."""
    count, degrees = graph.node_count, graph.undirected.degrees
    judged = Judged(
        np.empty((3, count)), np.empty(count), np.empty(count, np.int8), np.empty(count)
    )
    dead_ends = _dead_ends(graph)
    by_features = max(_LEAST_SPREAD, _LEAST_FEATURE_SPREAD / max(variety, 1e-6))
    least_spread = np.array([[_LEAST_SPREAD], [by_features], [by_features]])
    for nodes in _groups(graph.labels.codes, new):
        errors = attributed_errors(terms, embedding, nodes)
        shares, harmless = errors / errors.mean(axis=1, keepdims=True), dead_ends[nodes]
        shares[0, harmless] = shares[0, harmless].clip(max=1)
        judged.shares[:, nodes] = shares
        deviations, bands = np.sqrt(errors), _bands(degrees[nodes])
        for band in range(bands.max() + 1):
            peers = deviations[:, bands == band]
            usual, high = np.quantile(peers, [0.5, 0.84], axis=1, keepdims=True)
            deviations[:, bands == band] = (peers - usual) / np.maximum(high - usual, least_spread)
        deviations[0, harmless] = -np.inf
        # A smooth maximum: one large deviation decides, and several middling ones add up.
        judged.score[nodes] = score = np.logaddexp.reduce(deviations, axis=0, initial=0)
        judged.kind[nodes] = deviations.argmax(axis=0)
        judged.surprise[nodes] = _surprise(nodes, score)
    judged.shares[:] /= judged.shares.sum(axis=1, keepdims=True)
    return judged


def _dead_ends(graph: Graph) -> Bools:
    """Nodes that cannot join two communities: fewer than two of their neighbours lead anywhere."""
    links = graph.undirected
    leaves = np.flatnonzero(links.degrees == 1)
    own_leaves = np.bincount(links.indices[links.indptr[leaves]], minlength=graph.node_count)
    return np.asarray(links.degrees - own_leaves < 2)


def _surprise(nodes: Ints, score: Floats) -> Floats:
    if len(nodes) < 3:
        return np.zeros(len(nodes))
    everyone = Peers(Memory({}, learning=True), nodes, np.zeros(len(nodes)), banded=False)
    return everyone.surprise("", np.log(score / np.median(score)), 1 / _STEEPEST_TAIL)


def _groups(labels: Ints, new: Bools) -> list[Ints]:
    """Each label's nodes. New ones fit less well, and are judged apart if too many to be a ring."""
    groups = []
    for nodes in np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1]):
        apart = new[nodes] & (new[nodes].sum() >= max(_FEWEST_PEERS, len(nodes) / 20))
        groups += [group for group in (nodes[apart], nodes[~apart]) if len(group)]
    return groups


def _bands(degrees: Ints) -> Ints:
    """Few neighbours make noisy errors. Bands are wide, or planted cliques would fill their own."""
    ordered = np.sort(degrees)
    isolated = int(np.searchsorted(ordered, 1))
    fewest = max(_FEWEST_PEERS, (len(ordered) - isolated) // _MOST_BANDS)
    stop, floors = len(ordered), []
    while stop - isolated >= fewest:
        floor = ordered[stop - fewest]
        stop = int(np.searchsorted(ordered, floor))
        if stop - isolated >= fewest:
            floors.append(floor)
    if _FEWEST_PEERS <= isolated < len(ordered):
        floors.append(1)
    return np.searchsorted(floors[::-1], degrees, side="right")
