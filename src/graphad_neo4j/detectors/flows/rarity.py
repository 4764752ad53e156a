"""How many flows as odd as this one chance would give."""

from __future__ import annotations

import numpy as np

from graphad_neo4j.detectors.flows.habits import Habits
from graphad_neo4j.detectors.flows.ledger import Ledger
from graphad_neo4j.detectors.flows.trail import Trail

SLACK = 0.85
"""1 / likelihood ratio is only a bound on the count. In graphs with nothing planted it is ten to
thirty times too high, of which this much (as log10) is taken back."""
_FEWEST_ECHOES = 0.1


def rarity_of(ledger: Ledger, habits: Habits, trail: Trail) -> float:
    """−log10 of that number, by the likelier of two excuses.

    Either the payments have nothing to do with each other, or their amounts agree for some other
    reason, as so many do in this graph, and only their times are chance.
    """
    as_large = ledger.count_as_large(ledger.size[trail.payments].max())
    echoes = max(min(habits.echoed * len(ledger), as_large), _FEWEST_ECHOES)
    return min(trail.rarity + SLACK, _timing(ledger, trail) - float(np.log10(echoes)))


def _timing(ledger: Ledger, trail: Trail) -> float:
    """−log10 of the chance that so many unrelated times lie so close together, and in order."""
    times, count = ledger.time[trail.payments], len(trail.payments)
    within = np.searchsorted(ledger.time, times.max(), "right")
    within -= np.searchsorted(ledger.time, times.min())
    close = -np.log10(count) - (count - 1) * np.log10(within / len(ledger))
    in_order = np.log10(2) * (count - max(len(trail.first), len(trail.last)))
    return float(max(close, 0) + in_order)
