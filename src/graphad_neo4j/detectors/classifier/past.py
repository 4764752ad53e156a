"""A graph as it stood at some time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.values import in_time_range

_FEWEST_TO_COMPARE_WITH = 30


def clock(graph: Graph) -> Floats:
    """Each relationship's time as a number, in days if it is a date; NaN if it has none."""
    if graph.time is None:
        return np.full(graph.relationship_count, np.nan)
    if graph.time.dtype.kind == "M":
        return np.asarray((graph.time - np.datetime64(0, "us")) / np.timedelta64(1, "D"))
    return graph.time


def first_seen(graph: Graph) -> Floats:
    """The `clock` of each node's first relationship; infinite if none has a time."""
    first, times = np.full(graph.node_count, np.inf), clock(graph)
    for ends in (graph.source, graph.target):
        np.fmin.at(first, ends, times)
    return first


def later_than_the_known(graph: Graph, truth: Floats) -> Bools:
    """Which relationships come after the known nodes' last, and after some others have arrived."""
    times, known = clock(graph), ~np.isnan(truth)
    own = times[(known[graph.source] | known[graph.target]) & ~np.isnan(times)]
    if len(own) == 0:
        return np.zeros(len(times), bool)
    others = np.sort(first_seen(graph)[truth != 1])[:_FEWEST_TO_COMPARE_WITH]
    return np.asarray(times > others[np.isfinite(others)].max(initial=own.max()))


def not_before(graph: Graph, moment: float | str, option: str) -> Bools:
    """Which relationships come at or after a time that the user gave as `option`."""
    if graph.time is None:
        raise InputError(f"'{option}' needs --time (time=), the property that holds the time.")
    onwards = graph.selection.model_copy(update={"since": moment, "until": None})
    try:
        return in_time_range(graph.time, onwards)
    except InputError as error:
        raise InputError(str(error).replace("'since'", f"'{option}'")) from None


def arrivals(graph: Graph, later: Bools) -> Bools:
    """Which nodes have their first relationship with a time among these last ones."""
    first = first_seen(graph)
    return np.asarray(np.isfinite(first) & (first >= clock(graph)[later].min(initial=np.inf)))


def without(graph: Graph, later: Bools) -> tuple[Graph, Ints]:
    """The graph before these relationships and the nodes they bring, and where its nodes stand."""
    if not later.any():
        return graph, np.arange(graph.node_count)
    present = np.ones(graph.node_count, bool)
    for rows, state in ((later, False), (~later, True)):
        present[graph.source[rows]] = present[graph.target[rows]] = state
    nodes, renumbered = np.flatnonzero(present), (np.cumsum(present) - 1).astype(np.int32)
    earlier = graph.keep_relationships(~later)
    features = {
        name: each.iloc[nodes] if isinstance(each, pd.Series) else each[nodes]
        for name, each in graph.features.items()
    }
    past = replace(
        earlier,
        ids=graph.ids[nodes],
        labels=graph.labels[nodes].remove_unused_categories(),
        source=renumbered[earlier.source],
        target=renumbered[earlier.target],
        features=features,
        truth=None if graph.truth is None else graph.truth[nodes],
        by_verdict=None if graph.by_verdict is None else graph.by_verdict[nodes],
    )
    return past, nodes
