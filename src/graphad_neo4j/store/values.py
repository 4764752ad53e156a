"""Neo4j's property values as the plain Python and pandas values that a `Graph` holds."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time
from neo4j.vector import Vector

from graphad_neo4j.store.scan import Field, number_field, or_nan

_SECONDS_PER_DAY = 86_400
_SECONDS_PER_MONTH = 2_629_746
_PLAIN = ("floating", "integer", "mixed-integer-float", "boolean", "string", "empty")


def feature_field(expression: str) -> Field:
    return Field(or_nan(expression), _features)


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


def moment_of(value: str) -> str:
    """A date, local or zoned time, or ISO 8601 text as a zoned time; local ones count as UTC."""
    return (
        f"CASE WHEN {value} IS :: ZONED DATETIME THEN {value} "
        f"WHEN {value} IS :: LOCAL DATETIME THEN datetime({{datetime: {value}, timezone: 'Z'}}) "
        f"WHEN {value} IS :: DATE THEN datetime({{date: {value}, timezone: 'Z'}}) "
        f"WHEN toStringOrNull({value}) =~ '[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}.*' "
        f"THEN datetime(replace({value}, ' ', 'T')) END"
    )


def time_field(value: str, dated: bool) -> Field:
    """Dates travel as integers: the driver needs 100 times as long for a temporal value."""
    if not dated:
        return number_field(value)
    millis = f"({moment_of(value)}).epochMillis"
    return Field(or_nan(f"{millis}, toStringOrNull({value})"), _moments)


def _moments(values: list[Any]) -> pd.Series[Any]:
    column = number_field("").convert(values)
    if column.dtype == object:  # text that is no date: left for the graph's checks to name
        return column[column.map(type) == str].reindex(column.index)
    return pd.to_datetime(column, unit="ms").astype("datetime64[us]")
