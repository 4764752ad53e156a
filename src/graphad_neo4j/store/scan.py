"""Reading many nodes or relationships as columns, a batch of internal ids at a time.

The driver's cost is per record, so each batch is one record of lists. `collect()` drops nulls,
which would misalign the columns, so a missing value travels as NaN.
"""

from __future__ import annotations

import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Ints
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.connection import BatchTooLargeError, Connection

BATCH_ROWS = 50_000
_SPARSE = 8
"""Below one match in this many ids, listing the ids beats trying each."""
_VALUES_PER_PART = 4_000_000
_MOST_PARTS = 3
"""Each part is a run of the whole query, so with more of them single rows are quicker."""

Ids: TypeAlias = "range | Ints"
Columns: TypeAlias = "dict[str, pd.Series[Any]]"


@dataclass(frozen=True)
class Field:
    """One column: its Cypher expression, and how the list or array that arrives is converted."""

    expression: str
    convert: Callable[[Any], pd.Series[Any]]


def integer_field(expression: str) -> Field:
    return Field(expression, _integers)


def _integers(values: list[int] | range | Ints) -> pd.Series[Any]:
    if not isinstance(values, list):
        return pd.Series(values, copy=False)
    return pd.Series(np.fromiter(values, np.int64, len(values)), copy=False)


def number_field(expression: str) -> Field:
    """Floats if all are numbers. Anything else is kept as it is, for the error message."""
    return Field(or_nan(expression), numbers)


def value_field(expression: str) -> Field:
    return Field(or_nan(expression), lambda values: pd.Series(values, dtype=object))


def or_nan(expression: str) -> str:
    return f"coalesce({expression}, NaN)"


def numbers(values: list[Any] | Array) -> pd.Series[Any]:
    if isinstance(values, np.ndarray):
        return pd.Series(values.astype(np.float64, copy=False), copy=False)
    try:
        return pd.Series(np.asarray(array.array("d", values)), copy=False)
    except TypeError:
        return pd.Series(values, dtype=object)


def _collected(fields: Mapping[str, Field]) -> str:
    """Gathers all rows into one list per field, named c0, c1 and so on."""
    return ", ".join(
        f"collect({field.expression}) AS c{at}" for at, field in enumerate(fields.values())
    )


def _converted(fields: Mapping[str, Field], lists: Sequence[Any]) -> Columns:
    return {
        name: field.convert(values)
        for (name, field), values in zip(fields.items(), lists, strict=True)
    }


def _joined(fields: Mapping[str, Field], batches: list[Columns]) -> Columns:
    """Batches end to end. They are emptied on the way, to hold each column only once."""
    filled = [batch for batch in batches if len(next(iter(batch.values())))]
    filled = filled or [_converted(fields, [[] for _ in fields])]
    return {
        name: pd.concat([batch.pop(name) for batch in filled], ignore_index=True) for name in fields
    }


def ids_of(connection: Connection, pattern: str) -> Ids:
    """Internal ids that include every `it` of a pattern with labels or types alone."""
    # The count comes from statistics, and both ends from the lookup index's order.
    low, high = (
        f"COLLECT {{ MATCH {pattern} WITH it ORDER BY it {order} LIMIT 1 RETURN id(it) }}[0]"
        for order in ("ASC", "DESC")
    )
    [row] = connection.read(
        f"MATCH {pattern} WITH count(*) AS count RETURN count, {low} AS low, {high} AS high"
    )
    if row["low"] is None or row["high"] is None:
        return range(0)
    if row["high"] - row["low"] < max(BATCH_ROWS, _SPARSE * row["count"]):
        return range(row["low"], row["high"] + 1)
    return matching_ids(connection, f"MATCH {pattern}", row["count"])


def matching_ids(connection: Connection, match: str, count: int) -> Ints:
    """The sorted internal ids of every `it` in a match of at most about `count` rows."""
    found = scan_query(
        connection, "Listing ids", match, "id(it)", {"id": integer_field("id(it)")}, count
    )
    return np.sort(found["id"].unique())


def scan(
    connection: Connection,
    description: str,
    ids: Ids,
    match: Callable[[str], str],
    fields: Mapping[str, Field],
    *,
    rows_per_id: int = 1,
    parameters: Mapping[str, Any] | None = None,
    sought: str | None = None,
) -> Columns:
    """The fields of the rows of `match(list of ids)`, over all `ids`.

    `rows_per_id` makes batches smaller where an id gives many rows, or one that is as large.
    `sought` is the field with those ids. Where it only repeats a batch's range, it is not sent.
    """
    listed = "range($first, $last)" if isinstance(ids, range) else "$ids"
    implied = list(fields).index(sought) if sought and isinstance(ids, range) else None
    sent = ", ".join(
        f"CASE WHEN c{at} <> {listed} THEN c{at} END AS c{at}" if at == implied else f"c{at}"
        for at in range(len(fields))
    )
    statement = f"{match(listed)} WITH {_collected(fields)} RETURN {sent}"

    def read(batch: slice) -> Columns:
        part = ids[batch]
        chosen = (
            {"first": part[0], "last": part[-1]}
            if isinstance(part, range)
            else {"ids": part.tolist()}
        )
        columns = connection.read_columns(statement, {**(parameters or {}), **chosen})
        return _converted(fields, [part if each is None else each for each in columns])

    largest, threads = max(1, BATCH_ROWS // rows_per_id), connection.concurrency
    batches = in_batches(description, len(ids), read, largest=largest, threads=threads)
    return _joined(fields, batches)


def all_at_once(
    connection: Connection, match: str, fields: Mapping[str, Field], parameters: Mapping[str, Any]
) -> Columns | None:
    """The fields of all rows from one run of the query, unless they are too many for that."""
    most = _VALUES_PER_PART // len(fields)
    sent = ", ".join(f"CASE WHEN size(c0) <= {most} THEN c{at} END" for at in range(len(fields)))
    try:
        columns = connection.read_columns(
            f"{match} WITH * LIMIT {most + 1} WITH {_collected(fields)} RETURN {sent}", parameters
        )
    except BatchTooLargeError:
        return None
    return None if columns[0] is None else _converted(fields, columns)


def scan_query(
    connection: Connection,
    description: str,
    match: str,
    spread: str,
    fields: Mapping[str, Field],
    count: int,
    parameters: Mapping[str, Any] | None = None,
) -> Columns:
    """The fields of about `count` rows that cannot be sought by id.

    The server must hold a list in its heap, so the query runs once for each part of its rows,
    as told by the integer `spread`. If that takes too many runs, the rows are streamed.
    """
    parameters = dict(parameters or {})
    parts = 1 + count * len(fields) // _VALUES_PER_PART
    while parts <= _MOST_PARTS:
        statement = (
            f"{match} WITH * WHERE ({spread}) % {parts} = $graphad_part RETURN {_collected(fields)}"
        )
        batches = []
        try:
            with progress.step(description, parts) as advance:
                for part in range(parts):
                    columns = connection.read_columns(
                        statement, parameters | {"graphad_part": part}
                    )
                    batches.append(_converted(fields, columns))
                    advance(1)
            return _joined(fields, batches)
        except BatchTooLargeError:
            parts *= 3

    values = ", ".join(field.expression for field in fields.values())
    records = connection.stream(f"{match} RETURN [{values}] AS values", parameters)
    batches = []
    with progress.step(description, count) as advance:
        while rows := [record[0] for record in islice(records, BATCH_ROWS)]:
            batches.append(_converted(fields, [*map(list, zip(*rows, strict=True))]))
            advance(len(rows))
    return _joined(fields, batches)
