"""What each node did in each window, by relationship type and direction."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Array, Ints
from graphad_neo4j.detectors.history import Timeline, id_hashes, numbered
from graphad_neo4j.grammar.flat import distinct, name_hashes
from graphad_neo4j.graph import Graph

MEASURES = ("partners", "relationships", "weight")
WAYS = {True: ("to", "from"), False: ("with",)}
"""The directions of a directed graph, and of an undirected one."""


class Activity(NamedTuple):
    """A row for each window, layer and active node, in that order. A layer is a type and a way."""

    columns: dict[str, Array]
    """As a saved model keeps them: `window`, `layer` and `who` as keys, and the `values`."""
    node: Ints
    type: Ints
    way: Ints
    ends: Ints
    """The row of each relationship's source, followed by the row of each one's target."""


def activity(graph: Graph, timeline: Timeline) -> Activity:
    ways, first = WAYS[graph.directed], timeline.window.min()
    names = [f"{way}:{kind}" for kind in graph.types.categories for way in ways]
    windows, step = numbered(timeline.window - first)
    source, target = graph.source[timeline.rows], graph.target[timeline.rows]
    outward = step * len(names) + graph.types.codes[timeline.rows].astype(np.int64) * len(ways)
    groups, group = numbered(np.append(outward, outward + graph.directed))
    keys, ends = numbered(group * graph.node_count + np.append(source, target))
    group, node = np.divmod(keys, graph.node_count)
    step, layer = np.divmod(groups, len(names))

    values = np.zeros((len(keys), len(MEASURES)), np.float32)
    met = distinct(ends * graph.node_count + np.append(target, source))
    values[:, 0], values[:, 1] = np.bincount(met // graph.node_count), np.bincount(ends)
    if graph.weight is not None:
        total = np.bincount(ends, np.tile(np.nan_to_num(graph.weight[timeline.rows]), 2))
        # As a logarithm, any weight fits a float32. A total of 0 counts as no weight.
        values[:, 2] = np.log(np.where(total > 0, total, np.nan))
    else:
        values[:, 2] = np.nan
    columns = {
        "window": (windows + first)[step][group],
        "layer": name_hashes(names).astype(np.int32)[layer][group],
        "who": id_hashes(graph.ids)[node],
        "values": values,
    }
    return Activity(columns, node, *np.divmod(layer[group], len(ways)), ends)
