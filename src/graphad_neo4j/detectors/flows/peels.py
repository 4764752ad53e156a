"""Peel chains: what a chain loses at each account is paid to another on the side."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.flows.ledger import Ledger
from graphad_neo4j.detectors.flows.matches import MOST_SCANNED, Limits, matches
from graphad_neo4j.detectors.flows.trail import Trail

_PEELING = 0.8
"""The share of a peel chain's accounts that pay to the side."""
_PEEL_CHAINS = 0.2
"""The share of chains that peel."""
_CONVINCING = 1.0
_LEAST_PEEL = 0.002


def with_peels(ledger: Ledger, limits: Limits, chains: list[Trail]) -> list[Trail]:
    """The same chains, with the side payments of those that peel."""
    if not chains:
        return []
    arrival = np.concatenate([each.payments[:-1] for each in chains])
    departure = np.concatenate([each.payments[1:] for each in chains])
    lost = -np.expm1(ledger.size[departure] - ledger.size[arrival])
    hop = np.flatnonzero(lost > _LEAST_PEEL)
    asked = arrival[hop]
    rest = ledger.size[asked] + np.log(lost[hop])
    found = matches(ledger.outgoing, limits, ledger.target[asked], ledger.time[asked], rest)
    best = np.diff(found.query, prepend=-1) > 0
    best &= ~np.isin(found.payment, departure)
    side, ratio = np.full(len(arrival), -1), np.zeros(len(arrival))
    side[hop[found.query[best]]] = found.payment[best]
    ratio[hop[found.query[best]]] = 1 / (found.size_chance * found.time_chance)[best]

    starts = np.cumsum([0, *(len(each.payments) - 1 for each in chains)])
    evidence = np.add.reduceat(np.log10(1 - _PEELING + _PEELING * ratio), starts[:-1])
    evidence += np.log10(_PEEL_CHAINS)
    result = list(chains)
    for at in np.flatnonzero(evidence > _CONVINCING):
        chain, hops = chains[at], slice(starts[at], starts[at + 1])
        peeled = side[hops] >= 0
        if peeled.sum() > 1:
            sides = side[hops][peeled]
            shares = ledger.size[sides] - ledger.size[arrival[hops][peeled]]
            ends = _at_the_ends(ledger, chain.payments, shares)
            result[at] = replace(
                chain,
                pattern="peel_chain" if chain.pattern == "pass_through" else chain.pattern,
                payments=np.concatenate([chain.payments, sides, ends]),
                evidence=chain.evidence + evidence[at],
            )
    return result


def _at_the_ends(ledger: Ledger, chain: Ints, shares: Floats) -> Ints:
    """Side payments of the first and the last account, known by being like the others."""
    side, pace = ledger.outgoing, np.diff(ledger.time[chain]).max() + ledger.tick
    found = []
    for account, payment, earliest in [
        (ledger.source[chain[0]], chain[0], -pace / 2),
        (ledger.target[chain[-1]], chain[-1], 0),
    ]:
        own = slice(side.start[account], side.start[account + 1])
        if own.stop - own.start > 16 * MOST_SCANNED:
            continue
        share, delay = side.size[own] - ledger.size[payment], side.time[own] - ledger.time[payment]
        alike = (share > shares.min() - 0.8) & (share < min(shares.max() + 0.8, -0.5))
        near = np.flatnonzero(alike & (delay >= earliest) & (delay <= 2 * pace))
        if len(near) and (alike.sum() - 1) * 2 * pace < 0.5:
            found.append(side.payment[own][near[np.abs(share[near] - shares.mean()).argmin()]])
    return np.array(found, np.int64)
