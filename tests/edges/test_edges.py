import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import graphad_neo4j as ga
from benchmarks.common import power_law_edges
from benchmarks.edges import mean_of_ends
from benchmarks.planting import (
    as_payments,
    communities,
    graph_of,
    plant_relationships,
    public_edges,
    with_schema,
)

PAYMENTS = as_payments(communities(1500))


def scored(edges, nodes=None, **options):
    return ga.Edges().fit(graph_of(edges, nodes, **options)).result_


def with_rows(edges, **columns):
    """With copies of the first row, changed in these columns, at the end."""
    count = max(np.size(each) for each in columns.values())
    return pd.concat([edges, edges.iloc[[0] * count].assign(**columns)], ignore_index=True)


@pytest.mark.parametrize("kind", ["amount", "link", "type", "burst"])
def test_planted_relationships_rank_high(kind):
    edges, nodes = with_schema(PAYMENTS) if kind == "type" else (PAYMENTS, None)
    planted = plant_relationships(edges, kind, seed=7)
    result = scored(planted, nodes)
    error = 1 - roc_auc_score(planted.planted, result.edges.score)
    assert error < 0.05
    assert error < (1 - roc_auc_score(planted.planted, mean_of_ends(result.graph))) / 2


def test_one_wild_amount_is_flagged_and_its_parallel_relationships_are_not():
    edges = with_rows(PAYMENTS, weight=50_000_000.0)
    result = scored(edges)
    table = result.edges
    assert table[["source", "target"]].to_numpy().tolist() == edges.iloc[:, :2].to_numpy().tolist()
    assert np.flatnonzero(table.flagged).tolist() == [len(PAYMENTS)]
    assert table.reason.notna().equals(table.flagged)
    source, target = PAYMENTS.source[0], PAYMENTS.target[0]
    assert f"from {source} to {target} has an amount of 50,000,000" in table.reason.iloc[-1]
    assert result.cases.members.tolist() == [sorted([source, target])]
    assert set(result.nodes.edges_score.nlargest(2).index) == {source, target}


def test_an_amount_is_judged_by_its_parties_not_by_its_size():
    source = np.repeat(np.arange(200), 20)
    weight = 10 ** (source / 40) * np.random.default_rng(0).lognormal(0, 0.1, len(source))
    edges = pd.DataFrame({"source": source, "target": source + 1000, "weight": weight})
    table = scored(with_rows(edges, weight=50.0)).edges
    assert np.flatnonzero(table.flagged).tolist() == [len(edges)]
    assert table.pattern.iloc[-1] == "unusual_amount"


def test_a_burst_is_one_case_that_says_when():
    edges = with_rows(PAYMENTS, time=86_400.0 + 10 * np.arange(60))
    edges["time"] = pd.Timestamp("2025-03-01") + pd.to_timedelta(edges.time, "s")
    result = scored(edges)
    assert result.edges.flagged.iloc[-60:].all()
    assert result.cases.pattern.tolist() == ["burst"]
    assert "60 relationships" in result.cases.reason.iloc[0]
    assert "within 10 minutes from 2025-03-02" in result.cases.reason.iloc[0]


def test_a_busy_day_for_everyone_is_no_burst():
    assert not scored(PAYMENTS.assign(time=PAYMENTS.time**8)).edges.flagged.any()


def test_a_type_between_the_wrong_labels_is_named():
    edges, nodes = with_schema(PAYMENTS)
    wrong = next(each for each in edges.type if each != edges.type[0])
    last = scored(with_rows(edges, type=wrong), nodes).edges.iloc[-1]
    assert (last.flagged, last.pattern) == (True, "unusual_type")
    assert last.reason.startswith(f"A {wrong} relationship")
    assert "the only one" in last.reason


def test_a_bridge_between_cliques_is_the_oddest_link():
    edges = nx.to_pandas_edgelist(nx.caveman_graph(60, 10))
    result = scored(with_rows(edges, target=599))
    assert result.edges.score.argmax() == len(edges)
    assert result.suspects[0].reason.endswith("of their 9 and 9 other neighbours they share none.")


@pytest.mark.parametrize(
    "edges",
    [
        PAYMENTS,
        power_law_edges(5000, 25_000),
        nx.to_pandas_edgelist(nx.barabasi_albert_graph(2000, 3, 0)),
        nx.to_pandas_edgelist(nx.powerlaw_cluster_graph(2000, 4, 0.6, 0)),
    ],
)
def test_next_to_nothing_is_flagged_where_nothing_is_planted(edges):
    assert len(scored(edges).cases) <= 1


@pytest.mark.parametrize("direction", ["natural", "undirected"])
def test_row_order_and_units_do_not_matter(direction):
    shuffled = PAYMENTS.sample(frac=1, random_state=0)
    changed = shuffled.assign(weight=shuffled.weight * 100, time=shuffled.time / 60)
    first, second = (
        scored(each, direction=direction).edges.score.to_numpy() for each in (PAYMENTS, changed)
    )
    assert second == pytest.approx(first[shuffled.index], abs=1e-4)


def test_a_saved_model_judges_a_few_new_rows_by_the_old_norms(tmp_path):
    graph = graph_of(PAYMENTS)
    model = ga.Edges().fit(graph)
    model.save(tmp_path / "model")
    loaded = ga.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.apply(graph).edges, model.result_.edges)
    few = with_rows(PAYMENTS.head(60), weight=1e9)
    assert loaded.apply(graph_of(few)).edges.flagged.iloc[-1]


small = st.integers(0, 4)


@given(
    st.lists(st.tuples(small, small, small, small, st.sampled_from("AB")), max_size=12),
    st.sets(st.sampled_from(["weight", "time", "type"])),
)
def test_any_small_graph_gets_valid_scores(rows, dropped):
    edges = pd.DataFrame(rows, columns=["source", "target", "weight", "time", "type"])
    edges = edges.astype(dict.fromkeys(edges.columns[:4], int)).drop(columns=list(dropped))
    result = scored(edges, pd.DataFrame({"id": range(6)}))
    assert len(result.edges) == len(rows)
    assert result.edges.score.between(0, 1).all()
    assert result.nodes.edges_score.between(0, 1).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind"),
    [("email_enron_snap", "link"), ("weibo_bipartite", "amount"), ("bitcoin_otc", "burst")],
)
def test_planted_in_public_graphs(public_data, name, kind):
    planted = plant_relationships(public_edges(name), kind, 100, seed=7)
    result = scored(planted)
    assert roc_auc_score(planted.planted, result.edges.score) > 0.95
    assert len(result.cases) < 30
