"""Fans: like sums from many strangers, or to many, all at once.

No payment before or after vouches for a fan, and honest bursts are common. So a fan must be unlike
each of them: not routine like a payroll, not of mixed sizes like gifts, not petty like a
collection, and not what accounts of its kind commonly do.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.flows.bursts import crowding
from graphad_neo4j.detectors.flows.ledger import SIZE_REACH, Ledger, Side, count_in_table, in_order
from graphad_neo4j.detectors.flows.matches import Limits
from graphad_neo4j.detectors.flows.trail import Trail
from graphad_neo4j.kernels import in_threads, kernel

_FEWEST_PARTIES = 5
_STEP, _STEPS_IN_BAND = 0.25, 4
"""Bands of size overlap, and each spans a factor of e."""
_BANDS = int(2 * SIZE_REACH / _STEP) + _STEPS_IN_BAND
_BAND_TOPS = (np.arange(_BANDS) + 1) * _STEP - SIZE_REACH
_PACE = 6.0
"""A fan's payments follow each other at least so many times faster than the band's on average."""
_LEAST_SURPRISE = 2.0
_OCCASIONS = ((1.5, 1.0), (0.75, 0.05))
"""How far an honest occasion's amounts lie from their middle, as a logarithm, and how often."""
_ROUNDING = 0.1
_FEWEST_OCCASIONS = 10
_MOST_STRAYS = 4
_STRAY = 2.0
"""What a fan must gain, as log10 of chance, for a payment at its edge to be left out."""
_PETTY = 0.9
"""The quantile of single payments that a fan's total must reach."""
_PAID_IN_PARTS = 0.02
"""The share of large sums that is taken to be paid in parts, for an honest reason."""
_COMMONPLACE_SHARE, _COMMONPLACE_COUNT = 0.05, 20
_WORTH_A_LOOK = -0.5
_MOST_EXAMINED, _PAYMENTS_PER_FURTHER_LOOK = 500, 2000
_CHUNK = 1 << 14


class _Fan(NamedTuple):
    account: int
    parts: Ints
    size: float
    """Of its total."""
    suddenness: float
    likeness: float
    """Each is −log10 of a chance: of times so close, and of amounts so close."""


def one_off(ledger: Ledger, limits: Limits) -> Bools:
    """Which payments are between parties whose dealings all lie within one delay."""
    by_payer = ledger.outgoing.payment
    order = by_payer[in_order(ledger.target[by_payer])]
    changes = (np.diff(ledger.source[order]) != 0) | (np.diff(ledger.target[order]) != 0)
    bounds = np.concatenate([[0], np.flatnonzero(changes) + 1, [len(order)]])
    brief = ledger.time[order[bounds[1:] - 1]] - ledger.time[order[bounds[:-1]]] < limits.delay
    result = np.empty(len(ledger), bool)
    result[order] = np.repeat(brief, np.diff(bounds))
    return result


def fans(ledger: Ledger, limits: Limits, strange: Bools, *, gathering: bool) -> list[Trail]:
    """At most one for each account. `strange` says which payments may be parts."""
    side = ledger.incoming if gathering else ledger.outgoing
    sign, party_of = (-1, ledger.source) if gathering else (1, ledger.target)
    steps = np.clip(sign * side.size + SIZE_REACH, 0, 2 * SIZE_REACH) / _STEP
    cell = np.where(strange[side.payment], steps.astype(np.int16), -1)
    counts = np.diff(np.concatenate([[0], np.cumsum(cell >= 0)])[side.start])
    accounts = np.flatnonzero(counts >= _FEWEST_PARTIES)
    petty = ledger.size_at(_PETTY)

    def some(first: int) -> Floats:
        part = accounts[first : first + _CHUNK]
        found = np.zeros((len(part), 5))
        _best_runs(side, cell, part, petty, limits.least_delay, found)
        return found

    runs = np.concatenate(in_threads(some, range(0, max(len(accounts), 1), _CHUNK)))
    sudden = np.flatnonzero(runs[:, 0] > 0)
    sizes = np.sort(runs[sudden, 1])
    crowds = np.array([ledger.count_as_large(each) for each in _BAND_TOPS - 1]) / _FEWEST_PARTIES
    at_best = runs[sudden, 0] - np.log10(crowds[runs[sudden, 2].astype(int)] + 1)
    sudden = sudden[at_best > _WORTH_A_LOOK]
    promise = np.minimum(runs[sudden, 0], 8) + runs[sudden, 1]
    most = _MOST_EXAMINED + len(ledger) // _PAYMENTS_PER_FURTHER_LOOK
    examined = sudden[np.argsort(-promise.astype(np.float32), kind="stable")[:most]]
    found = [
        fan
        for at in examined
        if (fan := _fan(ledger, side, cell, sign, accounts[at], runs[at, 2:], limits))
        and len(np.unique(party_of[fan.parts])) >= _FEWEST_PARTIES
    ]

    peers = np.bincount(side.kind[accounts])
    usual = np.bincount(
        [side.kind[fan.account] for fan in found if fan.likeness > 3], None, len(peers)
    )
    commonplace = usual > np.maximum(_COMMONPLACE_SHARE * peers, _COMMONPLACE_COUNT)
    trails = []
    for fan in found:
        occasions = _FEWEST_OCCASIONS + len(sizes) - float(sizes.searchsorted(fan.size))
        occasions += _PAID_IN_PARTS * ledger.count_as_large(fan.size)
        likeness = 0 if commonplace[side.kind[fan.account]] else fan.likeness
        crowds = ledger.count_as_large(ledger.size[fan.parts].min()) / len(fan.parts)
        excuses = [(likeness, -np.log10(occasions)), (fan.suddenness, -np.log10(crowds))]
        pattern = "fan_in" if gathering else "fan_out"
        trails.append(Trail(pattern, fan.parts, fan.parts, fan.parts, *min(excuses, key=sum)))
    return trails


