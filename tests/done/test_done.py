"""DONE's parameters, its result, and applying a model."""

import numpy as np
import pandas as pd
import pytest
import torch
from pandas.testing import assert_frame_equal
from scipy import sparse

from benchmarks.common import power_law_edges
from benchmarks.done import SCORES
from benchmarks.done_graphs import Communities, paper_outliers
from graphad_neo4j import Done, Graph, progress
from graphad_neo4j.detectors.done import memory, run
from graphad_neo4j.errors import InputError, TooLargeError

SCORES = list(SCORES)


@pytest.fixture(scope="module")
def graph():
    return paper_outliers(400, "numbers", seed=60)[0]


@pytest.fixture(scope="module")
def model(graph):
    return Done().fit(graph)


def scores(graph, **options):
    return Done(**options).fit(graph).result_.nodes[SCORES]


def test_the_columns_are_those_declared_and_each_share_sums_to_one(model):
    nodes = model.result_.nodes
    assert list(nodes) == [column.name for column in Done.columns]
    assert nodes[SCORES[:3]].sum().to_numpy() == pytest.approx(1)
    assert (nodes[[*SCORES, "done_surprise"]] >= 0).all(axis=None)


def test_top_k(graph):
    result = Done(top_k=3, epochs=1).fit(graph).result_
    assert result.done_top.id.tolist() == result.nodes.done_score.nlargest(3).index.tolist()


def test_embeddings_put_a_community_together():
    made = Communities(400, "numbers", seed=61)
    vectors = np.stack(Done(width=12).fit(made.graph()).result_.nodes.done_embedding)
    assert vectors.shape == (400, 24)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors @ vectors.T - 2 * np.eye(400)).argmax(axis=1)
    assert (made.group[nearest] == made.group).mean() > 0.95


def test_the_seed_fixes_the_result(graph, model):
    assert_frame_equal(scores(graph), model.result_.nodes[SCORES], check_exact=True)
    assert not scores(graph, seed=1).equals(model.result_.nodes[SCORES])


@pytest.mark.parametrize(
    "changed",
    [
        {"structure_proximity": 0},
        {"structure_homophily": 0},
        {"attribute_proximity": 0},
        {"attribute_homophily": 0},
        {"agreement": 0},
        {"adversarial": True},
    ],
    ids=str,
)
def test_each_loss_changes_the_result(graph, changed):
    found = scores(graph, epochs=5, **changed)
    assert np.isfinite(found).all(axis=None)
    assert not np.allclose(found, scores(graph, epochs=5), rtol=0.01)


def test_training_stops_when_the_loss_has_settled(graph):
    model = Done(epochs=1000).fit(graph)
    losses = model.learned_.facts["losses"]
    assert 4 < len(losses) < 200
    assert losses[-1] < losses[0]
    assert model.result_.done_training["loss"].tolist() == losses
    longer = Done(epochs=len(losses) + 5, tolerance=0).fit(graph)
    assert len(longer.learned_.facts["losses"]) == len(losses) + 5


@pytest.mark.parametrize("options", [{}, {"adversarial": True, "structure": "walk"}], ids=str)
def test_short_memory_means_small_blocks_and_the_same_result(graph, options, monkeypatch):
    chosen, choose = [], memory.block_rows
    monkeypatch.setattr(memory, "block_rows", lambda *a: chosen.append(choose(*a)) or chosen[-1])
    monkeypatch.setattr(run, "thread_count", lambda: 2)
    assert_frame_equal(
        scores(graph, memory_gb=1.3e-3, **options), scores(graph, **options), rtol=1e-3, atol=1e-6
    )
    assert chosen[0] < graph.node_count / 2 < graph.node_count < chosen[1]


def test_too_little_memory_is_refused(graph):
    with pytest.raises(TooLargeError, match="Lower --width"):
        Done(memory_gb=1e-4).fit(graph)


def test_the_number_of_threads_changes_no_bit(monkeypatch):
    graph, found = Graph.from_pandas(power_law_edges(9000, 20_000)), []
    for threads in (1, 3):
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", threads)
        found.append(scores(graph, epochs=2))
    assert_frame_equal(*found, check_exact=True)


def test_a_device_that_is_not_there_is_named(graph):
    with pytest.raises(InputError, match="no device 'cuda:99'"):
        Done(device="cuda:99").fit(graph)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_gpu_agrees_with_the_cpu(graph):
    assert_frame_equal(scores(graph, device="cuda"), scores(graph, device="cpu"), rtol=0.01)


def test_an_interrupt_leaves_torch_as_it_was(graph):
    def interrupting(description, total):
        if description == "Training DONE":
            raise KeyboardInterrupt
        return progress.silent(description, total)

    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    with progress.listening(interrupting), pytest.raises(KeyboardInterrupt):
        Done().fit(graph)
    assert torch.get_num_threads() == 3
    torch.set_num_threads(threads)


def test_the_unit_of_the_weights_does_not_matter():
    edges = power_law_edges(300, 1200)
    euros, cents = (
        scores(Graph.from_pandas(edges.assign(weight=edges.weight * unit), weight="weight"))
        for unit in (1, 100)
    )
    assert_frame_equal(euros, cents, rtol=1e-3)


