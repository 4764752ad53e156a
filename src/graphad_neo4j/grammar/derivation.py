"""A graph written as rules and their applications, and the way back to the graph."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j import memory
from graphad_neo4j.arrays import Array, Bools, Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.grammar.flat import offsets
from graphad_neo4j.grammar.names import title_of
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.grammar.sampling import Arcs, Productions
from graphad_neo4j.grammar.unfolding import members_in_order, rule_links, widths
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import Selection
from graphad_neo4j.method import DEFAULT_SEED

_BYTES_TO_SAMPLE = 250


@dataclass(frozen=True, eq=False)
class Derivation:
    """All that it takes to rebuild a graph. A link that a rule gives is kept nowhere else."""

    ids: pd.Index[Any]
    parse: Parse
    start_labels: list[str]
    """The labels of the nodes that no rule covers."""
    rest: pd.DataFrame
    """`source`, `target` and `type` of the relationships that no rule gives: those between
    outermost vertices, self-loops and stray links."""
    multiplicity: Ints
    """How many relationships lie behind each link that the rules give."""
    wiring: Ints
    """For each end of a relationship at a nonterminal, the member that it is handed on to."""
    turned: Bools
    """Per relationship, whether it runs against its link, as it may in an undirected rule."""
    edge_ids: Array
    """Each relationship's identity, in the order of their derivation."""
    directed: bool

    @classmethod
    def of(cls, graph: Graph, parse: Parse) -> Derivation:
        source, target = _parting(parse, graph.source, graph.target)
        inner = np.flatnonzero(parse.parent[source] >= 0)
        ends = pd.DataFrame({"source": source, "target": target, "type": np.asarray(graph.types)})

        links = rule_links(parse)
        link = _keys(links, graph.directed).get_indexer(_keys(ends.iloc[inner], graph.directed))
        absorbed, link = inner[link >= 0], link[link >= 0]
        rest = np.delete(np.arange(len(ends)), absorbed)
        order = np.argsort(link, kind="stable")
        rows = np.concatenate([absorbed[order], rest])
        turned = np.zeros(len(rows), bool)
        turned[: len(link)] = source[absorbed[order]] != links["source"].to_numpy()[link[order]]

        vertex = np.concatenate([source[rows], target[rows]])
        node = np.concatenate([graph.source[rows], graph.target[rows]])
        members, first = members_in_order(parse)
        place = np.zeros(len(parse.parent), np.int32)
        place[members] = np.arange(len(members)) - first[parse.parent[members]]
        wiring = [np.empty(0, np.int32)]
        for depth in range(1, len(parse.layers)):
            going = (vertex >= parse.node_count) & (parse.depth[vertex] == depth - 1)
            vertex[going] = parse.ancestors(depth)[node[going]]
            wiring.append(place[vertex[going]])
        return cls(
            ids=graph.ids,
            parse=parse,
            start_labels=list(graph.labels[parse.parent[: parse.node_count] < 0]),
            rest=ends.iloc[rest].reset_index(drop=True),
            multiplicity=np.bincount(link, minlength=len(links)),
            wiring=np.concatenate(wiring),
            turned=turned,
            edge_ids=graph.edge_ids[rows],
            directed=graph.directed,
        )

    def rebuild(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The relationships (`source`, `target`, `type`) and the nodes (`id`, `label`)."""
        source, target, types = self._relationships
        relationships = {"source": self.ids[source], "target": self.ids[target], "type": types}
        return (
            pd.DataFrame(relationships, index=self.edge_ids),
            pd.DataFrame({"id": self.ids, "label": self._labels()}),
        )

    def steps(self) -> pd.DataFrame:
        """The applications from the outermost inwards. Step 1 replaces the nonterminal `#1`."""
        parse, order = self.parse, self._order
        rules = pd.DataFrame(
            {
                "rule_id": [s.rule_id for s in parse.shapes],
                "name": list(map(title_of, parse.shapes)),
            }
        )
        index = pd.RangeIndex(1, len(order) + 1, name="step")
        steps = rules.iloc[parse.rule[order - parse.node_count]].set_axis(index)
        vertices = np.bincount(parse.parent + 1, minlength=len(parse.parent) + 1)[order + 1]
        return steps.assign(vertices=vertices)

    def after(self, steps: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The graph after so many steps, as `rebuild` gives it; after none, the start graph.

        A nonterminal has the step that will replace it as its id, and its rule as its label.
        """
        parse, order = self.parse, self._order
        if not 0 <= steps <= len(order):
            raise InputError(f"This derivation has steps 0 to {len(order):,}, not {steps}.")
        shown, waiting = np.arange(len(parse.parent)), np.zeros(len(parse.parent), bool)
        waiting[order[steps:]] = True
        for layer in parse.layers[1:]:
            hidden = layer[waiting[parse.parent[layer]]]
            shown[hidden] = shown[parse.parent[hidden]]
        ids, labels = (np.empty(len(shown), "O") for _ in range(2))
        ids[: parse.node_count], labels[: parse.node_count] = self.ids, self._labels()
        ids[order] = [f"#{step}" for step in range(1, len(order) + 1)]
        labels[order] = self.steps()["rule_id"]
        source, target, types = self._relationships
        source, target = shown[source], shown[target]
        edges = pd.DataFrame(
            {"source": ids[source], "target": ids[target], "type": types}, self.edge_ids
        )
        present = np.unique(shown[: parse.node_count])
        nodes = pd.DataFrame({"id": ids[present], "label": labels[present]})
        return edges[(source != target) | (source < parse.node_count)], nodes

    def sample(self, nodes: int | None = None, seed: int = DEFAULT_SEED) -> Graph:
        """A new graph from the same rules, with so many nodes; by default, as many as this one."""
        parse = self.parse
        nodes = parse.node_count if nodes is None else nodes
        if not isinstance(nodes, int | np.integer) or nodes < 1:
            raise InputError(f"A sample needs a whole number of nodes, 1 or more, not {nodes!r}.")
        size = nodes, len(self.edge_ids) * nodes // parse.node_count
        memory.require(_BYTES_TO_SAMPLE * sum(size), *size)
        source, target, names = self._relationships
        (code, types), (color, labels) = (
            pd.factorize(it, sort=True) for it in (names, self._labels())
        )
        if not self.directed:
            turn = (color[source] - color[target]) * parse.node_count + source - target > 0
            source, target = np.where(turn, target, source), np.where(turn, source, target)
        # A kind of relationship includes its ends' labels, so a sample keeps to the schema.
        kind = (code * len(labels) + color[source]) * len(labels) + color[target]
        codes, kinds = pd.factorize(kind, sort=True)
        # In an order of their own, so that the order of the input's rows changes nothing.
        order = np.lexsort((codes, target, source))
        arcs = Arcs(source[order], target[order], codes[order])
        productions = Productions(parse, arcs, _parting(parse, *arcs[:2]))
        models, arcs = productions.sample(nodes, np.random.default_rng(seed))
        return Graph(
            ids=pd.Index(np.arange(nodes), name=self.ids.name),
            labels=pd.Categorical(labels[color[models]]),
            source=arcs.source.astype(np.int32),
            target=arcs.target.astype(np.int32),
            types=pd.Categorical(types[kinds[arcs.type] // len(labels) ** 2]),
            edge_ids=np.arange(len(arcs.type)),
            selection=Selection() if self.directed else Selection(direction="undirected"),
        )

    @cached_property
    def _order(self) -> Ints:
        vertices = np.concatenate(self.parse.layers)
        return vertices[vertices >= self.parse.node_count]

    @cached_property
    def _relationships(self) -> tuple[Ints, Ints, Array]:
        """Unfold the rules, and hand each end down to its node."""
        parse = self.parse
        links = rule_links(parse)
        inner = links.iloc[np.repeat(np.arange(len(links)), self.multiplicity)]
        edges = pd.concat([inner, self.rest])
        ends = edges[["source", "target"]].to_numpy(np.int64).T
        vertex = np.where(self.turned, ends[::-1], ends).ravel()
        members, first = members_in_order(parse)
        used = 0
        for depth in range(len(parse.layers) - 1):
            going = np.flatnonzero((vertex >= parse.node_count) & (parse.depth[vertex] == depth))
            vertex[going] = members[first[vertex[going]] + self.wiring[used : used + len(going)]]
            used += len(going)
        source, target = np.split(vertex, 2)
        return source, target, edges["type"].to_numpy()

    def _labels(self) -> Array:
        parse = self.parse
        parent, slot = parse.parent[: parse.node_count], parse.slot[: parse.node_count]
        covered = parent >= 0
        names = np.array([vertex.label for shape in parse.shapes for vertex in shape.vertices], "O")
        first = offsets(widths(parse.shapes))[parse.rule[parent[covered] - parse.node_count]]
        labels = np.empty(parse.node_count, "O")
        labels[covered], labels[~covered] = names[first + slot[covered]], self.start_labels
        return labels


def _parting(parse: Parse, source: Ints, target: Ints) -> tuple[Ints, Ints]:
    """The outermost two vertices that a relationship runs between."""
    one, other = source.astype(np.int64), target.astype(np.int64)
    together = np.flatnonzero(source != target)
    for depth in range(len(parse.layers)):
        ancestor = parse.ancestors(depth)
        one[together], other[together] = ancestor[source[together]], ancestor[target[together]]
        together = together[one[together] == other[together]]
    return one, other


def _keys(edges: pd.DataFrame, directed: bool) -> pd.MultiIndex:
    ends = edges[["source", "target"]].to_numpy()
    return pd.MultiIndex.from_arrays([*(ends if directed else np.sort(ends)).T, edges["type"]])
