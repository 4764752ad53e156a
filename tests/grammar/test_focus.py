from itertools import combinations
from random import Random

import pytest

import graphad_neo4j as ga
from graphad_neo4j.grammar import Grammar
from tests.grammar.graphs import (
    SHAPES,
    assert_consistent,
    assert_rebuilds,
    clique,
    covered,
    fan_in,
    graph_of,
    scatter_gather,
    whole_rule,
)


def amid_others(edges, seed=0):
    """Adds 300 nodes, from 10,000 on, linked to each other and to the given ones."""
    random, others = Random(seed), range(10_000, 10_300)
    nodes = sorted({end for edge in edges for end in edge[:2]})
    noise = [random.sample(others, 2) for _ in range(600)]
    return [*edges, *noise, *((node, random.choice(others)) for node in nodes)]


def fitted(edges, focus, labels=None, **parameters):
    return Grammar(**parameters).fit(graph_of(edges, labels), focus).result_


def name_at(result, node):
    return result.rules["name"][result.nodes.rule_id[node]]


def members_by_set(result):
    return [covered(result, subgraph_id) for subgraph_id in result.focus.subgraph_id]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_a_focus_set_has_the_rule_that_it_would_have_alone(shape):
    edges = shape(12)
    members = sorted({end for edge in edges for end in edge})
    result = fitted(amid_others(edges), [members])
    assert result.nodes.rule_id[0] == whole_rule(graph_of(edges)).name
    assert result.focus.subgraph_id[0] == result.nodes.subgraph_id[0]
    assert members_by_set(result) == [set(members)]


def test_a_ring_is_one_finding_though_each_member_sees_only_some_of_it():
    random = Random(0)
    edges = [pair for pair in combinations(range(20), 2) if random.random() < 0.7]
    focus = [[node, *(a + b - node for a, b in edges if node in (a, b))] for node in range(20)]
    result = fitted(amid_others(edges), focus)
    assert list(result.focus.index) == list(range(20))
    assert members_by_set(result) == 20 * [set(range(20))]
    assert name_at(result, 0) == "near-clique"


def test_a_ring_keeps_its_rule_when_its_set_brings_bystanders():
    bystanders = [(member, 20 + member) for member in range(10)] + [(21, 22), (30, 3), (30, 4)]
    result = fitted(clique(10) + bystanders, [[*range(10), *range(20, 31)]], {30: "Shop"})
    assert covered(result, result.nodes.subgraph_id[0]) == set(range(10))
    assert name_at(result, 0) == "clique"


@pytest.mark.parametrize("hubs", [[0], [0, 1]])
def test_findings_that_share_only_hubs_stay_apart(hubs):
    edges = [(spoke, hub) for spoke in range(2, 200) for hub in hubs]
    result = fitted(edges, [[5, *hubs], [6, *hubs]])
    assert members_by_set(result) == [{5, *hubs}, {6}]


def test_both_ends_of_a_scatter_gather_are_one_finding():
    result = fitted(amid_others(scatter_gather(6)), [[0, *range(1, 7)], [7, *range(1, 7)]])
    assert result.focus.subgraph_id.nunique() == 1
    assert name_at(result, 0) == "scatter-gather"


def test_bystanders_of_one_link_are_one_finding():
    result = fitted(amid_others([(0, 1), (2, 0), (2, 1), (3, 0), (3, 1)]), [[2, 0, 1], [3, 0, 1]])
    assert members_by_set(result) == 2 * [{0, 1, 2, 3}]


def test_a_fan_whose_spokes_are_all_flagged_is_one_finding():
    focus = [*([spoke, 0] for spoke in range(1, 13)), list(range(13))]
    result = fitted(amid_others(fan_in(12)), focus)
    assert members_by_set(result) == 13 * [set(range(13))]
    assert name_at(result, 0) == "fan-in"


def test_a_flagged_hub_does_not_take_other_findings_as_spokes():
    ring = [(1, 2), (2, 3), (3, 4), (4, 1)]
    result = fitted(fan_in(500) + ring, [list(range(501)), [1, 2, 3, 4], [9, 0]])
    assert members_by_set(result) == [set(range(501)) - {1, 2, 3, 4, 9}, {1, 2, 3, 4}, {9}]
    assert [name_at(result, node) for node in (0, 1)] == ["fan-in", "cycle"]


def test_a_flagged_hub_is_a_star_though_some_spokes_are_linked():
    random = Random(0)
    edges = amid_others(fan_in(400) + [random.sample(range(1, 401), 2) for _ in range(150)])
    result = fitted(edges, [list(range(401))])
    assert result.nodes.rule_id[0] == whole_rule(graph_of(fan_in(3))).name
    assert members_by_set(result) == [set(range(401))]
    assert_consistent(result)
    assert_rebuilds(result.graph, result.derivation())


def test_a_stray_link_between_spokes_does_not_hide_a_small_fan():
    result = fitted([*fan_in(12), (3, 4)], [list(range(13))])
    assert result.nodes.rule_id[0] == whole_rule(graph_of(fan_in(3))).name
    assert members_by_set(result) == [set(range(13))]


def test_a_set_of_very_many_kinds_is_enclosed_in_few_steps():
    edges = [(0, spoke, f"T{spoke}") for spoke in range(1, 400)]
    result = fitted(edges, [list(range(400))], rounds=1)
    assert members_by_set(result) == [set(range(400))]
    assert result.nodes.rule_ids.list.len().max() <= 8


def test_sets_need_not_be_connected():
    result = fitted(amid_others([(0, 1), (2, 3)]), [[4], [5, 0, 1, 2, 3]], {4: "Shop", 5: "Shop"})
    assert members_by_set(result) == [{4}, {0, 1, 2, 3, 5}]
    assert_consistent(result)


def test_planted_laundering_is_covered_exactly_and_named():
    network = ga.payment_network(accounts=5000, seed=3)
    result = Grammar().fit(network.graph(), network.planted.members).result_
    assert members_by_set(result) == [set(members) for members in network.planted.members]
    rules = result.subgraphs.rule_id[result.focus.subgraph_id].to_numpy()
    usual = network.planted.assign(rule=rules).groupby("shape").rule.agg(lambda ids: ids.mode()[0])
    assert usual.map(result.rules["name"]).to_dict() == {
        "dense_ring": "near-clique",
        "fan_in": "fan-in",
        "fan_out": "fan-out",
        "huge_transfer": "pair",
        "peel_chain": "comb",
        "round_trip": "cycle",
        "scatter_gather": "scatter-gather",
    }


@pytest.mark.parametrize(
    ("focus", "message"),
    [([[0, 99]], "No node with id 99"), ([[]], "list of node ids"), ([0, 1], "list of node ids")],
)
def test_a_bad_focus_is_refused(focus, message):
    with pytest.raises(ga.InputError, match=message):
        fitted(fan_in(3), focus)
