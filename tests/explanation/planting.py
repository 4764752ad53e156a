"""Sparse random graphs with separate schemes in them."""

from dataclasses import replace

import numpy as np

from graphad_neo4j.grammar import Grammar
from tests.grammar.graphs import graph_of

FIRST = 10_000


def with_schemes(instance, copies, seed=0, nodes=1500, base_rate=0.03):
    """The graph, with its schemes confirmed and a few other nodes too; and the schemes' members."""
    random = np.random.default_rng(seed)
    edges = random.integers(nodes, size=(nodes, 2)).tolist()
    schemes = []
    for start in range(FIRST, FIRST + 100 * copies, 100):
        edges += [(start + u, start + v) for u, v in instance]
        edges.append((start, int(random.integers(nodes))))
        schemes.append(sorted({start + node for edge in instance for node in edge}))
    graph = graph_of(edges)
    truth = (graph.ids >= FIRST) | (random.random(graph.node_count) < base_rate)
    return replace(graph, truth=truth.astype(float)), schemes


def parsed(graph, schemes):
    """By an inducer that does not see the labels."""
    return Grammar(inducer="greedy").fit(graph, focus=schemes).result_
