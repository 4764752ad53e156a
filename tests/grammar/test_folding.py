from collections import defaultdict
from random import Random

import networkx as nx
import pytest

from graphad_neo4j.grammar import Grammar
from tests.grammar.graphs import (
    SHAPES,
    assert_rebuilds,
    chain,
    comb,
    cycle,
    fan_in,
    graph_of,
    peel_chain,
    whole_rule,
)


def rules_of(parts, **options):
    """Parse (edges, labels) parts side by side, with shuffled names. Each one's rule, or None."""
    random = Random(0)
    edges, labels, members = [], {}, []
    for index, (part, label) in enumerate(parts):
        nodes = sorted({end for edge in part for end in edge[:2]})
        names = random.sample(range(1000 * index, 1000 * index + 1000), len(nodes))
        name = dict(zip(nodes, names, strict=True))
        edges += [(name[source], name[target], *kind) for source, target, *kind in part]
        labels |= {name[node]: label.get(node, "Account") for node in nodes}
        members.append(names)
    graph = graph_of(edges, labels, **options)
    result = Grammar().fit(graph).result_
    assert_rebuilds(graph, result.derivation())
    path, rule = result.nodes.subgraph_id.to_dict(), result.nodes.rule_id.to_dict()
    found = [rule[each[0]] if len({path[n] for n in each}) == 1 else None for each in members]
    return found, result.rules


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_a_shape_is_one_named_rule_at_any_size(shape):
    found, rules = rules_of([(shape(size), {}) for size in (3, 4, 5, 12, 40)])
    assert set(found) == set(rules.index)
    assert list(rules["name"]) == [SHAPES[shape]]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_likewise_without_direction(shape):
    found, rules = rules_of([(shape(size), {}) for size in (4, 5, 12, 40)], direction="undirected")
    assert set(found) == set(rules.index)
    assert len(rules) == 1


def test_direction_labels_and_types_tell_rules_apart():
    parts = [(shape(5), {}) for shape in SHAPES if shape is not peel_chain]
    parts += [(fan_in(5), {0: "Shop"}), ([(*edge, "OWNS") for edge in fan_in(5)], {})]
    found, _ = rules_of(parts)
    assert len(set(found)) == len(parts)


def test_parallels_and_self_loops_belong_to_the_instance():
    found, _ = rules_of([(cycle(5), {}), ([*cycle(5), (0, 1), (0, 1), (2, 2)], {})])
    assert found[0] == found[1]


@pytest.mark.parametrize(("shape", "extra"), [(chain, 1), (cycle, 0)])
def test_segments_may_alternate_between_labels(shape, extra):
    sizes = [2 * copies + extra for copies in (3, 4, 9)]
    parts = [(shape(size), dict.fromkeys(range(1, size, 2), "Transfer")) for size in sizes]
    _, rules = rules_of(parts)
    assert list(rules["name"]) == [shape.__name__]


def test_a_cycle_with_a_way_in_is_one_rule_at_any_size():
    _, rules = rules_of([([*cycle(size), (size, 0)], {}) for size in (4, 5, 30)])
    assert list(rules["name"]) == ["cycle"]


def test_the_cap_counts_vertices_after_folding():
    assert whole_rule(graph_of(comb(30)), max_vertices=3).vertices == 2
    assert whole_rule(graph_of(nx.petersen_graph().edges, direction="undirected")) is None


def random_strand(random):
    """A chain or cycle with a repeating pattern of labels, arrows and leaves, and some flaws."""
    pattern = [
        (random.choice("AAB"), random.choice("ffbx"), random.choice([0, 0, 1, 1, 2]))
        for _ in range(random.choice([1, 1, 2, 3]))
    ]
    size = random.randint(3, 12)
    edges, labels = [], {}
    for node in range(size):
        labels[node], way, leaves = pattern[node % len(pattern)]
        edges += [(node, 100 + 2 * node + leaf) for leaf in range(leaves)]
        if node + 1 < size or random.random() < 0.4:
            ends = node, (node + 1) % size
            edges += {"f": [ends], "b": [ends[::-1]], "x": [ends, ends[::-1]]}[way]
    for flaw in range(random.choice([0, 1, 1, 2])):
        node = random.choice([0, size - 1, random.randrange(size)])
        edges += [(node, 200 + 5 * flaw + leaf) for leaf in range(random.choice([1, 1, 3]))]
    return edges, labels


@pytest.mark.parametrize("direction", ["natural", "undirected"])
def test_folding_does_not_depend_on_names(direction):
    random = Random(2)
    parts = [random_strand(random) for _ in range(250)]
    found, rules = rules_of(3 * parts, direction=direction)
    assert found[:250] == found[250:500] == found[500:]
    assert rules["shape"].str.contains("segment").sum() > 50


def test_equal_rules_with_equal_counts_are_isomorphic():
    graphs = [g for g in nx.graph_atlas_g()[3:209] if nx.is_connected(g)]
    found, rules = rules_of([(list(g.edges), {}) for g in graphs], direction="undirected")
    alike = defaultdict(list)
    for graph, rule in zip(graphs, found, strict=True):
        if rules["name"][rule] != "near-clique":
            alike[rule, len(graph), graph.size()].append(graph)
    assert len(alike) > 100
    assert max(map(len, alike.values())) == 1
