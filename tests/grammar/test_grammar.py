import subprocess
import sys
from random import Random

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.grammar import Grammar
from tests.grammar.graphs import (
    assert_consistent,
    assert_rebuilds,
    chain,
    comb,
    covered,
    fan_in,
    graph_of,
)


def tangle(seed, count=150):
    random = Random(seed)
    edges = [(*random.sample(range(count), 2), random.choice(["PAID", "OWNS"])) for _ in range(500)]
    return edges, {node: random.choice(["Account", "Person", "Shop"]) for node in range(count)}


def parsed(graph, focus=()):
    return Grammar().fit(graph, focus).result_


def test_rules_nest_over_the_rounds():
    result = parsed(graph_of(*tangle(0)))
    assert_consistent(result)
    assert result.nodes.rule_ids.list.len().max() == 3
    assert (result.nodes.rule_id.map(result.rules["name"]) == "single node").mean() < 0.05


def test_row_order_changes_nothing():
    edges, labels = tangle(1)
    one = parsed(graph_of(edges, labels), [[3, 4, 5]])
    other = parsed(graph_of(edges[::-1], dict(reversed(labels.items()))), [[3, 5, 4]])
    pd.testing.assert_frame_equal(one.nodes, other.nodes)
    pd.testing.assert_frame_equal(one.subgraphs, other.subgraphs)


def test_renamed_nodes_keep_their_rules_but_not_their_subgraph_ids():
    edges, labels = tangle(2)
    name = [f"n{number}" for number in Random(0).sample(range(150), 150)]
    one = parsed(graph_of(edges, labels))
    other = parsed(
        graph_of(
            [(name[u], name[v], kind) for u, v, kind in edges],
            {name[node]: label for node, label in labels.items()},
        )
    )
    assert list(one.nodes.rule_id) == list(other.nodes.rule_id[name])
    assert not set(one.subgraphs.index) & set(other.subgraphs.index)


def test_the_most_frequent_pair_goes_first_and_apply_remembers_it(tmp_path):
    def mostly(kind):
        """A long random tree of one type, which ends in a link of either type at one node."""
        random = Random(0)
        tree = [(random.randrange(10, node), node, kind) for node in range(11, 400)]
        ties = [(10 + node, node, "Z") for node in range(4)] + [(20, 2, "Z")]
        return graph_of([*tree, *ties, (0, 1, "Z"), (1, 2, "A"), (2, 3, "B"), (3, 0, "Z")])

    def partner(result):
        return covered(result, result.nodes.subgraph_id[2]) & {1, 3}

    model = Grammar(piece_size=2).fit(mostly("A"))
    model.save(tmp_path / "model")
    assert 1 in partner(model.result_)
    assert partner(Grammar(piece_size=2).fit(mostly("B")).result_) == {3}
    assert 1 in partner(Grammar.load(tmp_path / "model").apply(mostly("B")))


def test_save_load_and_apply_give_the_same_parse(tmp_path):
    graph, focus = graph_of(*tangle(3)), [[7, 8, 9]]
    model = Grammar().fit(graph, focus)
    model.save(tmp_path / "model")
    again = Grammar.load(tmp_path / "model").apply(graph, focus)
    pd.testing.assert_frame_equal(again.nodes, model.result_.nodes)


def test_a_model_fitted_without_relationships_still_applies():
    model = Grammar().fit(graph_of([], {0: "Account"}))
    assert_consistent(model.apply(graph_of(*tangle(4))))


def test_a_long_comb_is_found_where_it_hangs_in_a_graph():
    edges, labels = tangle(5)
    hanging = [(1000 + u, 1000 + v) for u, v in comb(20)]
    result = parsed(graph_of([*edges, *hanging, (0, 1000)], labels))
    assert covered(result, result.nodes.subgraph_id[1000]) == set(range(1000, 1040))


@pytest.mark.parametrize(
    ("edges", "labels"),
    [
        ([], {0: "Account"}),
        ([], {0: "Account", 1: "Shop", 2: "Shop"}),
        ([(0, 0)], {}),
        ([(0, 1)], {2: "Account"}),
        ([(0, 1), (0, 1), (1, 0), (0, 1, "OWNS"), (1, 1)], {}),
        ([("z", "a"), ("a", "007")], {}),
        ([], {1: "Account", "a": "Account"}),
    ],
)
def test_small_cases(edges, labels):
    graph = graph_of(edges, labels)
    for focus in ([], [[graph.ids[-1]]]):
        result = parsed(graph, focus)
        assert_consistent(result)
        assert_rebuilds(graph, result.derivation())


@pytest.mark.parametrize(
    ("shape", "size"),
    [(fan_in, 100_000), (chain, 20_000), pytest.param(chain, 400_000, marks=pytest.mark.slow)],
)
def test_a_huge_hub_or_path_is_one_rule(shape, size):
    graph = ga.Graph.from_pandas(pd.DataFrame(shape(size), columns=["source", "target"]))
    result = parsed(graph)
    assert list(result.subgraphs["size"]) == [graph.node_count]
    edges, _ = result.derivation().rebuild()
    assert np.array_equal(edges.sort_index()[["source", "target"]], shape(size))


def test_the_declaration_imports_no_compiler():
    check = "import sys, graphad_neo4j.grammar; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
