"""The nodes, relationships and rules that make a snapshot odd."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.snapshots.collection import Collection, Links, Novelty
from graphad_neo4j.detectors.snapshots.measures import NEW, measure_named, survey
from graphad_neo4j.detectors.snapshots.rules import parse

_MOST_MEMBERS = 100
_MOST_FOR_A_WIDE_CHANGE = 10
_SHARE_OF_TOP = 0.4


class Evidence(NamedTuple):
    members: Ints
    """Positions in the graph, the most telling first."""
    relationships: Ints
    rules: dict[str, str]
    """The names, by id, of the grammar's rules for the members, the most frequent first."""


def evidence(
    collection: Collection, novelty: Novelty | None, measures: dict[int, str]
) -> dict[int, Evidence]:
    """For each of some parts, what stands behind the named measure."""
    everything = collection.links
    pairs = np.isin(everything.part[everything.low], list(measures))
    links, copies = everything.only(pairs)
    novelty = novelty and novelty.only(copies, pairs)
    blame = _blame(links, novelty, measures)

    chosen: dict[int, Ints] = {}
    for part, name in measures.items():
        start, stop = np.searchsorted(links.part, [part, part + 1])
        if start < stop:
            chosen[part] = copies[_members(links, novelty, blame[start:stop], start, name)]
    place = np.full(len(everything.part), -1)
    for members in chosen.values():
        place[members] = members
    source, target = collection.row_source, collection.row_target
    inside = np.flatnonzero((place[source] >= 0) & (place[target] >= 0))
    inside = inside[np.argsort(collection.row_part[inside], kind="stable")]
    rules = _rules(everything, chosen)
    found = {}
    for part, members in chosen.items():
        start, stop = np.searchsorted(collection.row_part[inside], [part, part + 1])
        rows = np.sort(collection.rows[inside[start:stop]])
        found[part] = Evidence(everything.node[members], rows, rules.get(part, {}))
    return found


def _blame(links: Links, novelty: Novelty | None, measures: dict[int, str]) -> Floats:
    """Per copy, its value of its part's measure; its new links where that tells nothing."""
    fallback = links.per_copy() if novelty is None else links.per_copy(novelty.new)
    blame = 1e-6 * (fallback + 1e-3 * links.per_copy())
    for name, copies, values in survey(links, novelty):
        wanted = [part for part, each in measures.items() if each == name]
        blame[copies] += np.isin(links.part[copies], wanted) * values
    return np.asarray(blame)


def _members(links: Links, novelty: Novelty | None, blame: Floats, start: int, name: str) -> Ints:
    measure = measure_named(name) if name else None
    order = np.argsort(-blame.astype(np.float32), kind="stable")
    if measure is None or not measure.local:
        return start + order[:_MOST_FOR_A_WIDE_CHANGE]
    if measure.pattern not in ("star", "heavy_vicinity"):
        share = 0.99 if measure.pattern in ("dense_core", "dominant_link") else _SHARE_OF_TOP
        return np.asarray(start + order[blame[order] >= share * blame[order[0]]][:_MOST_MEMBERS])
    centre = start + order[0]
    indptr, indices, weights = links.adjacency
    around = slice(indptr[centre], indptr[centre + 1])
    neighbors = indices[around][np.argsort(-weights[around], kind="stable")]
    if novelty is not None and (name == "surge" or name.startswith(NEW)):
        touching = novelty.new & ((links.low == centre) | (links.high == centre))
        neighbors = neighbors[np.isin(neighbors, (links.low + links.high - centre)[touching])]
    return np.append(centre, neighbors)[:_MOST_MEMBERS]


def _rules(links: Links, chosen: dict[int, Ints]) -> dict[int, dict[str, str]]:
    """Parse the links among each part's members, all parts at once."""
    member = np.zeros(len(links.part), bool)
    for members in chosen.values():
        member[members] = True
    inner, _ = links.only(member[links.low] & member[links.high])
    if len(inner.low) == 0:
        return {}
    parsed = parse(inner)
    counts = parsed.nodes.groupby([inner.part, "rule_id"]).size()
    found: dict[int, dict[str, str]] = {}
    for part, rule_id in counts.sort_values(ascending=False, kind="stable").index:
        found.setdefault(part, {})[rule_id] = parsed.rules["name"][rule_id]
    return found
