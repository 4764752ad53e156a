"""Amounts that dwarf anything else that either party has sent or received, of any type."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import norm, surprise

_LEAST_TAIL_SCALE = 0.3


class Outsize(NamedTuple):
    surprise: Floats
    next_largest: Floats
    """The largest other amount of the two parties; 0 if they have none."""


def judge_outsize(memory: Memory, weight: Floats, source: Ints, target: Ints) -> Outsize:
    largest, second = np.zeros((2, max(source.max(), target.max()) + 1))
    for ends in (source, target):
        np.maximum.at(largest, ends, weight)
    leads = [weight == largest[ends] for ends in (source, target)]
    leaders = np.zeros(len(largest), np.int64)
    for ends, leading in zip((source, target), leads, strict=True):
        np.maximum.at(second, ends, np.where(leading, 0, weight))
        leaders += np.bincount(ends[leading], minlength=len(largest))
    # A self-loop leads twice, and is no rival to itself.
    leaders -= np.bincount(source[leads[0] & (source == target)], minlength=len(largest))
    second = np.where(leaders > 1, largest, second)
    others = np.maximum(
        np.where(leads[0], second[source], largest[source]),
        np.where(leads[1], second[target], largest[target]),
    )
    # Of quiet parties little is known, so they may move as much as a typical node does.
    typical = norm(memory, "typical", lambda: np.median(largest[largest > 0]))
    excess = np.log(np.maximum(weight / np.maximum(others, typical), 1))
    return Outsize(surprise(memory, excess, _LEAST_TAIL_SCALE), others)
