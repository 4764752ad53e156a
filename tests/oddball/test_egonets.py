"""What is measured, against NetworkX and NumPy."""

import networkx as nx
import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphad_neo4j as ga
from graphad_neo4j.detectors.oddball import bipartite, triangles
from graphad_neo4j.errors import TooLargeError
from tests.oddball.graphs import as_graph, background
from tests.oddball.oracle import MERGES, assert_same_egonets, egonets, simple_graph

IDS = range(14)
NODES = pd.DataFrame({"id": IDS})
multigraphs = st.lists(
    st.tuples(
        st.integers(0, 12),
        st.integers(0, 12),
        st.sampled_from([0.0, 0.5, 1.0]) | st.floats(1e-3, 1e6),
        st.sampled_from("AB"),
    ),
    min_size=1,
    max_size=70,
).map(lambda rows: pd.DataFrame(rows, columns=["source", "target", "weight", "type"]))
merges = st.sampled_from(sorted(MERGES))


def measured(edges, nodes=None, steps=1, **options):
    return ga.OddBall(steps=steps).fit(as_graph(edges, nodes, **options)).result_.nodes


def as_edges(network):
    return nx.to_pandas_edgelist(nx.convert_node_labels_to_integers(network)).assign(weight=1.0)


@given(multigraphs, merges, st.integers(1, 3))
def test_egonets_of_multigraphs(edges, merge, steps):
    nodes = measured(edges, NODES, steps, merge=merge)
    assert_same_egonets(nodes, egonets(simple_graph(edges, IDS, merge), steps))
    assert np.isfinite(nodes.oddball_score).all()


@given(multigraphs, merges)
def test_merged_views(edges, merge):
    graph = as_graph(edges, NODES, merge=merge)
    directed = simple_graph(edges, IDS, merge, directed=True)
    for view, network in (
        (graph.undirected, simple_graph(edges, IDS, merge)),
        (graph.outgoing, directed),
        (graph.incoming, directed.reverse()),
    ):
        links = [(node, other) for node in IDS for other in sorted(network[node])]
        assert [*zip(np.repeat(IDS, view.degrees), view.indices, strict=True)] == links
        assert view.weights == pytest.approx([network.edges[link]["weight"] for link in links])


def test_a_graph_large_enough_for_many_buckets_and_threads():
    edges = background("power law", "Pareto", 30_000, seed=1)
    graph = as_graph(edges)
    ends = np.sort([graph.source, graph.target], axis=0)
    pairs = edges.weight[ends[0] != ends[1]].groupby([*ends[:, ends[0] != ends[1]]]).sum()
    rows = np.repeat(np.arange(graph.node_count), graph.undirected.degrees)
    once = rows < graph.undirected.indices
    assert [*zip(rows[once], graph.undirected.indices[once], strict=True)] == pairs.index.tolist()
    np.testing.assert_allclose(graph.undirected.weights[once], pairs)

    closed = nx.triangles(nx.Graph(pairs.index.tolist()))
    counts, nodes = triangles.count(graph.undirected), measured(edges)
    among = [closed.get(node, 0) for node in range(graph.node_count)]
    np.testing.assert_array_equal(counts.edges - counts.neighbors, among)
    np.testing.assert_array_equal(counts.edges, nodes.ego_edges)
    np.testing.assert_allclose(counts.weight, nodes.ego_weight, rtol=1e-12)


@given(multigraphs)
def test_counting_alone(edges):
    counts, expected = triangles.count(as_graph(edges, NODES).undirected), simple_graph(edges, IDS)
    np.testing.assert_allclose(np.transpose(counts[:3]), egonets(expected).iloc[:, :3], rtol=1e-12)


@pytest.mark.parametrize("steps", [1, 2])
@pytest.mark.parametrize("shape", ["power law", "Holme–Kim", "nearly bipartite"])
def test_egonets_of_generated_graphs(shape, steps):
    edges = background(shape, "Pareto", 120, seed=steps)
    assert_same_egonets(measured(edges, steps=steps), egonets(simple_graph(edges), steps))


@pytest.mark.parametrize("gap", [0, 1e-7, 1e-5, 1e-3])
def test_eigenvalues_that_lie_close_together(gap):
    """A faint hub sees a long path, and two heavy cliques that weigh nearly the same."""
    parts = [nx.path_graph(80), nx.complete_graph(3), nx.complete_graph(3)]
    edges = as_edges(nx.disjoint_union_all(parts))
    edges.loc[edges.source >= 83, "weight"] += gap
    spokes = pd.DataFrame({"source": 86, "target": range(86), "weight": 1e-6})
    edges = pd.concat([edges, spokes])
    assert_same_egonets(measured(edges), egonets(simple_graph(edges)))


def test_without_weights_every_pair_counts_once():
    edges = pd.DataFrame({"source": [0, 1, 1, 2, 0], "target": [1, 0, 2, 0, 3]})
    assert_same_egonets(measured(edges), egonets(simple_graph(edges.assign(weight=1), merge="max")))


def test_a_giant_hub_with_a_rim():
    spokes = np.arange(1, 100_001)
    source, target = np.append(0 * spokes, spokes), np.append(spokes, np.roll(spokes, 1))
    nodes = measured(pd.DataFrame({"source": source, "target": target}))
    assert nodes.ego_edges[0] == 200_000
    assert nodes.ego_eigenvalue[0] == pytest.approx(1 + np.sqrt(100_001))
    assert nodes.oddball_score.idxmax() == 0


def test_wide_egonets_around_a_giant_hub_are_refused():
    edges = pd.DataFrame({"source": 0, "target": range(1, 100_001)})
    with pytest.raises(TooLargeError, match="hub has 100,000 neighbours"):
        measured(edges, steps=2)


@given(multigraphs)
def test_four_cycles(edges):
    expected = np.zeros(len(IDS))
    for cycle in nx.simple_cycles(simple_graph(edges), length_bound=4):
        expected[cycle] += len(cycle) == 4
    counted = bipartite.four_cycles(as_graph(edges, NODES).undirected)
    np.testing.assert_array_equal(counted, expected)


def test_row_order_and_threads_change_nothing(monkeypatch):
    edges = background("power law", "log-normal", 5000, seed=2)
    expected = measured(edges)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 5)
    shuffled = measured(edges.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled, expected, check_exact=True)


@pytest.mark.slow
def test_us_airports(public_data):
    edges = pd.read_parquet(public_data / "us_airports" / "edges.parquet")
    edges = edges[["source", "target", "weight"]]
    assert_same_egonets(measured(edges), egonets(simple_graph(edges)))
