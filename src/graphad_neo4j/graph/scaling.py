"""Putting numbers of any unit and any tail on one scale, where 1 is an ordinary deviation."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Floats

_VALUES_EXAMINED = 4001
# The 95th percentile of the deviations over their median: 2.9 if normal, 4.8 if exponential.
_HEAVY_TAIL = 3.55
# The 90th percentile of a normal variable's deviations. It is also how far a flag or tag counts.
MARK = 1.645
# Beyond this many deviations only the logarithm counts, so that one typo cannot drown the rest.
_FAR = 12.0
_LARGEST = 1e150


class Scale(NamedTuple):
    """x becomes (asinh((x − origin) / knee) − centre) / spread; with knee 0, x is not bent."""

    origin: float
    knee: float
    centre: float
    spread: float

    def bend(self, values: Floats) -> Floats:
        values = np.clip(values.astype(np.float64), -_LARGEST, _LARGEST)
        return np.arcsinh(_quotient(values - self.origin, self.knee)) if self.knee else values

    def apply(self, values: Floats) -> Floats:
        deviations = _quotient(self.bend(values) - self.centre, self.spread)
        far = np.abs(deviations) > _FAR
        deviations[far] = np.copysign(
            _FAR + np.log1p(np.abs(deviations[far]) - _FAR), deviations[far]
        )
        return deviations


def _quotient(values: Floats, unit: Floats | float) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(np.clip(values / unit, -_LARGEST, _LARGEST))


def fit_scale(values: Floats) -> Scale:
    """Leave a light tail as it is. Bend a heavy one, around zero or around the median."""
    plain = Scale(0.0, 0.0, 0.0, 1.0)
    values = np.sort(plain.bend(values[~np.isnan(values)]))
    if len(values) == 0:
        return plain
    median = float(values[len(values) // 2])
    # Ties with the median say nothing about spread: think of an amount that is mostly zero.
    others = values[values != median]
    if len(others) == 0:
        return Scale(0.0, 0.0, median, (abs(median) or 1.0) / MARK)
    others = others[np.linspace(0, len(others) - 1, min(len(others), _VALUES_EXAMINED), dtype=int)]

    def fitted(origin: float, knee: float) -> tuple[float, Scale]:
        bent = Scale(origin, knee, 0.0, 1.0).bend(np.append(others, median))
        deviations = np.sort(np.abs(bent[:-1] - bent[-1]))
        typical, wide, far = deviations[
            (np.array([0.5, 0.9, 0.95]) * (len(others) - 1)).astype(int)
        ]
        if typical == 0:
            return np.inf, plain
        return far / typical, Scale(origin, knee, float(bent[-1]), float(wide / MARK))

    tail, scale = fitted(0.0, 0.0)
    if tail < _HEAVY_TAIL:
        return scale
    small = float(np.quantile(np.abs(others[others != 0]), 0.1))
    usual = float(np.median(np.abs(others - median)))
    return min(fitted(0.0, small), fitted(median, usual), key=lambda pair: pair[0])[1]


def fit_sparse_scale(values: csr_array) -> Floats:
    """Each column's typical magnitude where it is not zero: the geometric mean."""
    width = values.shape[1]
    logarithms = np.bincount(values.indices, np.log(np.abs(values.data)), width)
    return np.asarray(np.exp(logarithms / np.bincount(values.indices, minlength=width).clip(1)))


def apply_sparse_scale(values: csr_array, typical: Floats) -> csr_array:
    """Zero stays zero, and a typical value counts as much as a tag."""
    relative = _quotient(values.data, typical[values.indices])
    scaled = (MARK * np.arcsinh(relative) / np.arcsinh(1)).astype(np.float32)
    return csr_array((scaled, values.indices, values.indptr), shape=values.shape)
