"""What it learns from many labels, few, or those of one class."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

import graphad_neo4j as ga
from tests.classifier.graphs import graph_of, knowing, probabilities, tables


def test_probabilities_are_close_to_the_true_ones():
    edges, nodes = tables(4000, shift=0)
    true = expit(2 * nodes["risk"] - 3)
    drawn = np.random.default_rng(1).random(len(nodes)) < true
    nodes["bad"] = drawn.astype("boolean").mask(nodes["id"] % 2 == 0)
    found = probabilities(graph_of(edges, nodes), trees=60).loc[nodes["id"]].to_numpy()
    for part in (nodes["bad"].isna(), nodes["bad"].notna()):
        bins = pd.DataFrame({"found": found, "true": true})[part]
        means = bins.groupby(np.digitize(bins["found"], [0.03, 0.1, 0.3, 0.5])).mean()
        np.testing.assert_allclose(means["found"], means["true"], atol=0.07)


def test_nearby_labels_find_what_no_feature_shows():
    graph = graph_of(*tables(1000, shift=0, loyalty=0.9))
    taught, unknown = knowing(graph, 50, 450)
    nodes = ga.Classifier(trees=60).fit(taught).result_.nodes[unknown]
    assert average_precision_score(graph.truth[unknown], nodes["probability"]) > 0.7
    reasons = nodes.nlargest(10, "probability")["probability_features"]
    assert reasons.str.contains("known anomalies").mean() > 0.5


@pytest.mark.parametrize("labels", [(2, 0), (3, 0), (3, 3), (30, 30)])
def test_a_few_verdicts_raise_look_alikes_and_flood_nothing(labels):
    graph = graph_of(*tables(1000, share=0.05, shift=6))
    taught, unknown = knowing(graph, *labels)
    probability, truth = probabilities(taught)[unknown], graph.truth[unknown]
    assert roc_auc_score(truth, probability) > 0.9
    assert probability[truth == 0].max() < 0.5
    assert probability.sum() < 2 * labels[0] + 1


def test_positives_alone_are_calibrated_by_the_share_that_is_known():
    graph = graph_of(*tables(1000, shift=8))
    taught, unknown = knowing(graph, 25, 0)
    probability, truth = probabilities(taught, known_share=0.25)[unknown], graph.truth[unknown]
    assert probability[truth == 1].mean() > 0.6
    assert probability[truth == 0].mean() < 0.02


def test_one_in_a_thousand():
    graph = graph_of(*tables(10_000, share=0.001, shift=7))
    taught, unknown = knowing(graph, 5, 4995)
    probability = probabilities(taught, trees=60)[unknown]
    assert average_precision_score(graph.truth[unknown], probability) > 0.8
    assert probability.sum() == pytest.approx(5, abs=3)


def test_a_model_that_leaned_on_nearby_labels_works_where_there_are_none():
    model = ga.Classifier(trees=60).fit(graph_of(*tables(1000, shift=2, loyalty=1)))
    later = graph_of(*tables(1000, seed=1, shift=2, loyalty=1, start=5000))
    probability = model.apply(replace(later, truth=None)).nodes["probability"]
    assert roc_auc_score(later.truth, probability) > 0.9
    assert probability.sum() == pytest.approx(100, rel=0.3)


def test_the_detectors_scores_are_learned_from():
    graph = graph_of(*tables(shift=0))
    signals = pd.DataFrame({"flows_surprise": 6 * graph.truth}, graph.ids)
    taught, unknown = knowing(graph, 3, 0)
    nodes = ga.Classifier()._recorded_run(taught, None, signals=signals)[1].nodes[unknown]
    assert average_precision_score(graph.truth[unknown], nodes["probability"]) > 0.95
    assert nodes.nlargest(1, "probability")["probability_features"].item().startswith("high flows")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (lambda bad: 40.0 - 20 * bad, "low sign (20)"),
        (lambda bad: np.where(bad, "Paris", np.resize(["Rome", "Oslo"], len(bad))), "sign=Paris"),
        (lambda bad: bad, "sign is true"),
        (
            lambda bad: list(np.eye(100)[np.where(bad, 70, np.arange(len(bad)) % 60)]),
            "high sign[70]",
        ),
    ],
)
def test_the_reason_names_the_feature_that_tells(column, expected):
    edges, nodes = tables(shift=0)
    graph = graph_of(edges, nodes.assign(sign=column(nodes["bad"])), features=["noise", "sign"])
    model = ga.Classifier().fit(graph)
    anomalies = np.flatnonzero(graph.truth == 1)
    for node, finding in zip(anomalies, model.findings(model.result_, anomalies), strict=True):
        assert expected in finding.reason
        table = edges[(edges[["source", "target"]] == graph.ids[node]).any(axis=1)]
        linked = {*table["source"], *table["target"]} - {graph.ids[node]}
        assert set(graph.ids[finding.witnesses]) == linked & set(graph.ids[anomalies])


@settings(max_examples=20, deadline=None)
@given(
    pairs=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12),
    truth=st.lists(st.sampled_from([True, False, None]), min_size=6, max_size=6),
    options=st.sampled_from([{}, {"time": "at", "weight": "at"}, {"direction": "undirected"}]),
    known_are=st.sampled_from([None, "fair"]),
)
def test_any_labels_give_probabilities_or_a_message(pairs, truth, options, known_are):
    edges = pd.DataFrame(pairs, columns=["source", "target"]).assign(at=np.arange(len(pairs)))
    nodes = pd.DataFrame({"id": range(6), "bad": truth})
    graph = ga.Graph.from_pandas(edges, nodes, truth="bad", **options)
    model = ga.Classifier(trees=30, known_are=known_are)
    assert model.suits(graph) == (2 <= truth.count(True) < 6)
    if truth.count(True) in (0, 6):
        with pytest.raises(ga.InputError, match="known anomaly"):
            model.fit(graph)
    else:
        assert model.fit(graph).result_.nodes["probability"].between(0, 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": None}, "fitted with weights"),
        ({"direction": "undirected"}, "another weight or direction"),
        ({"features": ["risk"]}, "feature 'noise'"),
    ],
)
def test_a_graph_that_was_read_otherwise_is_refused(options, message):
    model = ga.Classifier(trees=30).fit(graph_of(*tables(100)))
    with pytest.raises(ga.InputError, match=message):
        model.apply(graph_of(*tables(100), **options))


def test_a_damaged_forest_is_refused():
    model = ga.Classifier(trees=30).fit(graph := graph_of(*tables(100)))
    for name, array in model.learned_.arrays.items():
        if name.endswith("links"):
            array[0, 1] = 10**9
    with pytest.raises(ga.InputError, match="damaged"):
        model.apply(graph)


def test_cases_that_came_before_all_else_do_not_flag_the_rest():
    edges, nodes = tables(shift=0)
    first = pd.DataFrame({"source": [1000, 1001], "target": [1001, 1002], "amount": 9, "at": -1})
    known = pd.DataFrame({"id": [1000, 1001, 1002], "bad": True, "risk": 5.0, "noise": 0.0})
    whole = pd.concat([edges, first]), pd.concat([nodes.assign(bad=None), known])
    assert probabilities(graph_of(*whole, time="at"), trees=30).loc[:999].max() < 0.5


def test_cases_closed_long_ago_do_not_flag_all_who_have_since_done_as_much():
    random = np.random.default_rng(0)
    usual = pd.DataFrame(random.integers(10, 500, (10_000, 2)), columns=["source", "target"])
    busy = pd.DataFrame({"source": np.arange(200) % 10, "target": random.integers(10, 500, 200)})
    edges = pd.concat(
        [usual.assign(at=random.uniform(0, 12, 10_000)), busy.assign(at=random.random(200))]
    )
    graph = ga.Graph.from_pandas(
        edges, pd.DataFrame({"id": range(10), "bad": True}), truth="bad", time="at"
    )
    assert (probabilities(graph, trees=30).loc[10:] > 0.5).mean() < 0.05
