"""Each sign's arithmetic against a plain restatement of it."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.planting import graph_of
from graphad_neo4j.detectors.edges import paths
from graphad_neo4j.detectors.edges.kinds import pair_numbers
from graphad_neo4j.detectors.edges.outsize import judge_outsize
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import surprise

nodes = st.integers(0, 9)
payments = st.lists(st.tuples(nodes, nodes, st.integers(1, 6)), min_size=1, max_size=30)


@given(payments)
def test_pairs_are_numbered_in_order(rows):
    source, target, _ = np.array(rows).T.copy()
    expected = np.unique(np.column_stack([source, target]), axis=0, return_inverse=True)[1]
    assert pair_numbers(source, target, 10).tolist() == expected.ravel().tolist()


@given(payments)
def test_next_largest_leaves_out_only_the_relationship_itself(rows):
    source, target, weight = np.array(rows).T
    found = judge_outsize(Memory({}, True), weight.astype(float), source, target).next_largest
    for at, (*ends, _) in enumerate(rows):
        others = [w for i, (a, b, w) in enumerate(rows) if i != at and {a, b} & {*ends}]
        assert found[at] == max(others, default=0)


@given(payments)
def test_closeness_agrees_with_networkx(rows):
    edges = pd.DataFrame(rows, columns=["source", "target", "weight"]).query("source != target")
    graph = graph_of(edges, pd.DataFrame({"id": range(10)}))
    network = nx.Graph(zip(graph.source.tolist(), graph.target.tolist(), strict=True))
    network.add_nodes_from(range(10))
    one, other = np.triu_indices(graph.node_count, 1)
    for a, b, row in zip(one, other, paths.closeness(graph.undirected, one, other), strict=True):
        rest = nx.restricted_view(network, [], [(a, b)])
        shared = nx.common_neighbors(rest, a, b)
        longer = [each for each in nx.all_simple_paths(rest, a, b, 3) if len(each) == 4]
        weights = [(network.degree[x] * network.degree[y]) ** -0.5 for _, x, y, _ in longer]
        expected = [
            *sorted([rest.degree[a], rest.degree[b]]),
            len(shared),
            sum(1 / network.degree[each] for each in shared),
            sum(weights),
        ]
        assert row[: paths.DETOUR] == pytest.approx(expected, abs=1e-5)


def test_surprise_follows_a_known_tail_past_the_data():
    memory = Memory({}, True)
    surprise(memory, np.random.default_rng(0).exponential(size=100_000), 0.1)
    values = np.array([1.0, 5, 10, 15])
    assert surprise(Memory(memory.arrays, False), values, 0.1) == pytest.approx(values, rel=0.15)
