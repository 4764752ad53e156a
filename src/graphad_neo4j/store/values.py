"""Neo4j's property values as the plain Python and pandas values that a `Graph` holds."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time
from neo4j.vector import Vector

from graphad_neo4j.store.scan import Field, number_field, numbers, or_nan

_SECONDS_PER_DAY = 86_400
_SECONDS_PER_MONTH = 2_629_746
_PLAIN = ("floating", "integer", "mixed-integer-float", "boolean", "string", "empty")
# Text that Cypher's datetime() reads just as the graph's own date parser does.
_ISO_MOMENT = (
    "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
    "([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?"
    "(Z|[+-][0-9]{2}(:?[0-9]{2})?)?)?"
)


def feature_field(value: str, example: Any) -> Field:
    if isinstance(example, Date | DateTime):
        # No property is a map, so one marks a date among values of other kinds.
        marked = f"{{millis: {_millis_of(value)}}}"
        value = f"CASE WHEN {_millis_of(value)} IS NULL THEN {value} ELSE {marked} END"
    return Field(or_nan(value), _features)


def _features(values: list[Any]) -> pd.Series[Any]:
    column = pd.Series(values, dtype=object)
    if pd.api.types.infer_dtype(column, skipna=True) in _PLAIN:
        return column
    return pd.Series([plain(value) for value in values], dtype=object)


def plain(value: Any) -> Any:
    match value:
        case list() if value and isinstance(value[0], float):
            return np.array(value)  # a quarter of the list's size
        case list() if value and not isinstance(value[0], int | str):
            return [plain(each) for each in value]
        case dict():
            return pd.Timestamp(value["millis"], unit="ms")
        case Point():
            return np.array(value, np.float64)
        case Vector():
            return value.to_numpy().astype(np.float64)
        case DateTime():
            return pd.to_datetime(value.to_native(), utc=True).tz_localize(None)
        case Date():
            return pd.Timestamp(value.to_native())
        case Time():
            return 3600 * value.hour + 60 * value.minute + value.second
        case Duration():
            days = _SECONDS_PER_MONTH * value.months + _SECONDS_PER_DAY * value.days
            return days + value.seconds + value.nanoseconds / 1e9
        case list() | str() | int() | float():
            return value
    return str(value)


def width(example: Any) -> int:
    """How many numbers a value like this one holds."""
    value = plain(example)
    return max(1, len(value)) if isinstance(value, list | np.ndarray) else 1


def is_dated(example: Any) -> bool:
    return example is not None and not isinstance(example, int | float)


def moment_of(value: str) -> str:
    """A date, local or zoned time, or ISO 8601 text as a zoned time, and anything else as null."""
    return (
        f"CASE WHEN {value} IS :: STRING AND {value} =~ '{_ISO_MOMENT}' "
        f"THEN datetime(replace({value}, ' ', 'T')) ELSE {_zoned(value)} END"
    )


def _zoned(value: str) -> str:
    """Local times count as UTC."""
    return (
        f"CASE WHEN {value} IS :: ZONED DATETIME THEN {value} "
        f"WHEN {value} IS :: LOCAL DATETIME THEN datetime({{datetime: {value}, timezone: 'Z'}}) "
        f"WHEN {value} IS :: DATE THEN datetime({{date: {value}, timezone: 'Z'}}) END"
    )


def _millis_of(value: str) -> str:
    """Dates travel as integers: the driver needs 100 times as long for a temporal value."""
    return f"({_zoned(value)}).epochMillis"


def time_field(value: str, dated: bool) -> Field:
    """Text stays text, for the graph's own parser, which knows more spellings than Cypher."""
    if not dated:
        return number_field(value)
    return Field(or_nan(f"{_millis_of(value)}, toStringOrNull({value})"), _moments)


def _moments(values: list[Any]) -> pd.Series[Any]:
    column = numbers(values)
    if column.dtype != object:
        return pd.to_datetime(column, unit="ms").astype("datetime64[us]")
    millis = column[column.map(type).isin([int])].astype(np.int64)
    column[millis.index] = np.datetime_as_string(millis.to_numpy().view("datetime64[ms]"))
    return column
