"""What is ordinary in this graph, and so counts for less in a flow."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.flows.ledger import Ledger
from graphad_neo4j.detectors.flows.matches import DELAY_DOUBLINGS, Limits, Matches, matches

_SAMPLE = 50_000
_MIXTURE_ROUNDS = 30
_STRONG = 10


@dataclass(frozen=True)
class Habits:
    """Each is a share of all payments."""

    echoed: float
    """The payee pays a like sum, but at an unrelated time."""
    forwarded: float
    """The payee passes it on, and there it ends."""
    returned: float
    """The payee sends it straight back, as with a refund."""
    converging: float
    """Unrelated payments from there lead to a given account nearby, as among friends."""

    def evidence(self, found: Matches, back: Floats | bool = False) -> Floats:
        """log10 of the likelihood ratio of each match, against chance and habit together."""
        habit = np.where(back, self.returned, self.forwarded)
        return np.asarray(-np.log10((found.size_chance + self.echoed) * found.time_chance + habit))


def habits_of(ledger: Ledger, limits: Limits, hops: Matches) -> Habits:
    """`hops` are the matches of all payments."""
    ratio = 1 / (hops.size_chance * hops.time_chance)
    back = ledger.source[hops.query] == ledger.target[hops.payment]
    # Hops that lead into each other are what is looked for, so they must not count as habit.
    into, out_of = np.zeros((2, len(ledger)), bool)
    into[hops.payment[ratio > _STRONG]] = out_of[hops.query[ratio > _STRONG]] = True
    alone = ~back & ~into[hops.query] & ~out_of[hops.payment] & ~_side_by_side(ledger, hops, ratio)

    sample = _sample(ledger)
    before = ledger.time[sample] - limits.delay - ledger.tick / 2
    echoes = matches(ledger.outgoing, limits, ledger.target[sample], before, ledger.size[sample])
    window = min(limits.delay, 1)
    free = ~(into[echoes.payment] | out_of[echoes.payment])
    echo_ratio = 1 / (echoes.size_chance[free] * window)
    echoed = _share_of(echoes.query[free], echo_ratio, len(sample)) / window
    return Habits(
        echoed=echoed,
        forwarded=_share_of(hops.query[alone], ratio[alone], len(ledger)),
        returned=_share_of(hops.query[back], ratio[back], len(ledger)),
        converging=_converging(ledger, sample),
    )


def prompted_payments(ledger: Ledger, loss: float, least_delay: float) -> Floats:
    """For `Limits.prompted`: how often, beyond chance, another sum leaves after an arrival."""
    side, sample = ledger.outgoing, _sample(ledger)
    account, now = ledger.target[sample], ledger.time[sample]
    first_then = np.searchsorted(ledger.time, now)
    keys = ledger.source[side.payment].astype(np.int64) << 32 | side.payment
    place = np.searchsorted(keys, account.astype(np.int64) << 32 | first_then)
    pays = place < side.start[account + 1]
    following = side.payment[np.minimum(place, len(ledger) - 1)]
    delay = np.where(pays, ledger.time[following] - now, np.inf)
    kept = np.abs(ledger.size[following] - ledger.size[sample]) <= loss
    unrelated = ~(pays & (kept | (ledger.target[following] == ledger.source[sample])))

    window = least_delay * 2.0 ** np.arange(DELAY_DOUBLINGS + 1)[:, None]
    share = (np.searchsorted(ledger.time, now + window, "right") - first_then) / len(ledger)
    quiet = ((1 - share) ** np.diff(side.start)[account])[:, unrelated]
    excess = (quiet - (delay[unrelated] > window)).sum(axis=1)
    noise = 2 * np.sqrt((quiet * (1 - quiet)).sum(axis=1))
    return np.maximum.accumulate(np.maximum(excess - noise, 0) / (quiet.sum(axis=1) + 1))


def meeting_evidence(ledger: Ledger, habits: Habits, account: Ints) -> Floats:
    """log10 of the likelihood ratio of money that ends at just this account."""
    popularity = (ledger.incoming.start[account + 1] - ledger.incoming.start[account]) / len(ledger)
    return np.asarray(np.maximum(np.log10(0.25 / (habits.converging + popularity)), 0))


def _side_by_side(ledger: Ledger, hops: Matches, ratio: Floats) -> Bools:
    """The strong hops whose two ends are also joined by way of another account."""
    strong = np.flatnonzero(ratio > _STRONG)
    arrival, departure = hops.query[strong], hops.payment[strong]
    ends = ledger.source[arrival].astype(np.int64) << 32 | ledger.target[departure]
    result = np.zeros(len(ratio), bool)
    result[strong] = pd.Series(ledger.target[arrival]).groupby(ends).transform("nunique") > 1
    return result


def _sample(ledger: Ledger) -> Ints:
    return np.arange(0, len(ledger), len(ledger) // _SAMPLE + 1)


def _share_of(query: Ints, ratio: Floats, count: int) -> float:
    """The likeliest share of `count` sums that are truly matched, less one, by EM."""
    ratios = np.bincount(query, ratio)
    ratios = ratios[ratios > 0]
    share = 0.01
    for _ in range(_MIXTURE_ROUNDS):
        share = float((share * ratios / (share * ratios + 1 - share)).sum()) / (count + 1)
    return max(share - 1 / count, 0)


def _converging(ledger: Ledger, sample: Ints) -> float:
    """How often a random walk comes home in three steps, or meets another after two."""
    random, side = np.random.default_rng(0), ledger.outgoing

    def onward(account: Ints) -> Ints:
        low, high = side.start[account], side.start[account + 1]
        place = np.minimum(low + (random.random(len(low)) * (high - low)), len(ledger) - 1)
        stuck = (account < 0) | (low == high)
        return np.where(stuck, -1, ledger.target[side.payment[place.astype(np.int64)]])

    home, first = ledger.source[sample], ledger.target[sample]
    second, other = onward(first), onward(home)
    third, other_second = onward(second), onward(other)
    rates = [
        ((met & possible).sum() + 1) / (possible.sum() + 1)
        for met, possible in [
            (third == home, third >= 0),
            (second == other_second, (second >= 0) & (other_second >= 0) & (other != first)),
        ]
        if possible.any()
    ]
    return float(max(rates, default=1))
