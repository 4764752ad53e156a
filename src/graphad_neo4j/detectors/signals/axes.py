"""Features of any width as a few main axes and the rest (probabilistic PCA)."""

import numpy as np

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import norm
from graphad_neo4j.graph.feature_parts import Matrix

_MOST_AXES = 32
_MOST_ROWS_FITTED = 50_000
_ROUNDS = 6
# No axis counts as narrower than this, or a rare flag would look enormous.
_RIDGE, _LEAST_VARIANCE = 0.1, 0.05


def summarised(memory: Memory, features: Matrix, seed: int) -> tuple[Floats, Floats]:
    """Each row's place along the main axes, and its squared Mahalanobis distance from the mean."""
    features = features.astype(np.float64)
    mean = norm(memory, "mean", lambda: features.mean(axis=0))
    axes = norm(memory, "axes", lambda: _main_axes(features, mean, seed))
    place = features @ axes - mean @ axes
    variance = norm(memory, "variance", lambda: np.square(place).mean(axis=0))
    ridge = max(_RIDGE * variance.mean(), _LEAST_VARIANCE)
    oddness = np.square(place) @ (1 / (variance + ridge))
    if others := axes.shape[0] - axes.shape[1]:
        whole = (features * features).sum(axis=1) - 2 * (features @ mean) + mean @ mean
        rest = np.maximum(whole - np.square(place).sum(axis=1), 0)
        oddness += rest / (norm(memory, "rest", rest.mean) / others + ridge)
    return place, oddness


def _main_axes(features: Matrix, mean: Floats, seed: int) -> Floats:
    """By subspace iteration, which never forms the covariance matrix or fills in sparse rows."""
    rows = features[:: features.shape[0] // _MOST_ROWS_FITTED + 1]

    def by_covariance(axes: Floats) -> Floats:
        places = rows @ axes - mean @ axes
        return np.asarray(rows.T @ places - np.outer(mean, places.sum(axis=0)))

    axes = np.random.default_rng(seed).normal(size=(len(mean), min(len(mean), _MOST_AXES)))
    for _ in range(_ROUNDS):
        axes = np.linalg.qr(by_covariance(axes)).Q
    return np.asarray(axes @ np.linalg.eigh(axes.T @ by_covariance(axes)).eigenvectors)
