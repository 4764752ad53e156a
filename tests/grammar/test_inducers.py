import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphad_neo4j as ga
from benchmarks.motifs import half_labelled, planted, recovered
from graphad_neo4j.grammar.likely import likely_rings
from tests.grammar import graphs
from tests.grammar.graphs import assert_consistent, assert_rebuilds, covered, graph_of
from tests.grammar.test_grammar import tangle

# PyTorch Geometric takes ten seconds to import.
NETWORKS = [
    pytest.param({"inducer": inducer, "network": network}, marks=pytest.mark.slow)
    for inducer, network in [("sampling", "gin"), *(("learned", n) for n in ("gin", "gcn", "gat"))]
]
EVERY_INDUCER = [{"inducer": name} for name in ("greedy", "guided", "clustering")] + NETWORKS
READING_LABELS = [{"inducer": "guided"}, *NETWORKS[:2]]


def grammar(**options):
    return ga.Grammar(**{"epochs": 3, "match_effort": 0} | options)


@pytest.fixture(scope="module")
def labelled():
    return ga.payment_network(200, seed=3).graph(truth="is_fraud")


@pytest.mark.parametrize("options", EVERY_INDUCER, ids=str)
def test_every_inducer_gives_a_parse_that_rebuilds_the_graph(options, labelled, tmp_path):
    focus = [labelled.ids[[labelled.source[0], labelled.target[0]]]]
    model = grammar(**options).fit(labelled, focus)
    result = model.result_
    assert_consistent(result)
    assert_rebuilds(labelled, result.derivation())
    assert covered(result, result.focus.subgraph_id.iloc[0]) >= set(focus[0])
    pd.testing.assert_frame_equal(
        grammar(**options).fit(labelled, focus).result_.nodes, result.nodes
    )

    other = ga.payment_network(200, seed=4).graph()
    model.save(tmp_path / "model")
    applied = ga.load(tmp_path / "model").apply(other)
    assert_consistent(applied)
    pd.testing.assert_frame_equal(applied.nodes, model.apply(other).nodes)
    assert (model.apply(labelled).trained == result.trained).all()


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("options", READING_LABELS, ids=str)
def test_labels_that_are_held_out_change_nothing(options, timed):
    graph, _ = half_labelled(*planted("preferential", "embedded", 0, copies=3, nodes=2000), 0)
    graph = graph if timed else replace(graph, time=None)
    result = grammar(**options).fit(graph).result_
    for label in (0, 1):
        assert 0.1 < 1 - result.trained[graph.truth == label].mean() < 0.6
    blind = replace(graph, truth=np.where(result.trained, graph.truth, np.nan))
    pd.testing.assert_frame_equal(
        grammar(**options, held_out=0).fit(blind).result_.nodes, result.nodes
    )


def test_a_ring_is_held_out_whole():
    graph, shapes = planted("preferential", "attached", seed=0, copies=6, nodes=500)
    graph, unknown = half_labelled(graph, shapes, seed=0)
    trained = pd.Series(grammar().fit(graph).result_.trained, graph.ids)
    shares = shapes.drop(unknown.index).members.map(lambda members: trained[members].mean())
    assert shares.value_counts().to_dict() == {1: 12, 0: 6}


@pytest.mark.parametrize("normal_known", [True, False])
@pytest.mark.parametrize("how", ["attached", "embedded"])
def test_labels_of_some_rings_bring_out_the_others(how, normal_known):
    graph, shapes = planted("preferential", how, seed=0, nodes=6000)
    graph, others = half_labelled(graph, shapes, seed=0)
    if not normal_known:
        graph = replace(graph, truth=np.where(graph.truth == 1, 1, np.nan))
    result = grammar().fit(graph).result_
    assert recovered(result, others).shared.mean() > (0.8 if normal_known else 0.6)
    members = others.members.explode().tolist()
    probability = result.nodes.grammar_probability
    assert probability[members].median() > 0.5 > probability.drop(members).quantile(0.9)


def test_a_saved_grammar_finds_the_same_rules_in_a_graph_without_labels(tmp_path):
    graph, shapes = planted("preferential", "embedded", seed=1, nodes=6000)
    model = grammar().fit(half_labelled(graph, shapes, seed=1)[0])
    model.save(tmp_path / "model")
    later, new_shapes = planted("preferential", "embedded", seed=2, nodes=6000)
    before = recovered(model.result_, shapes)
    after = recovered(ga.load(tmp_path / "model").apply(later), new_shapes)
    assert after.shared.mean() > 0.75
    usual = [each[each.shared].groupby("shape").rule.first().to_dict() for each in (before, after)]
    assert usual[0] == usual[1]


@pytest.mark.parametrize("shape", [each for each in graphs.SHAPES if each is not graphs.chain])
def test_a_shape_that_hangs_by_one_link_is_found_without_labels(shape):
    edges, labels = tangle(6)
    own = [(1000 + u, 1000 + v) for u, v in shape(5)]
    result = grammar().fit(graph_of([*edges, *own, (1001, 0)], labels)).result_
    assert covered(result, result.nodes.subgraph_id[1001]) == {node for e in own for node in e}
    assert result.nodes.rule_id[1001] == graphs.whole_rule(graph_of(own)).name


