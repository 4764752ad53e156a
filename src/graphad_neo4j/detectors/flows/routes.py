"""Sums split and gathered again: several routes from one account to another, at about one time."""

from __future__ import annotations

from dataclasses import replace
from math import lgamma, log

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.flows.chains import GOING_ON, Links
from graphad_neo4j.detectors.flows.habits import Habits, meeting_evidence
from graphad_neo4j.detectors.flows.ledger import Ledger, Side
from graphad_neo4j.detectors.flows.matches import GAIN_AS_LOSS, MOST_SCANNED, Limits
from graphad_neo4j.detectors.flows.trail import Shortlist, Trail

_MOST_HOPS = 4
_SPLITTING = float(np.log10(0.3))
"""log10 of the share of flows that take several routes."""


def parallel_routes(
    ledger: Ledger, limits: Limits, habits: Habits, links: Links, shortlist: Shortlist
) -> list[Trail]:
    first, last, evidence = _routes(ledger, links)
    ends = ledger.source[first].astype(np.int64) << 32 | ledger.target[last]
    order = np.lexsort((first, ends))
    first, last, evidence, ends = first[order], last[order], evidence[order], ends[order]
    apart = (np.diff(ends) != 0) | (np.diff(ledger.time[first]) > limits.delay / 2)
    starts = np.flatnonzero(np.concatenate([[True], apart])[: len(first)])
    stops = np.append(starts[1:], len(first))[: len(starts)]
    starts, stops = starts[stops - starts > 1], stops[stops - starts > 1]

    meeting = meeting_evidence(ledger, habits, ledger.target[last[starts]])
    total = np.concatenate([[0], np.cumsum(np.maximum(evidence, 0))])
    at_most = total[stops] - total[starts] + (stops - starts - 1) * meeting
    trails = []
    for at in shortlist.of(at_most + ledger.attention[first[starts]]):
        some = slice(starts[at], stops[at])
        trail = _best_of(ledger, links, first[some], last[some], evidence[some], meeting[at])
        if trail is not None:
            trails.append(_completed(ledger, limits, trail) if trail.rarity > 0 else trail)
    return trails


def _routes(ledger: Ledger, links: Links) -> tuple[Ints, Ints, Floats]:
    """The first payment, the last and the evidence of every short run of linked payments."""
    first = last = np.flatnonzero(links.onward >= 0)
    evidence = np.zeros(len(first))
    found = []
    for _ in range(_MOST_HOPS):
        goes_on = (links.onward[last] >= 0) & (ledger.target[last] != ledger.source[first])
        first, last, evidence = first[goes_on], last[goes_on], evidence[goes_on]
        # Sums that come straight back are a habit of many accounts, such as shops.
        back = ledger.target[links.onward[last]] == ledger.source[last]
        evidence = np.where(back, -np.inf, evidence + links.evidence[last] + GOING_ON)
        last = links.onward[last]
        found.append((first[evidence > -1], last[evidence > -1], evidence[evidence > -1]))
    first, last, evidence = map(np.concatenate, zip(*found, strict=True))
    return first, last, evidence


def _best_of(
    ledger: Ledger, links: Links, first: Ints, last: Ints, evidence: Floats, meeting: float
) -> Trail | None:
    """The routes, by different accounts, that together say the most."""
    order = np.argsort(-evidence.astype(np.float32), kind="stable")
    for passed in (ledger.target[first], ledger.source[last]):
        order = order[np.sort(np.unique(passed[order], return_index=True)[1])]
    if len(order) < 2:
        return None
    # Any of the payments that the account made meanwhile could have begun a further route.
    side, account = ledger.outgoing, ledger.source[first[0]]
    own = side.time[side.start[account] : side.start[account + 1]]
    begin, end = ledger.time[first[order].min()], ledger.time[first[order].max()]
    others = int(np.searchsorted(own, end, "right") - np.searchsorted(own, begin)) - 1
    choices = [
        (lgamma(others + 1) - lgamma(more + 1) - lgamma(others - more + 1)) / log(10)
        for more in range(len(order))
    ]
    gains = np.cumsum(evidence[order] + meeting + GOING_ON) - meeting - choices + _SPLITTING
    count = 2 + int(gains[1:].argmax())
    first, last = first[order[:count]], last[order[:count]]

    payments, step = [first], first
    while len(step := links.onward[step[~np.isin(step, last)]]):
        payments.append(step)
    attention = ledger.attention[first.min()]
    return Trail(
        "scatter_gather", np.concatenate(payments), first, last, gains[count - 1], attention
    )


def _completed(ledger: Ledger, limits: Limits, trail: Trail) -> Trail:
    """With the routes that fit in, but pass accounts too busy to give evidence of their own."""
    begin, end = ledger.time[trail.first].min(), ledger.time[trail.last].max()
    begin, end = begin - (end - begin) / 2, end + (end - begin) / 2
    first = _between(ledger.outgoing, ledger.source[trail.first[0]], begin, end)
    last = _between(ledger.incoming, ledger.target[trail.last[0]], -end, -begin)
    first = first[~np.isin(ledger.target[first], ledger.target[trail.payments])]
    first = first[ledger.size[first] > ledger.size[trail.first].min() - 2]
    loss = ledger.size[first, None] - ledger.size[last]
    fits = (ledger.target[first, None] == ledger.source[last]) & ~np.isin(last, trail.payments)
    fits &= ledger.time[first, None] <= ledger.time[last]
    fits &= np.maximum(loss, -loss * GAIN_AS_LOSS) <= limits.loss
    sent, arrived = np.nonzero(fits)
    one_each = np.unique(ledger.target[first[sent]], return_index=True)[1]
    first, last = first[sent[one_each]], last[arrived[one_each]]
    return replace(
        trail,
        payments=np.concatenate([trail.payments, first, last]),
        first=np.concatenate([trail.first, first]),
        last=np.concatenate([trail.last, last]),
    )


def _between(side: Side, account: int, begin: float, end: float) -> Ints:
    own = slice(side.start[account], side.start[account + 1])
    low, high = (
        np.searchsorted(side.time[own], begin),
        np.searchsorted(side.time[own], end, "right"),
    )
    return side.payment[own][low : min(high, low + 4 * MOST_SCANNED)]
