"""Finding a stored case's nodes again, after ids were reused, keys added or labels changed."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.cases import evidence_texts, inner_relationships
from graphad_neo4j.graph import Graph
from graphad_neo4j.store.identity import Naming

_GONE = "\0"
"""Put before the id of a node that the graph lacks, as another may go by that id now."""


class Identity(NamedTuple):
    label: str
    key: str | None
    value: str | None
    neo4j_id: int
    fingerprint: int


def identities(graph: Graph, groups: Sequence[Sequence[Any]]) -> list[str]:
    """For each group of ids, JSON with the `Identity` of each."""
    ids = list(dict.fromkeys(each for group in groups for each in group))
    found = dict(zip(ids, _identities_at(graph, graph.ids.get_indexer(pd.Index(ids))), strict=True))
    return [
        json.dumps({str(each): found[each] for each in group}, separators=(",", ":"))
        for group in groups
    ]


def renamings(graph: Graph, cases: Sequence[dict[str, Any]]) -> list[dict[str, str]]:
    """For each stored case, those of its ids that are not the same node's id in this graph."""
    stored = [
        {name: Identity(*each) for name, each in json.loads(case["identities"]).items()}
        for case in cases
    ]
    wanted = list(dict.fromkeys(each for nodes in stored for each in nodes.values()))
    places, sure = _candidates(graph, wanted)
    names = map(str, graph.ids[places])
    now = {it: name for it, name, at in zip(wanted, names, places, strict=True) if at >= 0}
    place_of = dict(zip(wanted, places.tolist(), strict=True))
    doubtful = {it for it, is_sure in zip(wanted, sure, strict=True) if it in now and not is_sure}

    # A verdict must not land on a stranger. An open case has only its id to lose.
    checked = [
        index
        for index, nodes in enumerate(stored)
        if cases[index]["verdict"] is not None and not doubtful.isdisjoint(nodes.values())
    ]
    groups = [np.array([place_of[it] for it in stored[at].values() if it in now]) for at in checked]
    present = evidence_texts(graph, inner_relationships(graph, groups))
    edges_now = dict(zip(checked, present, strict=True))
    bare = not any(kind.telling for kind in _naming(graph).kinds)

    def renaming(index: int, nodes: dict[str, Identity]) -> dict[str, str]:
        names = {name: now.get(it, _GONE + name) for name, it in nodes.items()}
        if index in edges_now:
            vouched = _vouched_for(cases[index]["evidence"], edges_now[index], names, bare)
            names |= {
                name: _GONE + name
                for name, it in nodes.items()
                if it in doubtful and name not in vouched
            }
        return {old: new for old, new in names.items() if old != new}

    return [renaming(index, nodes) for index, nodes in enumerate(stored)]


def positions(graph: Graph, ids: Sequence[str]) -> Ints:
    """Of ids that are given as text, or -1. Spelling out all the graph's would take seconds."""
    if graph.ids.dtype.kind != "i":
        return graph.ids.get_indexer(pd.Index(ids, dtype=str))
    lowest = np.iinfo(np.int64).min
    numbers = [int(each) if re.fullmatch(r"0|-?[1-9]\d{0,18}", each) else lowest for each in ids]
    return graph.ids.get_indexer(
        pd.Index([each if abs(each) < 2**63 else lowest for each in numbers])
    )


def _naming(graph: Graph) -> Naming:
    assert graph.origin is not None
    return Naming.model_validate(graph.origin.record["naming"])


def _identities_at(graph: Graph, places: Ints) -> list[Identity]:
    assert graph.origin is not None
    keys = {kind.label: kind.key for kind in _naming(graph).kinds}
    nodes = graph.origin.nodes.iloc[places]
    values = nodes["text_key"].fillna(nodes["integer_key"].astype("string"))
    marks = nodes["neo4j_id"].tolist(), nodes["fingerprint"].tolist()
    return [
        Identity(label, *((None, None) if pd.isna(value) else (keys[label], value)), *mark)
        for label, value, *mark in zip(graph.labels[places], values, *marks, strict=True)
    ]


def _candidates(graph: Graph, wanted: list[Identity]) -> tuple[Ints, list[bool]]:
    """Where each node may be, or -1: by its key, or else by its internal id. And if it is sure."""
    assert graph.origin is not None
    naming = _naming(graph)
    keys = {(kind.label, kind.key) for kind in naming.kinds if kind.key}
    keyed = np.array([(it.label, it.key) in keys for it in wanted], bool)
    places = np.full(len(wanted), -1)
    if keyed.any():
        qualified = naming.form == "qualified"
        ids = [f"{it.label}:{it.value}" if qualified else str(it.value) for it in wanted]
        places = positions(graph, ids)
    if not keyed.all():
        internal = pd.Index([it.neo4j_id for it in wanted])
        others = pd.Index(graph.origin.nodes["neo4j_id"]).get_indexer(internal)
        places = np.where(keyed, places, others)
    sure, marked = [], {kind.label for kind in naming.kinds if kind.telling}
    for at, (then, now) in enumerate(zip(wanted, _identities_at(graph, places), strict=True)):
        if then.key is not None and then.key == now.key:
            sure.append(then.value == now.value and (then.label == now.label or not keyed[at]))
            places[at] = places[at] if sure[-1] else -1
        else:
            alike = (then.label, then.fingerprint) == (now.label, now.fingerprint)
            sure.append(then.key is None and alike and then.label in marked)
            places[at] = -1 if keyed[at] else places[at]
    return places, sure


def _vouched_for(evidence: str, edges_now: str, names: dict[str, str], bare: bool) -> set[str]:
    """The ends of the evidence that is still there.

    It takes an amount or a time, unless the nodes are `bare` of any content that could disagree.
    """
    then, now = json.loads(evidence), json.loads(edges_now)
    telling = [it for it in ("weight", "time") if then and now and it in then[0] and it in now[0]]

    def facts(edge: dict[str, Any]) -> tuple[Any, ...]:
        return edge["type"], *(edge[each] for each in telling)

    present = {(edge["source"], edge["target"], facts(edge)) for edge in now}
    return {
        edge[end]
        for edge in then
        if (bare or any(edge[each] is not None for each in telling))
        and (names[edge["source"]], names[edge["target"]], facts(edge)) in present
        for end in ("source", "target")
    }
