"""How many flows as odd as this one chance would give."""

from __future__ import annotations

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.flows.habits import Habits
from graphad_neo4j.detectors.flows.ledger import Ledger, Side
from graphad_neo4j.detectors.flows.trail import Trail

SLACK = 0.85
"""1 / likelihood ratio is only a bound on the count. In graphs with nothing planted it is ten to
thirty times too high, of which this much (as log10) is taken back."""
_LEAST_ECHOED, _MOST_UNSEEN_ECHOES = 0.001, 20
"""A habit so rare cannot be measured, so it is assumed."""
_LOOSE_END, _MOST_LOOSE_ENDS = 2.0, 2
"""log10 of how much likelier it makes such a habit, and how many of them count."""
_CLOSE, _SIMILAR = 0.06, 0.7
_MOST_COMPARED = 256


def rarity_of(ledger: Ledger, habits: Habits, trail: Trail) -> float:
    """−log10 of that number, by the likelier of two excuses.

    Either the payments have nothing to do with each other, or their amounts agree for some other
    reason, as so many do in this graph, and only their times are chance.
    """
    as_large = ledger.count_as_large(ledger.size[trail.payments].max())
    unseen = min(_LEAST_ECHOED * len(ledger), _MOST_UNSEEN_ECHOES)
    echoes = max(min(habits.echoed * len(ledger), as_large), unseen)
    by_chance = trail.rarity + SLACK
    by_times = _timing(ledger, trail) - float(np.log10(echoes))
    if by_times - _MOST_LOOSE_ENDS * _LOOSE_END < by_chance:
        by_times -= min(_loose_ends(ledger, trail), _MOST_LOOSE_ENDS) * _LOOSE_END
    return min(by_chance, by_times)


def saturated(rarity: Floats, node_count: int) -> Floats:
    """Chance can touch no more accounts than there are. This keeps the weakest flows in order."""
    return np.asarray(np.logaddexp(rarity * np.log(10), -np.log(node_count)) / np.log(10))


def _loose_ends(ledger: Ledger, trail: Trail) -> float:
    """How many like sums would continue the flow, if only their times were right."""
    if trail.pattern == "scatter_gather":
        return _other_routes(ledger, trail)
    if trail.pattern in ("gather", "split"):
        return 0
    first, last = trail.first[0], trail.last[0]
    accounts = np.union1d(ledger.source[trail.payments], ledger.target[trail.payments])
    shares = 0.0
    for side, account, size in [
        (ledger.incoming, ledger.source[first], -ledger.size[first]),
        (ledger.outgoing, ledger.target[last], ledger.size[last]),
    ]:
        places = _of_size(side, account, size - _SIMILAR, size + _SIMILAR)
        others = places[(side.payment[places, None] != trail.payments[:_MOST_COMPARED]).all(axis=1)]
        close = side.payment[others[np.abs(side.size[others] - size) < _CLOSE]]
        # One like sum among the flow's own accounts is the same flow, run again.
        again = np.isin([ledger.source[close], ledger.target[close]], accounts).all(axis=0).any()
        # In a busy account, some sum is always close.
        shares += (len(close) - again) / max(len(others), 1)
    return shares


def _other_routes(ledger: Ledger, trail: Trail) -> int:
    sizes, sent, received = ledger.size[trail.first], ledger.outgoing, ledger.incoming
    least, most = sizes.min() - _SIMILAR, sizes.max() + _SIMILAR
    first = sent.payment[_of_size(sent, ledger.source[trail.first[0]], least, most)]
    last = received.payment[_of_size(received, ledger.target[trail.last[0]], -most, -least)]
    first = first[~np.isin(ledger.target[first], ledger.target[trail.payments])]
    meet = ledger.target[first, None] == ledger.source[last]
    return int((meet & (np.abs(ledger.size[first, None] - ledger.size[last]) < 2 * _CLOSE)).sum())


def _of_size(side: Side, account: int, least: float, most: float) -> Ints:
    own = slice(side.start[account], side.start[account + 1])
    low, high = side.sorted_size[own].searchsorted([least, most])
    return side.by_size[own][low : high if high - low <= _MOST_COMPARED else low]


def _timing(ledger: Ledger, trail: Trail) -> float:
    """−log10 of the chance that so many unrelated times lie so close together, and in order."""
    times, count = ledger.time[trail.payments], len(trail.payments)
    within = ledger.share_between(times.min(), times.max())
    close = -np.log10(count) - (count - 1) * np.log10(within)
    in_order = np.log10(2) * (count - max(len(trail.first), len(trail.last)))
    return float(max(close, 0) + in_order)