def _fan(
    ledger: Ledger, side: Side, cell: Ints, sign: int, account: int, run: Floats, limits: Limits
) -> _Fan | None:
    """The run without the strays at its edges, in time or in size."""
    band, first, last = map(int, run)
    own = slice(side.start[account], side.start[account + 1])
    places = own.start + np.flatnonzero(cell[own] >= 0)
    sizes = sign * side.size[places]
    in_band = (cell[places] <= band) & (cell[places] > band - _STEPS_IN_BAND)
    parts = side.payment[places[in_band & (places >= first) & (places <= last)]]
    others, middle = side.payment[places], np.median(ledger.size[parts])

    def count_of_size(least: float, most: float) -> float:
        ends = sorted([sign * least, sign * most])
        return count_in_table(side.sizes_below, side.kind[account], SIZE_REACH, *ends)

    def chance_of_likeness(parts: Ints, reach: float) -> float:
        size, count = ledger.size[parts], len(parts)
        time, near = ledger.time[others], np.abs(sizes - middle) <= reach
        near &= (time >= ledger.time[parts].min()) & (time <= ledger.time[parts].max())
        close = count_of_size(size.min(), size.max()) - count
        share = close / max(count_of_size(middle - reach, middle + reach) - count + 1, close, 1)
        share = max(share, (float(np.ptp(size)) + _ROUNDING) / (2 * reach))
        return float(count * bdtrc(count - 2, max(near.sum(), count) - 1, share))

    def judged(parts: Ints) -> _Fan:
        time, size, count = ledger.time[parts], ledger.size[parts], len(parts)
        share = ledger.share_between(time.min(), time.max())
        span = max(float(np.ptp(time)), limits.least_delay, share)
        suddenness = crowding(int(in_band.sum()), count, span)
        chances = (prior * chance_of_likeness(parts, reach) for reach, prior in _OCCASIONS)
        likeness = -np.log10(max(*chances, 1e-30))
        return _Fan(account, parts, float(np.logaddexp.reduce(size)), suddenness, likeness)

    fan = judged(parts)
    for _ in range(min(len(parts) - _FEWEST_PARTIES, _MOST_STRAYS)):
        size = ledger.size[fan.parts]
        edges = {0, len(size) - 1, int(size.argmin()), int(size.argmax())}
        best = max((judged(np.delete(fan.parts, each)) for each in sorted(edges)), key=_strength)
        if _strength(best) < _strength(fan) + _STRAY:
            break
        fan = best
    return fan if np.ptp(ledger.time[fan.parts]) < limits.delay else None


def _strength(fan: _Fan) -> float:
    return fan.suddenness + fan.likeness


@kernel
def _best_runs(
    side: Side, cell: Ints, accounts: Ints, petty: float, least_delay: float, found: Floats
) -> None:
    """For each account, its most sudden run within a band of size, by Kadane's scan of the pauses.

    A row of `found` has the run's surprise, size and band, and its first and last place.
    """
    time = side.time
    among, seen = np.zeros(_BANDS, np.int64), np.zeros(_BANDS, np.int64)
    first, length = np.zeros(_BANDS, np.int64), np.zeros(_BANDS, np.int64)
    latest, gain, peak = np.zeros(_BANDS), np.zeros(_BANDS), np.zeros(_BANDS)
    for at in range(len(accounts)):
        places = range(side.start[accounts[at]], side.start[accounts[at] + 1])
        for place in places:
            for band in range(cell[place], cell[place] + _STEPS_IN_BAND * (cell[place] >= 0)):
                among[band] += 1
        for place in places:
            for band in range(cell[place], cell[place] + _STEPS_IN_BAND * (cell[place] >= 0)):
                pause, latest[band] = time[place] - latest[band], time[place]
                gain[band] += np.log(_PACE) - (_PACE - 1) * among[band] * pause
                if seen[band] == 0 or gain[band] <= 0:
                    first[band], length[band], gain[band], peak[band] = place, 0, 0.0, 0.0
                length[band] += 1
                if length[band] >= _FEWEST_PARTIES and gain[band] > peak[band]:
                    peak[band] = gain[band]
                    total = (band - 1) * _STEP - SIZE_REACH + np.log(length[band])
                    span = max(time[place] - time[first[band]], least_delay)
                    surprise = crowding(among[band], length[band], span)
                    if total >= petty and surprise > max(found[at, 0], _LEAST_SURPRISE):
                        found[at, 0], found[at, 1], found[at, 2] = surprise, total, band
                        found[at, 3], found[at, 4] = first[band], place
                seen[band] += 1
                if seen[band] == among[band]:
                    seen[band] = among[band] = 0
