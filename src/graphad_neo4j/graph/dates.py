"""Dates as people write them. The values decide the order of day and month, or else the user."""

from __future__ import annotations

from itertools import product

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array
from graphad_neo4j.graph.selection import DateOrder
from graphad_neo4j.graph.spelling import SpellingError, Text

_NUMERIC = {
    "dmy": ["%d/%m/{year}", "%d.%m.{year}", "%d-%m-{year}"],
    "mdy": ["%m/%d/{year}", "%m-%d-{year}"],
    "ymd": ["%y/%m/%d", "%y-%m-%d"],
}
_NAMED = ["%d %b {year}", "%d-%b-{year}", "%d %B {year}", "%b %d {year}", "%B %d {year}"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M:%S%z", " %I:%M %p", " %I:%M:%S %p"]
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def dates(text: Text, order: DateOrder | None) -> Array:
    """`datetime64[us]` in UTC. A time without a zone is taken to be in UTC."""
    present = text.notna().to_numpy()
    moments = _iso(text)
    rest = present & np.isnat(moments)
    if not rest.any():
        return moments
    readings = {name: moments.copy() for name in ([order] if order else _NUMERIC)}
    for name, reading in readings.items():
        reading[rest] = _spelled(text[rest], _NUMERIC[name] + _NAMED)
    unread = {name: present & np.isnat(reading) for name, reading in readings.items()}
    best, *others = sorted(readings, key=lambda name: unread[name].sum())
    if unread[best].any():
        like_the_rest = f" with the {_ORDER_WORDS[best]}" if (rest & ~unread[best]).any() else ""
        raise SpellingError(
            unread[best],
            f"is not a date{like_the_rest}. Write it as 2024-03-31 or 2024-03-31 14:05:00.",
        )
    for other in others:
        doubtful = present & (readings[other] != readings[best])
        if doubtful.any() and not unread[other].any():
            one, another = (readings[name][doubtful][0].astype("M8[D]") for name in (best, other))
            raise SpellingError(
                doubtful,
                f"may mean {one} or {another}. Pass --date-order {best} or --date-order {other} "
                "(date_order=) to say which.",
            )
    return readings[best]


def _iso(text: Text) -> Array:
    # Neo4j writes a zone's name in brackets after its offset.
    text = text.where(text.str.match(r"\d{4}")).str.replace(r" UTC$|\[.+\]$", "", regex=True)
    moments = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    return moments.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)


def _spelled(text: Text, days: list[str]) -> Array:
    import duckdb

    # Two-digit years come first, as %Y would read 24 as a year of antiquity.
    formats = [
        day.format(year=year) + clock for day, year, clock in product(days, ("%y", "%Y"), _CLOCKS)
    ]
    cells = text.str.normalize("NFKC").str.replace(", ", " ").to_frame("cell")
    with duckdb.connect() as connection:
        query = "SELECT epoch_us(try_strptime(cell, $formats)) AS moment FROM cells"
        connection.register("cells", cells)
        found = connection.execute(query, {"formats": formats}).fetchnumpy()["moment"]
    moments = np.ma.filled(found, np.iinfo(np.int64).min).view("datetime64[us]")
    # The parser also takes words such as "epoch" and "infinity", and years of three digits.
    plausible = text.str.contains(r"\d").to_numpy(bool) & (moments >= np.datetime64("1000"))
    return np.where(plausible, moments, np.datetime64("NaT", "us"))
