import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

import graphad_neo4j as ga
from benchmarks import done_graphs, score_graphs
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.signals.axes import summarised
from graphad_neo4j.detectors.signals.signs import _WEIGHT_OF_SECOND_STEP, _mean_nearby


@given(seed=st.integers(0, 1000), chance=st.floats(0.05, 0.6))
def test_the_mean_nearby_equals_a_count_of_walks(seed, chance):
    network, random = nx.gnp_random_graph(12, chance, seed), np.random.default_rng(seed)
    nodes = np.sort(random.choice(12, 7, replace=False))
    values = dict(zip(nodes.tolist(), random.normal(size=7), strict=True))
    links = csr_array(nx.to_scipy_sparse_array(network, dtype=np.float32))
    means, known = _mean_nearby(links, nodes, np.array([*values.values()])[:, None])
    for row, node in enumerate(nodes):
        walks = [(near, 1) for near in network[node]] + [
            (far, _WEIGHT_OF_SECOND_STEP / network.degree[near])
            for near in network[node]
            for far in network[near]
        ]
        walks = [(values[end], weight) for end, weight in walks if end != node and end in values]
        assert known[row] == bool(walks)
        if walks:
            reached, weights = np.transpose(walks)
            assert means[row, 0] == pytest.approx(np.average(reached, weights=weights), abs=1e-5)


def test_the_main_axes_of_wide_sparse_features_are_those_of_pca():
    random = np.random.default_rng(0)
    rates = 0.03 * np.exp(random.normal(size=(4, 200)))[random.integers(4, size=500)]
    features = (random.random(rates.shape) < rates) * 1.0
    place, _ = summarised(Memory({}, learning=True), csr_array(features), seed=0)
    expected = PCA(3, svd_solver="full").fit_transform(features)
    np.testing.assert_allclose(abs(place[:, :-4:-1]), abs(expected), atol=0.05)


@pytest.mark.parametrize("style", done_graphs.FEATURE_STYLES)
@pytest.mark.parametrize("make", [done_graphs.paper_outliers, score_graphs.fraudsters])
def test_planted_nodes_rank_high(make, style):
    graph, planted = make(1500, style, seed=77)
    truth = np.isin(np.arange(1500), np.concatenate([*planted.values()]))
    assert roc_auc_score(truth, ga.Signals().fit(graph).result_.nodes["signals_score"]) > 0.85


@pytest.mark.parametrize("features", ["normal", "heavy", "mixed", "rare flag"])
@pytest.mark.parametrize("shape", done_graphs.NULL_SHAPES)
def test_nothing_planted_means_nothing_flagged(shape, features):
    graph = done_graphs.null_graph(shape, features, 3000, seed=77)
    assert ga.Signals().fit(graph).result_.nodes["signals_score"].max() < 0.5


def test_a_viewer_is_compared_with_the_viewers_of_the_same_films():
    random = np.random.default_rng(0)
    viewers, films = np.arange(600), 600 + np.arange(40)
    viewer = viewers.repeat(4)
    edges = pd.DataFrame(
        {"source": viewer, "target": 600 + viewer % 2 + 2 * random.integers(20, size=len(viewer))}
    )
    age = np.where(viewers % 2, 60, 20) + random.normal(0, 2, 600)
    age[0] = 61
    nodes = pd.DataFrame(
        {
            "id": [*viewers, *films],
            "label": ["Viewer"] * 600 + ["Film"] * 40,
            "age": [*age, *random.normal(100, 30, 40)],
        }
    )
    graph = ga.Graph.from_pandas(edges, nodes, label="label", features=["age"])
    assert ga.Signals().fit(graph).result_.top(1)["id"].tolist() == [0]


def test_the_reason_names_the_feature_in_its_own_unit():
    graph = done_graphs.null_graph("random", "normal", 500, seed=1)
    graph.features["x1"] = graph.features["x1"].mask(np.arange(500) == 7, 4000)
    model = ga.Signals().fit(graph)
    [finding] = model.findings(model.result_, np.array([7]))
    assert model.result_.nodes["signals_score"].idxmax() == 7
    assert finding.reason.startswith("Its x1 is 4,000, where its neighbours have about ")
