"""Inputs that are awkward, or that differ only in what should not matter."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphad_neo4j as ga
from tests.contract.compare import assert_same_nodes, assert_valid, score_columns

DAY = pd.Timestamp("2024-01-01")


def graph_of(pairs, ids, **options):
    edges = pd.DataFrame(pairs, columns=["source", "target"])
    edges["amount"] = 0.5 + np.arange(len(edges))
    edges["at"] = DAY + pd.to_timedelta(np.arange(len(edges)), "D")
    edges["type"] = np.resize(["PAID", "LENT"], len(edges))
    options = {"weight": "amount", "time": "at", "type": "type"} | options
    nodes = pd.DataFrame({"id": ids, "is_fraud": np.arange(len(ids)) != 1})
    return ga.Graph.from_pandas(edges, nodes, **options)


@pytest.mark.parametrize(
    ("pairs", "ids"),
    [
        pytest.param([], [], id="no nodes"),
        pytest.param([], ["a"], id="one node"),
        pytest.param([], ["a", "b", "c"], id="no edges"),
        pytest.param([("a", "a")], ["a"], id="one self-loop"),
    ],
)
def test_next_to_nothing_gives_a_result_or_a_message(method, pairs, ids, truth):
    with suppress(ga.InputError):
        assert_valid(method().fit(graph_of(pairs, ids, truth=truth)).result_)


@pytest.mark.parametrize(
    "pairs",
    [
        pytest.param([("a", "007")], id="the last node isolated"),
        pytest.param([("a", "z")] * 3 + [("z", "a"), ("a", "a"), ("007", "z")], id="parallel"),
    ],
)
def test_results_are_keyed_by_the_ids_as_given(method, pairs, truth):
    result = method().fit(graph_of(pairs, ["z", "a", "007"], truth=truth)).result_
    assert_valid(result)
    assert sorted(result.nodes.index) == ["007", "a", "z"]
    assert str(result.explain("007")).startswith("007")


@settings(max_examples=15)
@given(
    pairs=st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=30),
    weight=st.sampled_from(["amount", None]),
    time=st.sampled_from(["at", "amount", None]),
    direction=st.sampled_from(["natural", "undirected"]),
    truth=st.sampled_from(["is_fraud", None]),
)
def test_any_small_multigraph_is_analysed(pairs, weight, time, direction, truth):
    graph = graph_of(pairs, range(8), weight=weight, time=time, direction=direction, truth=truth)
    result = ga.analyze(graph, epochs=2)
    assert_valid(result)
    assert result.nodes["score"].between(0, 1).all()


def test_row_order_changes_nothing(method, network, fitted, truth):
    shuffled = type(network)(
        network.nodes.sample(frac=1, random_state=1),
        network.edges.sample(frac=1, random_state=2, ignore_index=True),
        network.planted,
        network.decoys,
    )
    found = method().fit(shuffled.graph(truth=truth)).result_
    assert_same_nodes(found.nodes, fitted.result_.nodes)
    if "cases" in found.tables:
        columns = ["reason", "members", "evidence"]
        pd.testing.assert_frame_equal(found.cases[columns], fitted.result_.cases[columns])


@pytest.mark.parametrize("unit", [100, 1 / 4096])
def test_the_unit_of_weights_changes_no_score(method, network, fitted, unit, truth):
    edges = network.edges.assign(amount=network.edges["amount"] * unit)
    graph = type(network)(network.nodes, edges, network.planted, network.decoys).graph(truth=truth)
    found = method().fit(graph).result_
    kept = [*score_columns(found), *found.nodes.filter(["rule_id", "flagged"])]
    assert_same_nodes(found.nodes[kept], fitted.result_.nodes[kept])


def test_a_feature_with_gaps_is_filled_and_reported(network):
    nodes = network.nodes.assign(
        balance=network.nodes["balance"].mask(network.nodes.index % 3 == 0)
    )
    result = ga.analyze(ga.Graph.from_pandas(network.edges, nodes, features=["balance"]))
    assert_valid(result)
    assert any("balance" in note for note in result.notes)
