"""The last step of every reader: checking raw columns and putting them into a `Graph`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import values
from graphad_neo4j.graph.model import Feature, Graph, Origin
from graphad_neo4j.graph.selection import Selection
from graphad_neo4j.wording import counted


@dataclass
class RawNodes:
    """Node columns in the source's order. The ids are distinct."""

    ids: pd.Index[Any]
    labels: pd.Categorical[Any] | None = None
    features: dict[str, Feature] = field(default_factory=dict)
    truth: pd.Series[Any] | None = None


@dataclass
class RawEdges:
    """Relationship columns, with both ends as positions in the `RawNodes`."""

    source: Ints
    target: Ints
    ids: Array
    types: pd.Categorical[Any] | None = None
    weight: pd.Series[Any] | None = None
    time: pd.Series[Any] | None = None

    def take(self, rows: Array) -> RawEdges:
        return RawEdges(
            self.source[rows],
            self.target[rows],
            self.ids[rows],
            None if self.types is None else self.types[rows],
            None if self.weight is None else self.weight.iloc[rows],
            None if self.time is None else self.time.iloc[rows],
        )


def assemble(
    nodes: RawNodes,
    edges: RawEdges,
    selection: Selection,
    notes: Sequence[str] = (),
    origin: Origin | None = None,
) -> Graph:
    if len(nodes.ids) == 0:
        raise InputError("The graph has no nodes, so there is nothing to analyse.")
    notes = list(notes)
    edges, time = _within_time_range(edges, selection, notes)
    order = _id_order(nodes.ids)
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order))
    source, target = position[edges.source], position[edges.target]
    if selection.direction == "reverse":
        source, target = target, source
    ids = nodes.ids[order].rename("id")
    labels, types = _kinds(nodes.labels, len(order))[order], _kinds(edges.types, len(source))
    notes += _near_twins(labels, "Labels") + _near_twins(types, "Types")
    weight = None
    if edges.weight is not None:
        name_row = partial(_ends, nodes, edges)
        weight = values.weights(edges.weight, types, selection, name_row, notes)
    return Graph(
        ids=ids,
        labels=labels,
        source=source,
        target=target,
        types=types,
        edge_ids=edges.ids,
        weight=weight,
        time=time,
        features={name: _rows(name, feature, order) for name, feature in nodes.features.items()},
        truth=None
        if nodes.truth is None
        else values.truths(nodes.truth, selection.truth or "truth")[order],
        selection=selection,
        notes=tuple(notes),
        origin=origin and replace(origin, nodes=origin.nodes.iloc[order].reset_index(drop=True)),
    )


def _within_time_range(
    edges: RawEdges, selection: Selection, notes: list[str]
) -> tuple[RawEdges, Array | None]:
    ranged = selection.since is not None or selection.until is not None
    if edges.time is None:
        if ranged:
            raise InputError("A time range needs --time (time=), the property that holds the time.")
        return edges, None
    time = values.times(edges.time, selection.time or "time", selection.date_order)
    timeless = pd.isna(time)
    if len(time) and timeless.all():
        raise InputError(f"No relationship has a value for time '{selection.time or 'time'}'.")
    if not ranged or len(time) == 0:
        return edges, time
    # A type without any times, such as OWNS, is standing structure: it holds in every range.
    types = _kinds(edges.types, len(time)).codes
    standing = ~np.isin(types, np.unique(types[~timeless]))
    if left_out := int((timeless & ~standing).sum()):
        notes.append(f"The time range leaves out {counted(left_out, 'relationship')} with no time.")
    in_range = values.in_time_range(time, selection)
    if not in_range.any():
        first, last = pd.Series(time).agg(["min", "max"])
        notes.append(f"Nothing lies in the time range. The times run from {first} to {last}.")
    kept = np.flatnonzero(in_range | standing)
    return edges.take(kept), time[kept]


def _id_order(ids: pd.Index[Any]) -> Ints:
    try:
        return np.asarray(ids.argsort())
    except TypeError:  # ids of several types
        return np.asarray(ids.map(repr).argsort())


def _kinds(kinds: pd.Categorical[Any] | None, count: int) -> pd.Categorical[Any]:
    """Labels or types as text, with sorted categories that are all in use."""
    if kinds is None:
        return pd.Categorical.from_codes(np.zeros(count, np.int8), pd.Index([""]))
    # The appended name serves code -1, which marks a missing value.
    names = np.array([*map(str, kinds.categories), ""], "O")
    categories = pd.Index(sorted(set(names[pd.unique(kinds.codes)])), dtype=str)
    recoded = categories.get_indexer(pd.Index(names)).astype(np.min_scalar_type(-len(names)))
    return pd.Categorical.from_codes(recoded[kinds.codes], categories)


def _near_twins(kinds: pd.Categorical[Any], what: str) -> list[str]:
    """A note if two names are probably one, typed in two ways."""
    names = kinds.categories
    letters = names.str.normalize("NFKC").str.casefold().str.strip(" .")
    if not letters.has_duplicates:
        return []
    one, other, *_ = names[letters == letters[letters.duplicated()][0]]
    return [f"{what} {one!r} and {other!r} are spelled differently, so they are kept apart."]


def _ends(nodes: RawNodes, edges: RawEdges, row: int) -> str:
    return f"{nodes.ids[edges.source[row]]} -> {nodes.ids[edges.target[row]]}"


def _rows(name: str, feature: Feature, order: Ints) -> Feature:
    if not isinstance(feature, pd.Series):
        return feature[order]
    if feature.isna().all():
        raise InputError(f"No node has a value for feature '{name}'.")
    return feature.iloc[order].reset_index(drop=True)
