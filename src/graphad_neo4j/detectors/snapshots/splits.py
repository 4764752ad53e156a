"""The ways to split a graph into snapshots."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.detectors.history import Timeline, numbered
from graphad_neo4j.detectors.snapshots.shapes import components
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph import Graph
from graphad_neo4j.wording import counted

TIME, COMPONENT, TYPE = "time", "component", "type"


class Split(NamedTuple):
    rows: Ints
    """The relationships that lie in a snapshot."""
    snapshot: Ints
    """The snapshot of each, numbered from 0 without gaps."""
    names: pd.Index[Any]
    """Per snapshot: its start, its value of the property, or its first node's id."""
    places: list[str]
    """Per snapshot, how a sentence about it opens."""
    notes: list[str]


def by_time(timeline: Timeline) -> tuple[Split, Ints]:
    """Also each snapshot's window."""
    first = timeline.window.min()
    window, snapshot = numbered(timeline.window - first)
    window += first
    places = [timeline.windows.named(each) for each in window.tolist()]
    starts = pd.Index(timeline.windows.start(window))
    return Split(timeline.rows, snapshot, starts, places, timeline.notes), window


def by_component(graph: Graph) -> Split:
    component = components(graph.node_count, graph.source, graph.target)
    first_node = np.unique(component, return_index=True)[1]
    leads, snapshot = numbered(first_node[component[graph.source]])
    names = graph.ids[leads]
    places = [f"in the component of {name}" for name in names]
    return Split(np.arange(graph.relationship_count), snapshot, names, places, [])


def by_type(graph: Graph) -> Split:
    present, snapshot = numbered(graph.types.codes.astype(np.int64))
    names = graph.types.categories[present]
    places = [f"in {name or 'the graph'}" for name in names]
    return Split(np.arange(graph.relationship_count), snapshot, names, places, [])


def by_property(graph: Graph, name: str) -> Split:
    if name not in graph.features:
        raise InputError(
            f"Cannot split by '{name}', which is not among the graph's features. Read it with "
            f"--feature (features=). {suggestion(name, [TIME, COMPONENT, TYPE, *graph.features])}"
        )
    feature = graph.features[name]
    try:
        if not isinstance(feature, pd.Series):
            raise TypeError
        code, values = pd.factorize(feature, sort=True)
    except (TypeError, NotImplementedError):
        raise InputError(f"Cannot split by '{name}', as it has several values per node.") from None
    rows = np.flatnonzero((code[graph.source] == code[graph.target]) & (code[graph.source] >= 0))
    notes = []
    if outside := graph.relationship_count - len(rows):
        notes.append(
            f"Snapshots leave out {counted(outside, 'relationship')} whose ends do not share "
            f"a value of '{name}'."
        )
    present, snapshot = numbered(code[graph.source[rows]])
    names = values[present]
    return Split(rows, snapshot, names, [f"in {name} {value}" for value in names], notes)
