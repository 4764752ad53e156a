"""Judging each node's errors against those of its peers: nodes of its label and similar degree."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints


class Judged(NamedTuple):
    shares: Floats
    """The paper's three scores, each summing to 1."""
    score: Floats
    kind: Ints
    surprise: Floats


def calibrated(errors: Floats, labels: Ints, known: Bools, degrees: Ints) -> Judged:
    errors = errors.astype(np.float64) + 1e-6
    shares, z = np.empty_like(errors), np.empty_like(errors)
    groups = 2 * labels.astype(np.int64) + known
    for group in np.flatnonzero(np.bincount(groups)):
        nodes = np.flatnonzero(groups == group)
        shares[:, nodes] = errors[:, nodes] / errors[:, nodes].mean(axis=1, keepdims=True)
        bands = np.searchsorted(np.quantile(degrees[nodes], [0.2, 0.4, 0.6, 0.8]), degrees[nodes])
        for band in np.unique(bands):
            peers = nodes[bands == band]
            sizes = np.sqrt(errors[:, peers])
            usual, high = np.quantile(sizes, [0.5, 0.84], axis=1, keepdims=True)
            z[:, peers] = (sizes - usual) / np.maximum(high - usual, 0.05)
    score = np.logaddexp.reduce(z, axis=0)
    shares /= shares.sum(axis=1, keepdims=True)
    return Judged(shares, np.logaddexp(score, 0), z.argmax(axis=0), np.maximum(score - 1, 0) / 2.3)
