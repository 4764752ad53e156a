from itertools import combinations
from random import Random

import pytest

import graphad_neo4j as ga
from graphad_neo4j.grammar import Grammar
from tests.grammar.graphs import (
    SHAPES,
    assert_consistent,
    assert_rebuilds,
    chain,
    clique,
    covered,
    cycle,
    fan_in,
    graph_of,
    peel_chain,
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


def with_strays(edges, strays, weight=None):
    """The row in `subgraphs` of all these nodes. The shape's own links weigh 1,000 each."""
    weights = weight and [1000] * len(edges) + [weight] * len(strays)
    members = sorted({end for edge in edges for end in edge})
    result = Grammar().fit(graph_of(edges + strays, weights=weights), [members]).result_
    return result.subgraphs.loc[result.focus.subgraph_id.iloc[0]]


@pytest.mark.parametrize(
    ("shape", "strays", "weight"),
    [
        (fan_in, [(3, 4), (0, 5)], None),
        (scatter_gather, [(3, 4), (4, 3), (5, 6)], None),
        (scatter_gather, [(0, 10)], 20),
        (cycle, [(1, 5)], 20),
        (peel_chain, [(12, 2), (5, 4)], 20),
    ],
)
def test_stray_links_belong_to_the_instance(shape, strays, weight):
    found = with_strays(shape(9), strays, weight)
    assert (found.rule_id, found.strays) == (whole_rule(graph_of(shape(3))).name, len(strays))


@pytest.mark.parametrize(
    ("edges", "others", "weight"),
    [
        (fan_in(7), [(3, 4)], 50_000),
        (fan_in(7), [(1, 2), (3, 4), (5, 6), (2, 3)], 20),
        (cycle(6), [(1, 4)], 900),
        (chain(6), [(5, 0)], 20),
    ],
    ids=["heavy", "many", "as heavy as the rest", "closes a cycle"],
)
def test_other_links_belong_to_the_rule(edges, others, weight):
    found = with_strays(edges, others, weight)
    assert (found.rule_id, found.strays) == (whole_rule(graph_of(edges + others)).name, 0)


@pytest.mark.parametrize("order", [1, -1])
def test_a_set_inside_another_does_not_break_it(order):
    result = fitted(amid_others(cycle(40)), [[5, 6], [20], list(range(40))][::order])
    assert members_by_set(result) == 3 * [set(range(40))]
    assert name_at(result, 5) == "cycle"


@pytest.mark.parametrize("shape", [fan_in, scatter_gather, cycle, peel_chain])
def test_a_large_set_has_the_rule_of_a_small_one(shape):
    edges = shape(2000)
    result = fitted(amid_others(edges), [sorted({end for edge in edges for end in edge})])
    assert result.nodes.rule_id[0] == whole_rule(graph_of(shape(3))).name
    assert result.focus.subgraph_id[0] == result.nodes.subgraph_id[0]


def test_linked_subgraphs_are_not_called_a_round_trip():
    edges = [*fan_in(5), *((100 + u, 100 + v) for u, v in fan_in(5)), (0, 100), (100, 0)]
    result = fitted(edges, [range(6), range(100, 106)])
    assert list(result.rules["name"]) == ["fan-in", "pair of subgraphs"]


def test_a_set_of_very_many_kinds_is_enclosed_in_few_steps():
    edges = [(0, spoke, f"T{spoke}") for spoke in range(1, 400)]
    result = fitted(edges, [list(range(400))], rounds=1)
    assert members_by_set(result) == [set(range(400))]
    assert result.nodes.rule_ids.list.len().max() <= 8


def test_sets_need_not_be_connected():
    result = fitted(amid_others([(0, 1), (2, 3)]), [[4], [5, 0, 1, 2, 3]], {4: "Shop", 5: "Shop"})
    assert members_by_set(result) == [{4}, {0, 1, 2, 3, 5}]
    assert_consistent(result)


@pytest.mark.parametrize("overlapping", [False, True])
def test_planted_laundering_is_covered_exactly_and_named(overlapping):
    network = ga.payment_network(accounts=5000, seed=3)
    planted = network.planted
    focus = list(planted.members)
    if overlapping:  # as detectors report it: once for each member, and once for a single link
        focus += [[node, *members] for members in planted.members for node in members]
        focus += [members[1:3] for members in planted.members]
    result = Grammar().fit(network.graph(), focus).result_
    subgraphs = result.focus.subgraph_id[: len(planted)]
    assert set(result.focus.subgraph_id) == set(subgraphs)
    assert [covered(result, each) for each in subgraphs] == list(map(set, planted.members))
    rules = planted.assign(rule=result.subgraphs.rule_id[subgraphs].to_numpy())
    rules = rules[["shape", "rule"]].drop_duplicates()
    assert list(zip(rules["shape"], result.rules["name"][rules.rule], strict=True)) == [
        ("round_trip", "cycle"),
        ("fan_in", "fan-in"),
        ("fan_out", "fan-out"),
        ("scatter_gather", "scatter-gather"),
        ("peel_chain", "comb"),
        ("dense_ring", "near-clique"),
        ("huge_transfer", "pair"),
    ]


@pytest.mark.parametrize(
    ("focus", "message"),
    [([[0, 99]], "No node with id 99"), ([[]], "list of node ids"), ([0, 1], "list of node ids")],
)
def test_a_bad_focus_is_refused(focus, message):
    with pytest.raises(ga.InputError, match=message):
        fitted(fan_in(3), focus)
