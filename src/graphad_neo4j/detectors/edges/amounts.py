"""Amounts that are unusual for the two parties.

A logarithm of an amount is predicted from the *other* relationships of its source, its target and
its pair, each counting for more the more of them there are and the more alike they tend to be.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import norm, surprise

_WEIGHT_OF_SMALL_AMOUNTS = 0.6
_LEAST_SPREAD = 0.1
_SPREAD_PRIOR = 8.0
_TRUSTED_SPREADS = 3.0
_LEAST_TAIL_SCALE = 0.3


class Amounts(NamedTuple):
    surprise: Floats
    usual: Floats


def judge_amounts(memory: Memory, weight: Floats, parties: list[Ints], pair: Ints) -> Amounts:
    """`parties` has the sources and the targets; or one array of two rows, if roles are alike."""
    least = norm(memory, "least", lambda: weight[weight > 0].min(initial=weight.max() or 1) / 2)
    logs = np.log(np.where(weight > 0, weight, least))
    centre = norm(memory, "centre", logs.mean)
    logs -= centre
    levels = [_Level(keys) for keys in (*parties, pair)]

    expected = _predicted(memory.under("first"), levels, logs)
    # One wild amount must not make its parties' other amounts look odd.
    reach = _TRUSTED_SPREADS * norm(memory, "reach", lambda: np.abs(logs - expected).mean())
    tamed = np.clip(logs, np.minimum(expected - reach, 0), np.maximum(expected + reach, 0))
    expected = _predicted(memory.under("second"), levels, tamed)

    # Some parties always pay the same, and others anything.
    error = np.abs(tamed - expected)
    typical = norm(memory, "spread", lambda: max(error.mean(), _LEAST_SPREAD))
    spread = np.broadcast_to(typical, len(logs))
    for level in levels:
        spread = spread * (level.others(error / spread) + _SPREAD_PRIOR)
        spread /= level.other_count + _SPREAD_PRIOR
    deviation = (logs - expected) / np.maximum(spread, _LEAST_SPREAD)

    large = surprise(memory.under("large"), deviation, _LEAST_TAIL_SCALE)
    small = surprise(memory.under("small"), -deviation, _LEAST_TAIL_SCALE)
    # Little is at stake in a small amount, so it takes far more to stand out.
    both = np.maximum(large, _WEIGHT_OF_SMALL_AMOUNTS * small)
    return Amounts(both, np.exp(centre + expected))


class _Level:
    """Rows that share a source, a target or a pair."""

    def __init__(self, keys: Ints) -> None:
        self._keys = np.atleast_2d(keys)
        self.other_count = self.others(np.ones(self._keys.shape[1]))

    def others(self, values: Floats) -> Floats:
        """For each row, the sum over the other rows."""
        size = int(self._keys.max()) + 1
        totals = np.sum([np.bincount(keys, values, size) for keys in self._keys], axis=0)
        sums: Floats = totals[self._keys].sum(axis=0) - len(self._keys) * values
        return sums

    def prior(self, values: Floats) -> float:
        """How many rows it takes to outweigh the average: variance within over variance between."""
        share = 1 / np.maximum(self.other_count, 1)
        shared = self.other_count > 0
        if not shared.any():
            return 1.0
        between = float((values * self.others(values) * share)[shared].mean())
        total = float((values[shared] ** 2).mean()) + _LEAST_SPREAD**2
        return float(np.clip(total / max(between, total / 100) - 1, 0.02, None))


def _predicted(memory: Memory, levels: list[_Level], logs: Floats) -> Floats:
    expected = np.zeros(len(logs))
    for number, level in enumerate(levels):
        rest = logs - expected
        prior = norm(memory, f"prior {number}", partial(level.prior, rest))
        expected += level.others(rest) / (level.other_count + prior)
    return expected
