import ast
import re
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from graphad_neo4j import Graph, InputError


def star(options, **columns):
    """A relationship from node 0 to a node of its own for each value."""
    edges = pd.DataFrame(columns)
    return Graph.from_pandas(edges.assign(source=0, target=edges.index + 1), **options)


def weighted(amounts, **options):
    return star({"weight": "amount", **options}, amount=amounts)


def timed(times, **options):
    return star({"time": "at", **options}, at=times)


def known(values):
    nodes = pd.DataFrame({"id": range(len(values)), "bad": values})
    return Graph.from_pandas(pd.DataFrame({"source": [0], "target": [1]}), nodes, truth="bad")


@pytest.mark.parametrize("dtype", ["float32", "Float64", "double[pyarrow]", "category", object])
def test_fractional_weights_are_not_truncated(dtype):
    assert weighted(pd.Series([0.5, 0, 2]).astype(dtype)).weight.tolist() == [0.5, 0, 2]


def test_decimals_are_numbers_whatever_the_decimal_mark():
    graph = weighted([Decimal("1.250"), "2,5", 0.1], parse_weight=True, decimal=",")
    assert graph.weight.tolist() == [1.25, 2.5, 0.1]


@pytest.mark.parametrize(
    ("amounts", "example", "mended"),
    [
        ([2, -3], "0 -> 2 (-3)", [2, 3]),
        ([2, None], "0 -> 2", [2, 1]),
        (pd.array([2, None], "Int64"), "0 -> 2", [2, 1]),
        ([2, np.inf], "0 -> 2 (inf)", [2, 1]),
        ([2, -np.inf], "0 -> 2 (-inf)", [2, 1]),
        ([2, "high"], "0 -> 2 ('high')", [2, 1]),
        ([2, [3]], "0 -> 2 ([3])", [2, 1]),
        ([2, ""], "0 -> 2 ('')", [2, 1]),
        ([2, "12.50"], "0 -> 2 ('12.50')", [2, 12.5]),
        (["€1,200.50", "€7"], "0 -> 1 ('€1,200.50')", [1200.5, 7]),
    ],
)
def test_a_bad_weight_is_named_with_an_option_that_mends_it(amounts, example, mended):
    with pytest.raises(
        InputError, match=f"Weight 'amount' .* such as {re.escape(example)}"
    ) as error:
        weighted(amounts)
    option, value = re.search(r"\((\w+)=(\w+)\)", str(error.value)).groups()
    assert f"--{option.replace('_', '-')}" in str(error.value)
    assert weighted(amounts, **{option: ast.literal_eval(value)}).weight.tolist() == mended


@pytest.mark.parametrize(
    "amounts", [["low", "high"], [None, None], pd.date_range("2024", periods=2)]
)
def test_a_property_without_any_number_is_no_weight(amounts):
    with pytest.raises(InputError, match="Choose another weight"):
        weighted(amounts, missing_weight=1, parse_weight=True)


def test_text_that_spells_a_number_never_counts_as_missing():
    with pytest.raises(InputError, match="parse_weight"):
        weighted([2, "12.50"], missing_weight=1)
    with pytest.raises(InputError, match=r"0 -> 2 \('1,250'\) may mean 1.25 or 1250"):
        weighted([2, "1,250"], missing_weight=1, parse_weight=True)


def test_filled_weights_are_reported():
    assert weighted([2, None], missing_weight=5).notes == (
        "Weight 'amount' is missing on 1 relationship, such as 0 -> 2. They weigh 5.",
    )


@pytest.mark.parametrize("unit", [1, 100])
def test_a_type_without_weights_counts_as_a_typical_amount_in_any_unit(unit):
    amounts = unit * np.array([2, 4, 9, np.nan])
    graph = star({"weight": "w", "type": "t"}, w=amounts, t=["PAID", "PAID", "PAID", "OWNS"])
    assert (graph.outgoing.weights / unit).tolist() == [2, 4, 9, 4]
    assert "OWNS" in graph.notes[0]


