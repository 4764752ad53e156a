"""Chains: one sum that goes from account to account, and perhaps comes home."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.flows.habits import Habits, meeting_evidence
from graphad_neo4j.detectors.flows.ledger import Ledger
from graphad_neo4j.detectors.flows.matches import Limits, Matches
from graphad_neo4j.detectors.flows.peels import side_payments
from graphad_neo4j.detectors.flows.trail import Shortlist, Trail
from graphad_neo4j.kernels import kernel

GOING_ON = float(np.log10(0.7))
"""log10 of the chance that a flow takes one more hop."""
_WORTH_A_HOP = 0.6
"""The evidence below which a hop is left off the end of a chain."""
_BREAK = 3.0
"""A chain is cut where a stretch of hops falls short of that by so much in all."""
_LONGEST_LOOP = 24


class Links(NamedTuple):
    """For each payment, the one that carried its money on (or -1), and the evidence of that hop."""

    onward: Ints
    evidence: Floats
    peeling: Floats
    """What a payment to the side would add to the evidence."""


def link(ledger: Ledger, limits: Limits, habits: Habits, hops: Matches) -> Links:
    """Give each payment at most one successor and one predecessor, the best hops first."""
    back = ledger.source[hops.query] == ledger.target[hops.payment]
    evidence = habits.evidence(hops, back)
    peeling = np.log10(1 + side_payments(ledger, limits, hops.query, hops.payment)[1] / 4)
    # A hop between two good ones goes before a better one that leads nowhere.
    promise = evidence + peeling
    into, out_of = np.zeros((2, len(ledger)))
    np.maximum.at(into, hops.payment, promise)
    np.maximum.at(out_of, hops.query, promise)
    promise += (into[hops.query] + out_of[hops.payment]) / 2
    order = np.argsort(-promise.astype(np.float32), kind="stable")
    chosen = order[_choose(hops.query[order], hops.payment[order], np.arange(len(ledger)))]
    links = Links(np.full(len(ledger), -1), np.zeros(len(ledger)), np.zeros(len(ledger)))
    for column, values in zip(links, (hops.payment, evidence, peeling), strict=True):
        column[hops.query[chosen]] = values[chosen]
    return links


def chains(ledger: Ledger, habits: Habits, links: Links, shortlist: Shortlist) -> list[Trail]:
    """The stretches of linked payments that stand out."""
    heads = links.onward >= 0
    hop_count = int(heads.sum())
    heads[links.onward[heads]] = False
    line = np.empty(hop_count + int(heads.sum()), np.int64)
    _line_up(np.flatnonzero(heads), links.onward, line)
    source, target = ledger.source[line], ledger.target[line]
    step = np.where(links.onward[line] >= 0, links.evidence[line], -np.inf)
    homecoming = meeting_evidence(ledger, habits, target)
    loop_from, bounds = np.full(len(line), -1), np.empty((hop_count, 2), np.int64)
    peeling = links.peeling[line]
    count = _cut(source, target, step + peeling - _WORTH_A_HOP, homecoming, loop_from, bounds)
    first, last = bounds[:count].T

    total = np.concatenate([[0], np.cumsum(np.where(np.isinf(step), 0, step + GOING_ON))])
    evidence = total[last] - total[first]
    closing = np.flatnonzero(loop_from >= 0)
    chain = np.searchsorted(last, closing)
    closing, chain = closing[chain < count], chain[chain < count]
    whole = loop_from[closing] >= first[chain]
    evidence[chain[whole]] += homecoming[closing[whole]]
    attention = ledger.attention[line[first]]

    def trail(at: int) -> Trail:
        payments = line[first[at] : last[at] + 1]
        returns = source[first[at]] in target[first[at] : last[at] + 1]
        pattern = "round_trip" if returns else "pass_through"
        return Trail(pattern, payments, payments[:1], payments[-1:], evidence[at], attention[at])

    peeled = np.concatenate([[0], np.cumsum(peeling)])
    return [trail(at) for at in shortlist.of(evidence + attention + peeled[last] - peeled[first])]


@kernel
def _choose(arrivals: Ints, departures: Ints, other_end: Ints) -> Bools:
    chosen = np.zeros(len(arrivals), np.bool_)
    spent, funded = np.zeros(len(other_end), np.bool_), np.zeros(len(other_end), np.bool_)
    for hop in range(len(arrivals)):
        arrival, departure = arrivals[hop], departures[hop]
        # Payments at one and the same time could otherwise follow each other in a circle.
        if spent[arrival] or funded[departure] or other_end[arrival] == departure:
            continue
        chosen[hop] = spent[arrival] = funded[departure] = True
        head, tail = other_end[arrival], other_end[departure]
        other_end[head], other_end[tail] = tail, head
    return chosen


@kernel
def _line_up(heads: Ints, onward: Ints, line: Ints) -> None:
    place = 0
    for payment in heads:
        while payment >= 0:
            line[place] = payment
            payment, place = onward[payment], place + 1


@kernel
def _cut(
    source: Ints, target: Ints, gain: Floats, homecoming: Floats, loop_from: Ints, bounds: Ints
) -> int:
    """Find the stretches whose hops gain the most. A gain of minus infinity ends a line."""
    # A loop's hops share the evidence of its closing, so that it stays in one piece.
    head = 0
    for end in range(len(gain)):
        for begin in range(end - 2, max(head, end - _LONGEST_LOOP) - 1, -1):
            if source[begin] == target[end] and target[end] != source[end - 1]:
                loop_from[end], head = begin, end
                for hop in range(begin, end):
                    gain[hop] += homecoming[end] / (end - begin)
                break
        if gain[end] == -np.inf:
            head = end + 1

    count = begin = end = hop = 0
    total = peak = 0.0
    while hop < len(gain):
        total += gain[hop]
        hop += 1
        if total > peak:
            peak, end = total, hop
        elif total <= 0 or total < peak - _BREAK:
            if peak > 0:
                bounds[count, 0], bounds[count, 1] = begin, end
                count, hop = count + 1, end + 1
            begin, total, peak = hop, 0.0, 0.0
    return count
