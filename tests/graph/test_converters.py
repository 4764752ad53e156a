import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data, HeteroData

from graphad_neo4j import Graph, InputError, payment_network
from tests.graph.compare import assert_same_graph

PATH = np.array([[0, 2, 0], [2, 0, 0.5], [0, 0.5, 0]])
BOTH_WAYS = torch.tensor([[0, 1, 1, 2, 2], [1, 0, 2, 1, 2]])


@pytest.fixture(scope="module")
def network():
    return payment_network(200)


def matrix_of(adjacency):
    return sparse.csr_array((adjacency.weights, adjacency.indices, adjacency.indptr)).toarray()


def test_networkx_round_trip(network):
    graph = network.graph(truth="is_fraud")
    converted = graph.to_networkx()
    first = network.edges.iloc[0]
    assert converted.edges[first["source"], first["target"], 0]["weight"] == first["amount"]
    names = {name: name for name in ("label", "type", "time", "truth")}
    assert_same_graph(Graph.from_networkx(converted, features=list(graph.features), **names), graph)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_every_kind_of_networkx_graph(kind):
    original = kind([((0, 1), "b"), ("b", (0, 1)), ("b", "b"), ("b", 3), ("b", 3)])
    original.add_node("alone")
    back = Graph.from_networkx(original).to_networkx()
    assert back.is_directed() == original.is_directed()
    assert dict(back.degree) == dict(original.degree)
    assert dict(back.nodes(data=True)) == dict(original.nodes(data=True))


def test_networkx_weights_are_used_unless_declined():
    club = nx.karate_club_graph()
    graph = Graph.from_networkx(club)
    np.testing.assert_equal(matrix_of(graph.undirected), nx.to_numpy_array(club))
    assert not Graph.from_networkx(club, weight=None).weighted


def test_networkx_faults_are_named():
    with pytest.raises(InputError, match=r"No node has an attribute 'clubs'\. Did you mean club"):
        Graph.from_networkx(nx.karate_club_graph(), features="clubs")
    with pytest.raises(InputError, match="no nodes"):
        Graph.from_networkx(nx.Graph())


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, sparse.coo_matrix, sparse.lil_array]
)
def test_a_symmetric_matrix_is_undirected_and_its_weights_are_not_doubled(form):
    graph = Graph.from_scipy(form(PATH))
    assert not graph.directed
    assert "undirected" in graph.notes[0]
    np.testing.assert_equal(matrix_of(graph.undirected), PATH)
    assert Graph.from_scipy(form(PATH), direction="natural").relationship_count == 4


def test_other_matrices_are_directed():
    lopsided = PATH + np.triu(PATH)
    graph = Graph.from_scipy(lopsided)
    assert graph.directed
    np.testing.assert_equal(matrix_of(graph.outgoing), lopsided)


def test_stored_zeros_are_no_edges_and_ones_are_no_weights():
    matrix = sparse.csr_array(([1, 0], ([0, 1], [1, 0])))
    graph = Graph.from_scipy(matrix)
    assert (graph.relationship_count, graph.weighted, matrix.nnz) == (1, False, 2)


@pytest.mark.parametrize(
    ("form", "kept"), [(np.asarray, np.ndarray), (sparse.coo_matrix, sparse.csr_array)]
)
def test_feature_matrices_stay_matrices_and_follow_the_ids(form, kept):
    graph = Graph.from_scipy(
        PATH, ids=["z", "a", "007"], features=form(PATH), labels=[1, 2, 2], truth=[1, 0, None]
    )
    assert isinstance(graph.features["features"], kept)
    np.testing.assert_equal(sparse.csr_array(graph.features["features"]).toarray(), PATH[::-1])
    np.testing.assert_equal(graph.truth, [np.nan, 0, 1])
    assert list(graph.labels) == ["2", "2", "1"]
    assert graph.to_networkx().nodes["z"]["features"].tolist() == [0, 2, 0]


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (PATH[:2], {}, "must be square"),
        (-PATH, {}, "absolute_weight"),
        (PATH, {"ids": ["a", "b", "a"]}, "id of its own"),
        (PATH, {"features": PATH[:2]}, "2 rows, but the graph has 3 nodes"),
        (PATH, {"features": {"age": [1]}}, "'age' has 1 row"),
        (PATH, {"truth": "bad"}, "not a name"),
    ],
)
def test_matrix_faults_are_named(matrix, options, message):
    with pytest.raises(InputError, match=message):
        Graph.from_scipy(matrix, **options)


