"""The links that a parse's rules stand for."""

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.flat import offsets, unrolled
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.grammar.shape import Edge, Shape


def widths(shapes: list[Shape]) -> Ints:
    return np.array([len(shape.vertices) for shape in shapes], np.int64)


def members_in_order(parse: Parse) -> tuple[Ints, Ints]:
    """All replaced vertices by parent, slot and copy; and where each parent's begin."""
    members = np.lexsort((parse.copy, parse.slot, parse.parent))[len(parse.layers[0]) :]
    return members, offsets(np.bincount(parse.parent[members], minlength=len(parse.parent)))


def rule_links(parse: Parse) -> pd.DataFrame:
    """Every application's rule, unfolded over its members."""
    members, _ = members_in_order(parse)
    first_role = offsets(widths(parse.shapes)[parse.rule])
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
