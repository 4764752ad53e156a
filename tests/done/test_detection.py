"""What DONE finds in generated graphs, and what it leaves alone."""

import numpy as np
import pytest

from benchmarks import done_graphs
from benchmarks.done import SCORES, public_graph
from benchmarks.done_graphs import Communities, auc_by_kind, paper_outliers
from graphad_neo4j import Done, Graph


def aucs(graph, kinds, **options):
    return auc_by_kind(Done(**options).fit(graph).result_.nodes[list(SCORES)], kinds)


@pytest.mark.parametrize("style", done_graphs.FEATURE_STYLES)
def test_each_kind_of_outlier_is_found_best_by_its_own_score(style):
    graph, kinds = paper_outliers(1500, style, seed=50, share=0.02)
    nodes = Done().fit(graph).result_.nodes
    table = auc_by_kind(nodes[list(SCORES[:3])], kinds).to_numpy()
    assert table.argmax(axis=1).tolist() == table.argmax(axis=0).tolist() == [0, 1, 2]
    assert table.diagonal().min() > 0.85
    for kind, members in kinds.items():
        assert nodes.done_kind[members].mode()[0] == kind


@pytest.mark.parametrize(
    "options",
    [
        {"adversarial": True},
        {"structure": "walk"},
        {"adversarial": True, "structure": "walk"},
        {"depth": 1},
        {"depth": 4},
        {"width": 15},
    ],
    ids=str,
)
def test_every_variant_finds_every_kind(options):
    assert aucs(*paper_outliers(1200, "numbers", seed=57), **options).done_score.min() > 0.9


def test_long_adversarial_training_keeps_the_combined_score():
    planted = paper_outliers(600, "numbers", seed=58)
    table = aucs(*planted, adversarial=True, epochs=120, tolerance=0)
    assert table.done_combined["combined"] > 0.9


def test_cliques_and_swapped_features_are_found():
    table = aucs(*done_graphs.injected_outliers(1000, "words", seed=52))
    assert table.done_structure["clique"] > 0.8
    assert table.done_attribute["swap"] > 0.95


def test_heavy_links_count_more():
    """The planted nodes differ only in that their money goes to other communities."""
    made = Communities(600, "numbers", seed=53, degree=16, mixing=0.25)
    planted = np.arange(12)
    stray = made.group[made.source] != made.group[made.target]
    touched = np.isin(made.source, planted) | np.isin(made.target, planted)
    links = np.zeros((600, 600))
    links[made.source, made.target] = np.where(stray == touched, 100, 1)
    graph = Graph.from_scipy(links, features=made.features)
    weighted, plain = (
        aucs(graph, {"planted": planted}, edge_weights=used).done_score.item()
        for used in (True, False)
    )
    assert weighted > 0.95
    assert plain < 0.75


def test_one_wild_value_is_flagged_and_squashes_nothing():
    made = Communities(800, "numbers", seed=54)
    before = Done().fit(made.graph()).result_.nodes
    made.features[7, 3] = 1e12
    after = Done().fit(made.graph()).result_.nodes
    assert after.index[after.done_surprise > np.log10(800) + 1].tolist() == [7]
    assert (after.done_kind[7], after.done_features[7][0]) == ("attribute", "features[3]")
    assert after.done_score.drop(7).std() == pytest.approx(before.done_score.std(), rel=0.1)


def test_a_pair_or_a_star_apart_from_the_rest_is_no_structural_outlier():
    made = Communities(600, "numbers", seed=58)
    source = np.append(made.source, [600, 602, 602, 602])
    graph = done_graphs.graph_of(source, np.append(made.target, [601, 603, 604, 605]), 606)
    nodes = Done().fit(graph).result_.nodes
    assert "structural" not in set(nodes.done_kind[600:])
    assert nodes.done_structure[600:].max() < 1.2 / 606


def alarms_in(count, seed):
    return sum(
        done_graphs.alarms(done_graphs.null_graph(shape, features, count, seed))
        for shape in done_graphs.NULL_SHAPES
        for features in done_graphs.NULL_FEATURES
    )


def test_next_to_nothing_is_surprising_where_nothing_is_planted():
    assert alarms_in(200, seed=55) <= 1


@pytest.mark.slow
def test_nor_in_larger_graphs():
    assert alarms_in(3000, seed=56) <= 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["inj_cora", "amazon_upu"])
def test_known_outliers_of_public_graphs_rank_high(public_data, name):
    graph = public_graph(name)
    assert aucs(graph, {"all": np.flatnonzero(graph.truth == 1)}).done_score.item() > 0.72
