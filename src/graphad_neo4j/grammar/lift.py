"""How much more often a shape's reviewed matches are anomalies than comparable nodes are."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

FALSE_DISCOVERIES = 0.05
"""The share of significant rules that may be expected to owe it to chance."""
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Lift:
    reviewed: int
    """Matches that have nothing in common, and whose central node has a label."""
    confirmed: int
    base_rate: float
    """The share of anomalies among reviewed nodes with the label and degree of those centres."""
    lift: float
    low: float
    high: float
    """With `low`, the Clopper-Pearson interval. All three are NaN if the base rate is 0."""
    p_value: float
    significant: bool

    @classmethod
    def of(cls, reviewed: float, confirmed: float, expected: float, p_limit: float = 0) -> Lift:
        """`expected` is the sum of the centres' own base rates."""
        from scipy.special import betainc, betaincinv

        base_rate = float(np.clip(expected / reviewed, 0, 1))
        clean, tail = reviewed - confirmed, (1 - CONFIDENCE) / 2
        least = betaincinv(confirmed, clean + 1, tail) if confirmed else 0
        most = betaincinv(confirmed + 1, clean, 1 - tail) if clean else 1
        shares = (confirmed / reviewed, least, most)
        lift, low, high = (float(each / base_rate) if base_rate else np.nan for each in shares)
        # A binomial's tail is at least that of unequal chances with the same mean (Hoeffding).
        p_value = float(betainc(confirmed, clean + 1, base_rate)) if confirmed > expected else 1.0
        counts = int(reviewed), int(confirmed)
        return cls(*counts, base_rate, lift, low, high, p_value, p_value <= p_limit)


def p_limit(lifts: Iterable[Lift]) -> float:
    """Benjamini and Hochberg's cut: the rules whose p-value is at most this are significant."""
    # A rule that would fall short even if all its matches were confirmed is no test.
    p_values = sorted(
        each.p_value
        for each in lifts
        if each.base_rate > 0 and each.base_rate**each.reviewed <= FALSE_DISCOVERIES
    )
    limits = FALSE_DISCOVERIES * np.arange(1, len(p_values) + 1) / max(len(p_values), 1)
    return float(limits[p_values <= limits].max(initial=limits.min(initial=FALSE_DISCOVERIES)))
