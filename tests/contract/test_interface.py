"""What a program can count on, whichever method it uses."""

import subprocess
import sys

import pandas as pd
import pytest

import graphad_neo4j as ga
from tests.contract.compare import assert_same_nodes, assert_valid


def test_the_class_is_public(method):
    assert getattr(ga, method.__name__) is method


def test_every_parameter_and_column_is_described(method):
    assert all(field.description for field in method.model_fields.values())
    assert all(column.description for column in method.columns)


def test_the_result_has_the_declared_columns(fitted):
    result = fitted.result_
    assert list(result.nodes.columns) == [column.name for column in result.columns]
    assert {column.name for column in fitted.columns} <= set(result.nodes.columns)
    assert_valid(result)


def test_a_mistyped_parameter_is_named(method):
    name = next(iter(method.model_fields))
    with pytest.raises(ga.InputError, match=f"No option '{name}x'. Did you mean {name}"):
        method(**{f"{name}x": 1})


def test_an_unfitted_model_says_so(method, network):
    with pytest.raises(ga.InputError, match="not fitted"):
        method().apply(network.graph())


def test_a_table_is_not_taken_for_a_graph(method, network):
    with pytest.raises(ga.InputError, match="Expected a Graph"):
        method().fit(network.edges)


def test_a_second_fit_forgets_the_first(method, network, fitted, truth):
    model = method().fit(ga.payment_network(200, seed=5).graph(truth=truth))
    model.fit(network.graph(truth=truth))
    assert_same_nodes(model.result_.nodes, fitted.result_.nodes, tolerance=1e-9)


def test_fitting_leaves_the_graph_as_it_was(fitted, network):
    pd.testing.assert_frame_equal(
        fitted.result_.graph.relationships(), network.graph().relationships()
    )


def test_no_detector_looks_at_the_truth(network):
    blind, told = (ga.analyze(network.graph(truth=it)).nodes for it in (None, "is_fraud"))
    columns = list(blind.filter(regex="_(score|surprise)$"))
    assert len(columns) == 14
    assert_same_nodes(told[columns], blind[columns], tolerance=1e-9)


def test_a_loaded_model_scores_a_new_graph_like_the_original(fitted, tmp_path):
    other = ga.payment_network(200, seed=12).graph()
    fitted.save(tmp_path / "model")
    loaded = ga.load(tmp_path / "model")
    assert type(loaded) is type(fitted)
    assert loaded.model_dump() == fitted.model_dump()
    assert_valid(result := loaded.apply(other))
    assert_same_nodes(result.nodes, fitted.apply(other).nodes, tolerance=1e-9)


def test_a_saved_result_opens_whole(fitted, tmp_path):
    fitted.result_.save(tmp_path / "result")
    opened = ga.Result.load(tmp_path / "result")
    assert_same_nodes(opened.nodes, fitted.result_.nodes, tolerance=0)
    assert {name: len(table) for name, table in opened.tables.items()} == {
        name: len(table) for name, table in fitted.result_.tables.items()
    }
    node = opened.nodes.index[0]
    assert str(opened.explain(node)) == str(fitted.result_.explain(node))


def test_a_job_that_cannot_fit_is_refused(method, network, monkeypatch):
    monkeypatch.setenv("GRAPHAD_MEMORY_GB", "0.001")
    with pytest.raises(ga.TooLargeError, match="relationships need about"):
        method().fit(network.graph())


_IN_ANOTHER_PROCESS = """
import sys
import graphad_neo4j as ga

graph = ga.payment_network(300, seed=11).graph()
ga.analyze(graph).save("fitted")
ga.load("model").apply(graph).save("applied")
assert "neo4j" not in sys.modules
"""


def test_another_process_on_one_thread_gets_the_same(network, tmp_path, monkeypatch):
    model = ga.Analysis().fit(network.graph())
    model.save(tmp_path / "model")
    for variable in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "PYTHONHASHSEED"):
        monkeypatch.setenv(variable, "1")
    subprocess.run([sys.executable, "-c", _IN_ANOTHER_PROCESS], cwd=tmp_path, check=True)
    monkeypatch.undo()
    assert_same_nodes(ga.Result.load(tmp_path / "fitted").nodes, model.result_.nodes)
    applied = model.apply(network.graph())
    assert_same_nodes(ga.Result.load(tmp_path / "applied").nodes, applied.nodes)
