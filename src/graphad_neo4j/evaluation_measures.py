"""How well a score ranks known cases, and how sure that is."""

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints

MEASURES = ("roc_auc", "average_precision", "recall_at_k")
_RESAMPLES = 500
_INTERVAL = (0.025, 0.975)


def measured(scores: Floats, anomalous: Bools, k: int, seed: int) -> dict[str, float]:
    """Each measure, and its 95% interval by resampling each class."""
    tallies, random = _tallies(scores, anomalous), np.random.default_rng(seed)
    resampled = [
        _measures(k, *(random.multinomial(it.sum(), it / it.sum()) for it in tallies))
        for _ in range(_RESAMPLES)
    ]
    values = np.vstack([_measures(k, *tallies), np.quantile(resampled, _INTERVAL, axis=0)])
    names = [name + end for name in MEASURES for end in ("", "_low", "_high")]
    return dict(zip(names, values.T.ravel().tolist(), strict=True))


def _tallies(scores: Floats, anomalous: Bools) -> tuple[Ints, Ints]:
    """Anomalies and normal nodes, from the top: above each anomaly's score, at it, and so on."""
    depth = np.nan_to_num(-scores.astype(np.float64), nan=np.inf)
    levels = np.unique(depth[anomalous])
    steps = np.searchsorted(levels, depth, "left") + np.searchsorted(levels, depth, "right")
    size = 2 * len(levels) + 1
    return np.bincount(steps[anomalous], None, size), np.bincount(steps[~anomalous], None, size)


def _measures(k: int, anomalies: Ints, normals: Ints) -> tuple[float, float, float]:
    """Ties count as they would on average in a random order, except in average precision."""
    found, seen = np.cumsum(anomalies), np.cumsum(anomalies + normals)
    area = normals @ (found - anomalies / 2) / normals.sum()
    precision = anomalies @ (found / np.maximum(seen, 1))
    recalled = np.interp(k, np.append(0, seen), np.append(0, found))
    return area / found[-1], precision / found[-1], recalled / found[-1]
