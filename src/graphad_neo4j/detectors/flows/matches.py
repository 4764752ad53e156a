"""For a sum that reaches an account, the payments that may have carried it on.

A match is weighed by a likelihood ratio. If money is passed on, then the loss and the delay are
about equally likely to be of any order of magnitude. If not, the account pays as it does at other
times, and as others of its kind do. Under chance, the ratios of a sum's matches add up to about
1 on average. So they may be multiplied along a flow, and 1 / product roughly bounds its chance.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.flows.ledger import (
    FEW_PAYMENTS,
    SIZE_REACH,
    TIME_REACH,
    Side,
    count_between,
    count_in_table,
    first_from,
)
from graphad_neo4j.kernels import in_threads, kernel

MOST_SCANNED = 64
"""Payments looked at for each sum, however busy the account."""
MOST_KEPT = 2
LEAST_RATIO = 0.2
GAIN_AS_LOSS = 3.0
"""A sum that grows by 1% is as well kept as one that shrinks by 3%."""
DELAY_DOUBLINGS = 11
"""Delays are told apart down to the longest one halved so many times."""
_LEAST_LOSS = 0.01
_SIMILAR_SIZE = 0.7
_PEERS_WEIGHT = 8
_PATIENCE = 1 / 3
"""Delays beyond this share of the longest one are ever less likely in a flow."""
_CHUNK = 1 << 16


class Limits(NamedTuple):
    """In the ledger's units."""

    loss: float
    delay: float
    least_delay: float
    prompted: Floats
    """How many payments of any size an arrival prompts within `least_delay` × 1, 2, 4, ..."""


class Matches(NamedTuple):
    query: Ints
    payment: Ints
    size_chance: Floats
    time_chance: Floats
    """The product of the two chances is 1 / the likelihood ratio."""


def matches(side: Side, limits: Limits, account: Ints, time: Floats, size: Floats) -> Matches:
    """The best few payments of `side` for each sum of `size` that reaches `account` at `time`."""

    def some(first: int) -> tuple[Ints, Ints, Floats, Floats]:
        part = slice(first, first + _CHUNK)
        accounts = account[part].astype(np.int64)
        places = np.full((len(accounts), MOST_KEPT), -1)
        chances = np.ones((len(accounts), MOST_KEPT, 2))
        _match(side, limits, accounts, time[part].copy(), size[part].copy(), places, chances)
        kept = query, _ = np.nonzero(places >= 0)
        return query + first, side.payment[places[kept]], chances[*kept, 0], chances[*kept, 1]

    parts = in_threads(some, range(0, max(len(account), 1), _CHUNK))
    return Matches(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _match(
    side: Side, limits: Limits, accounts: Ints, times: Floats, sizes: Floats,
    places: Ints, chances: Floats,
) -> None:  # fmt: skip
    start, _, time, size, by_size, sorted_size, kinds, sizes_below, times_below = side
    reach = max(_SIMILAR_SIZE, limits.loss)
    patience = max(_PATIENCE * limits.delay, limits.least_delay)
    # What it costs not to know the orders of magnitude of the loss and of the delay.
    loss_spread = 1 + np.log(max(limits.loss / _LEAST_LOSS, 1))
    delay_spread = 1 + np.log(patience / limits.least_delay)
    for query in range(len(accounts)):
        account, now, arrived = accounts[query], times[query], sizes[query]
        low, high, kind = start[account], start[account + 1], kinds[account]
        smallest, largest = arrived - limits.loss, arrived + limits.loss / GAIN_AS_LOSS
        first = first_from(time, low, high, now)
        count = first_from(time, first, min(high, first + MOST_SCANNED + 1), now + limits.delay)
        count -= first
        # At a busy account, a rare size is found sooner among the sizes than among the times.
        among_sizes = False
        if count > MOST_SCANNED:
            alike = count_between(sorted_size, low, high, smallest, largest)
            among_sizes, count = alike <= MOST_SCANNED, min(alike, MOST_SCANNED)
            if among_sizes:
                first = first_from(sorted_size, low, high, smallest - 1e-12)

        best = second = 1 / LEAST_RATIO
        own_similar = -1
        for step in range(first, first + count):
            place = by_size[step] if among_sizes else step
            delay = time[place] - now
            if not (smallest <= size[place] <= largest and 0 <= delay < limits.delay):
                continue
            loss = max(arrived - size[place], (size[place] - arrived) * GAIN_AS_LOSS, _LEAST_LOSS)
            if own_similar < 0:
                own_similar = count_between(
                    sorted_size, low, high, arrived - reach, arrived + reach
                )
            # Most candidates fail even by the account's average rate, which takes no search.
            lateness = delay_spread * (1 + (delay / patience) ** 2)
            by_amount = (own_similar - 1) * loss * (1 + 1 / GAIN_AS_LOSS) / (2 * reach)
            if (
                by_amount * loss_spread * min(max(delay, limits.least_delay), 1) * lateness
                >= second
            ):
                continue
            by_amount = loss_spread * _size_chance(
                sorted_size, low, high, sizes_below, kind, arrived, loss, reach, own_similar - 1
            )
            by_time = lateness * _time_chance(
                time, low, high, times_below, kind, now, delay, limits
            )
            chance, rank = by_amount * by_time, 1
            if chance >= second:
                continue
            second = chance
            if chance < best:
                best, second, rank = chance, best, 0
                places[query, 1] = places[query, 0]
                chances[query, 1, 0] = chances[query, 0, 0]
                chances[query, 1, 1] = chances[query, 0, 1]
            places[query, rank] = place
            chances[query, rank, 0], chances[query, rank, 1] = by_amount, by_time


@kernel
def _size_chance(
    sizes: Floats, low: int, high: int, below: Floats, kind: int, arrived: float, loss: float,
    reach: float, own_similar: int,
) -> float:  # fmt: skip
    """How many payments so close in size the account should make in all, this one left aside."""
    least, most = arrived - loss, arrived + loss / GAIN_AS_LOSS
    similar = count_in_table(below, kind, SIZE_REACH, arrived - reach, arrived + reach)
    close = count_in_table(below, kind, SIZE_REACH, least, most) - 1
    close = max(close, similar * (most - least) / (2 * reach))
    # Twice is not yet a habit: a scheme that worked is often run again.
    own_close = count_between(sizes, low, high, least, most) - 2
    own = max(own_close, own_similar * close / similar)
    peers = below[kind, -1] + max(FEW_PAYMENTS - len(sizes), 0)
    return float(own + min(high - low, _PEERS_WEIGHT) * close / peers)


@kernel
def _time_chance(
    times: Floats, low: int, high: int, below: Floats, kind: int, now: float, delay: float,
    limits: Limits,
) -> float:  # fmt: skip
    """The share of the account's payments that should follow so soon, this one left aside."""
    window = max(delay, limits.least_delay)
    soon = (count_in_table(below, kind, TIME_REACH, now, now + window) - 1) / below[kind, -1]
    share = max(soon, window)
    # An account that is busy just then, or in that season, is no surprise. One further payment
    # does not make it busy, and may be the rest of the same sum.
    for reach in (window, 4 * window, limits.delay):
        others = count_between(times, low, high, now - reach, now + reach) - 2
        share = max(share, others / (high - low) * window / (2 * reach))
    doublings = int(np.ceil(np.log2(window / limits.least_delay)))
    share += limits.prompted[min(doublings, len(limits.prompted) - 1)] / (high - low)
    return float(min(share, 1))
