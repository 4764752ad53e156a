from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from tests.snapshots.graphs import graph_of

DATES = pd.to_datetime(
    ["2025-01-08 15:00", "2025-01-14 23:59", "2025-01-15 00:00", "2025-02-01 00:00"]
)
FROM_FIRST_DAY = ["2025-01-08", "2025-01-15", "2025-01-29"]
MONDAYS = ["2025-01-06", "2025-01-13", "2025-01-27"]


def starts(time, window):
    graph = graph_of(pd.DataFrame({"source": "a", "target": "b", "time": time}))
    return sorted(ga.Snapshots(window=window).fit(graph).result_.snapshots["start"])


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        *((each, FROM_FIRST_DAY) for each in ("7d", "7D", "7 days", "168h", timedelta(7))),
        *((each, FROM_FIRST_DAY) for each in (pd.Timedelta("7D"), np.timedelta64(7, "D"))),
        *((each, MONDAYS) for each in (None, "1W", "W", "week", "Weekly", "W-MON")),
        *((each, ["2025-01-01", "2025-02-01"]) for each in ("month", "1M", "MS", "monthly")),
        ("daily", ["2025-01-08", "2025-01-14", "2025-01-15", "2025-02-01"]),
        ("quarter", ["2025-01-01"]),
    ],
)
def test_windows_as_people_type_them(window, expected):
    assert starts(DATES, window) == list(pd.to_datetime(expected))


@pytest.mark.parametrize("window", [7, 7.0, "7", np.int64(7)])
def test_plain_numbers(window):
    assert starts([-1, 0, 6.9, 7, 22], window) == [-7, 0, 7, 21]


def test_fractions_fall_where_they_are_written():
    assert starts([0.1, 0.3], 0.1) == pytest.approx([0.1, 0.3])


@pytest.mark.parametrize("unit", ["s", "ms"])
def test_unix_times_have_a_calendar(unit):
    found = starts(DATES.as_unit(unit).astype("int64"), "week")
    assert list(pd.to_datetime(found, unit=unit)) == list(pd.to_datetime(MONDAYS))


@pytest.mark.parametrize(
    "window", ["soon", 0, -7, "0d", "1.5 months", "", "5m", True, float("nan")]
)
def test_bad_windows_are_named(window):
    with pytest.raises(ga.InputError, match="'window' should be a length of time"):
        ga.Snapshots(window=window)


def test_window_and_times_must_be_of_a_kind():
    with pytest.raises(ga.InputError, match="needs a unit, as in '7D'"):
        starts(DATES, 7)
    with pytest.raises(ga.InputError, match="must be a number too"):
        starts([1, 2], "week")
