"""How many flows as odd as this one chance would give."""

from __future__ import annotations

import numpy as np

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.flows.habits import Habits
from graphad_neo4j.detectors.flows.ledger import Ledger
from graphad_neo4j.detectors.flows.trail import Trail

SLACK = 0.85
"""1 / likelihood ratio is only a bound on the count. In graphs with nothing planted it is ten to
thirty times too high, of which this much (as log10) is taken back."""
_LEAST_ECHOED, _MOST_UNSEEN_ECHOES = 0.001, 20
"""A habit so rare cannot be measured, so it is assumed."""


def rarity_of(ledger: Ledger, habits: Habits, trail: Trail) -> float:
    """−log10 of that number, by the likelier of two excuses.

    Either the payments have nothing to do with each other, or their amounts agree for some other
    reason, as so many do in this graph, and only their times are chance.
    """
    as_large = ledger.count_as_large(ledger.size[trail.payments].max())
    unseen = min(_LEAST_ECHOED * len(ledger), _MOST_UNSEEN_ECHOES)
    echoes = max(min(habits.echoed * len(ledger), as_large), unseen)
    return min(trail.rarity + SLACK, _timing(ledger, trail) - float(np.log10(echoes)))


def saturated(rarity: Floats, node_count: int) -> Floats:
    """Chance can touch no more accounts than there are. This keeps the weakest flows in order."""
    return np.asarray(np.logaddexp(rarity * np.log(10), -np.log(node_count)) / np.log(10))


def _timing(ledger: Ledger, trail: Trail) -> float:
    """−log10 of the chance that so many unrelated times lie so close together, and in order."""
    times, count = ledger.time[trail.payments], len(trail.payments)
    within = ledger.share_between(times.min(), times.max())
    close = -np.log10(count) - (count - 1) * np.log10(within)
    in_order = np.log10(2) * (count - max(len(trail.first), len(trail.last)))
    return float(max(close, 0) + in_order)
