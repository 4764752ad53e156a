"""What Snapshots and Changes share: only the past counts, and a model carries it."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphad_neo4j as ga
from benchmarks.histories import START, WEEK, history, plant_changes
from tests.snapshots.graphs import graph_of, ragged_histories

both = pytest.mark.parametrize("method", [ga.Snapshots, ga.Changes])
CUT = START + 16 * WEEK


def made(method, false_alarms=200):
    """With so many false alarms allowed, Changes lists ordinary moments too."""
    return method(false_alarms=false_alarms)


def scores(result):
    table = result.tables[result.method]
    return table.set_index(["start", "node"] if "node" in table else ["start"]).score.sort_index()


def started(scores):
    return scores.index.get_level_values("start")


@pytest.fixture(scope="module")
def edges():
    return plant_changes(history("communities", windows=20, size=300), "awakening")[0]


@both
@settings(max_examples=15)
@given(ragged_histories(), st.integers(3, 11), st.sampled_from(["natural", "undirected"]))
def test_later_data_never_changes_an_earlier_score(method, edges, weeks, direction):
    cut = max(START + weeks * WEEK, edges.time.min().to_period("W").start_time + WEEK)
    early, whole = (
        scores(made(method, 1e4).fit(graph_of(each, direction=direction)).result_)
        for each in (edges[edges.time < cut], edges)
    )
    assert whole[started(whole) < cut].to_dict() == early.to_dict()


@both
def test_the_newest_windows_score_against_a_saved_model_as_in_a_full_run(method, edges, tmp_path):
    whole = scores(made(method).fit(graph_of(edges)).result_)
    made(method).fit(graph_of(edges[edges.time < CUT])).save(tmp_path / "model")
    for start in (CUT, CUT + WEEK, CUT + 2 * WEEK):
        newest = graph_of(edges[edges.time.between(start, start + WEEK, "left")])
        model = ga.load(tmp_path / "model")
        expected = whole[(started(whole) >= start) & (started(whole) < start + WEEK)]
        assert len(expected)
        pd.testing.assert_series_equal(scores(model.apply(newest)), expected)
        model.extend(newest).save(tmp_path / "model")


@both
def test_a_late_arrival_does_not_displace_the_history(method, edges):
    model, new = made(method).fit(graph_of(edges[edges.time < CUT])), edges[edges.time >= CUT]
    result = model.apply(graph_of(pd.concat([new, edges.nsmallest(1, "time")])))
    pd.testing.assert_series_equal(scores(result), scores(model.apply(graph_of(new))))
    assert any("1 late relationship" in note for note in result.notes)


@both
def test_extending_never_loses_history(method, edges):
    middle = CUT + WEEK / 2
    model = made(method).fit(graph_of(edges[edges.time < middle]))
    with pytest.raises(ga.InputError, match="from the start of a window"):
        model.extend(graph_of(edges[edges.time >= middle]))
    with pytest.raises(ga.InputError, match="ends before"):
        model.extend(graph_of(edges[edges.time < CUT]))
    whole = scores(made(method).fit(graph_of(edges)).result_)
    again = scores(model.extend(graph_of(edges[edges.time >= CUT])).result_)
    pd.testing.assert_series_equal(again, whole[started(whole) >= CUT])


@both
def test_row_order_and_the_unit_of_weights_do_not_matter(method, edges):
    other = edges.sample(frac=1, random_state=0).assign(weight=edges.weight * 100)
    one, two = (made(method).fit(graph_of(each)).result_ for each in (edges, other))
    pd.testing.assert_series_equal(scores(one), scores(two), rtol=1e-4)


@both
@pytest.mark.parametrize(
    "rows",
    [[], [("a", "a", 1.0)], [("a", "b", 1), ("a", "b", 2), ("b", "a", None)]],
)
def test_tiny_graphs(method, rows, tmp_path):
    edges = pd.DataFrame(rows, columns=["source", "target", "time"]).astype({"time": float})
    graph = graph_of(edges, pd.DataFrame({"id": ["a", "b", "z"]}))
    result = method().fit(graph).result_
    assert (result.nodes[f"{method.name}_score"] < 0.1).all()
    assert result.cases.empty
    assert {"start", "score"} <= set(result.tables[method.name])
    result.save(tmp_path / "result")
