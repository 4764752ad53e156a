"""All the signs for every relationship, and one surprise from them."""

from dataclasses import dataclass

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.edges.amounts import judge_amounts
from graphad_neo4j.detectors.edges.bursts import judge_bursts
from graphad_neo4j.detectors.edges.kinds import Kinds, ends_of, pair_numbers
from graphad_neo4j.detectors.edges.links import judge_links
from graphad_neo4j.detectors.edges.outsize import judge_outsize
from graphad_neo4j.detectors.edges.schema import Census, judge_kinds
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.scale import joined, softened
from graphad_neo4j.graph import Graph

PATTERNS = ("unusual_amount", "unlikely_link", "unusual_type", "burst", "outsize_amount")
AMOUNT, LINK, TYPE, BURST, OUTSIZE = range(len(PATTERNS))


@dataclass(frozen=True)
class Evidence:
    """One entry per relationship."""

    surprise: Floats
    """−log10 of the chance of so odd a relationship. Never quite 0, so that all are ranked."""
    pattern: Ints
    usual_amount: Floats
    next_largest: Floats
    burst_owner: Ints


def gather(graph: Graph, kinds: Kinds, usual: Census, memory: Memory, seed: int) -> Evidence:
    count = graph.relationship_count
    signs = np.full((len(PATTERNS), count), -np.inf)
    usual_amount, owner = np.zeros(count), np.zeros(count, np.int8)
    with progress.step("Scoring relationships", count) as advance:
        for name, rows in kinds.classes():
            own = memory.under(*name)
            source, target = ends_of(graph, rows)
            pair = pair_numbers(source, target, graph.node_count)
            signs[LINK, rows] = judge_links(
                own.under("link"), graph.undirected, source, target, pair, seed
            )
            if graph.weight is not None and len(some := _known(graph.weight[rows])):
                ends = [source[some], target[some]]
                signs[AMOUNT, rows[some]], usual_amount[rows[some]] = judge_amounts(
                    own.under("amount"),
                    graph.weight[rows[some]],
                    ends if graph.directed else [np.array(ends)],
                    pair[some],
                )
            if graph.time is not None and len(some := _known(graph.time[rows])):
                signs[BURST, rows[some]], owner[rows[some]] = judge_bursts(
                    own.under("burst", "outsize_amount"),
                    graph.time[rows[some]],
                    *(keys[some] for keys in (source, target, pair)),
                )
            advance(len(rows))
    next_largest = np.zeros(count)
    if graph.weight is not None and len(some := np.flatnonzero(graph.weight > 0)):
        signs[OUTSIZE, some], next_largest[some] = judge_outsize(
            memory.under("outsize"), graph.weight[some], graph.source[some], graph.target[some]
        )
    if len(kinds.names) > 1 or len(usual) > 1:
        signs[TYPE] = judge_kinds(census_of(kinds), usual)[kinds.of_row]

    surprise = softened(joined(signs[np.isfinite(signs).any(axis=1)] / np.log(10)))
    return Evidence(surprise, signs.argmax(axis=0), usual_amount, next_largest, owner)


def census_of(kinds: Kinds) -> Census:
    return dict(zip(kinds.names, kinds.counts.tolist(), strict=True))


def _known(values: Floats) -> Ints:
    return np.flatnonzero(~np.isnan(values))
