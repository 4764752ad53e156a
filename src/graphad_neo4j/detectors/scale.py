"""The one scale of scores: from 0 to 1, and above 0.5 where chance is no longer a good excuse."""

from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from graphad_neo4j.arrays import Floats

DEFAULT_FALSE_ALARMS = 0.1
FLAGGED_ABOVE = 0.5
_LEAST_THRESHOLD = 1.0

FalseAlarms: TypeAlias = Annotated[
    float,
    Field(gt=0, description="How many findings chance may give in a graph with nothing odd in it."),
]


def score_of(surprise: Floats, trials: int, false_alarms: float) -> Floats:
    """`surprise` is −log10 of the chance of each one of `trials`."""
    threshold = max(float(np.log10(max(trials, 1) / false_alarms)), _LEAST_THRESHOLD)
    surprise = np.maximum(surprise, 0)
    return surprise / (surprise + threshold)


def softened(surprise: Floats) -> Floats:
    """Like the larger of `surprise` and 0, but it keeps the order below 0."""
    return np.asarray(np.logaddexp(0, surprise * np.log(10)) / np.log(10))


def joined(surprises: Floats) -> Floats:
    """One surprise from a row per sign, by the harmonic mean of the chances.

    That holds however the signs depend on each other, and one sure sign is enough.
    """
    total = np.logaddexp.reduce(surprises * np.log(10), axis=0)
    return np.asarray((total - np.log(max(len(surprises), 1))) / np.log(10))
