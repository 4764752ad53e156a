"""A flow while it is being put together, and the joining of those that overlap."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints

_FIRM = 2.0


@dataclass(frozen=True, eq=False)
class Trail:
    pattern: str
    payments: Ints
    """All of its payments, by their numbers in the ledger."""
    first: Ints
    """Those with which the money sets out."""
    last: Ints
    """Those with which it arrives."""
    evidence: float
    """log10 of its likelihood ratio."""
    attention: float
    """log10 of the share of the search that went to its start."""

    @property
    def rarity(self) -> float:
        return self.evidence + self.attention

    @property
    def is_fan(self) -> bool:
        return self.pattern in ("fan_in", "fan_out")


class Shortlist(NamedTuple):
    """Which candidates are worth a closer look: all above `sure`, and the best above `least`."""

    sure: float
    least: float
    near_misses: int

    def of(self, rarity: Floats) -> Ints:
        """Their places, best first."""
        some = np.flatnonzero(rarity > min(self.least, self.sure))
        order = some[np.argsort(-rarity[some].astype(np.float32), kind="stable")]
        return order[: int((rarity > self.sure).sum()) + self.near_misses]


def with_fans(
    flows: list[list[Trail]], rarity: Floats, fans: list[Trail], sure: float
) -> tuple[list[list[Trail]], Floats]:
    """A fan replaces the flows that it overlaps, unless one is rarer or is flagged by itself."""
    owner = {
        payment: at
        for at, flow in enumerate(flows)
        for each in flow
        for payment in each.payments.tolist()
    }
    flows, rarities = list(flows), rarity.tolist()
    replaced: set[int] = set()
    for fan in sorted(fans, key=lambda each: -np.float32(each.rarity)):
        payments = fan.payments.tolist()
        met = {owner[each] for each in payments if each in owner} - replaced
        if any(rarities[at] > min(fan.rarity, sure) for at in met):
            continue
        replaced |= met
        owner.update(dict.fromkeys(payments, len(flows)))
        flows.append([fan])
        rarities.append(fan.rarity)
    kept = [at for at in range(len(flows)) if at not in replaced]
    return [flows[at] for at in kept], np.array(rarities)[kept]


def joined(trails: list[Trail]) -> list[list[Trail]]:
    """Groups of trails that share payments, each with its rarest first. No two groups overlap.

    So that chance adds no members, a trail gives way to a rarer one unless it is firm by itself,
    and also if it gives a second account of where a sum came from or went.
    """
    groups: dict[int, list[Trail]] = {}
    owner: dict[int, int] = {}
    spent: set[int] = set()
    funded: set[int] = set()
    for number, trail in enumerate(sorted(trails, key=lambda each: -np.float32(each.rarity))):
        payments = trail.payments.tolist()
        met = sorted({owner[each] for each in payments if each in owner})
        first, last = set(trail.first.tolist()), set(trail.last.tolist())
        new = {each for each in payments if each not in owner}
        spent_twice = first & spent and (trail.pattern == "split" or last <= new)
        funded_twice = last & funded and (trail.pattern == "gather" or first <= new)
        if met and (trail.evidence < _FIRM or spent_twice or funded_twice):
            continue
        spent.update(set(payments) - last)
        funded.update(set(payments) - first)
        home = met[0] if met else number
        moved = [trail, *(each for other in met[1:] for each in groups.pop(other))]
        groups.setdefault(home, []).extend(moved)
        for each in moved:
            owner.update(dict.fromkeys(each.payments.tolist(), home))
    return list(groups.values())
