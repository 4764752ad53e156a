"""Blocks of every layer and regions of raised risk, rated, and each told only once."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.groups.blocks import Block, dense_blocks
from graphad_neo4j.detectors.groups.layers import Layer
from graphad_neo4j.detectors.groups.peers import (
    ANY_LINKS,
    HEAVY_LINKS,
    rarity_among_peers,
)
from graphad_neo4j.detectors.groups.regions import Region, risky_regions
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.graph.adjacency import Adjacency


class Candidate(NamedTuple):
    group: Block | Region
    rarity: float
    """−log10 of the number of equally odd groups that chance would put in the graph."""
    type: str | None = None
    heavier_than: float | None = None


def block_candidates(memory: Memory, layer: Layer) -> Iterator[Candidate]:
    blocks = [each for each in dense_blocks(layer.adjacency, layer.bipartite) if layer.owns(each)]
    floor = ANY_LINKS if layer.heavier_than is None else HEAVY_LINKS
    members = [block.members for block in blocks]
    node_count = int(np.count_nonzero(layer.adjacency.degrees))
    own = memory.under("blocks", layer.type, "all" if layer.heavier_than is None else "heavy")
    strengths = np.reshape([block.strengths for block in blocks], (-1, 2)).T
    tight, strangers = (
        rarity_among_peers(own.under(name), values, members, node_count, floor)
        for name, values in zip(("tight", "strangers"), strengths, strict=True)
    )
    for block, among_peers in zip(blocks, np.maximum(tight, strangers), strict=True):
        rarity = min(block.evidence, among_peers) / log(10)
        yield Candidate(block, rarity, layer.type, layer.heavier_than)


def region_candidates(adjacency: Adjacency, risk: Floats) -> Iterator[Candidate]:
    regions = risky_regions(adjacency, risk)
    return (Candidate(each, each.evidence / log(10)) for each in regions if each.evidence > 0)


def distinct(candidates: list[Candidate], flagged_above: float) -> list[Candidate]:
    """Of groups that are much the same, the flagged one with the most evidence."""
    kept: list[Candidate] = []
    homes: dict[int, list[int]] = defaultdict(list)

    def precedence(each: Candidate) -> tuple[bool, float]:
        return each.rarity <= flagged_above, -each.group.evidence

    for candidate in sorted(candidates, key=precedence):
        members = candidate.group.members.tolist()
        shared = Counter(home for node in members for home in homes[node])
        if not any(_same(candidate.group, kept[home].group, n) for home, n in shared.items()):
            for node in members:
                homes[node].append(len(kept))
            kept.append(candidate)
    return kept


def _same(one: Block | Region, other: Block | Region, shared: int) -> bool:
    """They share half of the smaller one, which is not a far denser knot in a far larger block."""
    small, large = sorted((one, other), key=lambda each: len(each.members))
    knot = (
        isinstance(small, Block)
        and isinstance(large, Block)
        and 2 * len(small.members) < len(large.members)
        and small.density > 2 * large.density
    )
    return 2 * shared >= len(small.members) and not knot
