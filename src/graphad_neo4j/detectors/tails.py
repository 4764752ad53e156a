"""From a measure of oddness to its chance: by rank among peers, and beyond them by their tail."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.norms import Memory

_KNOTS = 64
_NEAR_ANCHOR = 8
_WINDOW = 8
_DIGITS = 6


def norm(memory: Memory, name: str, learn: Callable[[], ArrayLike]) -> Floats:
    """What was learned. A kind that the fitted graph lacked is its own standard."""
    if memory.learning or memory.knows(name):
        return memory.recall(name, learn)
    return np.atleast_1d(np.asarray(learn(), np.float64))


def surprise(memory: Memory, values: Floats, least_scale: float) -> Floats:
    """−ln of the chance that a peer has so high a value.

    The highest values may be the anomalies, so they have no say in how fast the tail falls.
    `least_scale` is the least rise in value that may make something e times rarer.
    """
    values = values.round(_DIGITS)
    fitted = norm(memory, "tail", lambda: _fit(values, least_scale))
    knots, heights = fitted[:, :2].T
    result: Floats = np.interp(values, knots, heights, left=0)
    for knot, height, scale, known in fitted[fitted[:, 3] > 0]:
        beyond = np.flatnonzero(values > knot)
        # An exponential tail whose scale is known from only so many values.
        fall = known * np.log1p((values[beyond] - knot) / (scale * known))
        result[beyond] = np.maximum(result[beyond], height + fall)
    return result


def _fit(values: Floats, least_scale: float) -> Floats:
    """Rows of value and surprise; where a tail starts, also its scale and the count behind it."""
    # Equal values, such as those of one burst, are one observation of the tail.
    distinct, counts = (each[::-1] for each in np.unique(values, return_counts=True))
    count = len(distinct)
    heights = np.log(len(values) / np.cumsum(counts))
    anchors = {min(rank, count // 4) for rank in (_NEAR_ANCHOR, int(np.sqrt(count)))}
    ranks = np.unique([*(np.geomspace(1, count, _KNOTS).round().astype(int) - 1), *anchors])
    table = np.column_stack([distinct[ranks], heights[ranks], np.zeros((len(ranks), 2))])
    for anchor in anchors:
        last = min(_WINDOW * (anchor + 1), count * 3 // 4)
        steps = -np.diff(distinct[anchor : last + 1]) * np.arange(anchor + 1, last + 1)
        scale = max(steps.sum() / max(len(steps), 1), least_scale)
        # Few distinct values among many are firm knowledge, not a small sample.
        known = counts[anchor : last + 1].sum() if scale == least_scale else len(steps)
        table[ranks == anchor, 2:] = scale, known
    return table[::-1]
