"""The grammar's rules in snapshots."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.detectors.snapshots.collection import Links
from graphad_neo4j.detectors.snapshots.shapes import components
from graphad_neo4j.grammar import Grammar
from graphad_neo4j.grammar.flat import Hashes, classes, mix, sums
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import Selection
from graphad_neo4j.result import Result

_LARGEST_PIECE = 64
_LARGEST_IRREGULAR, _MOST_ROLES = 5, 3
"""A larger component must be regular, like a fan, chain or ring: its nodes have few roles."""
_REFINEMENTS = 3


def whole_rules(links: Links) -> pd.DataFrame:
    """The `name` and `size` of the rule at each copy whose whole component is one rule.

    How the grammar cuts a larger component depends on the rest of the graph, and so on later data.
    """
    component = components(len(links.part), links.low, links.high)
    size = np.bincount(component)[component]
    small, copies = links.only(((size > 2) & (size <= _LARGEST_PIECE))[links.low])
    nothing = pd.DataFrame({"name": pd.Categorical([]), "size": copies[:0]}, index=copies[:0])
    if len(copies) == 0:
        return nothing
    size, (component, first) = size[copies], classes(component[copies])

    # Most components repeat a few shapes, so only the first of each is parsed.
    colors = _colors(small)
    shape, example = classes(sums(component, colors[-1], len(first)))
    roles = np.bincount(component[classes(mix(component) + colors[0])[1]])[example]
    plain = (size[first[example]] <= _LARGEST_IRREGULAR) | (roles <= _MOST_ROLES)
    examples, within = small.only(np.isin(component, example[plain])[small.low])
    if len(within) == 0:
        return nothing
    parsed = parse(examples)
    subgraph = pd.factorize(parsed.nodes["subgraph_id"])[0] + 1
    whole = (subgraph > 0) & (np.bincount(subgraph)[subgraph] == size[within])
    rule = np.full(len(example), -1)
    rule[shape[component[within[whole]]]], rule_ids = pd.factorize(parsed.nodes["rule_id"][whole])
    names, rule = pd.Categorical(parsed.rules["name"].reindex(rule_ids)), rule[shape[component]]
    ruled = rule >= 0
    return pd.DataFrame({"name": names.take(rule[ruled]), "size": size[ruled]}, copies[ruled])


def parse(links: Links) -> Result:
    """The innermost rules of the copies, without labels, types or weights."""
    count = len(links.part)
    source, target = links.arcs(np.ones(len(links.low), bool))
    labels, types = blank(count), blank(len(source))
    graph = Graph(
        pd.RangeIndex(count), labels, source.astype(np.int32), target.astype(np.int32), types,
        np.arange(len(source)),
        selection=Selection(direction="natural" if links.directed else "undirected"),
    )  # fmt: skip
    return Grammar(rounds=1).fit(graph).result_


def blank(count: int) -> pd.Categorical[Any]:
    """No labels, or no types."""
    return pd.Categorical.from_codes(np.zeros(count, np.int8), pd.Index([""]))


def _colors(links: Links) -> list[Hashes]:
    """Per copy, Weisfeiler–Leman hashes of ever wider surroundings, starting with its degrees."""
    count = len(links.part)
    source, target = links.arcs(np.ones(len(links.low), bool))
    color, colors = mix(np.zeros(count, np.int64)), []
    for _ in range(_REFINEMENTS):
        arriving = mix(color) if links.directed else color
        around = sums(source, color[target], count) + sums(target, arriving[source], count)
        color = mix(mix(around) + color)
        colors.append(color)
    return colors
