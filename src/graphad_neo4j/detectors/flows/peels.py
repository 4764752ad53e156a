"""Peel chains: what a chain loses at each account is paid to another on the side."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.flows.ledger import Ledger
from graphad_neo4j.detectors.flows.matches import MOST_SCANNED, Limits, matches
from graphad_neo4j.detectors.flows.trail import Trail

_PEELING = 0.8
"""The share of a peel chain's accounts that pay to the side."""
_PEEL_CHAINS = 0.2
"""The share of chains that peel."""
_CONVINCING = 1.0
_LEAST_PEEL = 0.005
_MOST_CHANCE_OF_FINAL = 0.2


def side_payments(
    ledger: Ledger, limits: Limits, arrival: Ints, departure: Ints
) -> tuple[Ints, Floats]:
    """For each hop, the payment that best explains its loss (or -1), and its likelihood ratio."""
    lost = -np.expm1(ledger.size[departure] - ledger.size[arrival])
    hop = np.flatnonzero(lost > _LEAST_PEEL)
    asked = arrival[hop]
    rest = ledger.size[asked] + np.log(lost[hop])
    found = matches(ledger.outgoing, limits, ledger.target[asked], ledger.time[asked], rest)
    best = (np.diff(found.query, prepend=-1) > 0) & (found.payment != departure[hop[found.query]])
    side, ratio = np.full(len(arrival), -1), np.zeros(len(arrival))
    side[hop[found.query[best]]] = found.payment[best]
    ratio[hop[found.query[best]]] = 1 / (found.size_chance * found.time_chance)[best]
    return side, ratio


def with_peels(ledger: Ledger, limits: Limits, strange: Bools, chains: list[Trail]) -> list[Trail]:
    """The same chains, with the side payments of those that peel."""
    if not chains:
        return []
    arrival = np.concatenate([each.payments[:-1] for each in chains])
    departure = np.concatenate([each.payments[1:] for each in chains])
    side, ratio = side_payments(ledger, limits, arrival, departure)
    starts = np.cumsum([0, *(len(each.payments) - 1 for each in chains)])
    evidence = np.add.reduceat(np.log10(1 - _PEELING + _PEELING * ratio), starts[:-1])
    evidence += np.log10(_PEEL_CHAINS)
    result = list(chains)
    for at in np.flatnonzero(evidence > _CONVINCING):
        chain, hops = chains[at], slice(starts[at], starts[at + 1])
        # A side payment counts once, even where a chain passes the same account twice.
        peeled = (side[hops] >= 0) & ~np.isin(side[hops], chain.payments)
        peeled &= ~pd.Index(side[hops]).duplicated()
        if peeled.sum() > 1:
            sides = side[hops][peeled]
            shares = ledger.size[sides] - ledger.size[arrival[hops][peeled]]
            final = _final_peel(ledger, strange, chain.payments, shares)
            result[at] = replace(
                chain,
                pattern="peel_chain" if chain.pattern == "pass_through" else chain.pattern,
                payments=np.concatenate([chain.payments, sides, final]),
                evidence=chain.evidence + evidence[at],
            )
    return result


def _final_peel(ledger: Ledger, strange: Bools, chain: Ints, shares: Floats) -> Ints:
    """The last account's side payment, if it made one like the others in share and in pace."""
    side, account = ledger.outgoing, ledger.target[chain[-1]]
    own = slice(side.start[account], side.start[account + 1])
    if own.stop - own.start > 16 * MOST_SCANNED:
        return chain[:0]
    window = 3 * (np.diff(ledger.time[chain]).max() + ledger.tick)
    share, delay = side.size[own] - ledger.size[chain[-1]], side.time[own] - ledger.time[chain[-1]]
    alike = (share > shares.min() - 0.8) & (share < min(shares.max() + 0.8, -0.5))
    alike &= strange[side.payment[own]] & ~np.isin(side.payment[own], chain)
    near = np.flatnonzero(alike & (delay >= 0) & (delay <= window))
    if len(near) == 0 or (alike.sum() - 1) * window > _MOST_CHANCE_OF_FINAL:
        return chain[:0]
    return side.payment[own][near[[np.abs(share[near] - shares.mean()).argmin()]]]
