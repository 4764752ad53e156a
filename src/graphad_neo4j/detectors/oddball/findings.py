"""What OddBall saw at a node, as a sentence and the nodes that bear it out."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.method import Finding
from graphad_neo4j.result import Result
from graphad_neo4j.wording import amount, counted

_MOST_SEARCHED = 2000
"""A ring is looked for among this many neighbours, those with the fewest links first."""


def describe(result: Result, nodes: Ints) -> list[Finding]:
    graph = result.graph

    @cache
    def layer(name: str | None) -> Graph:
        return graph if name is None else graph.keep_relationships(graph.types == name)

    findings = []
    for node, row in zip(nodes, result.nodes.iloc[nodes].to_dict("records"), strict=True):
        if not isinstance(row["oddball_pattern"], str):
            findings.append(Finding("", "Its neighbourhood is like others of its kind and size."))
            continue
        name = row["oddball_layer"] if isinstance(row["oddball_layer"], str) else None
        reason, witnesses = _Scene(layer(name), int(node), row).told()
        findings.append(Finding(row["oddball_pattern"], reason, witnesses.tolist()))
    return findings


class _Scene:
    """One odd node in the layer where it is odd."""

    def __init__(self, graph: Graph, node: int, row: dict[Any, Any]) -> None:
        self.graph, self.node, self.row = graph, node, row
        self.observed, self.expected = row["oddball_observed"], row["oddball_expected"]
        self.neighbors, self.weights = _links(graph.undirected, node)
        types = graph.types.categories
        self.type = f"{types[0]} " if len(types) == 1 and types[0] else ""
        self.measure = graph.selection.weight or "weight"
        if graph.selection.merge == "count":
            self.measure = "relationship count"
        self.kind = f"{graph.labels[node]} node".strip()

    def told(self) -> tuple[str, Ints]:
        tellers: dict[str, Callable[[], tuple[str, Ints]]] = {
            "density": self._density,
            "cycles": self._cycles,
            "size": self._size,
            "spokes": self._lonely_spokes,
            "weight": self._weight,
            "eigenvalue": self._dominance,
            "flow": self._flow,
        }
        return tellers.get(self.row["oddball_law"], self._relation)()

    def _density(self) -> tuple[str, Ints]:
        if self.row["oddball_pattern"] == "clique":
            group, ring = self._group()
            usual = _about(self.expected)
            return (
                f"{group}; its neighbours there are each linked to about {self.observed:,.0f} "
                f"of the others, where {usual} usual."
            ), ring
        among = f"only {counted(self.observed, 'link')}" if self.observed else "no links"
        usual = _about(self.expected)
        return f"{self._has_links()}, with {among} among them; {usual} usual.", self._spokes()

    def _group(self) -> tuple[str, Ints]:
        ring, links = self._ring()
        pairs = len(ring) * (len(ring) + 1) // 2
        return (
            f"Is in a tight group of {self._named(np.append(ring, self.node))}, in which "
            f"{links + len(ring):,} of {pairs:,} pairs have {self.type}links"
        ), ring

    def _cycles(self) -> tuple[str, Ints]:
        usual = _about(self.expected)
        if self.row["oddball_pattern"] == "star":
            cycles = f"only {counted(self.observed, '4-cycle')}" if self.observed else "no 4-cycles"
            return (
                f"{self._has_links()}, which have little else in common: {cycles}; {usual} usual."
            ), self._spokes()
        shared, partners = self._block()
        return (
            f"Shares {self.type}links to the same {self._named(shared)} with "
            f"{self._named(partners, 'other ')}: {counted(self.observed, '4-cycle')}; "
            f"{usual} usual."
        ), np.concatenate([shared, partners[~np.isin(partners, shared)]])

    def _size(self) -> tuple[str, Ints]:
        typical = f"a typical {self.kind} has {counted(self.expected, 'neighbour')}"
        if self.row["oddball_pattern"] == "clique":
            group, ring = self._group()
            return f"{group}; {typical}, and this one {self.observed:,.0f}.", ring
        count = len(self._inner_links(self.neighbors)[0]) // 2
        among = counted(count, "link") if count else "no links"
        return f"{self._has_links()}, with {among} among them; {typical}.", self._spokes()

    def _lonely_spokes(self) -> tuple[str, Ints]:
        alone = int((self._degrees(self.neighbors) == 1).sum())
        seen = f"which typically have {counted(round(self.observed), 'neighbour')} each"
        if 2 * alone > len(self.neighbors):
            which = "which" if alone == len(self.neighbors) else f"of which {alone:,}"
            seen = f"{which} have no other {self.type}link"
        return (
            f"{self._has_links()}, {seen}; such nodes usually have about "
            f"{counted(round(self.expected), 'neighbour')}."
        ), self._spokes()

    def _weight(self) -> tuple[str, Ints]:
        heavy = self.weights >= self.expected / len(self.neighbors)
        return (
            f"{self._has_links()} with a total {self.measure} of {amount(self.observed)}; about "
            f"{amount(self.expected)} is usual for so many."
        ), _heaviest_first(self.neighbors[heavy], self.weights[heavy])

    def _dominance(self) -> tuple[str, Ints]:
        source, target = self.row["dominant_source"], self.row["dominant_target"]
        link = (
            f"from {source} to {target}"
            if self.graph.directed
            else f"between {source} and {target}"
        )
        return (
            f"The {self.type}link {link} has a total {self.measure} of {amount(self.observed)}; no "
            f"other link at either end has more than {amount(self.expected)}."
        ), self.neighbors[[self.weights.argmax()]]

    def _flow(self) -> tuple[str, Ints]:
        received, sent = (
            _links(way, self.node) for way in (self.graph.incoming, self.graph.outgoing)
        )
        witnesses = _heaviest_first(*(sent if self.observed > self.expected else received))
        if not self.graph.weighted or (self.observed == len(sent[0]) != sent[1].sum()):
            return (
                f"Has {self.type}links from {counted(len(received[0]), 'node')} and to "
                f"{len(sent[0]):,}; with so many in, {_about(self.expected)} usual out."
            ), witnesses
        return (
            f"Its {self.type}links bring in a total {self.measure} of {amount(received[1].sum())} "
            f"and take out {amount(self.observed)}; about {amount(self.expected)} out is usual "
            "for that much in."
        ), witnesses

    def _relation(self) -> tuple[str, Ints]:
        law = self.row["oddball_law"]
        spelled = {"wide density": "ego_edges~ego_neighbors", "wide weight": "ego_weight~ego_edges"}
        y, x = spelled.get(law, law).split("~")
        if x in self.row:
            x = f"{x} of {amount(self.row[x])}"
        elif x in self.graph.features:
            x = f"{x} of {amount(float(np.asarray(self.graph.features[x])[self.node]))}"
        structural = y not in self.graph.features or law.split("~")[-1] not in self.graph.features
        return (
            f"Its {y} is {amount(self.observed)}; about {amount(self.expected)} is usual for a "
            f"{self.kind} with its {x}."
        ), _heaviest_first(self.neighbors, self.weights)[: None if structural else 0]

    def _has_links(self) -> str:
        way = "with"
        if self.graph.directed:
            if len(_links(self.graph.incoming, self.node)[0]) == 0:
                way = "to"
            elif len(_links(self.graph.outgoing, self.node)[0]) == 0:
                way = "from"
        return f"Has {self.type}links {way} {self._named(self.neighbors)}"

    def _named(self, nodes: Ints, adjective: str = "") -> str:
        """`12 Account nodes`, or `12 nodes` if their labels differ."""
        labels = self.graph.labels
        codes = np.unique(labels.codes[nodes])
        label = labels.categories[codes[0]] if len(codes) == 1 else ""
        return counted(len(nodes), adjective + f"{label} node".strip())

    def _degrees(self, nodes: Ints) -> Ints:
        return self.graph.undirected.indptr[nodes + 1] - self.graph.undirected.indptr[nodes]

    def _spokes(self) -> Ints:
        """Those with the fewest other links first, and the heaviest among equals."""
        return self.neighbors[np.lexsort((-self.weights, self._degrees(self.neighbors)))]

    def _second_steps(self, nodes: Ints) -> tuple[Ints, Ints]:
        """For every link of these nodes: which of them it leaves, and the node that it reaches."""
        degrees, adjacency = self._degrees(nodes), self.graph.undirected
        slots = np.repeat(np.arange(len(nodes)), degrees)
        offsets = adjacency.indptr[nodes] - np.cumsum(degrees) + degrees
        return slots, adjacency.indices[offsets[slots] + np.arange(len(slots))]

    def _inner_links(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The links among ascending `nodes`, both ways round, by position in `nodes`."""
        slots, reached = self._second_steps(nodes)
        places = np.searchsorted(nodes, reached).clip(max=len(nodes) - 1)
        inside = nodes[places] == reached
        return slots[inside], places[inside]

    def _ring(self) -> tuple[Ints, int]:
        """The densest group of neighbours, by peeling off the least linked, and its links."""
        nodes = np.sort(self._spokes()[:_MOST_SEARCHED])
        linked = np.zeros((len(nodes), len(nodes)), bool)
        linked[self._inner_links(nodes)] = True
        degrees, alive = linked.sum(axis=1), np.ones(len(nodes), bool)
        best, ring = -np.inf, alive.copy()
        for size in range(len(nodes), 0, -1):
            # A member is worth keeping if it is linked to a third of the others.
            surplus = degrees[alive].sum() - size * (size - 1) / 3
            if surplus > best:
                best, ring = surplus, alive.copy()
            loosest = np.where(alive, degrees, len(nodes)).argmin()
            alive[loosest] = False
            degrees -= linked[loosest]
        inside = linked[ring][:, ring].sum(axis=1)
        order = np.lexsort((self._degrees(nodes[ring]), -inside))
        return nodes[ring][order], int(inside.sum()) // 2

    def _block(self) -> tuple[Ints, Ints]:
        """The neighbours that the node shares with others, and those others."""
        slots, reached = self._second_steps(self.neighbors)
        slots, reached = slots[reached != self.node], reached[reached != self.node]
        others, which, common = np.unique(reached, return_inverse=True, return_counts=True)
        partners = common >= max(2, common.max(initial=0) / 2)
        support = np.bincount(slots[partners[which]], minlength=len(self.neighbors))
        shared = support >= max(1, support.max() / 2)
        return (
            _heaviest_first(self.neighbors[shared], support[shared]),
            _heaviest_first(others[partners], common[partners]),
        )


def _links(adjacency: Adjacency, node: int) -> tuple[Ints, Floats]:
    row = slice(adjacency.indptr[node], adjacency.indptr[node + 1])
    return adjacency.indices[row], adjacency.weights[row]


def _heaviest_first(nodes: Ints, weights: Floats | Ints) -> Ints:
    return nodes[np.argsort(-weights, kind="stable")]


def _about(count: float) -> str:
    return "at most 1 is" if count < 1.5 else f"about {count:,.0f} are"
