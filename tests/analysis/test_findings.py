"""What the default analysis finds, and what it leaves alone."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga


def background(seed, nodes=2000):
    random = np.random.default_rng(seed)
    edges = nx.to_pandas_edgelist(nx.powerlaw_cluster_graph(nodes, 4, 0.3, seed=seed))
    edges["amount"] = random.lognormal(4, 0.7, len(edges))
    return edges, pd.DataFrame({"id": range(nodes), "age": random.normal(45, 12, nodes)})


def analysed(edges, nodes, **options):
    graph = ga.Graph.from_pandas(edges, nodes, weight="amount", features=["age"], **options)
    return ga.analyze(graph)


@pytest.fixture(scope="module")
def demo():
    network = ga.payment_network(2000, seed=21)
    return network, ga.analyze(network.graph())


def test_most_planted_shapes_become_a_case_and_most_cases_are_planted(demo):
    network, result = demo
    found = network.matches(result.cases["members"])
    assert found.any(axis=1).mean() >= 0.75
    assert found.any(axis=0).mean() >= 0.75


def test_flagged_nodes_have_a_reason_and_a_case(demo):
    nodes, cases = demo[1].nodes, demo[1].cases
    assert nodes["reason"].notna().equals(nodes["flagged"])
    assert nodes["flagged"].equals(nodes["score"] > 0.5)
    assert set(nodes.index[nodes["flagged"]]) <= set(cases["members"].explode())
    assert cases["score"].astype("float32").is_monotonic_decreasing


def test_a_case_names_the_rule_that_covers_it(demo):
    result = demo[1]
    first = result.cases.iloc[0]
    covered = result.nodes.index[result.nodes["subgraph_id"].str.startswith(first["subgraph_id"])]
    assert sorted(covered) == first["members"]
    assert first["rule_id"] in result.explain(first["lead"]).values["rule_ids"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_with_nothing_planted_next_to_nothing_is_flagged(seed):
    assert analysed(*background(seed)).nodes["flagged"].sum() <= 2


def test_one_extreme_score_does_not_squash_the_rest():
    edges, nodes = background(4)
    before = analysed(edges, nodes).nodes["score"]
    edges.loc[5000, "amount"] = 1e15
    after = analysed(edges, nodes).nodes["score"]
    assert after.nlargest(2).index.sort_values().tolist() == sorted(edges.loc[5000][:2])
    assert after.quantile(0.9) == pytest.approx(before.quantile(0.9), rel=0.3)


def test_a_ring_of_look_alikes_is_one_case():
    edges, nodes = background(5)
    ring = list(range(1500, 1512))
    inside = nx.to_pandas_edgelist(nx.complete_graph(ring)).assign(amount=55.0)
    nodes.loc[ring, "age"] = 30
    result = analysed(pd.concat([edges, inside], ignore_index=True), nodes)
    assert result.nodes.loc[ring, "flagged"].all()
    [members] = [it for it in result.cases["members"] if set(it) & set(ring)]
    assert set(ring) <= set(members)
    assert len(members) <= len(ring) + 2


def test_films_are_not_odd_for_being_films():
    random = np.random.default_rng(6)
    ratings = {"source": random.integers(0, 2000, 12_000), "target": random.integers(0, 60, 12_000)}
    edges = pd.DataFrame(ratings).drop_duplicates()
    edges = edges.assign(target=edges["target"] + 2000, amount=random.integers(1, 6, len(edges)))
    nodes = pd.DataFrame({"id": range(2060), "label": ["User"] * 2000 + ["Film"] * 60})
    nodes["age"] = random.normal(np.where(nodes["label"] == "User", 40, 8), 2)
    scores = analysed(edges, nodes, label="label").nodes
    assert scores["flagged"].sum() <= 2
    assert scores["score"].rank(pct=True).iloc[2000:].median() < 0.75
