"""A graph written as rules and their applications, and the way back to the graph."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Ints
from graphad_neo4j.grammar.flat import offsets, unrolled
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.grammar.shape import Edge, Shape
from graphad_neo4j.graph import Graph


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

    @classmethod
    def of(cls, graph: Graph, parse: Parse) -> Derivation:
        source, target = _parting(parse, graph.source, graph.target)
        inner = np.flatnonzero(parse.parent[source] >= 0)
        ends = pd.DataFrame({"source": source, "target": target, "type": np.asarray(graph.types)})

        links = _links(parse)
        link = _keys(links, graph.directed).get_indexer(_keys(ends.iloc[inner], graph.directed))
        absorbed, link = inner[link >= 0], link[link >= 0]
        rest = np.delete(np.arange(len(ends)), absorbed)
        order = np.argsort(link, kind="stable")
        rows = np.concatenate([absorbed[order], rest])
        turned = np.zeros(len(rows), bool)
        turned[: len(link)] = source[absorbed[order]] != links["source"].to_numpy()[link[order]]

        vertex = np.concatenate([source[rows], target[rows]])
        node = np.concatenate([graph.source[rows], graph.target[rows]])
        members, first = _members(parse)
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
        )

    def rebuild(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The relationships (`source`, `target`, `type`) and the nodes (`id`, `label`)."""
        parse = self.parse
        links = _links(parse)
        inner = links.iloc[np.repeat(np.arange(len(links)), self.multiplicity)]
        edges = pd.concat([inner, self.rest])
        ends = edges[["source", "target"]].to_numpy(np.int64).T
        vertex = np.where(self.turned, ends[::-1], ends).ravel()
        members, first = _members(parse)
        used = 0
        for depth in range(len(parse.layers) - 1):
            going = np.flatnonzero((vertex >= parse.node_count) & (parse.depth[vertex] == depth))
            vertex[going] = members[first[vertex[going]] + self.wiring[used : used + len(going)]]
            used += len(going)
        source, target = (self.ids[end] for end in np.split(vertex, 2))
        relationships = {"source": source, "target": target, "type": edges["type"].to_numpy()}
        return (
            pd.DataFrame(relationships, index=self.edge_ids),
            pd.DataFrame({"id": self.ids, "label": self._labels()}),
        )

    def _labels(self) -> Array:
        parse = self.parse
        parent, slot = parse.parent[: parse.node_count], parse.slot[: parse.node_count]
        covered = parent >= 0
        names = np.array([vertex.label for shape in parse.shapes for vertex in shape.vertices], "O")
        first = offsets(_widths(parse.shapes))[parse.rule[parent[covered] - parse.node_count]]
        labels = np.empty(parse.node_count, "O")
        labels[covered], labels[~covered] = names[first + slot[covered]], self.start_labels
        return labels


def _widths(shapes: list[Shape]) -> Ints:
    return np.array([len(shape.vertices) for shape in shapes], np.int64)


def _members(parse: Parse) -> tuple[Ints, Ints]:
    """All replaced vertices by parent, slot and copy; and where each parent's begin."""
    members = np.lexsort((parse.copy, parse.slot, parse.parent))[len(parse.layers[0]) :]
    return members, offsets(np.bincount(parse.parent[members], minlength=len(parse.parent)))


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


def _links(parse: Parse) -> pd.DataFrame:
    """Every application's rule, unfolded over its members."""
    members, _ = _members(parse)
    first_role = offsets(_widths(parse.shapes)[parse.rule])
    role = first_role[parse.parent[members] - parse.node_count] + parse.slot[members]
    copies = np.zeros(role.max(initial=-1) + 1, np.int64)
    np.maximum.at(copies, role, parse.copy[members].astype(np.int64) + 1)
    first_copy = offsets(copies)
    member = np.full(copies.sum(), -1)  # stays so where the end of a comb has no leaf
    member[first_copy[role] + parse.copy[members]] = members
    by_rule = np.split(np.argsort(parse.rule, kind="stable"), np.cumsum(np.bincount(parse.rule)))
    ends, types = [np.empty((2, 0), np.int64)], []
    for shape, applications in zip(parse.shapes, by_rule, strict=False):
        for edge in shape.edges:
            roles = first_role[applications] + np.array([[edge.source], [edge.target]])
            instance, *pair = _joined_copies(shape, edge, *copies[roles])
            joined = member[first_copy[roles[:, instance]] + pair]
            ends.append(joined[:, (joined >= 0).all(axis=0)])
            types.append(edge.type)
    source, target = np.concatenate(ends, axis=1)
    kind = np.repeat(np.array(types, "O"), [pairs.shape[1] for pairs in ends[1:]])
    return pd.DataFrame({"source": source, "target": target, "type": kind})


def _joined_copies(
    shape: Shape, edge: Edge, sources: Ints, targets: Ints
) -> tuple[Ints, Ints, Ints]:
    """Given each instance's number of copies at both ends: the instance and copies of each link."""
    joins = edge.joins
    if joins in ("same", "next", "previous"):
        instance, copy = unrolled(np.minimum(sources, targets) - (joins != "same"))
        return instance, copy + (joins == "previous"), copy + (joins == "next")
    # At a segment's vertex the other kinds name the first copy or the last; elsewhere, all.
    spans, skips = [], []
    for slot, count, which in (
        (edge.source, sources, joins.partition("-")[0]),
        (edge.target, targets, joins.rpartition("-")[2]),
    ):
        just_one = shape.vertices[slot].copies == "segment" and which != "all"
        spans.append(np.ones_like(count) if just_one else count)
        skips.append((count - 1) * (just_one and which == "last"))
    instance, place = unrolled(spans[0] * spans[1])
    one, other = np.divmod(place, spans[1][instance])
    one, other = one + skips[0][instance], other + skips[1][instance]
    if edge.source == edge.target and joins in ("all", "most"):
        kept = one != other if shape.directed else one < other
        return instance[kept], one[kept], other[kept]
    return instance, one, other
