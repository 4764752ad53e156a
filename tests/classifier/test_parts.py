"""The kernels, against NetworkX and dense matrices."""

import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import graphad_neo4j as ga
from graphad_neo4j.detectors.classifier.forest import Examples, Forest
from graphad_neo4j.detectors.classifier.lots import are_drawn, folds_of, groups_of, lots_of
from graphad_neo4j.detectors.classifier.measures import measures
from graphad_neo4j.detectors.classifier.nearby import nearby_labels

PAIRS = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=1, max_size=50)


def both(pairs):
    edges = pd.DataFrame(pairs, columns=["source", "target"]).assign(amount=np.arange(len(pairs)))
    network = nx.empty_graph(12)
    network.add_edges_from(pair for pair in pairs if pair[0] != pair[1])
    return ga.Graph.from_pandas(edges, pd.DataFrame({"id": range(12)}), weight="amount"), network


@settings(max_examples=40, deadline=None)
@given(PAIRS)
def test_measures(pairs):
    graph, network = both(pairs)
    found = {each.name: each.values for each in measures(graph, [], 1.0, 0.0)}
    sent = graph.relationships().groupby("source")["weight"]
    expected = {
        "core number": nx.core_number(network),
        "links among its neighbours": nx.triangles(network),
        "share of its neighbours that are linked": nx.clustering(network),
        "total amount sent": sent.sum(),
        "largest amount sent": sent.max(),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], [values.get(node, 0) for node in range(12)])


@settings(max_examples=40, deadline=None)
@given(
    PAIRS, st.lists(st.sampled_from([0, 1, np.nan]), min_size=12, max_size=12), st.integers(0, 5)
)
def test_nearby_labels_leave_out_the_own_group_and_a_fold(pairs, truth, without):
    (graph, network), truth = both(pairs), np.array(truth, float)
    lots, links = lots_of(graph.ids, 0), nx.to_numpy_array(network)
    walk = links / np.maximum(links.sum(axis=1, keepdims=True), 1)
    own = np.equal.outer(groups_of(lots), groups_of(lots))
    nearby = nearby_labels(graph, truth, lots)
    np.testing.assert_allclose(
        nearby.shares[nearby.places.index("two steps away"), :, without],
        (walk @ walk * ~own * (folds_of(lots) != without)) @ np.equal.outer(truth, [1, 0]),
        atol=1e-6,
    )


def test_a_vote_is_the_mean_leaf_of_the_trees_that_never_saw_the_node():
    values = np.random.default_rng(0).normal(size=(600, 4)).astype(np.float32)
    lots, chances = lots_of(pd.RangeIndex(600), 0), np.resize([0.0, 0.4], 600)
    examples = Examples(lots, chances, values[:, 0] * values[:, 1] > 0.3)
    forest = Forest.grown(values, examples, np.column_stack([range(4), [0] * 4]), 20, seed=0)

    def leaf(row, fork):
        while (child := forest.links[fork, 1]) != fork:
            fork = child + (row[forest.links[fork, 0]] > forest.numbers[fork, 0])
        return forest.numbers[fork, 1]

    leaves = np.array([[leaf(row, root) for root in forest.roots] for row in values])
    unseen = ~np.column_stack([are_drawn(lots, chances, tree) for tree in range(20)])
    assert unseen[::2].all()
    assert abs(unseen[1::2].mean() - 0.6) < 0.03
    np.testing.assert_allclose(
        forest.votes(values, lots, chances), leaves.mean(1, where=unseen), 1e-5
    )
    gained = ((leaves - forest.numbers[forest.roots, 1]) * unseen).mean(axis=1)
    np.testing.assert_allclose(
        forest.contributions(values, lots, chances).sum(1), gained, atol=1e-5
    )
