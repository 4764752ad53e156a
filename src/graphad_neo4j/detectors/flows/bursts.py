"""A sum gathered from many and passed on, or received and split among many.

Payments come in bursts for many honest reasons, such as a payroll. So a burst is no evidence in
itself. It counts as one payment of its total, and the more striking it is among the graph's
bursts, the greater its share of the search.
"""

from __future__ import annotations

from math import lgamma

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.flows.habits import Habits
from graphad_neo4j.detectors.flows.ledger import Ledger, Side, count_between, shares_by_rank
from graphad_neo4j.detectors.flows.matches import Limits, matches
from graphad_neo4j.detectors.flows.trail import Shortlist, Trail
from graphad_neo4j.kernels import in_threads, kernel

_FEWEST_PARTS = 3
_USUALLY_SCANNED, _SPARE_SCANS = 256, 16
"""A burst may grow beyond the first, while the second, as an average over all payments, lasts."""
_MOST_KEPT = 4
"""Bursts with the same smallest part: the shortest ones and the longest."""
_SPREAD = 4.0
"""The greatest difference in size between the parts of a burst."""
_STEP_DOWN = 0.7
"""A payment that is smaller than the smallest part by less than this would be a part, too."""
_LEAST_SURPRISE, _MOST_SURPRISE = 1.0, 8.0
_CHUNK = 1 << 16


def bursts(
    ledger: Ledger, limits: Limits, habits: Habits, shortlist: Shortlist, *, gathering: bool
) -> list[Trail]:
    own, other = (ledger.incoming, ledger.outgoing)[:: 1 if gathering else -1]
    account_of, party_of = (ledger.target, ledger.source)[:: 1 if gathering else -1]
    sign = -1.0 if gathering else 1.0
    seed, low, high, total, striking = _bursts(own, sign, limits)
    account = account_of[own.payment[seed]]
    # The two sides mirror each other, so the other one is always searched from the first place.
    found = matches(other, limits, account, -own.time[low], -sign * total)
    evidence = habits.evidence(found)
    attention = np.log10(shares_by_rank(striking) / 2)[found.query]

    trails = []
    used: set[int] = set()
    for at in shortlist.of(evidence + attention):
        burst, whole = found.query[at], found.payment[at : at + 1]
        window = slice(low[burst], high[burst] + 1)
        above = sign * (own.size[window] - own.size[seed[burst]])
        parts = own.payment[window][(above >= 0) & (above <= _SPREAD)]
        payments = np.concatenate([parts, whole])
        if len(set(party_of[parts].tolist())) < _FEWEST_PARTS or used & set(payments.tolist()):
            continue
        used.update(payments.tolist())
        pattern, first, last = ("gather", parts, whole) if gathering else ("split", whole, parts)
        trails.append(Trail(pattern, payments, first, last, evidence[at], attention[at]))
    return trails


def _bursts(side: Side, sign: float, limits: Limits) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """The places of each burst's smallest, first and last part; its size; how striking it is."""

    def some(first: int) -> tuple[Ints, Floats]:
        seeds = np.arange(first, min(first + _CHUNK, len(side.time)))
        accounts = np.searchsorted(side.start, seeds, "right") - 1
        room = _MOST_KEPT * len(seeds)
        places, values = np.empty((room, 3), np.int64), np.empty((room, 2))
        count = _grow(side, sign, limits, seeds, accounts, places, values)
        return places[:count].copy(), values[:count].copy()

    parts = in_threads(some, range(0, len(side.time), _CHUNK))
    places, values = map(np.concatenate, zip(*parts, strict=True))
    return places[:, 0], places[:, 1], places[:, 2], values[:, 0], values[:, 1]


@kernel
def crowding(among: int, count: int, span: float) -> float:
    """−log10 of the chance that some `count` of `among` random times lie within `span`."""
    ways = lgamma(among + 1) - lgamma(count) - lgamma(among - count + 1)
    return float(-(ways + (count - 1) * np.log(span)) / np.log(10))


@kernel
def _grow(
    side: Side, sign: float, limits: Limits, seeds: Ints, accounts: Ints,
    places: Ints, values: Floats,
) -> int:  # fmt: skip
    """Grow a burst from each payment as its smallest part, always by the nearest in time.

    It is complete wherever the pause around it is longer than any pause within.
    """
    time, size, found = side.time, side.size, 0
    spare = _SPARE_SCANS * len(seeds)
    for at in range(len(seeds)):
        seed, begin, end = seeds[at], side.start[accounts[at]], side.start[accounts[at] + 1]
        low = high = seed
        left, right = seed - 1, seed + 1
        parts, total, largest, longest_pause = 1, 1.0, 0.0, limits.least_delay
        room = found + _MOST_KEPT
        while right - left < _USUALLY_SCANNED or spare > 0:
            spare -= right - left >= _USUALLY_SCANNED
            before = time[low] - time[left] if left >= begin else np.inf
            after = time[right] - time[high] if right < end else np.inf
            place, pause = (left, before) if before <= after else (right, after)
            duration = time[high] - time[low]
            stop = duration + pause > limits.delay
            above = 0.0 if stop else sign * (size[place] - size[seed])
            left, right = (left - 1, right) if before <= after else (left, right + 1)
            if not -_STEP_DOWN <= above <= _SPREAD:
                continue
            if parts >= _FEWEST_PARTS and pause > longest_pause:
                middle, half = size[seed] + sign * largest / 2, largest / 2 + _STEP_DOWN / 2
                alike = count_between(side.sorted_size, begin, end, middle - half, middle + half)
                surprise = crowding(alike, parts, max(duration, limits.least_delay))
                if surprise > _LEAST_SURPRISE:
                    found = min(found, room - 1)
                    places[found, 0], places[found, 1], places[found, 2] = seed, low, high
                    values[found, 0] = whole = sign * size[seed] + np.log(total)
                    # Striking: sudden, the account's only one, large, and of like parts.
                    sudden = min(surprise, _MOST_SURPRISE) * (parts / alike) ** 2
                    values[found, 1] = sudden + whole - largest / 2
                    found += 1
            if stop or above < 0 or (above == 0 and place < seed):
                break
            low, high = min(low, place), max(high, place)
            parts, total = parts + 1, total + np.exp(above)
            largest, longest_pause = max(largest, above), max(longest_pause, pause)
    return found
