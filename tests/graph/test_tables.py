import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphad_neo4j import Graph, InputError
from tests.graph.compare import assert_same_graph

EDGES = pd.DataFrame({"source": ["z", "a", "007"], "target": ["a", "007", "z"]})
NODES = pd.DataFrame({"id": ["z", "a", "007"], "age": [3, 1, 2], "kind": [1, 2, 1]})


def links(source, target):
    return pd.DataFrame({"source": source, "target": target})


def test_ids_are_kept_and_sorted_with_their_properties():
    graph = Graph.from_pandas(EDGES, NODES, features="age", label="kind")
    assert graph.ids.tolist() == ["007", "a", "z"]
    assert graph.features["age"].tolist() == [2, 1, 3]
    assert list(graph.labels) == ["1", "2", "1"]
    pd.testing.assert_frame_equal(graph.relationships()[["source", "target"]], EDGES)


@given(st.lists(st.tuples(*[st.integers(0, 6)] * 3), min_size=1, max_size=25), st.randoms())
def test_row_order_changes_nothing(rows, random):
    def build(rows):
        edges = pd.DataFrame(rows, columns=["source", "target", "amount"])
        nodes = pd.DataFrame({"id": random.sample(range(8), 8)}).eval("age = id * 2")
        return Graph.from_pandas(edges, nodes, weight="amount", features="age")

    graph, shuffled = build(rows), build(random.sample(rows, len(rows)))
    assert_same_graph(graph, shuffled)
    np.testing.assert_equal(graph.undirected, shuffled.undirected)


@pytest.mark.parametrize(
    "ids",
    [
        [2**53 + 1, 2**53 + 2],
        [2**63 + 1, 2**63 + 2],
        [2**70, 2**70 + 1],
        [("a", 1), ("a", 2)],
        ["a", 1],
        [0.5, 1.5],
        ["NA", "nan"],
        [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-02")],
    ],
)
def test_ids_of_any_type_are_unchanged(ids):
    graph = Graph.from_pandas(links(ids, ids[::-1]))
    assert graph.ids.tolist() == ids
    assert graph.position(ids[1]) == graph.position(str(ids[1])) == 1


@pytest.mark.parametrize(
    "dtype", ["int32", "uint64", "Int64", "int64[pyarrow]", "float64", "category", object]
)
def test_the_storage_of_integer_ids_does_not_matter(dtype):
    graph = Graph.from_pandas(links(pd.Series([2, 1]).astype(dtype), [2**53 + 1, 2]))
    pd.testing.assert_index_equal(graph.ids, pd.Index([1, 2, 2**53 + 1], name="id"))


@pytest.mark.parametrize("dtype", ["string", "category", object])
def test_the_storage_of_text_ids_does_not_matter(dtype):
    assert_same_graph(Graph.from_pandas(EDGES.astype(dtype), NODES), Graph.from_pandas(EDGES))


def test_signed_and_unsigned_ids_are_not_rounded():
    graph = Graph.from_pandas(links([-1, -1], np.array([2**63 + 1, 2**63 + 2], np.uint64)))
    assert graph.ids.tolist() == [-1, 2**63 + 1, 2**63 + 2]


def test_ids_may_be_the_index():
    graph = Graph.from_pandas(
        EDGES.set_index(["source", "target"]), NODES.set_index("id"), features="age"
    )
    assert_same_graph(graph, Graph.from_pandas(EDGES, NODES, features="age"))


def test_relationships_keep_the_index_as_their_identity():
    assert Graph.from_pandas(EDGES.set_axis([7, 5, 9])).edge_ids.tolist() == [7, 5, 9]
    assert Graph.from_pandas(EDGES.set_axis([7, 7, 9])).edge_ids.tolist() == [0, 1, 2]


def test_nodes_missing_from_the_node_table_are_kept_and_reported():
    graph = Graph.from_pandas(EDGES, NODES[:2], features="age", label="kind")
    assert list(graph.labels) == ["", "2", "1"]
    assert graph.features["age"].isna().tolist() == [True, False, False]
    assert "1 id of the edge table, such as '007'" in graph.notes[0]


def test_a_graph_may_have_no_relationships():
    graph = Graph.from_pandas(links([], []).assign(w=1, at=1), NODES, weight="w", time="at")
    assert graph.undirected.degrees.tolist() == [0, 0, 0]


def test_reverse_turns_the_arrows():
    turned = Graph.from_pandas(EDGES, source="target", target="source")
    assert_same_graph(Graph.from_pandas(EDGES, direction="reverse"), turned)


def test_keeping_relationships_keeps_their_columns_in_step():
    edges = EDGES.assign(type=["A", "B", "A"], w=[1, 2, 3], at=[4, 5, 6])
    graph = Graph.from_pandas(edges, type="type", weight="w", time="at")
    kept = graph.keep_relationships(graph.types == "B")
    assert kept.relationships().to_records().tolist() == [(1, "a", "007", "B", 2, 5)]
    assert list(kept.types.categories) == ["B"]


def test_types_that_differ_only_in_spelling_are_reported():
    graph = Graph.from_pandas(EDGES.assign(type=["PAID", "paid", "OWNS"]), type="type")
    assert "'PAID' and 'paid'" in graph.notes[0]


def test_the_tables_are_left_alone():
    edges = EDGES.assign(amount=[-1, np.nan, 2])
    before = edges.copy()
    Graph.from_pandas(edges, weight="amount", missing_weight=1, absolute_weight=True)
    pd.testing.assert_frame_equal(edges, before)


@pytest.mark.parametrize(
    ("edges", "nodes", "options", "message"),
    [
        (links([], []), None, {}, "no nodes"),
        ("edges.csv", None, {}, "must be a pandas DataFrame, not str"),
        (EDGES, NODES, {"features": "agee"}, "No column 'agee' .* Did you mean age"),
        (EDGES, NODES.assign(age=None), {"features": "age"}, "No node has a value for .*'age'"),
        (EDGES, NODES, {"features": "kind", "truth": "kind"}, "give the answer away"),
        (EDGES, None, {"features": "age"}, "no node table"),
        (EDGES, None, {"wieght": "amount"}, "Did you mean weight"),
        (EDGES, pd.concat([NODES, NODES]), {}, "'z' is in the node table more than once"),
        (EDGES[["source", "target", "target"]], None, {}, "several columns 'target'"),
        (links(["a", None], ["b", "c"]), None, {}, "'source' .* empty in 1 row, such as row 2"),
        (links(["a", "b"], ["", "c"]), None, {}, "'target' .* empty in 1 row, such as row 1"),
        (links([1, 2], ["2", "3"]), None, {}, "ids 2 and '2' seem to be one node"),
        (links(["1", "2"], ["2.0", "3.0"]), None, {}, "ids '2' and '2.0' seem to be one node"),
        (links([1], [2]), NODES, {}, "No id in the edge table"),
        (links([2.0**60], [1.0]), None, {}, "have lost digits"),
        (links([[1]], [[2]]), None, {}, "holds lists"),
    ],
)
def test_bad_input_is_named(edges, nodes, options, message):
    with pytest.raises(InputError, match=message):
        Graph.from_pandas(edges, nodes, **options)


def test_an_unknown_id_is_refused_with_an_example():
    with pytest.raises(InputError, match=r"No node with id '7'. Ids look like 007"):
        Graph.from_pandas(EDGES).position("7")
