"""Groups as suspects, each with its relationships and its reason in words."""

from typing import Any

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.cases import inner_relationships
from graphad_neo4j.detectors.groups.blocks import Block
from graphad_neo4j.detectors.groups.regions import Region
from graphad_neo4j.detectors.groups.search import Candidate
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Suspect
from graphad_neo4j.wording import abridged, amount

DETAILS = ("shape", "size", "type", "sides", "observed", "expected")
_MOST_NAMED = 3


def suspects_of(graph: Graph, candidates: list[Candidate], risk: str | None) -> list[Suspect]:
    inner = inner_relationships(graph, [each.group.members for each in candidates])
    return [_suspect(graph, *each, risk) for each in zip(candidates, inner, strict=True)]


def _suspect(graph: Graph, candidate: Candidate, rows: Ints, risk: str | None) -> Suspect:
    group = candidate.group
    if candidate.type is not None:
        rows = rows[graph.types.codes[rows] == graph.types.categories.get_loc(candidate.type)]
    types = [graph.types.categories[code] for code in np.unique(graph.types.codes[rows])]
    sides = [group.members] if isinstance(group, Region) else _arranged(graph, group, rows)
    ids = [graph.ids[side].tolist() for side in sides]
    named = [abridged(each, _MOST_NAMED + (len(each) == _MOST_NAMED + 1)) for each in ids]
    noun = f"{abridged(types, _MOST_NAMED)} relationships".lstrip()
    if isinstance(group, Region):
        shape, observed = "region", len(group.members)
        pattern = "risky_region"
        reason = (
            f"{named[0]} are connected by {noun} and all have '{risk}' at "
            f"{amount(group.least_risk)} or more, where chance would put "
            f"{_about(group.expected)} such nodes among them and their "
            f"{group.reach - observed:,} neighbours."
        )
    else:
        shape = "ring" if len(group.sides) == 1 else "bipartite"
        pattern = "dense_ring" if len(group.sides) == 1 else "dense_block"
        observed = group.links
        if candidate.heavier_than is not None:
            noun += f" of over {amount(candidate.heavier_than)}"
        others = "each other" if len(sides) == 1 else named[1]
        basis = "links to others" if group.discounted else "numbers of links"
        reason = (
            f"{named[0]} are linked to {others} by {noun} in {observed:,} of "
            f"{group.places:,} possible pairs, where their {basis} predict "
            f"{_about(group.expected)}."
        )
    members = np.concatenate(sides)
    values = shape, len(members), ", ".join(types), ids, observed, float(group.expected)
    details: dict[str, Any] = dict(zip(DETAILS, values, strict=True))
    return Suspect(members, np.sort(rows), candidate.rarity, pattern, reason, details)


def _arranged(graph: Graph, block: Block, rows: Ints) -> list[Ints]:
    """The side that sends more first, and in each side the busiest member first."""
    sent, received = np.sort(graph.source[rows]), np.sort(graph.target[rows])

    def occurrences(ends: Ints, nodes: Ints) -> Ints:
        return np.searchsorted(ends, nodes, "right") - np.searchsorted(ends, nodes)

    sides = sorted(block.sides, key=lambda side: -occurrences(sent, side).sum() * graph.directed)
    return [
        side[np.argsort(-occurrences(sent, side) - occurrences(received, side), kind="stable")]
        for side in sides
    ]


def _about(count: float) -> str:
    return "fewer than 1" if count < 1 else f"about {count:,.0f}"
