"""`Flows`: round trips, chains, peel chains, and sums split and gathered."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from graphad_neo4j import progress
from graphad_neo4j.detectors.finder import Finder, Search, node_columns
from graphad_neo4j.detectors.flows.bursts import bursts
from graphad_neo4j.detectors.flows.chains import chains, link
from graphad_neo4j.detectors.flows.fans import fans, one_off
from graphad_neo4j.detectors.flows.habits import Habits, habits_of, prompted_payments
from graphad_neo4j.detectors.flows.ledger import Ledger, as_numbers, ledger_of
from graphad_neo4j.detectors.flows.matches import DELAY_DOUBLINGS, Limits, Matches, matches
from graphad_neo4j.detectors.flows.peels import with_peels
from graphad_neo4j.detectors.flows.rarity import SLACK, rarity_of, saturated
from graphad_neo4j.detectors.flows.routes import parallel_routes
from graphad_neo4j.detectors.flows.sentences import DETAILS, suspect_of
from graphad_neo4j.detectors.flows.trail import Shortlist, joined, with_fans
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Suspect
from graphad_neo4j.wording import counted

_DELAY_IN_PERIODS = 0.25
_SECONDS_A_DAY = 86_400


class Flows(Finder):
    """Follows money through time, with the amount roughly kept."""

    name: ClassVar[str] = "flows"
    columns: ClassVar[tuple[Column, ...]] = node_columns("flows", "flow")
    table_columns: ClassVar[tuple[str, ...]] = DETAILS

    max_loss: float = Field(
        default=0.35, gt=0, lt=1, description="The greatest share that one account may keep back."
    )
    max_delay: float | None = Field(
        default=None,
        gt=0,
        description="The longest that money may rest in one account: in days where times are "
        "dates, else in their own unit. By default, a quarter of the graph's period, or more in "
        "a tiny graph.",
    )
    near_misses: int = Field(
        default=500, ge=0, description="How many of the best unflagged flows to list as well."
    )

    def suits(self, graph: Graph) -> bool:
        return _lack(graph) is None

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return 100 * nodes + 260 * relationships

    def _search(self, graph: Graph, learned: Learned | None) -> Search:
        if lack := _lack(graph):
            raise InputError(lack)
        assert graph.weight is not None and graph.time is not None  # noqa: PT018
        time = as_numbers(graph.time)
        known = np.isfinite(time) & ~np.isnan(graph.weight)
        notes = []
        if unknown := int((~known).sum()):
            notes.append(
                f"Flows left out {counted(unknown, 'relationship')} with no amount or time."
            )
        rows = np.flatnonzero(known & (graph.weight > 0) & (graph.source != graph.target))
        if len(rows) == 0 or np.ptp(time[rows]) == 0:
            notes.append("Flows found no payments at different times to follow.")
            return Search([], learned or Learned(), notes)

        facts = {} if learned is None else dict(learned.facts)
        dates = graph.time.dtype.kind == "M"
        if facts.setdefault("dates", dates) != dates:
            kinds = ("dates", "plain numbers")[:: -1 if dates else 1]
            raise InputError(f"The model's times were {kinds[0]}, but this graph's are {kinds[1]}.")
        with progress.step("Following money", 4) as advance:
            ledger = ledger_of(graph, rows, time[rows], graph.weight[rows])
            advance(1)
            suspects = self._follow(graph, ledger, facts, advance)
        return Search(suspects, Learned(facts), notes)

    def _follow(
        self, graph: Graph, ledger: Ledger, facts: dict[str, Any], advance: progress.Advance
    ) -> list[Suspect]:
        """What `facts` lacks is learned from the ledger, and added to it."""
        limits = self._limits(ledger, facts)
        hops = _hops(ledger, limits)
        if "habits" not in facts:
            facts["habits"] = asdict(habits_of(ledger, limits, hops))
        habits = Habits(**facts["habits"])
        advance(1)

        sure = -float(np.log10(self.false_alarms))
        least = -float(np.log10(len(ledger)))
        # Side payments and joining may yet lift a candidate, whatever the user wants listed.
        wide = Shortlist(sure - SLACK, least - SLACK, max(self.near_misses, 500))
        links = link(ledger, limits, habits, hops)
        strange = one_off(ledger, limits)
        trails = with_peels(ledger, limits, strange, chains(ledger, habits, links, wide))
        trails += parallel_routes(ledger, limits, habits, links, wide)
        advance(1)
        for gathering in (True, False):
            trails += bursts(ledger, limits, habits, wide, gathering=gathering)
        flows = joined(trails)
        rarity = np.array([max(rarity_of(ledger, habits, each) for each in flow) for flow in flows])
        fanned = [
            fan
            for gathering in (True, False)
            for fan in fans(ledger, limits, strange, gathering=gathering)
        ]
        flows, rarity = with_fans(flows, rarity, fanned, sure)
        listed = Shortlist(sure, least, self.near_misses).of(rarity)
        rarity = saturated(rarity, graph.node_count)
        advance(1)
        return [suspect_of(graph, ledger, flows[at], rarity[at]) for at in listed]

    def _limits(self, ledger: Ledger, facts: dict[str, Any]) -> Limits:
        if self.max_delay is not None:
            facts["delay"] = self.max_delay * (_SECONDS_A_DAY if facts["dates"] else 1)
        facts.setdefault("delay", max(_DELAY_IN_PERIODS, 2 * ledger.tick) * ledger.period)
        # A hair more, so that rounding does not cut off a delay of just that length.
        delay = facts["delay"] / ledger.period * (1 + 1e-9)
        least_delay = max(min(delay, 1) / 2**DELAY_DOUBLINGS, ledger.tick * (1 + 1e-9))
        loss = -float(np.log1p(-self.max_loss)) + 1e-4
        if "prompted" not in facts:
            facts["prompted"] = prompted_payments(ledger, loss, least_delay).tolist()
        return Limits(loss, delay, least_delay, np.array(facts["prompted"]))


def _hops(ledger: Ledger, limits: Limits) -> Matches:
    """The matches of all payments, asked account by account, which is kinder to the cache."""
    arrivals = ledger.incoming
    account = ledger.target[arrivals.payment]
    found = matches(ledger.outgoing, limits, account, -arrivals.time, -arrivals.size)
    return found._replace(query=arrivals.payment[found.query])


def _lack(graph: Graph) -> str | None:
    """Why money cannot be followed in this graph, if it cannot."""
    missing = [name for name in ("weight", "time") if getattr(graph, name) is None]
    if missing:
        return (
            f"Flows needs each relationship's amount and time, but the graph has no "
            f"{' and no '.join(missing)}. Name the property with "
            f"{' and '.join(f'{name}= (--{name})' for name in missing)}."
        )
    if not graph.directed:
        return "Flows needs to know who paid whom, but the graph was read as undirected."
    return None