def test_a_tidy_ring_sheds_a_doubtful_link_but_a_fan_keeps_a_doubtful_spoke():
    ring = [(*edge, 0.99) for edge in graphs.cycle(4)] + [(3, 4, 0.8), (4, 5, 0.001)]
    fan = [(10, spoke, 0.99) for spoke in range(11, 16)] + [(10, 16, 0.4), (10, 17, 0.05)]
    found = likely_rings(*map(np.array, zip(*ring, *fan, strict=True)), directed=True)
    assert sorted(map(sorted, found)) == [[0, 1, 2, 3], list(range(10, 17))]


@pytest.mark.parametrize(
    ("shape", "name", "size"), [(graphs.fan_in(5), "fan-in", 6), (graphs.chain(6), "chain", 12)]
)
def test_a_link_between_two_known_findings_joins_them_only_into_a_tidy_shape(shape, name, size):
    edges, _ = tangle(6)
    edges += [(start + u, start + v) for start in (1000, 2000) for u, v in shape]
    graph = graph_of([*edges, (1005, 2000)])
    graph = replace(graph, truth=(graph.ids >= 1000).astype(float))
    result = grammar(held_out=0).fit(graph, [range(1000, 1006), range(2000, 2006)]).result_
    assert result.trained.any()
    for node in (1000, 2000):
        explanation = result.explain(node)
        assert (explanation.rules[0].name, len(explanation.members)) == (name, size)


def test_clustering_keeps_communities_together_up_to_one_root():
    cliques = [(4 * k + u, 4 * k + v) for k in range(12) for u, v in graphs.clique(4)]
    ties = [(4 * k, (4 * k + 5) % 48) for k in range(12)]
    result = grammar(inducer="clustering").fit(graph_of(cliques + ties)).result_
    assert result.subgraphs.parent_id.isna().sum() == 1
    assert result.nodes.groupby("subgraph_id").groups.keys() == set(result.nodes.subgraph_id[::4])
    assert set(result.rules["name"][result.nodes.rule_id]) == {"clique"}


@pytest.mark.parametrize("truth", [None, [0, 0, 0, 0], [1, 0, 1, 0], [1, 1, 1, 1]], ids=str)
def test_labels_that_show_no_ring_are_all_left_for_testing(truth):
    graph = replace(graph_of(graphs.chain(4)), truth=truth and np.array(truth, float))
    result = grammar().fit(graph).result_
    assert not result.trained.any()
    assert "grammar_probability" not in result.nodes
    with pytest.raises(ga.InputError, match="known anomalies that are linked"):
        grammar(inducer="guided").fit(graph)


def test_sampling_asks_for_labels():
    with pytest.raises(ga.InputError, match="needs known anomalies and known normal nodes"):
        grammar(inducer="sampling").fit(graph_of(graphs.chain(4)))


@pytest.mark.slow
@pytest.mark.parametrize("inducer", ["sampling", "learned"])
def test_a_network_learns_the_classes_and_records_its_curves(inducer):
    graph, shapes = planted("preferential", "attached", seed=0, copies=6, nodes=500)
    graph, others = half_labelled(graph, shapes, seed=0)
    result = grammar(inducer=inducer, epochs=50).fit(graph).result_
    curves = result.grammar_training
    assert list(curves.epoch) == list(range(1, 51))
    assert curves.loss.iloc[-1] < curves.loss.iloc[0]
    assert (curves.rules <= curves.applications).all()
    probability = result.nodes.grammar_probability
    assert probability[others.members.explode().tolist()].mean() > 0.6
    assert probability[:500].mean() < 0.2


@pytest.mark.slow
def test_the_default_imports_no_network():
    check = """
import sys, graphad_neo4j as ga
network = ga.payment_network(200)
ga.Grammar().fit(network.graph())
assert not {"torch", "lightgbm"} & sys.modules.keys()
assert ga.Grammar().fit(network.graph(truth="is_fraud")).result_.trained.any()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", check], check=True)


@settings(max_examples=25)
@given(
    edges=st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=30),
    truth=st.lists(st.sampled_from([1, 0, np.nan]), min_size=10, max_size=10),
    inducer=st.sampled_from(["auto", "clustering"]),
    direction=st.sampled_from(["natural", "undirected"]),
)
def test_any_small_labelled_graph_is_parsed(edges, truth, inducer, direction):
    graph = graph_of(edges, dict.fromkeys(range(10), "Account"), direction=direction)
    model = grammar(inducer=inducer).fit(replace(graph, truth=np.array(truth, float)))
    assert_consistent(model.result_)
    assert_rebuilds(graph, model.result_.derivation())
    assert_consistent(model.apply(graph_of([], {0: "Shop"})))
