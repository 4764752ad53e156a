"""Writing a table as Parquet, CSV or TSV."""

from __future__ import annotations

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.csv_file import FORMULA_START

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def write_table(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write in the format that the path's ending names. A named index becomes the first column."""
    path = Path(path).expanduser()
    ending = path.suffix.lower()
    if ending != ".parquet" and ending not in _SEPARATORS:
        raise InputError(f"Cannot tell the format of {path}. End it in .parquet, .csv or .tsv.")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = pd.Series(frame.columns, dtype="str")
    try:
        if ending == ".parquet":
            columns = [_stored(column) for _, column in frame.items()]
            pyarrow.parquet.write_table(pa.table(columns, names=names.tolist()), path)
        else:
            columns = [_spelled(column) for _, column in frame.items()]
            table = pa.table(columns, names=_harmless(names).tolist())
            options = pyarrow.csv.WriteOptions(delimiter=_SEPARATORS[ending])
            pyarrow.csv.write_csv(table, path, options)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}") from None


def _stored(column: pd.Series[Any]) -> pa.Array:
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError):  # values of several types, such as ids 1 and "a"
        return pa.array(_text(column))


def _spelled(column: pd.Series[Any]) -> pa.Array:
    if column.dtype.kind in "biufM":
        return pa.array(column)
    stored = _stored(column.infer_objects())
    if pa.types.is_primitive(stored.type) or pa.types.is_decimal(stored.type):
        return stored
    return pa.array(_harmless(_text(column)))


def _text(column: pd.Series[Any]) -> pd.Series[str]:
    if isinstance(column.dtype, pd.StringDtype):
        return column
    return column.astype(object).map(_cell, na_action="ignore").astype("str")


def _cell(value: object) -> str:
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    return str(value)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _harmless(text: pd.Series[str]) -> pd.Series[str]:
    return text.str.replace(f"^({FORMULA_START})", r"'\1", regex=True)
