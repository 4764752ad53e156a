"""Finding a rule's patterns anywhere in a graph, within a number of steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Array, Bools, Ints
from graphad_neo4j.grammar.backtracking import Network, Plans, fill_rows, search
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.patterns import Pattern, search_order
from graphad_neo4j.graph import Graph
from graphad_neo4j.kernels import in_threads

_SHARE_PER_CENTRE = 8
"""No one node may use up more than this part of the steps, so a hub cannot hide the others."""
_TRIAL_SHARE, _MARGIN = 0.15, 1.5
_NO_UNITS = np.empty((0, 0), np.int32)


class Found(NamedTuple):
    nodes: Ints
    """A row of key nodes per match, the centre first, filled up with -1."""
    asked: Bools
    """Per centre, whether it was free to have a match, and was searched for one."""
    complete: bool
    """Whether these are all."""
    full: bool
    """Whether no more were asked for."""
    headway: float
    """Roughly what part of the search the steps were enough for; 0 if that is unknown."""


class Matcher:
    def __init__(self, graph: Graph) -> None:
        level = Level.of(graph)
        alphabet, links = level.alphabet, level.links
        self._colors = dict(
            zip(graph.labels.categories, alphabet.color_hashes.tolist(), strict=False)
        )
        self._arcs = dict(
            zip(alphabet.types, alphabet.arc_hashes.reshape(-1, 2).tolist(), strict=True)
        )
        self._directed = graph.directed
        self.degrees = level.degrees
        self.network = Network(
            np.append(0, np.cumsum(self.degrees)),
            np.empty(2 * len(links.low), np.int32),
            np.empty(2 * len(links.low), np.uint64),
            level.color_hashes,
        )
        fill_rows(self.network, *links)
        self._everyone = np.arange(graph.node_count)

    def matches(self, patterns: Sequence[Pattern], most: int, steps: int) -> Found:
        """Distinct matches, up to `most`."""
        return self._search(patterns, self._everyone, _NO_UNITS, most, steps)

    def separate_matches(
        self, patterns: Sequence[Pattern], centres: Ints, units: Ints, most: int, steps: int
    ) -> Found:
        """At most one match around each of `centres` in turn, and no two that touch one unit.

        Each row of `units` gives every node a unit; no number stands in two rows.
        """
        return self._search(patterns, centres, units, most, steps)

    def _search(
        self, patterns: Sequence[Pattern], centres: Ints, units: Ints, most: int, steps: int
    ) -> Found:
        width = max(len(each.labels) for each in patterns)
        smallest, asked = patterns[0], np.zeros(len(centres), bool)
        types = {kind for _, _, kind in smallest.arcs}
        if not (set(smallest.labels) <= self._colors.keys() and types <= self._arcs.keys()):
            return Found(np.empty((0, width), np.int32), asked, True, False, 1)
        plans = Plans(*map(np.array, zip(*(self._plan(p, width) for p in patterns), strict=True)))
        found = np.full((most, width), -1, np.int32)
        count, complete, tried = search(
            self.network, plans, centres, units, steps, steps // _SHARE_PER_CENTRE, found, asked
        )
        headway = max(tried, count / most) if len(patterns) == 1 else 0
        return Found(found[:count], asked, complete, count == most, headway)

    def _plan(self, pattern: Pattern, width: int) -> tuple[Array | int, ...]:
        order = search_order(pattern)
        place = {node: at for at, node in enumerate(order)}
        links = [[0] * width for _ in range(width)]
        for source, target, kind in pattern.arcs:
            outward, inward = self._arcs[kind]
            links[place[target]][place[source]] += outward
            links[place[source]][place[target]] += inward * self._directed
        for node, at in place.items():
            color = self._colors[pattern.labels[node]]
            links[at] = [link and (link + color) % 2**64 for link in links[at]]
            links[at][at] = color
        padding = [0] * (width - len(order))
        return (
            len(order),
            np.array(links, np.uint64),
            np.array([sum(map(bool, row)) - 1 for row in links]),
            np.array([node in pattern.keys for node in order] + padding, bool),
            np.array(_above(pattern, order) + padding),
        )


def within_steps(
    search: Callable[[int, int], Found], weights: Mapping[int, int], steps: float
) -> dict[int, Found]:
    """`search(rule, steps)` for each rule. A short trial shows what each needs; then the cheap
    ones get that, and the others share the rest by weight.

    Steps rather than seconds bound the search, so that its result is the same on any machine.
    """

    def run(granted: dict[int, float]) -> dict[int, Found]:
        founds = in_threads(lambda rule: search(rule, int(granted[rule])), granted)
        return dict(zip(granted, founds, strict=True))

    trial = _TRIAL_SHARE * steps / len(weights)
    found = run(dict.fromkeys(weights, trial))
    needs = {
        rule: _MARGIN * trial / each.headway if 0 < each.headway < 1 else np.inf
        for rule, each in found.items()
        if not (each.complete or each.full)
    }
    granted, weight_left = {}, sum(weights[rule] for rule in needs)
    steps *= 1 - _TRIAL_SHARE
    for rule in sorted(needs, key=lambda rule: needs[rule] / weights[rule]):
        granted[rule] = min(needs[rule], steps * weights[rule] / weight_left)
        steps, weight_left = steps - granted[rule], weight_left - weights[rule]
    return found | run({rule: each for rule, each in granted.items() if each > trial})


def _above(pattern: Pattern, order: Sequence[int]) -> list[int]:
    """Of the numberings of one match that a symmetry gives, only one needs to be tried."""
    slots = pattern.slots
    copies = [[node for node in sorted(order) if slots[node] == slot] for slot in set(slots)]
    turn = {node: each[at - 1] for each in copies for at, node in enumerate(each)}
    turns = {(turn[u], turn[v], kind) for u, v, kind in pattern.arcs} == pattern.arcs
    above = []
    for at, node in enumerate(order):
        alike = [before for before in range(at) if slots[order[before]] == slots[node]]
        if alike and node not in pattern.keys:  # a crowd, in ascending order
            above.append(alike[-1])
        else:  # a cycle or a clique, from its lowest node
            above.append(0 if turns and alike[:1] == [0] else -1)
    return above
