import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_curve

import graphad_neo4j as ga
from graphad_neo4j.datasets import payment_network

SHAPES = {
    "round_trip",
    "fan_in",
    "fan_out",
    "scatter_gather",
    "peel_chain",
    "dense_ring",
    "huge_transfer",
}


@pytest.fixture(scope="module", params=[0, 1, 2])
def network(request):
    return payment_network(accounts=4000, seed=request.param)


def schemes(network, shape):
    """Each scheme's members, with the payments among them."""
    edges = network.edges
    for members in network.planted.query("shape == @shape")["members"]:
        yield members, edges[edges["source"].isin(members) & edges["target"].isin(members)]


def test_the_seed_decides_everything():
    first, again, other = (payment_network(500, seed) for seed in (3, 3, 4))
    for table in ("nodes", "edges", "planted", "decoys"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(again, table))
        assert not getattr(first, table).equals(getattr(other, table))


@pytest.mark.parametrize("seed", range(10))
def test_the_smallest_network_is_whole(seed):
    network = payment_network(200, seed)
    graph = network.graph()
    assert graph.notes == ()
    assert graph.labels.value_counts()["Account"] == 200
    assert list(graph.labels.categories) == ["Account", "Company", "Merchant"]
    assert list(graph.types.categories) == ["BOUGHT", "PAID", "SALARY"]
    assert (graph.weight > 0).all()
    assert (graph.source != graph.target).all()
    assert network.edges["time"].is_monotonic_increasing
    assert network.edges["time"].between("2025-01-01", "2025-04-01").all()
    assert set(network.planted["shape"]) == SHAPES


@pytest.mark.parametrize("options", [{"accounts": 199}, {"seed": -1}])
def test_impossible_requests_are_refused(options):
    with pytest.raises(ga.InputError, match=f"not {next(iter(options.values()))}"):
        payment_network(**options)


def test_graph_takes_other_options():
    graph = payment_network(200).graph(features=[], weight=None)
    assert graph.features == {}
    assert graph.weight is None


def test_the_truth_is_the_planted_members(network):
    members = network.planted["members"].explode()
    assert members.is_unique
    assert set(members) == set(network.nodes.query("is_fraud")["id"])
    assert not set(members) & set(network.decoys["members"].explode())
    assert (network.planted["shape"].value_counts() == 4).all()


def test_shapes_are_what_they_are_called(network):
    def links(payments):
        return nx.from_pandas_edgelist(payments, create_using=nx.DiGraph)

    for members, payments in schemes(network, "round_trip"):
        assert nx.is_path(links(payments), [*members, members[0]])
    for members, payments in schemes(network, "fan_in"):
        assert set(links(payments).pred[members[0]]) == set(members[1:])
    for members, payments in schemes(network, "fan_out"):
        assert set(links(payments).succ[members[0]]) == set(members[1:])
    for (first, *between, last), payments in schemes(network, "scatter_gather"):
        assert all(nx.is_path(links(payments), [first, middle, last]) for middle in between)
    for members, payments in schemes(network, "peel_chain"):
        assert nx.descendants(links(payments), members[0]) == set(members[1:])
        assert nx.is_path(links(payments), members[:4])
    for _, payments in schemes(network, "dense_ring"):
        assert nx.density(links(payments)) > 0.75
    for _, payments in schemes(network, "huge_transfer"):
        assert payments["amount"].max() > network.edges["amount"].quantile(0.99)


def test_no_single_threshold_finds_the_fraud(network):
    accounts = network.nodes.query("label == 'Account'").set_index("id")
    measures = {"age": accounts["age"], "balance": accounts["balance"]}
    measures["id"] = accounts.index.to_series().rank()
    for scope, edges in {
        "all": network.edges,
        "paid": network.edges.query("type == 'PAID'"),
    }.items():
        turned = edges.rename(columns={"source": "target", "target": "source"})
        for side, table in {"out": edges, "in": turned, "both": pd.concat([edges, turned])}.items():
            by_node = table.groupby("source")
            measures[scope, side, "degree"] = by_node["target"].nunique()
            for summary in ("count", "max", "sum", "mean"):
                measures[scope, side, summary] = by_node["amount"].agg(summary)
    for name, measure in measures.items():
        for sign in (1, -1):
            values = sign * measure.reindex(accounts.index, fill_value=0)
            precision, recall, _ = precision_recall_curve(accounts["is_fraud"], values)
            f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
            assert f1.max() < 0.5, name


def test_launderers_also_lead_ordinary_lives(network):
    shoppers = network.edges.query("type == 'BOUGHT'")["source"]
    assert network.nodes.query("is_fraud")["id"].isin(shoppers).all()


def test_it_looks_like_a_payment_network(network):
    edges = network.edges
    assert edges["amount"].quantile(0.999) > 100 * edges["amount"].median()
    by_hour = edges["time"].dt.hour.value_counts()
    assert by_hour[12] > 10 * by_hour[4]
    assert edges.query("type == 'SALARY'")["time"].dt.day.between(25, 28).all()
    assert nx.average_clustering(nx.from_pandas_edgelist(edges.query("type == 'PAID'"))) > 0.1
    degrees = pd.Series(dict(nx.from_pandas_edgelist(edges).degree))
    assert degrees.max() > 20 * degrees.median()
    assert not network.nodes.set_index("id").loc[degrees.nlargest(20).index, "is_fraud"].any()