@pytest.mark.parametrize("direction", ["natural", "undirected"])
def test_pyg_round_trip(network, direction):
    graph = network.graph(features=[], direction=direction, truth="is_fraud")
    data = graph.to_pyg()
    assert data.validate()
    assert data.is_undirected() == (direction == "undirected")
    back = Graph.from_pyg(data, truth="y")
    assert list(back.labels) == list(graph.labels)
    assert back.directed == graph.directed
    np.testing.assert_equal(back.truth, graph.truth)
    pd.testing.assert_index_equal(back.ids, graph.ids)
    np.testing.assert_allclose(matrix_of(back.undirected), matrix_of(graph.undirected), rtol=1e-6)
    assert sorted(zip(back.time, back.types, strict=True)) == sorted(
        zip(graph.time, graph.types, strict=True)
    )


def test_pyg_gets_every_kind_of_feature_as_numbers():
    features = {
        "age": [1.5, None, 3],
        "active": [True, None, False],
        "city": ["Rome", "Oslo", None],
        "vector": [[1, 2], None, [3, 4]],
        "opened": pd.to_datetime([60, None, 0], unit="s"),
    }
    nan = np.nan
    np.testing.assert_equal(
        Graph.from_scipy(PATH, features=features).to_pyg().x.numpy(),
        [[1.5, 1, 0, 1, 1, 2, 60], [nan, nan, 1, 0, nan, nan, nan], [3, 0, 0, 0, 3, 4, 0]],
    )


@pytest.mark.parametrize("is_sparse", [False, True])
def test_pyg_features_stay_matrices(is_sparse):
    x = torch.tensor(PATH, dtype=torch.float32, requires_grad=True)
    graph = Graph.from_pyg(Data(x=x.to_sparse() if is_sparse else x, edge_index=BOTH_WAYS))
    assert sparse.issparse(graph.features["x"]) == is_sparse
    assert (graph.directed, graph.relationship_count) == (False, 3)
    assert graph.to_pyg().x.is_sparse == is_sparse
    assert torch.equal(graph.to_pyg().x.to_dense(), x)


def test_heterogeneous_data_converts_as_the_message_says():
    data = HeteroData()
    data["user"].num_nodes, data["film"].num_nodes = 2, 1
    data["user", "rates", "film"].edge_index = torch.tensor([[0, 1], [0, 0]])
    with pytest.raises(InputError, match="to_homogeneous"):
        Graph.from_pyg(data)
    assert list(Graph.from_pyg(data.to_homogeneous()).labels) == ["0", "0", "1"]


@pytest.mark.parametrize(
    ("attributes", "options", "message"),
    [
        ({"num_nodes": 2}, {}, "numbered from 0 to 1"),
        ({"y": torch.tensor([0, 1, 2])}, {"truth": "y"}, "Truth 'y' holds 2"),
        ({"edge_attr": torch.ones(5, 2)}, {"weight": "edge_attr"}, "one value for each edge"),
        ({"edge_attr": torch.ones(5, 1)}, {"weight": "edge_atr"}, "Did you mean edge_attr"),
    ],
)
def test_pyg_faults_are_named(attributes, options, message):
    with pytest.raises(InputError, match=message):
        Graph.from_pyg(Data(edge_index=BOTH_WAYS, **({"num_nodes": 3} | attributes)), **options)


def test_pandas_objects_are_matched_by_id():
    adjacency = pd.DataFrame([[5, 0, 0], [0, 0, 0], [7, 0, 0]], list("cab"), list("abc"))
    table = pd.DataFrame({"age": [1, 2, 3], "bad": [True, False, False]}, list("abc"))
    graph = Graph.from_scipy(adjacency, features=table[["age"]], truth=table.bad)
    assert sorted(graph.relationships().to_numpy().tolist()) == [
        ["b", "a", "", 7],
        ["c", "a", "", 5],
    ]
    assert (list(graph.features["age"]), list(graph.truth)) == ([1, 2, 3], [1, 0, 0])


@pytest.mark.parametrize(
    ("convert", "given", "message"),
    [
        (Graph.from_networkx, pd.DataFrame(), "Expected a NetworkX graph, not DataFrame"),
        (Graph.from_pyg, [], "Expected one Data object"),
        (Graph.from_scipy, [["a"]], "must hold numbers"),
        (Graph.from_files, pd.DataFrame(), "from_pandas takes DataFrames"),
    ],
)
def test_the_wrong_kind_of_object_is_named(convert, given, message):
    with pytest.raises(InputError, match=message):
        convert(given)
