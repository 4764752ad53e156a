"""A Parquet file, or a folder of parts, as a table in which no integer has become a float."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.dataset

from graphad_neo4j.errors import InputError


def read_parquet(path: Path) -> pd.DataFrame:
    try:
        dataset = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
        parts = list(dataset.get_fragments())
        if not parts:
            raise InputError(f"The folder {path} holds no Parquet files.")
        for part in parts:
            if set(part.physical_schema.names) != set(parts[0].physical_schema.names):
                raise InputError(
                    f"{parts[0].path} and {part.path} have different columns, so they are not "
                    "parts of one table. Name the file instead of its folder."
                )
        table = dataset.to_table()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from None
    names = [name for name in table.column_names if not name.startswith("__index_level_")]
    return pd.DataFrame({name: _series(table[name]) for name in names})


def _series(column: pa.ChunkedArray) -> "pd.Series[Any]":
    if pa.types.is_decimal(column.type) and column.type.scale > 0:
        column = column.cast(pa.string()).cast(pa.float64())  # the direct cast can be a digit off
    elif pa.types.is_decimal(column.type):
        column = column.cast(pa.string())
        with suppress(pa.ArrowInvalid):  # beyond 64 bits
            column = column.cast(pa.int64())
    nullable = {
        pa.int64(): pd.Int64Dtype(),
        pa.int32(): pd.Int32Dtype(),
        pa.bool_(): pd.BooleanDtype(),
    }
    series: pd.Series[Any] = column.to_pandas(
        types_mapper=nullable.get if column.null_count else None, date_as_object=False
    )
    return series