@pytest.mark.parametrize(
    "moment",
    [
        "2024-03-31",
        "2024-03-31T02:00:00+02:00",
        "2024-03-31T01:00+01:00[Europe/Berlin]",
        "31.03.2024",
        date(2024, 3, 31),
        datetime(2024, 3, 31),
        datetime(2024, 3, 31, 2, tzinfo=timezone(timedelta(hours=2))),
        np.datetime64("2024-03-31", "ns"),
    ],
)
def test_times_become_utc(moment):
    assert timed([moment, None]).time.tolist() == [datetime(2024, 3, 31), None]


def test_unix_times_as_text_are_dates_and_durations_are_seconds():
    for text in ("1700000000", "1700000000000"):
        time = star({"time": "at"}, at=[text, None]).time
        assert time.astype(str).tolist() == ["2023-11-14T22:13:20.000000", "NaT"]
    assert star({"time": "at"}, at=[timedelta(minutes=2)]).time.tolist() == [120]


def test_times_with_and_without_zones_mix():
    as_text = timed(["2024-03-31T02:00+02:00", "2024-03-31T00:00", "2024-03-31T00:00Z"])
    as_objects = timed(
        [datetime(2024, 3, 31, tzinfo=UTC), datetime(2024, 3, 31), date(2024, 3, 31)]
    )
    assert as_text.time.tolist() == as_objects.time.tolist() == [datetime(2024, 3, 31)] * 3


@pytest.mark.parametrize("dtype", ["float64", "Int64", "category", object])
def test_plain_numbers_stay_numbers(dtype):
    np.testing.assert_equal(timed(pd.Series([2024, None]).astype(dtype)).time, [2024, np.nan])


@pytest.mark.parametrize("since", ["2024-02-01", date(2024, 2, 1), np.datetime64("2024-02-01")])
def test_a_range_includes_its_start_but_not_its_end(since):
    graph = timed(["2024-01-31", "2024-02-01", "2024-12-31", "2025-01-01"], since=since, until=2025)
    assert graph.edge_ids.tolist() == [1, 2]
    assert graph.node_count == 5


def test_a_range_keeps_types_without_times_and_reports_other_gaps():
    options = {"time": "at", "type": "t", "weight": "w", "since": "2"}
    graph = star(options, at=[1, 2, None, None], t=["PAID"] * 3 + ["OWNS"], w=[-1, 5, 6, 7])
    assert graph.weight.tolist() == [5, 7]
    assert graph.notes == ("The time range leaves out 1 relationship with no time.",)


def test_a_range_that_holds_nothing_says_where_the_times_are():
    graph = timed(["2024-01-31", "2024-02-01"], until="2020-01-01")
    assert graph.relationship_count == 0
    assert "from 2024-01-31" in graph.notes[0]


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["2024-01-01", "soon"], {}, "Time 'at' holds 'soon', which is not a date"),
        (["now"], {}, "not a date"),
        (["epoch"], {}, "not a date"),
        ([True], {}, "not a date"),
        (["01/02/2024"], {}, "may mean 2024-02-01 or 2024-01-02"),
        ([None], {}, "No relationship has a value for time 'at'"),
        ([np.inf], {}, "infinite"),
        ([1], {"time": None, "since": 1}, "needs --time"),
        ([5], {"since": "2024-01-01"}, "plain numbers, such as 5"),
        ([5], {"since": 5, "until": 5}, "must be before 'until'"),
        (["2024-01-01"], {"since": "yesterday"}, "'since' holds 'yesterday'"),
        (["2024-01-01"], {"since": ""}, "'since' must be a date"),
    ],
)
def test_bad_times_are_named(times, options, message):
    with pytest.raises(InputError, match=message):
        timed(times, **options)


@pytest.mark.parametrize(
    "values",
    [
        [True, False, None],
        [1, 0, np.nan],
        pd.array([1, 0, None], "Int8"),
        pd.array([True, False, None], "boolean"),
        ["Yes", " FALSE", "unknown"],
        pd.Categorical(["1", "0", "n/a"]),
    ],
)
def test_truth_in_its_usual_forms(values):
    np.testing.assert_equal(known(values).truth, [1, 0, np.nan])


@pytest.mark.parametrize("value", [2, -1, 0.5, "fraud"])
def test_other_truth_is_refused(value):
    with pytest.raises(InputError, match=f"Truth 'bad' holds {value!r}"):
        known([1, value])
