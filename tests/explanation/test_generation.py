from collections import Counter

import numpy as np
import pytest

import graphad_neo4j as ga
from graphad_neo4j.grammar import Grammar
from tests.explanation.oracle import random_graph
from tests.grammar.graphs import chain, cycle, fan_in, graph_of


def derived(graph):
    return Grammar(match_effort=0).fit(graph).result_.derivation()


def kinds(graph):
    return set(
        zip(graph.labels[graph.source], graph.types, graph.labels[graph.target], strict=True)
    )


def test_each_step_replaces_one_nonterminal_until_the_graph_is_back():
    graph = random_graph(0)
    derivation = derived(graph)
    steps = derivation.steps()
    edges, nodes = derivation.after(0)
    for step, rule in steps.iterrows():
        later_edges, later = derivation.after(step)
        assert set(nodes.id) - set(later.id) == {f"#{step}"}
        assert nodes.set_index("id").label[f"#{step}"] == rule.rule_id
        assert len(later) == len(nodes) - 1 + rule.vertices
        assert set(edges.index) <= set(later_edges.index)
        assert {*later_edges.source, *later_edges.target} <= set(later.id)
        edges, nodes = later_edges, later
    expected = graph.relationships()[["source", "target", "type"]].sort_index()
    assert edges.sort_index().to_numpy().tolist() == expected.to_numpy().tolist()
    with pytest.raises(ga.InputError, match="has steps 0 to"):
        derivation.after(len(steps) + 1)


@pytest.mark.parametrize("direction", ["natural", "undirected"])
@pytest.mark.parametrize("nodes", [1, 2, 17, 64, 1000])
def test_a_sample_has_the_size_that_was_asked_for(nodes, direction):
    for graph in (
        random_graph(1, direction=direction),
        graph_of(chain(50), direction=direction),
        graph_of([(0, 0)], direction=direction),
    ):
        sample = derived(graph).sample(nodes)
        assert (sample.node_count, sample.directed) == (nodes, graph.directed)
        assert (sample.source != sample.target).all()
        assert np.isin([sample.source, sample.target], np.arange(nodes)).all()


def test_a_sample_of_separate_shapes_has_those_shapes_in_proportion():
    edges = [
        (10 * i + u, 10 * i + v) for i in range(30) for u, v in (fan_in if i % 3 else cycle)(4)
    ]
    graph = graph_of(edges)
    sample = derived(graph).sample(5 * graph.node_count)
    rules = Grammar().fit(sample).result_.rules
    assert dict(zip(rules.name, rules.instances, strict=True)) == {"fan-in": 100, "cycle": 50}
    assert set(rules.index) == set(Grammar().fit(graph).result_.rules.index)


def test_a_sample_is_new_but_keeps_the_schema_and_the_degrees():
    graph = ga.payment_network(400).graph()
    derivation = derived(graph)
    sample = derivation.sample(3 * graph.node_count)
    assert kinds(sample) == kinds(graph)
    for label, count in Counter(graph.labels).items():
        assert Counter(sample.labels)[label] == pytest.approx(3 * count, rel=0.2)
    quartiles = [
        np.quantile(np.bincount(each.source), [0.25, 0.5, 0.75]) for each in (graph, sample)
    ]
    assert quartiles[1] == pytest.approx(quartiles[0], rel=0.35)
    assert sample.relationships().equals(derivation.sample(sample.node_count).relationships())
    other = derivation.sample(sample.node_count, seed=1)
    assert not sample.relationships().equals(other.relationships())


@pytest.mark.parametrize("nodes", [0, -1, 2.5, "many", 10**13])
def test_a_size_that_cannot_be_is_refused(nodes):
    with pytest.raises(ga.GraphadError, match=r"whole number|memory"):
        derived(graph_of(chain(5))).sample(nodes)
