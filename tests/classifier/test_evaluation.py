import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import graphad_neo4j as ga
from graphad_neo4j.cli import graphad
from graphad_neo4j.evaluation_measures import measured
from graphad_neo4j.evaluation_splits import Evaluating
from tests.classifier.graphs import graph_of, knowing, probabilities, tables
from tests.store.helpers import empty, snapshot

BASELINES = ["degree baseline", "feature norm baseline"]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), max_size=30), st.integers(1, 32))
def test_the_measures_are_the_usual_ones(rows, k):
    table = pd.DataFrame([*rows, (3, True), (2, False)], columns=["score", "bad"])
    found = measured(table["score"].to_numpy(float), table["bad"].to_numpy(), k, seed=0)
    assert found["roc_auc"] == pytest.approx(roc_auc_score(table["bad"], table["score"]))
    precision = average_precision_score(table["bad"], table["score"])
    assert found["average_precision"] == pytest.approx(precision)
    shared = table.groupby("score")["bad"].transform("mean")[table["score"].nlargest(k).index]
    assert found["recall_at_k"] == pytest.approx(shared.sum() / table["bad"].sum())


def test_the_intervals_hold_the_true_area():
    random, bad = np.random.default_rng(0), np.arange(300) < 50
    found = pd.DataFrame(measured(random.normal(size=300) + bad, bad, 50, 0) for _ in range(40))
    true = 0.760  # Φ(1/√2)
    assert ((found["roc_auc_low"] < true) & (true < found["roc_auc_high"])).mean() >= 0.85
    assert (found["roc_auc_high"] - found["roc_auc_low"]).mean() == pytest.approx(0.14, abs=0.02)


def test_every_method_stands_beside_the_baselines():
    graph = graph_of(*tables(shift=5))
    table = ga.evaluate(graph, ["oddball", "classifier"], trees=30)
    assert list(table.index) == ["combined score", "classifier", "oddball", *BASELINES]
    assert (table.attrs["anomalies"], table.attrs["normals"], table.attrs["k"]) == (20, 180, 20)
    assert table.loc["classifier", "average_precision"] > 0.9
    assert table.loc["degree baseline", "roc_auc_low"] < 0.6


def test_a_method_that_learns_nothing_is_tested_on_all_labels():
    graph = graph_of(*tables())
    table = ga.evaluate(graph, "oddball")
    scores = ga.OddBall().fit(graph).result_.nodes["oddball_score"]
    assert table.loc["oddball", "roc_auc"] == pytest.approx(roc_auc_score(graph.truth, scores))


def test_with_positives_alone_the_unknown_count_as_normal():
    table = ga.evaluate(knowing(graph_of(*tables(shift=5)), 40, 0)[0], "classifier", trees=30)
    assert (table.attrs["anomalies"], table.attrs["normals"]) == (20, 360)
    assert table.loc["classifier", "roc_auc"] > 0.95


def two_periods(dated=False):
    """The feature that marks anomalies in the first marks normal nodes in the second."""
    edges, nodes = map(pd.concat, zip(tables(), tables(seed=1, shift=-3, start=1000), strict=True))
    if dated:
        edges["at"] = pd.Timestamp("2024") + pd.to_timedelta(edges["at"], "h")
    return graph_of(edges, nodes, time="at", features=["risk"])


@pytest.mark.parametrize("dated", [False, True])
def test_times_split_by_time_and_hide_the_future(dated):
    graph = two_periods(dated)
    later = np.asarray(graph.ids >= 1000)
    table = ga.evaluate(graph, "classifier", trees=30)
    assert "first appear" in table.attrs["split"]
    found = probabilities(replace(graph, truth=np.where(later, np.nan, graph.truth)), trees=30)
    area = roc_auc_score(graph.truth[later], found[later])
    assert table.loc["classifier", "roc_auc"] == pytest.approx(area)
    at_random = ga.evaluate(graph, "classifier", split="random", trees=30)
    assert area < 0.7 < at_random.loc["classifier", "roc_auc"]
    given = Evaluating(split_at="2024-02-01" if dated else 900)
    assert (given.split_of(graph, graph.truth, 0, learns=True).held_out == later).all()


@pytest.mark.parametrize(
    ("reading", "options", "message"),
    [
        ({"truth": None}, {}, "needs known anomalies"),
        ({}, {"split": "time"}, "needs --time"),
        ({}, {"split_at": 5}, "'split_at' needs --time"),
        ({"time": "at"}, {"split_at": "May"}, "'split_at' must be a number"),
        ({"time": "at"}, {"split_at": 1e9}, "no known anomaly among"),
        ({"time": "at"}, {"split_at": -1}, "none is left to learn"),
        ({"time": "at"}, {"split_at": 5, "split": "random"}, "leave out"),
        ({}, {"test_share": 1}, "test_share"),
    ],
)
def test_bad_requests_are_named(reading, options, message):
    with pytest.raises(ga.InputError, match=message):
        ga.evaluate(graph_of(*tables(100), **reading), "classifier", **options)


def test_the_command_gives_the_same_from_neo4j_and_from_files(server, tmp_path, monkeypatch):
    def run(line):
        shared = "evaluate --truth bad --feature risk --method classifier --trees 30 --k 7"
        done = CliRunner().invoke(graphad, f"{shared} {line}", catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    edges, nodes = tables(200)
    monkeypatch.chdir(tmp_path)
    edges.to_parquet("edges.parquet")
    nodes.to_parquet("nodes.parquet")
    files = "--edges edges.parquet --nodes nodes.parquet"
    expected = json.loads(run(f"{files} --json"))["methods"]
    assert f"classifier {expected[0]['roc_auc']:.3f}" in " ".join(run(files).split())
    with ga.connect(env_file=server.env_file) as db:
        empty(db)
        db.load(edges, nodes)
        before = snapshot(db)
        assert json.loads(run(f"--env-file '{server.env_file}' --json"))["methods"] == expected
        assert snapshot(db) == before
