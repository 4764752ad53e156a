"""A layer is the whole graph, or the relationships of one type, with all that is measured on it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.oddball import bipartite
from graphad_neo4j.detectors.oddball.egonets import measure
from graphad_neo4j.detectors.oddball.links import (
    Flows,
    Links,
    flows,
    own_links,
    row_sums,
    weights_between,
)
from graphad_neo4j.graph import Graph


class Layer:
    def __init__(self, name: str | None, graph: Graph, nodes: Ints, memory: Memory) -> None:
        self.name, self.graph, self.memory = name, graph, memory.under(name)
        self.nodes = nodes
        """Where the nodes of this layer's `graph` stand in the whole graph."""
        self.adjacency = graph.undirected
        self.egonets = measure(self.adjacency)
        self.has_weights = graph.weighted
        weights = self.adjacency.weights
        self.weighted = (
            self.memory.decides(
                "weighted", lambda: self.has_weights and len(weights) and np.ptp(weights) > 0
            )
            and self.has_weights
        )
        self.unit = float(self.memory.recall("unit", self._typical)[0]) if self.weighted else 1.0
        self.two_sided = self.memory.decides("two-sided", self._is_two_sided)

    @cached_property
    def links(self) -> Links:
        return own_links(self.adjacency, self.unit)

    @cached_property
    def flows(self) -> Flows:
        return flows(self.graph.outgoing)

    @cached_property
    def neighbor_levels(self) -> Floats:
        """The mean logarithm of the neighbours' degrees, and the mean of its square."""
        degrees = np.maximum(self.adjacency.degrees, 1)
        logs = np.log(degrees, dtype=np.float32).take(self.adjacency.indices)
        return np.array([row_sums(self.adjacency, each) / degrees for each in (logs, logs * logs)])

    @cached_property
    def cycles(self) -> Floats:
        return bipartite.four_cycles(self.adjacency)

    @cached_property
    def chance_cycles(self) -> Floats:
        return bipartite.chance_cycles(self.adjacency, self._sides[0])

    def heaviest_links(self, nodes: Ints) -> Ints:
        """Start and end of each node's heaviest link, the way that most of its weight goes."""
        other = self.links.partner[nodes]
        forward = nodes < other
        if self.graph.directed:
            outgoing = self.graph.outgoing
            there = weights_between(outgoing, nodes, other)
            back = weights_between(outgoing, other, nodes)
            forward = np.where(there == back, forward, there > back)
        return np.where(forward, [nodes, other], [other, nodes])

    def kinds(self) -> Iterator[tuple[str, str, Ints]]:
        """Label, side and linked nodes, in ascending order of degree, of each group of peers."""
        degrees, labels = self.adjacency.degrees, self.graph.labels
        keys = np.sort(degrees << 32 | np.arange(len(degrees)))
        nodes = keys[np.searchsorted(keys, 1 << 32) :] & 0xFFFFFFFF
        codes = labels.codes[nodes]
        cuts = np.cumsum(np.bincount(codes, minlength=len(labels.categories)))[:-1]
        groups = np.split(nodes[np.argsort(codes, kind="stable")], cuts)
        for label, group in zip(labels.categories, groups, strict=True):
            if len(group) == 0:
                continue
            if self.memory.under(label).decides("split", partial(self._sides_differ, group)):
                busier = self._sides[0][group]
                for side, members in (("busier", group[busier]), ("quieter", group[~busier])):
                    if len(members):
                        yield label, side, members
            else:
                yield label, "", group

    def _typical(self) -> float:
        weights = self.adjacency.weights
        positive = weights if weights.min() > 0 else weights[weights > 0]
        sample = np.sort(positive[:: len(positive) // 100_000 + 1])
        return float(sample[len(sample) // 2])

    @cached_property
    def _sides(self) -> tuple[Bools, bool]:
        codes = self.graph.labels.codes
        guesses = [codes == np.bincount(codes, self.adjacency.degrees).argmax()]
        if self.graph.directed:
            guesses.append(self.flows.out_neighbors > self.flows.in_neighbors)
        return bipartite.two_sides(self.adjacency, guesses)

    def _is_two_sided(self) -> bool:
        egonets = self.egonets
        # As many triangles as by chance, all over the graph, settle it without a search.
        likely = np.minimum(egonets.chance_tightness * egonets.neighbors / 2, 1).sum()
        if np.count_nonzero(egonets.tightness) > max(likely / 4, 1000):
            return False
        return len(self.adjacency.indices) > 0 and self._sides[1]

    def _sides_differ(self, group: Ints) -> bool:
        """Whether one label holds both sides, as when users and films are not told apart."""
        if not self.two_sided:
            return False
        degrees, busier = self.adjacency.degrees[group], self._sides[0][group]
        # A handful of hubs on a side of their own are stars, not a kind.
        if min(busier.sum(), (~busier).sum()) < 8:
            return False
        ends = degrees[busier].sum() / degrees.sum()
        return bool(0.25 < ends < 0.75 and degrees[busier].mean() > 1.5 * degrees[~busier].mean())


def type_layers(graph: Graph, memory: Memory) -> Iterator[Layer]:
    """One layer per type, each over only the nodes that it touches."""
    codes = graph.types.codes
    cuts = np.cumsum(np.bincount(codes, minlength=len(graph.types.categories)))[:-1]
    by_type = np.split(np.argsort(codes, kind="stable"), cuts)
    for name, rows in zip(graph.types.categories, by_type, strict=True):
        part = graph.keep_relationships(rows)
        touched = np.zeros(graph.node_count, bool)
        touched[part.source] = touched[part.target] = True
        nodes, position = np.flatnonzero(touched), np.cumsum(touched, dtype=np.int32) - 1
        part = replace(
            part,
            ids=graph.ids[nodes],
            labels=graph.labels[nodes],
            source=position[part.source],
            target=position[part.target],
            features={},
            truth=None,
            origin=None,
        )
        yield Layer(name, part, nodes, memory)
