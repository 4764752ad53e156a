import numpy as np
import pytest

from graphad_neo4j import Graph, InputError
from graphad_neo4j.graph.elliptic import is_elliptic
from graphad_neo4j.graph.files import read_tables
from graphad_neo4j.graph.selection import TableSelection

FEATURES = np.random.default_rng(0).normal(size=(4, 165))


@pytest.fixture
def folder(tmp_path):
    rows = zip([40, 10, 30, 20], [1, 1, 2, 2], FEATURES.tolist(), strict=True)
    files = {
        "features": "".join(",".join(map(str, [tx, step, *x])) + "\n" for tx, step, x in rows),
        "classes": "txId,class\n10,1\n20,2\n30,unknown\n40,2\n",
        "edgelist": "txId1,txId2\n40,10\n20,30\n",
    }
    for name, text in files.items():
        (tmp_path / f"elliptic_txs_{name}.csv").write_text(text)
    return tmp_path


def test_the_folder_is_all_it_takes(folder):
    graph = Graph.from_files(folder)
    assert graph.ids.tolist() == [10, 20, 30, 40]
    np.testing.assert_equal(graph.truth, [1, 0, np.nan, 0])
    np.testing.assert_equal(np.stack(graph.features["features"]), FEATURES[[1, 3, 2, 0]])
    assert graph.relationships().to_numpy().tolist() == [
        [40, 10, "FLOWS_TO", 1],
        [20, 30, "FLOWS_TO", 2],
    ]


def test_the_classes_may_have_been_through_a_spreadsheet(folder):
    classes = folder / "elliptic_txs_classes.csv"
    classes.write_text("Classes\nTXID; Class\n10; 1\n;\n20;2\n30;unknown\n40;2\n")
    np.testing.assert_equal(Graph.from_files(folder).truth, [1, 0, np.nan, 0])
    classes.write_text("txId,class\n")
    with pytest.raises(InputError, match="no rows under its header"):
        Graph.from_files(folder)


def test_options_still_apply(folder):
    graph = Graph.from_files(folder, features=[], until=2)
    assert (graph.features, graph.relationship_count) == ({}, 1)
    _, nodes, selection = read_tables(folder, None, TableSelection(features="time_step"))
    assert list(nodes) == ["txId", "time_step", "label", "features", "illicit"]
    assert (selection.id, selection.features) == ("txId", ["time_step"])


def test_it_is_recognised_by_its_files(folder):
    assert is_elliptic(folder)
    assert not is_elliptic(folder.parent)
    assert not is_elliptic(folder / "elliptic_txs_edgelist.csv")
    (folder / "elliptic_txs_features.csv").unlink()
    with pytest.raises(InputError, match=r"elliptic_txs_features\.csv is missing"):
        Graph.from_files(folder)


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("features", "50,1,0.5", "not laid out as published"),
        ("classes", "50,3", "has class '3'"),
        ("classes", "10,2", "10 is in .* more than once"),
        ("edgelist", "10,2.3E+08", "Line 4 .* 'txId2' should hold a whole number"),
        ("edgelist", "10,", "Line 4 .* 'txId2' should hold a whole number"),
        ("edgelist", "10,50", "Transaction 50 is in elliptic_txs_edgelist.csv but not in"),
    ],
)
def test_damage_is_named(folder, name, line, message):
    with (folder / f"elliptic_txs_{name}.csv").open("a") as file:
        file.write(line + "\n")
    with pytest.raises(InputError, match=message):
        Graph.from_files(folder)
