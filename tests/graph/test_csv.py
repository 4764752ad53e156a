import gzip
from datetime import datetime

import pandas as pd
import pytest

from graphad_neo4j import Graph, InputError
from graphad_neo4j.graph.files import read_tables
from graphad_neo4j.graph.selection import TableSelection
from tests.graph.compare import assert_same_graph

CLEAN = """source,target,amount,paid_at
007,NA,1250.5,2024-03-01 14:05:00
NA,é,20,2024-03-15 09:30:00
"""
OPTIONS = {"weight": "amount", "time": "paid_at"}
EXPECTED = pd.DataFrame(
    {
        "source": ["007", "NA"],
        "target": ["NA", "é"],
        "amount": [1250.5, 20],
        "paid_at": [datetime(2024, 3, 1, 14, 5), datetime(2024, 3, 15, 9, 30)],
    }
)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="edges.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def column(saved):
    """Reads these cells as the column "x", which the options may give a role."""

    def read(cells, separator=",", **options):
        rows = [("source", "target", "id", "x")]
        rows += [("a", "b", f"n{row}", f'"{cell}"') for row, cell in enumerate(cells)]
        path = saved("\n".join(map(separator.join, rows)))
        nodes = path if "features" in options else None
        tables = read_tables(path, nodes, TableSelection(**options))
        return tables[bool(nodes)]["x"]

    return read


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "German": CLEAN.replace(",", ";").replace("1250.5", "1.250,50"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "header in words": CLEAN.replace("source", " SOURCE ").replace("paid_at", "Paid At"),
    "spaces": CLEAN.replace(",", ", "),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n,\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "title": 'sep=,\n"Payments, March",,,,,\n# source: the bank\n\n' + CLEAN,
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("form", SAME)
def test_files_as_people_save_them(saved, form):
    graph = Graph.from_files(saved(SAME[form]), **OPTIONS)
    assert_same_graph(graph, Graph.from_pandas(EXPECTED, **OPTIONS))
    assert graph.edge_ids.tolist() == [0, 1]


def test_a_compressed_file_with_an_awkward_name(saved):
    path = saved(gzip.compress(CLEAN.encode()), "it's [1]*.TSV.GZ")
    assert_same_graph(Graph.from_files(path, **OPTIONS), Graph.from_pandas(EXPECTED, **OPTIONS))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a,b,5", "'a,b,5' has fewer cells"),
        ("a,b,1,250,2024-03-01", "more cells .* Put quotes"),
        ('a,"b,5,2024-03-01\nc,d,5,2024-03-01', "stray quote"),
        ("Total,,1270.5,", "row of totals"),
        ("source,target,amount,paid_at", "header is repeated"),
        ("a,,5,2024-03-01", "column 'target' is empty"),
        ("1.23457E+15,b,5,2024-03-01", "spreadsheet has rounded"),
        ("a,b,about 5,2024-03-01", "'about 5' in column 'amount' is not a number"),
        ('a,b,"5,5",2024-03-01', "'5,5' in column 'amount' has another decimal mark"),
        ("a,b,5,2024-02-30", "'2024-02-30' in column 'paid_at' is not a date"),
    ],
)
def test_a_bad_line_is_named(saved, line, message):
    text = "Title\n" + CLEAN.replace("20,", "20.5,") + "\n,,,\n" + line + "\n"
    with pytest.raises(InputError, match=f"Line 7 of .*edges.csv: .*{message}"):
        Graph.from_files(saved(text), **OPTIONS)


def test_lines_are_counted_past_cells_of_several_lines(saved):
    with pytest.raises(InputError, match="Line 4 "):
        Graph.from_files(saved('source,target,note\na,b,"one\ntwo"\nc,,"three\nfour"\n'))


def test_a_ragged_line_far_down_is_found(saved):
    with pytest.raises(InputError, match="Line 50002 "):
        Graph.from_files(saved("source,target\n" + "1,2\n" * 50_000 + "1,2,3\n1,2\n"))


