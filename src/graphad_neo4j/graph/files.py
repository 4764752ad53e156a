"""Edge and node tables from files, and tables to files."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from graphad_neo4j import progress
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.column_names import edge_columns, node_columns, real_name, renamed
from graphad_neo4j.graph.csv_columns import typed
from graphad_neo4j.graph.csv_file import CsvFile, read_csv
from graphad_neo4j.graph.elliptic import is_elliptic, read_elliptic
from graphad_neo4j.graph.model import Graph
from graphad_neo4j.graph.parquet_file import read_parquet
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.graph.table_output import write_table
from graphad_neo4j.graph.tables import Tables, from_tables, id_column

__all__ = ["from_files", "read_tables", "write_table"]

FilePath: TypeAlias = "str | PathLike[str]"

_NOT_TEXT = (".xlsx", ".xls", ".ods", ".json", ".jsonl", ".zip")


def from_files(edges: FilePath, nodes: FilePath | None, selection: TableSelection) -> Graph:
    edge_table, node_table, real = read_tables(edges, nodes, selection)
    if is_elliptic(edges):
        return from_tables(edge_table, node_table, _overruled(real, selection, "exclude_unset"))
    # The graph keeps the names as they were asked for, so that a model fitted on this month's
    # file applies to next month's, whatever has become of the header's letter case.
    edge_table = _as_asked(edge_table, edge_columns(real), edge_columns(selection))
    if node_table is not None:
        node_table = _as_asked(node_table, node_columns(real), node_columns(selection))
    return from_tables(edge_table, node_table, selection)


def read_tables(edges: FilePath, nodes: FilePath | None, selection: TableSelection) -> Tables:
    """Every column of both files, and the selection with its names as the headers spell them."""
    if isinstance(edges, pd.DataFrame) or isinstance(nodes, pd.DataFrame):
        raise InputError("Expected the name of a file. Graph.from_pandas takes DataFrames.")
    if is_elliptic(edges):
        if nodes is not None:
            raise InputError(f"{edges} holds the Elliptic data set, with its own node files.")
        flows, transactions, usual = read_elliptic(edges)
        return flows, transactions, _overruled(usual, selection, "exclude_defaults")
    edge_table, selection = _read(_existing(edges), selection, is_edges=True)
    id_columns = [(edge_table, selection.source, "edge"), (edge_table, selection.target, "edge")]
    node_table = None
    if nodes is not None:
        node_table, selection = _read(_existing(nodes), selection, is_edges=False)
        id_columns.append((node_table, selection.id, "node"))
    from_text = [not _is_parquet(Path(path)) for path in (edges, edges, nodes) if path is not None]
    ids = _of_one_type([id_column(*place) for place in id_columns], from_text)
    for (table, name, _), column in zip(id_columns, ids, strict=True):
        table[name] = column
    return edge_table, node_table, selection


def _overruled(usual: TableSelection, chosen: TableSelection, which: str) -> TableSelection:
    options: dict[str, Any] = {which: True}
    return TableSelection(**(usual.model_dump() | chosen.model_dump(**options)))


def _as_asked(table: pd.DataFrame, real: list[str], asked: list[str]) -> pd.DataFrame:
    return pd.DataFrame({new: table[old] for old, new in zip(real, asked, strict=True)})


def _existing(name: FilePath) -> Path:
    path = Path(name).expanduser()
    if not path.exists():
        raise InputError(f"No file {path}.")
    if path.suffix.lower() in _NOT_TEXT:
        raise InputError(f"Cannot read {path}. Save it as CSV, TSV or Parquet.")
    return path


def _is_parquet(path: Path) -> bool:
    return path.expanduser().is_dir() or path.suffix.lower() in (".parquet", ".pq")


def _read(
    path: Path, selection: TableSelection, *, is_edges: bool
) -> tuple[pd.DataFrame, TableSelection]:
    wanted = edge_columns(selection) if is_edges else node_columns(selection)
    with progress.step(f"Reading {path.name}"):
        file = read_parquet(path) if _is_parquet(path) else read_csv(path, wanted)
        columns = (file.cells if isinstance(file, CsvFile) else file).columns
        real = {name: real_name(name, columns, path) for name in wanted}
        selection = renamed(selection, real, {}) if is_edges else renamed(selection, {}, real)
        if isinstance(file, CsvFile):
            file = pd.DataFrame(
                {name: typed(file, name, selection, is_edges=is_edges) for name in columns}
            )
    return file, selection


def _of_one_type(ids: list[pd.Series[Any]], from_text: Sequence[bool]) -> list[pd.Series[Any]]:
    """Integers if that changes no id's spelling, and text if the files would disagree."""
    converted = [
        _integers(column) if is_text else column
        for column, is_text in zip(ids, from_text, strict=True)
    ]
    if len({column.dtype for column in converted if len(column)}) <= 1:
        return converted
    return [column.astype("str") for column in ids]


def _integers(text: pd.Series[str]) -> pd.Series[Any]:
    if not text.str.fullmatch(r"0|-?[1-9]\d*").all():
        return text
    try:
        return pd.Series(pa.array(text).cast(pa.int64()).to_numpy())
    except pa.ArrowInvalid:  # beyond 64 bits
        return text
