"""Neither a node's own label nor the future reaches its probability."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import graphad_neo4j as ga
from tests.classifier.graphs import graph_of, knowing, probabilities, tables


def flipped(graph, node):
    truth = graph.truth.copy()
    truth[node] = 1 - truth[node]
    return replace(graph, truth=truth)


@pytest.mark.parametrize("labels", [(30, 270), (20, 100), (12, 25), (3, 2), (3, 0)])
@pytest.mark.parametrize("direction", ["natural", "undirected"])
def test_a_label_changes_other_nodes_but_not_its_own(labels, direction):
    graph, _ = knowing(graph_of(*tables(300, loyalty=0.8), direction=direction), *labels)
    before = ga.Classifier(trees=30).fit(graph).result_.nodes
    for node in np.unique([np.argmax(graph.truth == 1), np.nanargmin(graph.truth)]):
        after = ga.Classifier(trees=30).fit(flipped(graph, node)).result_.nodes
        assert after.iloc[node].equals(before.iloc[node])
        assert (after["probability"] != before["probability"]).mean() > 0.5


def test_a_saved_model_does_not_give_back_the_labels_it_learned(tmp_path):
    graph, _ = knowing(graph_of(*tables(300, loyalty=0.8)), 20, 100)
    model = ga.Classifier(trees=30).fit(graph)
    model.save(tmp_path / "model")
    pd.testing.assert_frame_equal(
        ga.load(tmp_path / "model").apply(graph).nodes, model.result_.nodes
    )
    node = np.argmax(graph.truth == 1)
    applied = model.apply(flipped(graph, node)).nodes
    assert applied.iloc[node].equals(model.result_.nodes.iloc[node])


def test_labels_that_mean_nothing_are_not_learned():
    graph = graph_of(*tables(2000, share=0.3, shift=0))
    taught, unknown = knowing(graph, 300, 700)
    probability = probabilities(taught, trees=60)
    for nodes in (unknown, ~unknown):
        assert roc_auc_score(graph.truth[nodes], probability[nodes]) == pytest.approx(0.5, abs=0.07)
    assert probability.between(0.1, 0.5).all()


def with_a_later_period(edges, nodes):
    later_edges, later_nodes = tables(200, seed=1, shift=-20, start=1000)
    return pd.concat([edges, later_edges]), pd.concat([nodes, later_nodes])


def test_later_data_changes_neither_the_model_nor_a_known_node():
    edges, nodes = tables(300, loyalty=0.8)
    unknown = nodes["id"][nodes["id"] % 3 == 0]
    nodes["bad"] = nodes["bad"].astype("boolean").mask(nodes["id"].isin(unknown))
    edges.loc[edges["source"].isin(unknown) & edges["target"].isin(unknown), "at"] = 0
    more_edges, more_nodes = with_a_later_period(edges, nodes)
    more_nodes["bad"] = more_nodes["bad"].mask(more_nodes["id"] >= 1000)
    onward = pd.DataFrame({"source": unknown, "target": 1000, "amount": 1e6, "at": 2000})
    before = ga.Classifier(trees=30).fit(graph_of(edges, nodes, time="at"))
    after = ga.Classifier(trees=30).fit(
        graph_of(pd.concat([more_edges, onward]), more_nodes, time="at")
    )
    assert after.learned_.facts == before.learned_.facts
    np.testing.assert_equal(after.learned_.arrays, before.learned_.arrays)
    known = nodes["id"][nodes["bad"].notna()]
    pd.testing.assert_frame_equal(after.result_.nodes.loc[known], before.result_.nodes.loc[known])


def test_nothing_after_a_given_time_is_learned_from():
    edges, nodes = tables(300, loyalty=0.8)
    more_edges, more_nodes = with_a_later_period(edges, nodes)
    # What happens to an account once it is caught would give it away.
    caught = nodes["id"][nodes["bad"]]
    frozen = pd.DataFrame({"source": caught, "target": 1000, "amount": 1e6, "at": 2000})
    whole = graph_of(pd.concat([more_edges, frozen]), more_nodes, time="at")
    result = ga.Classifier(trees=30, known_at=1000).fit(whole).result_
    expected = probabilities(graph_of(edges, nodes, time="at"), trees=30)
    pd.testing.assert_series_equal(result.nodes["probability"].loc[expected.index], expected)
    assert any("labels of 200 nodes" in note for note in result.notes)


def test_a_time_range_leaves_out_the_labels_of_later_nodes():
    edges, nodes = with_a_later_period(*tables(300))
    opposite = nodes.assign(bad=nodes["bad"] ^ (nodes["id"] >= 1000))
    first, second = (
        probabilities(graph_of(edges, each, time="at", until=1000), trees=30)
        for each in (nodes, opposite)
    )
    pd.testing.assert_series_equal(first, second)
