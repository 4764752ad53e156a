"""The Elliptic Bitcoin data set, in the three CSV files in which it is published."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from graphad_neo4j import progress
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.column_names import real_name
from graphad_neo4j.graph.csv_file import read_csv
from graphad_neo4j.graph.selection import TableSelection

_FEATURES, _CLASSES, _EDGES = (f"elliptic_txs_{x}.csv" for x in ("features", "classes", "edgelist"))
_FEATURE_COUNT = 165
_ILLICIT = {"1": True, "2": False, "unknown": None}


def is_elliptic(path: str | PathLike[str]) -> bool:
    """Whether this is a folder with any of the data set's files."""
    return any(Path(path, name).expanduser().is_file() for name in (_FEATURES, _CLASSES, _EDGES))


def read_elliptic(folder: str | PathLike[str]) -> tuple[pd.DataFrame, pd.DataFrame, TableSelection]:
    """The edge table, the node table, and the selection that uses all of their columns."""
    folder = Path(folder).expanduser()
    for path in (folder / name for name in (_FEATURES, _CLASSES, _EDGES)):
        if not path.is_file():
            raise InputError(f"The Elliptic data set has three files, but {path} is missing.")
    with progress.step("Reading the Elliptic data set"):
        nodes = _transactions(folder / _FEATURES)
        illicit = _illicit(folder / _CLASSES)
        edges = _read(folder / _EDGES, "txId1", "txId2")
    for name, ids in ((_CLASSES, illicit.index), (_EDGES, pd.Index(edges.to_numpy().ravel()))):
        if len(unknown := ids[~ids.isin(nodes["txId"])]):
            raise InputError(
                f"Transaction {unknown[0]} is in {name} but not in {folder / _FEATURES}. "
                "Is that file complete?"
            )
    nodes["illicit"] = nodes["txId"].map(illicit)
    # Bitcoins flow only within a time step, so either end gives a flow's time.
    edges["time_step"] = edges["txId1"].map(nodes.set_index("txId")["time_step"])
    edges["type"] = "FLOWS_TO"
    selection = TableSelection(
        source="txId1",
        target="txId2",
        type="type",
        time="time_step",
        id="txId",
        label="label",
        features=["features"],
        truth="illicit",
    )
    return edges, nodes, selection


def _transactions(path: Path) -> pd.DataFrame:
    features = [f"feature {number}" for number in range(1, _FEATURE_COUNT + 1)]
    types = {"txId": pa.int64(), "time_step": pa.int64()} | dict.fromkeys(features, pa.float64())
    try:
        table: pd.DataFrame = pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(column_names=list(types)),
            convert_options=pyarrow.csv.ConvertOptions(column_types=types, null_values=[]),
        ).to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is not laid out as published: {str(error)[:200]}") from None
    _refuse_repeats(table, path)
    vectors = list(np.ascontiguousarray(table[features]))
    return table[["txId", "time_step"]].assign(label="Transaction", features=pd.Series(vectors))


def _illicit(path: Path) -> "pd.Series[bool]":
    table = _read(path, "txId", "class")
    _refuse_repeats(table, path)
    classes = table.set_index("txId")["class"]
    if len(odd := classes[~classes.isin(list(_ILLICIT))]):
        raise InputError(
            f"Transaction {odd.index[0]} has class {odd.iloc[0]!r} in {path}. The classes are "
            "1 (illicit), 2 (licit) and unknown."
        )
    return classes.map(_ILLICIT).astype("boolean")


def _refuse_repeats(table: pd.DataFrame, path: Path) -> None:
    if len(repeated := table["txId"][table["txId"].duplicated()]):
        raise InputError(f"Transaction {repeated.iloc[0]} is in {path} more than once.")


def _read(path: Path, *names: str) -> pd.DataFrame:
    """Columns of a file with a header: ids as integers, and others as text."""
    file = read_csv(path, names)
    if file.cells.empty:
        raise InputError(f"{path} has no rows under its header. Is that file complete?")
    real = [real_name(name, file.cells.columns, path) for name in names]
    table = file.cells[real].set_axis(list(names), axis="columns")
    ids = [name for name in names if name.startswith("txId")]
    for name in ids:
        if (odd := ~table[name].str.fullmatch(r"\d{1,18}").to_numpy(bool)).any():
            raise file.refuse(int(odd.argmax()), f"column '{name}' should hold a whole number.")
    return table.astype(dict.fromkeys(ids, np.int64))
