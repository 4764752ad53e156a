from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import graphad_neo4j as ga
from benchmarks.common import power_law_edges
from benchmarks.groups import BLOCKS
from benchmarks.planting import as_payments, communities, f1, graph_of, plant_block, public_edges
from graphad_neo4j.detectors.groups.blocks import divergence

BACKGROUND = power_law_edges(5000, 20_000)


def groups_of(edges, nodes=None, **options):
    return ga.Groups().fit(graph_of(edges, nodes, **options)).result_.groups


def with_pairs(edges, pairs, **columns):
    new = pd.DataFrame(pairs, columns=["source", "target"]).assign(**columns)
    return pd.concat([edges, new], ignore_index=True)


@pytest.mark.parametrize("block", BLOCKS)
def test_a_camouflaged_block_is_the_only_case(block):
    edges, members = plant_block(BACKGROUND, *block, seed=7)
    groups = groups_of(edges)
    assert groups.flagged.sum() == 1
    assert f1(groups.members[0], members) >= 0.9
    assert groups["shape"][0] == ("bipartite" if block[2] else "ring")


@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_of_strangers_ranks_above_communities(block):
    edges, members = plant_block(communities(), *block, seed=7)
    assert f1(groups_of(edges).members[0], members) >= 0.9


@pytest.mark.parametrize("camouflage", ["popular", "random"])
@pytest.mark.parametrize("density", [0.2, 0.6])
def test_a_ring_that_holds_much_of_the_graph_is_found(density, camouflage):
    small = nx.to_pandas_edgelist(nx.barabasi_albert_graph(2000, 4, seed=0))
    edges, members = plant_block(small, 200, density, False, camouflage)
    first = groups_of(edges).iloc[0]
    assert first.flagged
    assert f1(first.members, members) >= 0.9
    assert "where their links to others predict" in first.reason


def test_several_blocks_do_not_mask_each_other():
    edges, planted = BACKGROUND, []
    for seed in range(8):
        edges, members = plant_block(edges, 30, 0.7, seed % 2 == 0, seed=seed)
        planted.append(members)
    flagged = groups_of(edges).query("flagged").members
    assert len(flagged) == len(planted)
    assert all(max(f1(each, members) for each in flagged) >= 0.9 for members in planted)


def test_a_block_has_its_type_sides_counts_and_relationships():
    buyers, shops = range(9010, 9020), range(9000, 9006)
    edges = with_pairs(BACKGROUND.assign(type="PAID"), product(buyers, shops), type="RATED")
    edges = edges.drop(columns="weight")
    edges.loc[:9999, "type"] = "RATED"
    first = groups_of(edges).iloc[0]
    assert (first.flagged, first.type, first.observed) == (True, "RATED", 60)
    assert first.sides == [[*buyers], [*shops]]
    assert first.relationships == list(range(len(BACKGROUND), len(edges)))
    assert first.reason == (
        "9010, 9011, 9012 and 7 more are linked to 9000, 9001, 9002 and 3 more by RATED "
        "relationships in 60 of 60 possible pairs, where their numbers of links predict "
        "fewer than 1."
    )


def test_a_ring_spread_over_types_is_found():
    edges = with_pairs(BACKGROUND.drop(columns="weight"), combinations(range(9000, 9010), 2))
    first = groups_of(edges.assign(type=np.resize([*"ABCDEFG"], len(edges)))).iloc[0]
    assert (first.flagged, sorted(first.members)) == (True, [*range(9000, 9010)])
    assert first.type == "A, B, C, D, E, F, G"


def test_counts_agree_with_networkx():
    edges = communities(1000)
    network = nx.from_pandas_edgelist(edges)
    groups = groups_of(edges)
    assert len(groups) > 10
    for group in groups.itertuples():
        one, other = group.sides[0], group.sides[-1]
        pairs = {frozenset(each) for each in product(one, other) if each[0] != each[1]}
        assert group.observed == sum(network.has_edge(*each) for each in pairs)
        means = [network.degree[a] * network.degree[b] / (2 * network.size()) for a, b in pairs]
        assert group.expected == pytest.approx(sum(means), rel=0.01)


@given(st.integers(1, 200), st.floats(0, 1), st.floats(0.001, 0.999))
def test_divergence_bounds_the_binomial_tail(trials, share, chance):
    hits = round(share * trials)
    exact = -binom.logsf(hits - 1, trials, chance)
    assert divergence(hits, chance * trials, trials) <= exact + 1e-6


def test_the_rings_of_the_payment_network_are_cases():
    exact = []
    for seed in range(10, 14):
        network = ga.payment_network(seed=seed)
        cases = ga.Groups().fit(network.graph()).result_.cases.members.tolist()
        rings = network.planted.query("shape == 'dense_ring'").members
        exact += [sorted(each) in cases for each in rings]
        assert len(cases) <= len(rings) + 1
    assert np.mean(exact) >= 0.75


@pytest.mark.parametrize(
    "edges",
    [
        BACKGROUND,
        as_payments(communities()),
        nx.to_pandas_edgelist(nx.barabasi_albert_graph(2000, 3, 0)),
        nx.to_pandas_edgelist(nx.powerlaw_cluster_graph(2000, 4, 0.6, 0)),
        nx.to_pandas_edgelist(nx.planted_partition_graph(6, 60, 0.2, 0.01, 0)),
        nx.to_pandas_edgelist(nx.complete_graph(30)),
    ],
)
def test_nothing_is_flagged_where_nothing_is_planted(edges):
    assert not groups_of(edges).flagged.any()


def test_row_order_units_and_threads_do_not_matter(monkeypatch):
    edges = as_payments(plant_block(communities(1000), 30)[0])
    first = groups_of(edges)
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 5)
    second = groups_of(edges.assign(weight=edges.weight * 100).sample(frac=1, random_state=0))
    assert first.members.tolist() == second.members.tolist()
    assert first.score.tolist() == pytest.approx(second.score.tolist())


def test_a_saved_model_knows_which_blocks_were_usual(tmp_path):
    cliques = nx.to_pandas_edgelist(nx.caveman_graph(100, 10)) + 9000
    sparse = BACKGROUND.drop(columns="weight")
    ga.Groups().fit(graph_of(pd.concat([sparse, cliques]))).save(tmp_path / "model")
    one_clique = graph_of(pd.concat([sparse, cliques.head(45)]))
    assert ga.Groups().fit(one_clique).result_.groups.flagged.any()
    assert not ga.load(tmp_path / "model").apply(one_clique).groups.flagged.any()


node = st.integers(0, 8)


@given(st.lists(st.tuples(node, node, node, st.sampled_from("AB")), max_size=60))
def test_any_small_graph_gets_valid_scores(rows):
    edges = pd.DataFrame(rows, columns=["source", "target", "weight", "type"])
    edges = edges.astype(dict.fromkeys(edges.columns[:3], int))
    graph = graph_of(edges, pd.DataFrame({"id": range(10), "risk": range(10)}), features=["risk"])
    result = ga.Groups(risk="risk").fit(graph).result_
    assert result.nodes.groups_score.between(0, 1).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bitcoin_otc", "email_enron_snap", "elliptic"])
def test_planted_in_public_graphs(public_data, name):
    edges, members = plant_block(public_edges(name), 60, 0.5, seed=7)
    groups = groups_of(edges)
    assert groups.flagged[0]
    assert f1(groups.members[0], members) >= 0.9
    assert groups.flagged.sum() < 50
