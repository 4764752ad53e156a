"""The sampled gradients against sums over every possible outcome."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

from graphad_neo4j.grammar.bits import Code, Cut, local_gradient
from graphad_neo4j.grammar.keys import rule_keys
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.tossing import reinforce
from tests.grammar.graphs import graph_of


def level_of(edges):
    return Level.of(graph_of(edges, direction="undirected"))


def outcomes(chance):
    for heads in map(np.array, product([False, True], repeat=len(chance))):
        yield heads, np.where(heads, chance, 1 - chance).prod()


def slopes(function, point, step=1e-5):
    return np.array(
        [
            (function(point + d) - function(point - d)) / (2 * step)
            for d in step * np.eye(len(point))
        ]
    )


def expected_ratio(edges, chance, rules=()):
    """The mean of distinct rules per application. A nonterminal is a tuple of nodes."""
    if not edges:
        alike = lambda one, other: nx.is_isomorphic(one, other, node_match=dict.__eq__)  # noqa: E731
        new = [not any(alike(rule, old) for old in rules[:i]) for i, rule in enumerate(rules)]
        return np.mean(new)
    whole, total = nx.MultiGraph(edges), 0
    for heads, odds in list(outcomes(chance))[1:]:
        parts = list(
            nx.connected_components(nx.Graph([e for e, up in zip(edges, heads, strict=True) if up]))
        )
        made = [whole.subgraph(part).copy() for part in parts]
        for rule in made:
            for vertex, data in rule.nodes(data=True):
                data.update(part=type(vertex), boundary=whole.degree[vertex] - rule.degree[vertex])
        name = {vertex: tuple(part) for part in parts for vertex in part}
        moved = [(name.get(u, u), name.get(v, v)) for u, v in edges]
        left = [i for i, (u, v) in enumerate(moved) if u != v]
        total += odds * expected_ratio([moved[i] for i in left], chance[left], [*rules, *made])
    # A round of only tails is simply repeated.
    return total / (1 - (1 - chance).prod())


def test_reinforce_has_the_gradient_of_the_expected_ratio():
    edges = [(0, 1), (1, 2), (2, 3), (3, 4)]
    chance, random = np.array([0.6, 0.3, 0.4, 0.7]), np.random.default_rng(0)
    level = level_of(edges)
    found = [reinforce(level, chance, 100, random) for _ in range(40)]
    for name, exact in (
        ("loss", expected_ratio(edges, chance)),
        ("gradient", slopes(lambda point: expected_ratio(edges, point), chance)),
    ):
        values = np.array([getattr(each, name) for each in found])
        assert (abs(values.mean(axis=0) - exact) < 4 * values.std(axis=0) / 40**0.5).all()


class Loaded:
    """In place of a random generator: coins that fall as they are told."""

    def __init__(self, *heads):
        self.random = lambda shape: 1.0 - np.array(heads)


@pytest.mark.parametrize("samples", [1, 2])
@pytest.mark.parametrize(
    "edges", [[(0, 1), (1, 2), (2, 0), (2, 3)], [(0, 1), (1, 2), (2, 3), (4, 5)]], ids=str
)
def test_local_credit_is_exactly_unbiased(edges, samples):
    level, random = level_of(edges), np.random.default_rng(1)
    low, high, _, _ = level.links
    truth = np.array([1, 1, 0, np.nan, 0, 1])[: len(level)]
    earlier = [Cut.of(level, low[up], high[up]) for up in random.random((3, len(low))) < 0.5]
    code, logits = Code.of(level, truth, earlier), random.normal(size=len(low))

    def expected_bits(logits):
        return sum(
            odds * code.extra_bits(Cut.of(level, low[up], high[up])).sum() / code.plain_bits
            for up, odds in outcomes(1 / (1 + np.exp(-logits)))
        )

    chance, mean = 1 / (1 + np.exp(-logits)), 0
    for drawn in product(outcomes(chance), repeat=samples):
        heads, odds = zip(*drawn, strict=True)
        estimate, _ = local_gradient(code, low, high, chance, samples, Loaded(*heads))
        mean += np.prod(odds) * estimate.gradient
    assert abs(mean).min() > 1e-4
    np.testing.assert_allclose(mean, slopes(expected_bits, logits), atol=1e-8)


def test_quick_keys_tell_all_connected_graphs_of_up_to_five_vertices_apart():
    def key(edges):
        level = level_of(edges)
        return rule_keys(level.links, level.color_hashes, np.zeros(len(level), int))[0][0]

    graphs = [each for each in nx.graph_atlas_g()[2:53] if nx.is_connected(each)]
    keys = [key(each.edges) for each in graphs]
    assert all(one != other for one, other in combinations(keys, 2))
    assert keys == [key([(-u, -v) for u, v in each.edges]) for each in graphs]