def test_wide_sparse_features_are_never_made_dense():
    """Dense, they would take 8 GB."""
    random = np.random.default_rng(0)
    links = sparse.random_array((10_000, 10_000), density=2e-4, rng=random)
    features = sparse.random_array((10_000, 200_000), density=2e-5, rng=random)
    graph = Graph.from_scipy(links, features=features)
    assert np.isfinite(scores(graph, epochs=1, width=8, memory_gb=0.1)).all(axis=None)


@pytest.mark.parametrize("featured", [False, True])
@pytest.mark.parametrize(
    ("count", "pairs"),
    [
        (1, []),
        (5, []),
        (1, [(0, 0)]),
        (2, [(0, 1)]),
        (4, [(0, 1), (1, 0), (1, 2)]),
        (60, [(k, (k + 1) % 60) for k in range(60)]),
        (60, [(0, k) for k in range(60)]),
        (9, [(i, j) for i in range(9) for j in range(i)]),
    ],
    ids=["one", "no links", "loop", "pair", "last alone", "ring", "star", "clique"],
)
def test_degenerate_graphs_get_finite_quiet_results(count, pairs, featured):
    edges = pd.DataFrame(pairs, columns=["source", "target"], dtype=int)
    nodes = pd.DataFrame({"id": range(count), "same": 1.0})
    model = Done(epochs=5).fit(Graph.from_pandas(edges, nodes, features=["same"] * featured))
    nodes = model.result_.nodes
    assert np.isfinite(nodes[SCORES]).all(axis=None)
    assert (nodes.done_surprise < np.log10(count) + 1).sum() >= count - (len(pairs) == 60)
    # A cosine index takes only finite vectors of some length.
    lengths = np.linalg.norm(np.stack(nodes.done_embedding), axis=1)
    assert (np.isfinite(lengths) & (lengths > 0)).all()
    assert all(found.reason for found in model.findings(model.result_, np.arange(count)))


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["path", "hub"])
def test_a_long_path_and_a_giant_hub_fit_in_little_memory(shape):
    target = np.arange(1, 400_000 if shape == "path" else 100_001)
    edges = pd.DataFrame({"source": target - 1 if shape == "path" else 0, "target": target})
    found = scores(Graph.from_pandas(edges), epochs=2, structure="walk", memory_gb=1)
    assert np.isfinite(found).all(axis=None)


def test_a_saved_model_gives_the_same_scores(graph, tmp_path):
    model = Done(structure="walk", depth=3, epochs=5).fit(graph)
    model.save(tmp_path / "done")
    applied = Done.load(tmp_path / "done").apply(graph)
    assert_frame_equal(applied.nodes[SCORES], model.result_.nodes[SCORES])


def without(made, left_out):
    kept = np.setdiff1d(np.arange(made.count), left_out)
    edges = pd.DataFrame({"source": made.source, "target": made.target})
    nodes = pd.DataFrame({"id": kept, "features": list(made.features[kept])})
    return Graph.from_pandas(edges[edges.isin(kept).all(axis=1)], nodes, features=["features"])


def test_new_nodes_are_described_by_their_links_to_known_ones():
    made = Communities(600, "numbers", seed=62, degree=14, mixing=0.03)
    model = Done().fit(without(made, np.arange(20)))
    made.features[3] = made.profile[made.elsewhere(np.array([3]))]
    result = model.apply(without(made, np.arange(580, 600)))
    assert result.nodes.done_score.idxmax() == 3
    assert "DONE describes 20 new nodes by the links to known ones." in result.notes


@pytest.mark.parametrize("options", [{}, {"adversarial": True, "structure": "walk"}], ids=str)
def test_a_graph_of_strangers_keeps_the_attribute_half(options):
    made = Communities(1200, "numbers", seed=63, degree=24, mixing=0.03)
    model = Done(**options).fit(without(made, np.arange(600)))
    before = {name: array.copy() for name, array in model.learned_.arrays.items()}
    made.features[3] = made.profile[made.elsewhere(np.array([3]))]
    strangers = without(made, np.arange(601, 1200))
    result = model.apply(strangers)
    assert result.nodes.done_score.idxmax() == 3
    assert result.notes[-1] == (
        "DONE's model knows 1 of this graph's 601 nodes by id, "
        "so it learned this graph's structure anew."
    )
    attribute_codes = [each.nodes.done_embedding[600][32:] for each in (result, model.result_)]
    np.testing.assert_allclose(*attribute_codes, atol=1e-5)
    np.testing.assert_equal(model.learned_.arrays, before)
    assert_frame_equal(model.apply(strangers).nodes[SCORES], result.nodes[SCORES], check_exact=True)


def test_ids_that_only_coincide_are_not_trusted():
    model = Done().fit(paper_outliers(600, "words", seed=64)[0])
    other = paper_outliers(600, "words", seed=65)[0]
    result = model.apply(other)
    assert "knows this graph's ids but few of its links" in result.notes[-2]
    assert "features are unlike those" in result.notes[-1]
    assert result.nodes.done_score.corr(scores(other).done_score) > 0.95


def test_a_graph_in_another_order_is_recognised():
    edges = power_law_edges(300, 1200).astype({"source": str, "target": str})
    model = Done(epochs=3).fit(
        Graph.from_pandas(edges, pd.DataFrame({"id": np.unique(edges.iloc[:, :2])}))
    )
    ids = model.result_.nodes.index[::-1]
    result = model.apply(Graph.from_pandas(edges, pd.DataFrame({"id": ids})))
    assert not any("anew" in note for note in result.notes)