def test_a_company_called_total_is_data(saved):
    assert Graph.from_files(saved("source,target,n\na,b,1\nTotal,b,1\n")).node_count == 3


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("\n", "e.csv", "is empty"),
        ("source,target\n", "e.csv", "no nodes"),
        ("from,to\na,b\n", "e.csv", "No column 'source' .* from, to.* --source"),
        ("Source,SOURCE,target\na,b,c\n", "e.csv", "may mean 'Source' or 'SOURCE'"),
        ("source,source,target\na,b,c\n", "e.csv", "Did you mean source_"),
        (CLEAN.encode("cp1252"), "e.csv", "not text in UTF-8"),
        (CLEAN.encode("utf-16"), "e.csv", "not text in UTF-8"),
        (gzip.compress(CLEAN.encode())[:-20], "e.csv.gz", "Cannot read"),
        (CLEAN, "e.parquet", "Cannot read .* as Parquet"),
        (b"PK", "e.xlsx", "Save it as CSV"),
    ],
)
def test_an_unusable_file_is_named(saved, content, name, message):
    with pytest.raises(InputError, match=message):
        Graph.from_files(saved(content, name))


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,250.5", "3,000"], ",", [1250.5, 3000]),
        (["1,25,000.5", "1'000"], ",", [125000.5, 1000]),
        (["1.250,5", "3.000"], ";", [1250.5, 3000]),
        (["1\u00a0250,5 €", "0,125 €"], ";", [1250.5, 0.125]),
        (["1.125", "3"], ",", [1.125, 3]),
        (["1.125", "3"], "\t", [1.125, 3]),
        (["1.125", "0.125"], ";", [1.125, 0.125]),
        (["($5.50)", "$7-", "−$2", "$-3"], ",", [-5.5, -7, -2, -3]),
        (["1.25E+03", ".5", "+7", "007"], ",", [1250, 0.5, 7, 7]),
    ],
)
def test_numbers(column, cells, separator, expected):
    assert column(cells, separator, weight="x").tolist() == expected


@pytest.mark.parametrize(
    ("cell", "separator", "with_point", "with_comma"),
    [("1,250", ",", 1250, 1.25), ("1.250", ";", 1.25, 1250), ("1.250", "\t", 1.25, 1250)],
)
def test_a_doubtful_number_needs_the_option(column, cell, separator, with_point, with_comma):
    with pytest.raises(InputError, match=f"Line 3 .* '{cell}' .* 1.25 or 1250. Pass --decimal"):
        column(["7", cell], separator, weight="x")
    assert column(["7", cell], separator, weight="x", decimal=".")[1] == with_point
    assert column(["7", cell], separator, weight="x", decimal=",")[1] == with_comma
    assert column(["7", cell], separator).tolist() == ["7", cell]


def test_two_currencies_are_refused(column):
    with pytest.raises(InputError, match=r"Line 3 .* '€5' .* not in \$"):
        column(["$5", "€5"], weight="x")


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-15T14:05:00Z",
        "2024-03-15 15:05:00+01",
        "2024/03/15 14:05",
        "15/03/2024 14:05",
        "15.03.24 14:05:00",
        "3/15/24 2:05 PM",
        "15 Mar 2024 14:05:00.000",
        "15-MAR-2024 14:05",
        "March 15, 2024, 2:05:00 PM",
    ],
)
def test_dates(column, cell):
    assert column([cell, ""], time="x").tolist() == [datetime(2024, 3, 15, 14, 5), pd.NaT]


def test_one_date_settles_the_order_for_all(column):
    assert column(["01/02/2024", "13/02/2024"], time="x")[0] == datetime(2024, 2, 1)
    assert column(["01/02/2024", "02/13/2024"], time="x")[0] == datetime(2024, 1, 2)
    with pytest.raises(InputError, match=r"Line 3 .* not a date with the day first"):
        column(["13/02/2024", "02/13/2024"], time="x")


def test_a_doubtful_date_needs_the_option(column):
    with pytest.raises(InputError, match=r"Line 3 .* '01/02/2024' .* --date-order dmy"):
        column(["01/01/2024", "01/02/2024"], time="x")
    assert column(["01/02/2024"], time="x", date_order="mdy")[0] == datetime(2024, 1, 2)


def test_times_in_digits(column):
    assert column(["20240315"], time="x").tolist() == [datetime(2024, 3, 15)]
    assert column(["1710511500", "3.5"], time="x").tolist() == [1710511500, 3.5]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "", "n/a", "9007199254740993"], [1, pd.NA, pd.NA, 2**53 + 1]),
        (["TRUE", "false", ""], [True, False, pd.NA]),
        (["12%", "2.5 %"], [12, 2.5]),
        (["[1, 2.5]", "", "['a']"], [[1, 2.5], None, ["a"]]),
        (["2024-03-15"], [datetime(2024, 3, 15)]),
        (["NA", "DE", "None"], ["NA", "DE", "None"]),
        (["01067", "10115"], ["01067", "10115"]),
        ([str(2**63), "1"], [str(2**63), "1"]),
        (["18-25", "26-40"], ["18-25", "26-40"]),
        (["1.2.3", "10.0.0.1"], ["1.2.3", "10.0.0.1"]),
    ],
)
def test_features_get_their_type(column, cells, expected):
    assert column(cells, features="x").tolist() == expected


@pytest.mark.parametrize("cells", [["1", "2", "#DIV/0!"], ["[1]", "[2]", "[3"]])
def test_one_bad_cell_does_not_turn_a_feature_into_text(column, cells):
    with pytest.raises(InputError, match=r"Line 4 .* in column 'x' is not a"):
        column(cells, features="x")
