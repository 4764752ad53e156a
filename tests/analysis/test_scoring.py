"""What a user can say about the combined score, and what labels do to it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.pipeline import configured

METHODS = ["oddball", "edges", "groups", "flows"]


@pytest.fixture(scope="module")
def network():
    return ga.payment_network(1000, seed=21)


@pytest.fixture(scope="module")
def plain(network):
    return ga.analyze(network.graph(), METHODS)


def members_of(network, shape):
    return network.planted.set_index("shape").at[shape, "members"]


@pytest.mark.parametrize("budget", [2, 12])
def test_a_budget_is_a_number_of_cases(network, plain, budget):
    result = ga.analyze(network.graph(), METHODS, budget=budget)
    assert 2 < len(plain.cases) < 10
    assert len(result.cases) == budget
    flagged = result.nodes[result.nodes["flagged"]]
    assert set(flagged.index) <= set(result.cases["members"].explode())
    assert result.nodes["reason"].notna().equals(result.nodes["flagged"])


def test_a_budget_with_an_error_rate_only_cuts(network, plain):
    result = ga.analyze(network.graph(), METHODS, budget=100, false_alarms=0.1)
    pd.testing.assert_frame_equal(result.cases, plain.cases)


def test_emphasis_moves_scores_towards_a_detector(network, plain):
    result = ga.analyze(network.graph(), METHODS, emphasis={"groups": 20})
    ring, chain = members_of(network, "dense_ring"), members_of(network, "peel_chain")
    gain = result.nodes["score"] - plain.nodes["score"]
    assert (gain[ring] > 0).all()
    assert (gain[chain] < 0).all()


def test_emphasis_is_checked_and_read_as_typed():
    assert configured(METHODS, {"emphasis": ["flows=2.5"]}).emphasis == {"flows": 2.5}
    with pytest.raises(ga.InputError, match=r"No detector 'flow'.*Did you mean flows"):
        ga.Analysis(emphasis={"flow": 2})
    with pytest.raises(ga.InputError, match=r"'emphasis'.*greater than 0"):
        ga.Analysis(emphasis={"flows": 0})


def test_a_fine_hub_excuses_its_payments(network, plain):
    members = members_of(network, "fan_out")
    assert plain.nodes.loc[members, "flagged"].all()
    result = ga.analyze(network.graph(), METHODS, fine=[members[0], "nobody"])
    assert not result.nodes.loc[members, "flagged"].any()
    assert result.nodes.loc[members[0], "score"] == 0
    assert len(result.cases) == len(plain.cases) - 1
    assert "Named as fine, but not in this graph: nobody." in result.notes


def test_one_fine_member_does_not_excuse_a_ring(network):
    fine, *others = members_of(network, "dense_ring")
    result = ga.analyze(network.graph(), METHODS, fine=fine)
    assert not result.nodes.loc[fine, "flagged"]
    assert result.nodes.loc[others, "flagged"].all()


def test_with_many_labels_the_probability_is_the_score(network):
    result = ga.analyze(network.graph(truth="is_fraud"), [*METHODS, "classifier", "grammar"])
    nodes = result.nodes
    np.testing.assert_allclose(nodes["score"], nodes["probability"])
    assert nodes["flagged"].any()
    assert nodes["reason"].notna().equals(nodes["flagged"])
    assert set(nodes.index[nodes["flagged"]]) <= set(result.cases["members"].explode())


def test_a_few_labels_silence_no_finding(network, plain):
    known = network.nodes["id"].isin(members_of(network, "dense_ring"))
    nodes = network.nodes.assign(is_fraud=known.where(known))
    graph = type(network)(nodes, network.edges, None, None).graph(truth="is_fraud")
    result = ga.analyze(graph, [*METHODS, "classifier"])
    assert result.nodes["flagged"][plain.nodes["flagged"]].all()


def flagged_findings(result):
    """The members of each flagged row of the finders' tables."""
    edges = result.edges[result.edges["flagged"]]
    tables = result.groups, result.flows
    groups = [each for table in tables for each in table["members"][table["flagged"]]]
    return list(map(set, [*groups, *zip(edges["source"], edges["target"], strict=True)]))


def test_a_budget_unflags_the_findings_that_it_leaves_out(network, plain):
    result = ga.analyze(network.graph(), METHODS, budget=2, false_alarms=0.1)
    members = set(result.cases["members"].explode())
    assert not all(each & members for each in flagged_findings(plain))
    assert flagged_findings(result)
    assert all(each & members for each in flagged_findings(result))
    assert result.flows["score"].equals(plain.flows["score"])


def test_the_findings_of_fine_nodes_are_not_flagged(network):
    graph, fan = network.graph(), members_of(network, "fan_out")
    graph = replace(graph, weight=np.append(1e12, graph.weight[1:]))
    payment = {*graph.ids[[graph.source[0], graph.target[0]]]}
    before = flagged_findings(ga.analyze(graph, METHODS))
    after = flagged_findings(ga.analyze(graph, METHODS, fine=[fan[0], min(payment)]))
    assert [each for each in before if each not in after] == [set(fan), payment]


def test_a_saved_analysis_keeps_its_trust_in_the_probability(network, tmp_path):
    graph = network.graph(truth="is_fraud")
    nameless = replace(graph, selection=network.graph().selection)  # as from a matrix
    model = ga.Analysis(methods=["oddball", "classifier"]).fit(nameless)
    model.save(tmp_path / "model")
    for result in (model.result_, ga.load(tmp_path / "model").apply(network.graph())):
        np.testing.assert_allclose(result.nodes["score"], result.nodes["probability"])


def test_dismissals_do_not_turn_known_anomalies_into_a_fair_sample(network, plain):
    graph = network.graph(truth="is_fraud")
    dismissed = (graph.truth == 0) & (np.arange(graph.node_count) < 300)
    truth = np.where(dismissed | (graph.truth == 1), graph.truth, np.nan)
    graph = replace(graph, truth=truth, by_verdict=dismissed)
    result = ga.analyze(graph, [*METHODS, "classifier"])
    assert any("chosen cases" in note for note in result.notes)
    assert (result.nodes["score"] >= plain.nodes["score"])[plain.nodes["flagged"]].all()


def test_a_method_given_twice_is_refused(network):
    with pytest.raises(ga.InputError, match="only once"):
        ga.analyze(network.graph(), [ga.OddBall(), ga.OddBall(steps=2)])


def test_a_subclass_is_not_silently_replaced(network):
    class Own(ga.OddBall):
        pass

    with pytest.raises(ga.InputError, match=r"Own is not one of graphad's.*Analysis"):
        ga.analyze(network.graph(), [Own()])
