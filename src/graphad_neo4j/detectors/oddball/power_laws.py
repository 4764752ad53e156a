"""OddBall as published: power laws fitted to bin medians, the out-of-line score, and LOF."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Floats
from graphad_neo4j.detectors.norms import Memory

_BINS = 20
_LEAST_BIN = 5
_GRID = 0.15
"""The side of a cell in natural logarithms. Nodes in one cell are one point to the LOF."""
_NEAREST = 8


class PowerLaw(NamedTuple):
    """y = coefficient · x^exponent. `r_squared` is over the nodes, in log-log space."""

    exponent: float
    coefficient: float
    r_squared: float

    def expected(self, log_x: Floats) -> Floats:
        log_y = np.log(self.coefficient) + self.exponent * log_x.astype(np.float64)
        return np.asarray(np.exp(np.clip(log_y, -200, 200)))


def logs(values: Floats) -> Floats:
    """In single precision, which also hides the rounding that a change of unit brings."""
    return np.log(np.clip(values, 1e-37, 1e37), dtype=np.float32)


def fit_power_law(log_x: Floats, log_y: Floats) -> PowerLaw:
    """Least squares through the medians of logarithmic bins, so that small nodes do not decide."""
    width = max(float(np.ptp(log_x)), 1e-6) * 1.0001 / _BINS
    bins = ((log_x - log_x.min()) / width).astype(np.uint8)
    counts = np.bincount(bins)
    # A median of a few nodes follows any outlier among them, so such bins are a last resort.
    kept = counts >= (_LEAST_BIN if (counts >= _LEAST_BIN).sum() > 1 else 1)
    middles = np.cumsum(counts) - counts + (counts - 1) // 2
    x = np.sort(log_x)[middles[kept]].astype(np.float64)
    by_bin = np.split(log_y[np.argsort(bins, kind="stable")], np.cumsum(counts)[:-1])
    y = np.array([np.sort(by_bin[at])[(counts[at] - 1) // 2] for at in np.flatnonzero(kept)], float)
    exponent = float(np.polyfit(x, y, 1)[0]) if len(x) > 1 else 1.0
    intercept = float(np.mean(y - exponent * x))
    spread = float(log_y.var())
    misfit = float(np.square(log_y - exponent * log_x - intercept).mean())
    coefficient = float(np.exp(np.clip(intercept, -600, 600)))
    return PowerLaw(exponent, coefficient, 1 - misfit / spread if spread > 1e-9 else 1.0)


def out_of_line(observed: Floats, expected: Floats) -> Floats:
    """OddBall's score: zero on the fitted line, growing with both ratio and distance."""
    observed, expected = np.clip(observed, 1e-100, 1e100), np.clip(expected, 1e-100, 1e100)
    ratio = np.maximum(observed, expected) / np.minimum(observed, expected)
    return np.asarray(ratio * np.log1p(np.abs(observed - expected)))


def local_outlier_factor(memory: Memory, log_x: Floats, log_y: Floats) -> Floats:
    """About 1 amid the fitted graph's points, and more for a point that lies apart from them."""
    from scipy.spatial import KDTree

    column, row = (np.rint(axis / _GRID).astype(np.int32) for axis in (log_x, log_y))
    cell_of, cells = pd.factorize((column << 16) + row)
    columns, rows = np.divmod(cells + (1 << 15), 1 << 16)
    points = np.column_stack([columns, rows - (1 << 15)])
    known = memory.recall("points", lambda: points[np.argsort(cells)])
    nearest = min(_NEAREST, len(known) - 1)
    if nearest < 2:
        return np.ones(len(log_x))
    tree = KDTree(known)

    def around(places: Array) -> tuple[Array, Array]:
        distances, others = tree.query(places, nearest + 1)
        return np.asarray(distances), np.asarray(others)

    distances, others = around(known)
    radius = distances[:, -1]
    sparseness = np.maximum(distances, radius[others])[:, 1:].mean(axis=1)
    if memory.learning:
        rank = np.argsort(np.argsort(cells))
        distances, others = distances[rank], others[rank]
    else:
        distances, others = around(points)
    # A point that was there when fitting is not its own neighbour.
    chosen = np.arange(nearest) + (distances[:, :1] == 0)
    distances, others = (np.take_along_axis(found, chosen, 1) for found in (distances, others))
    reach = np.maximum(distances, radius[others]).mean(axis=1)
    return np.asarray((reach * (1 / sparseness[others]).mean(axis=1))[cell_of])
