"""Reading many nodes or relationships as columns, a batch of internal ids at a time.

The driver's cost is per record, so each batch is one record of lists. `collect()` drops nulls,
which would misalign the columns, so a missing value travels as NaN.
"""

from __future__ import annotations

import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.connection import Connection

BATCH_ROWS = 50_000
_SPARSE = 8
"""Below one match in this many ids, listing the ids beats trying each."""
_IDS_PER_LISTING = 1_000_000

Ids: TypeAlias = "range | Ints"
Columns: TypeAlias = "dict[str, pd.Series[Any]]"


@dataclass(frozen=True)
class Field:
    """One column: its Cypher expression, and how the list that arrives becomes an array."""

    expression: str
    convert: Callable[[list[Any]], pd.Series[Any]]


def integer_field(expression: str) -> Field:
    return Field(expression, lambda values: pd.Series(np.fromiter(values, np.int64, len(values))))


def number_field(expression: str) -> Field:
    """Floats if all are numbers. Anything else is kept as it is, for the error message."""
    return Field(or_nan(expression), _numbers)


def value_field(expression: str) -> Field:
    return Field(or_nan(expression), lambda values: pd.Series(values, dtype=object))


def or_nan(expression: str) -> str:
    return f"coalesce({expression}, NaN)"


def _numbers(values: list[Any]) -> pd.Series[Any]:
    try:
        return pd.Series(np.asarray(array.array("d", values)))
    except TypeError:
        return pd.Series(values, dtype=object)


def collected(fields: Mapping[str, Field]) -> str:
    """The expression that gathers all rows into one list per field."""
    return "[" + ", ".join(f"collect({field.expression})" for field in fields.values()) + "]"


def converted(fields: Mapping[str, Field], lists: Sequence[list[Any]]) -> Columns:
    return {
        name: field.convert(values)
        for (name, field), values in zip(fields.items(), lists, strict=True)
    }


def joined(fields: Mapping[str, Field], batches: list[Columns]) -> Columns:
    """Batches end to end. They are emptied on the way, to hold each column only once."""
    filled = [batch for batch in batches if len(next(iter(batch.values())))]
    filled = filled or [converted(fields, [[] for _ in fields])]
    return {
        name: pd.concat([batch.pop(name) for batch in filled], ignore_index=True) for name in fields
    }


def ids_of(connection: Connection, pattern: str) -> Ids:
    """Internal ids that include every `it` of a pattern with labels or types alone."""
    # The count comes from statistics, and both ends from the lookup index's order.
    edge = "COLLECT {{ MATCH {0} WITH it ORDER BY it {1} LIMIT 1 RETURN id(it) }}[0]"
    [row] = connection.read(
        f"MATCH {pattern} WITH count(*) AS count "
        f"RETURN count, {edge.format(pattern, 'ASC')} AS low, {edge.format(pattern, 'DESC')} AS high"
    )
    if row["low"] is None or row["high"] is None:
        return range(0)
    span = range(row["low"], row["high"] + 1)
    if len(span) <= max(BATCH_ROWS, _SPARSE * row["count"]):
        return span
    return matching_ids(connection, f"MATCH {pattern} WHERE true", span, row["count"])


def matching_ids(connection: Connection, match: str, span: range, count: int) -> Ints:
    def listing(batch: slice) -> Ints:
        [row] = connection.read(
            f"{match} AND $low <= id(it) < $high RETURN collect(id(it)) AS ids",
            {"low": span.start + batch.start, "high": span.start + batch.stop},
        )
        return np.array(row["ids"], np.int64)

    width = len(span) * _IDS_PER_LISTING // max(count, 1)
    return np.unique(np.concatenate(in_batches("Listing ids", len(span), listing, largest=width)))


def scan(
    connection: Connection,
    description: str,
    ids: Ids,
    match: Callable[[str], str],
    fields: Mapping[str, Field],
    *,
    batch_rows: int = BATCH_ROWS,
    parameters: Mapping[str, Any] | None = None,
) -> Columns:
    """The fields of the rows of `match(list of ids)`, over all `ids`."""
    listed = "range($first, $last)" if isinstance(ids, range) else "$ids"
    statement = f"{match(listed)} RETURN {collected(fields)} AS columns"

    def read(batch: slice) -> Columns:
        part = ids[batch]
        chosen = (
            {"first": part[0], "last": part[-1]}
            if isinstance(part, range)
            else {"ids": part.tolist()}
        )
        [row] = connection.read(statement, {**(parameters or {}), **chosen})
        return converted(fields, row["columns"])

    threads = connection.concurrency
    return joined(
        fields, in_batches(description, len(ids), read, largest=batch_rows, threads=threads)
    )
