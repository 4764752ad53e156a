"""A node's feature against its neighbours' or its kind's, in the user's terms and units."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.encoding import dense, features_of
from graphad_neo4j.graph.feature_parts import Part, parts_of
from graphad_neo4j.graph.structural_features import SHARES
from graphad_neo4j.wording import amount

WITNESSES = 5
_MOST_COMPARED = 2000
# A number between these quantiles of the others' is no evidence.
_ORDINARY = (0.1, 0.9)


@dataclass(frozen=True)
class Contrast:
    sentence: str
    witnesses: list[int]


class Contrasts:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._subjects: dict[str, list[tuple[Part, int]]] = {}
        features = features_of(graph, structural=not graph.features)
        for part in (part for name in features for part in parts_of(name, features[name])):
            if not graph.features and part.feature in SHARES:
                part = replace(part, kind="share")
            for column, name in enumerate([part.feature] if part.kind == "text" else part.names):
                self._subjects.setdefault(name, []).append((part, column))

    def first(self, node: int, subjects: Iterable[str]) -> Contrast | None:
        """Of these subjects of an encoding, the first in which the node plainly differs."""
        contrasts = (
            _contrast(self._graph, node, part, column)
            for name in subjects
            for part, column in self._subjects.get(name, [])
        )
        return next(filter(None, contrasts), None)


def neighbours_of(graph: Graph, node: int) -> Ints:
    starts, neighbours, _ = graph.undirected
    return neighbours[starts[node] : starts[node + 1]]


def thinned(nodes: Ints) -> Ints:
    return nodes[:: len(nodes) // _MOST_COMPARED + 1]


def _rows(part: Part, nodes: Ints) -> Ints:
    """The part's rows for those of the nodes that have one."""
    rows: Ints = np.searchsorted(part.nodes, nodes).clip(max=len(part.nodes) - 1)
    return np.extract(part.nodes[rows] == nodes, rows)


def _contrast(graph: Graph, node: int, part: Part, column: int) -> Contrast | None:
    """The node's value against its neighbours' of the same label, or else against its label's."""
    own, labels = _rows(part, np.array([node])), graph.labels.codes
    if len(own) == 0:
        return None
    neighbours = neighbours_of(graph, node)
    label, alike = graph.labels[node], labels[neighbours] == labels[node]
    noun = "neighbours" if alike.all() else f"{label} neighbours".strip()
    if said := _compared(part, column, own, _rows(part, neighbours[alike]), noun, "its"):
        return said
    peers = thinned(np.flatnonzero((labels[part.nodes] == labels[node]) & (part.nodes != node)))
    said = _compared(part, column, own, peers, f"{label} nodes".strip(), "other")
    return said and Contrast(said.sentence, [])


def _compared(
    part: Part, column: int, own: Ints, others: Ints, noun: str, article: str
) -> Contrast | None:
    rows = np.append(own, others)
    if part.kind == "text":
        assert isinstance(part.values, csr_array)
        values: Floats = part.values.indices[rows].astype(np.float64)
    else:
        values = dense(part.values[rows][:, [column]])[:, 0]
    value, known = values[0], ~np.isnan(values[1:])
    values, nodes = values[1:][known], part.nodes[others[known]]
    if np.isnan(value) or len(values) == 0:
        return None
    many = len(values) > 1
    who = f"{article} {noun if many else noun.removesuffix('s')}"
    if part.kind in ("text", "tags", "flag"):
        distinct, counts = np.unique(values, return_counts=True)
        usual = distinct[counts.argmax()]
        share = "" if len(distinct) == 1 else f"{counts.max() / len(values):.0%} of "
        who, about, shows = share + who, "", np.flatnonzero(values == usual)
    else:
        low, high = np.quantile(values, _ORDINARY)
        if low <= value <= high:
            return None
        usual = np.sort(values)[len(values) // 2]
        about = "about " if np.ptp(values) else ""
        shows = np.argsort(np.abs(values - usual), kind="stable")
    if value == usual:
        return None
    verb = "have" if many else "has"
    if part.kind == "tags":
        assert part.levels is not None
        tag = f"{'include' if value else 'lack'} '{part.levels[column]}'"
        sentence = f"{part.feature} {tag}, which {who} {verb}{' not' if value else ''}"
    else:
        name = part.feature if part.kind == "text" else part.names[column]
        shown = _shown(part, value, usual), _shown(part, usual, value)
        sentence = f"{name} is {shown[0]}, where {who} {verb} {about}{shown[1]}"
    return Contrast(sentence, nodes[shows[:WITNESSES]].tolist())


def _shown(part: Part, value: float, against: float) -> str:
    """A value as the user wrote it, with enough detail to tell it from the other."""
    if part.levels is not None:
        return f"'{part.levels[int(value)]}'"
    if part.kind == "flag":
        return "true" if value else "false"
    if part.kind == "share":
        return f"{amount(100 * value)}%"
    if part.kind == "date":
        unit = "D" if abs(value - against) > 2 * 86_400 else "s"
        return str(np.datetime64(round(value), "s").astype(f"datetime64[{unit}]")).replace("T", " ")
    if part.kind == "duration":
        return str(pd.Timedelta(seconds=value).to_pytimedelta())
    return amount(value) if amount(value) != amount(against) else f"{value:,.12g}"
