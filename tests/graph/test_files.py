import csv
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphad_neo4j import Graph, InputError, payment_network
from graphad_neo4j.graph.files import read_tables, write_table
from graphad_neo4j.graph.selection import TableSelection
from tests.graph.compare import assert_same_graph

ENDINGS = ["csv", "tsv", "parquet"]


def written(frame, path):
    write_table(pd.DataFrame(frame), path)
    return path


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_network_survives_the_round_trip(tmp_path, ending):
    network = payment_network(200)
    nodes = network.nodes.assign(
        vector=list(np.random.default_rng(0).random((len(network.nodes), 3)))
    )
    options = network.graph(features=["age", "city"]).selection.model_dump()
    options["features"].append("vector")
    graph = Graph.from_files(
        written(network.edges, tmp_path / f"edges.{ending}"),
        written(nodes.set_index("id"), tmp_path / f"nodes.{ending}"),
        **options,
    )
    assert_same_graph(graph, Graph.from_pandas(network.edges, nodes, **options))


@pytest.mark.parametrize("edge_ending", ["csv", "parquet"])
@pytest.mark.parametrize("node_ending", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("ends", "listed", "expected"),
    [
        ([10, 2**53 + 1], [9, 10, 2**53 + 1], [9, 10, 2**53 + 1]),
        ([7, 8], ["007", "7", "8"], ["007", "7", "8"]),
        (["1", "x"], [1], ["1", "x"]),
        ([str(2**70), "1"], [1], ["1", str(2**70)]),
    ],
)
def test_both_files_agree_on_the_id_type(
    tmp_path, edge_ending, node_ending, ends, listed, expected
):
    edges = written({"source": ends[:1], "target": ends[1:]}, tmp_path / f"e.{edge_ending}")
    nodes = written({"id": listed}, tmp_path / f"n.{node_ending}")
    assert Graph.from_files(edges, nodes).ids.tolist() == expected


def test_tables_keep_every_column_under_its_real_name(tmp_path):
    edges = written({"Source": [1], "TARGET": [2], "Note": ["x"]}, tmp_path / "e.csv")
    nodes = written({"ID": [1, 2], "Account Age": [3, 4], "n": [5, 6]}, tmp_path / "n.parquet")
    edge_table, node_table, real = read_tables(edges, nodes, TableSelection(features="account_age"))
    assert edge_table.to_dict("list") == {"Source": [1], "TARGET": [2], "Note": ["x"]}
    assert list(node_table) == ["ID", "Account Age", "n"]
    assert real == TableSelection(source="Source", target="TARGET", id="ID", features="Account Age")
    assert list(Graph.from_files(edges, nodes, features="account_age").features) == ["account_age"]


def test_parquet_keeps_large_integers_and_reads_decimals(tmp_path):
    edges = {
        "source": [Decimal(1), Decimal(2)],
        "target": [2, 1],
        "amount": [Decimal("0.30"), Decimal("19.99")],
        "card": pd.array([2**53 + 1, None], "Int64"),
    }
    table, _, _ = read_tables(written(edges, tmp_path / "e.parquet"), None, TableSelection())
    assert table["source"].tolist() == [1, 2]
    assert table["amount"].tolist() == [0.3, 19.99]
    assert table["card"][0] == 2**53 + 1


def test_a_partitioned_folder_is_one_table(tmp_path):
    edges = pd.DataFrame({"source": [1, 2], "target": [2, 3], "type": ["A", "B"]})
    edges.to_parquet(tmp_path, partition_cols=["type"])
    (tmp_path / "_SUCCESS").touch()
    assert_same_graph(
        Graph.from_files(tmp_path, type="type"), Graph.from_pandas(edges, type="type")
    )


def test_paths_that_hold_no_single_table_are_named(tmp_path):
    with pytest.raises(InputError, match="No file"):
        Graph.from_files(tmp_path / "e.csv")
    with pytest.raises(InputError, match="holds no Parquet files"):
        Graph.from_files(tmp_path)
    written({"source": [1], "target": [2]}, tmp_path / "edges.parquet")
    written({"id": [1]}, tmp_path / "nodes.parquet")
    with pytest.raises(InputError, match="different columns"):
        Graph.from_files(tmp_path)


def test_formulas_are_written_as_text_and_numbers_as_numbers(tmp_path):
    texts = ["=1+1", "+49", "-x", "@a", " =1", "\t=1"]
    frame = {"=name": texts, "kind": pd.Categorical(texts), "mixed": [*texts[1:], 1], "n": -1.5}
    with written(frame, tmp_path / "t.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "kind", "mixed", "n"]
    assert [row[:2] for row in rows] == [[f"'{text}"] * 2 for text in texts]
    assert rows[0][2:] == ["'+49", "-1.5"]


@settings(max_examples=25)
@given(
    st.lists(st.text("a0é=+-@'\",;\t\n \\#").map(str.strip).filter(bool), min_size=1, max_size=8)
)
def test_any_text_id_survives(tmp_path_factory, ids):
    edges = pd.DataFrame({"source": ids, "target": "hub"})
    path = written(edges, tmp_path_factory.mktemp("ids") / "e.csv")
    assert read_tables(path, None, TableSelection())[0]["source"].tolist() == ids


@pytest.mark.parametrize("ending", ENDINGS)
def test_lists_survive(tmp_path, ending):
    members = [["=a", 'b "é"'], [], None]
    path = written({"source": 1, "target": 2, "members": members}, tmp_path / f"t.{ending}")
    read = read_tables(path, None, TableSelection())[0]["members"]
    assert [None if cell is None else list(cell) for cell in read] == members


def test_ids_of_several_types_are_written_to_parquet_as_text(tmp_path):
    path = written({"id": [1, "a"], "members": [[1, "a"], [2]]}, tmp_path / "t.parquet")
    assert pd.read_parquet(path).to_dict("list") == {
        "id": ["1", "a"],
        "members": ['[1, "a"]', "[2]"],
    }


@pytest.mark.parametrize(
    ("name", "message"), [("t.xlsx", "End it in"), ("no/t.csv", "Cannot write")]
)
def test_an_unusable_output_path_is_named(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        written({"id": [1]}, tmp_path / name)
