"""Flows as a method: what it finds in whole graphs, what it ignores, and what it refuses."""

import numba
import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.errors import InputError
from tests.flows.planting import DAY, NULLS, background, dressed, graph_of, judged, plant

VARIED = {"delay": (300, 5 * DAY), "fee": (0, 0.1)}
EDGES, _ = plant(background(500, 5000), each=2)


def result_of(edges, **options):
    return ga.Flows(**options).fit(graph_of(edges)).result_


def assert_same(flows, others):
    assert flows["flagged"].sum() >= 8
    assert flows["members"].tolist() == others["members"].tolist()
    np.testing.assert_allclose(flows["score"], others["score"], atol=1e-6)


def share_above_decoys(hosts):
    planted = (plant(host, seed=seed, **VARIED) for seed, host in enumerate(hosts, 50))
    table = pd.concat(judged(truth, result_of(edges).flows) for edges, truth in planted)
    assert table.query("decoy")["flagged"].mean() < 0.05
    return table.query("not decoy")["above_twin"].mean()


def test_flows_rank_above_decoys():
    assert share_above_decoys(background(seed=seed) for seed in (50, 51)) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bitcoin_otc", "fincen_transfers", "us_airports"])
def test_flows_rank_above_decoys_in_public_graphs(public_data, name):
    edges = pd.read_parquet(public_data / name / "edges.parquet")
    assert share_above_decoys(dressed(edges, seed) for seed in range(4)) >= 0.9


def test_the_demo_shapes_are_flagged_with_their_exact_members():
    found, flagged = [], 0
    for seed in range(50, 54):
        network = ga.payment_network(seed=seed)
        cases = ga.Flows().fit(network.graph()).result_.cases["members"].tolist()
        flows = network.planted.query("shape not in ['dense_ring', 'huge_transfer']")
        found += [sorted(members) in cases for members in flows["members"]]
        flagged += len(cases)
    assert np.mean(found) >= 0.9
    assert sum(found) >= 0.8 * flagged


@pytest.mark.parametrize("name", NULLS)
def test_next_to_nothing_is_flagged_where_nothing_is_planted(name):
    assert sum(len(result_of(NULLS[name](seed)).cases) for seed in range(50, 53)) <= 2


@pytest.mark.parametrize("tick", [1, DAY])
def test_row_order_and_threads_do_not_matter(tick, monkeypatch):
    edges = EDGES.assign(time=EDGES["time"] // tick)
    expected = result_of(edges).flows
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    assert_same(expected, result_of(edges.sample(frac=1, random_state=0)).flows)


def test_units_do_not_matter():
    edges = EDGES.assign(time=EDGES["time"].round())
    other = edges.assign(weight=edges["weight"] * 100, time=edges["time"] / 3600 + 7)
    assert_same(result_of(edges).flows, result_of(other).flows)


def test_a_loaded_model_scores_alike(tmp_path):
    model = ga.Flows(max_loss=0.3).fit(graph_of(EDGES))
    model.save(tmp_path / "flows.model")
    applied = ga.Flows.load(tmp_path / "flows.model").apply(graph_of(EDGES))
    assert_same(model.result_.flows, applied.flows)


def test_a_model_finds_flows_in_a_shorter_period():
    model = ga.Flows().fit(graph_of(background()))
    edges, planted = plant(background(edges=3000, seed=1, days=27), each=2, delay=(600, 7200))
    table = judged(planted, model.apply(graph_of(edges)).flows)
    assert table.query("not decoy")["flagged"].mean() >= 0.8


def test_a_model_of_numbers_refuses_dates():
    model = ga.Flows().fit(graph_of(EDGES))
    with pytest.raises(InputError, match="were plain numbers, but this graph's are dates"):
        model.apply(graph_of(EDGES.assign(time=pd.to_datetime(EDGES["time"], unit="s"))))


def test_near_misses_change_nothing_that_is_flagged():
    assert_same(result_of(EDGES, near_misses=0).flows, result_of(EDGES).flows.query("flagged"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "weight"}, "has no time"),
        ({"time": "time"}, "has no weight"),
        ({"weight": "weight", "time": "time", "direction": "undirected"}, "undirected"),
    ],
)
def test_a_graph_without_payments_is_refused(options, message):
    edges = EDGES[["source", "target", *(options.keys() - {"direction"})]]
    graph = ga.Graph.from_pandas(edges, **options)
    assert not ga.Flows().suits(graph)
    with pytest.raises(InputError, match=message):
        ga.Flows().fit(graph)


@pytest.mark.parametrize(
    "rows",
    [
        [(0, 0, 5.0, 1.0)],
        [(0, 1, 5.0, 1.0), (1, 2, 5.0, 1.0)],
        [(0, 1, 0.0, 1.0), (1, 2, 0.0, 2.0)],
        [(0, 1, 1e-300, 1.0), (1, 2, 1e300, 1e15)],
        [(0, 1, 5.0, 1.0), (0, 1, 5.0, 2.0)],
    ],
)
def test_graphs_with_nothing_to_follow(rows):
    result = result_of(pd.DataFrame(rows, columns=["source", "target", "weight", "time"]))
    assert result.flows.empty
    assert (result.nodes["flows_score"] == 0).all()


def test_relationships_without_an_amount_are_left_out_with_a_note():
    knows = EDGES.head(7).assign(weight=np.nan, type="KNOWS")
    edges = pd.concat([EDGES.assign(type="PAID"), knows], ignore_index=True)
    result = ga.Flows().fit(graph_of(edges, type="type")).result_
    assert "Flows left out 7 relationships with no amount or time." in result.notes
    assert_same(result.flows, result_of(EDGES).flows)


def test_a_scheme_that_is_run_twice_is_still_found():
    network = ga.payment_network(seed=5)
    edges, planted = network.edges, network.planted
    schemes = planted["shape"].isin(["scatter_gather", "peel_chain"])
    parts = [edges]
    for members in planted["members"][schemes]:
        own = edges[edges["source"].isin(members) & edges["target"].isin(members)]
        early = own["time"].mean() < edges["time"].mean()
        parts.append(own.assign(time=own["time"] + pd.Timedelta(days=20 if early else -20)))
    twice = type(network)(network.nodes, pd.concat(parts, ignore_index=True), planted, None)
    cases = ga.Flows().fit(twice.graph()).result_.cases
    assert network.matches(cases["members"])[schemes].any(axis=1).sum() >= 3
