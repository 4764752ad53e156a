"""Weights, times and known labels: from whatever a source holds to checked arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Floats
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.selection import Selection
from graphad_neo4j.wording import counted

_TRUTH_WORDS = {"true": 1, "yes": 1, "1": 1, "1.0": 1, "false": 0, "no": 0, "0": 0, "0.0": 0}


def weights(
    values: pd.Series[Any],
    types: pd.Categorical,
    selection: Selection,
    name_row: Callable[[int], str],
) -> Floats:
    """Finite, non-negative weights. A type with no weights at all stays NaN: it is unweighted."""

    def refuse(bad: Bools, problem: str, remedy: str) -> None:
        if bad.any():
            first = int(bad.argmax())
            value = values.iloc[first : first + 1].tolist()[0]
            shown = "" if pd.isna([value]).all() else f" ({value!r})"
            raise InputError(
                f"Weight '{selection.weight or 'weight'}' is {problem} on "
                f"{counted(bad.sum(), 'relationship')}, such as {name_row(first)}{shown}. "
                f"{remedy}"
            )

    numbers = values
    if not pd.api.types.is_numeric_dtype(values):
        numbers = values.astype(object)
        if not selection.parse_weight:
            refuse(
                numbers.map(lambda value: isinstance(value, str)).to_numpy(bool),
                "text",
                "Pass --parse-weight (parse_weight=True) to read such text as numbers.",
            )
        numbers = pd.to_numeric(numbers.astype(str), errors="coerce")
    weight = numbers.to_numpy(np.float64, na_value=np.nan, copy=True)
    unusable = ~np.isfinite(weight)
    if selection.missing_weight is not None:
        weight[unusable] = selection.missing_weight
    elif unusable.any():
        remedy = "Pass --missing-weight 1 (missing_weight=1) to give them a weight."
        present = values.notna().to_numpy()
        refuse(unusable & present, "not a finite number", remedy)
        weighted_types = np.bincount(types.codes[present], minlength=len(types.categories)) > 0
        refuse(unusable & (weighted_types[types.codes] | ~present.any()), "missing", remedy)
    if not selection.absolute_weight:
        refuse(
            weight < 0,
            "negative",
            "Pass --absolute-weight (absolute_weight=True) to use their size.",
        )
    return np.abs(weight)


def times(values: pd.Series[Any], name: str) -> Array:
    """Plain numbers as floats; dates, and text in ISO 8601, as `datetime64[us]` in UTC."""
    values = values.infer_objects()
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(np.float64, na_value=np.nan)
    moments = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    unread = values[moments.isna() & values.notna()]
    if len(unread):
        raise InputError(
            f"Time '{name}' holds {unread.iloc[0]!r}, which is not a date in the form "
            "2024-03-31 or 2024-03-31T14:05:00."
        )
    return moments.dt.tz_localize(None).to_numpy("datetime64[us]")


def in_time_range(time: Array, selection: Selection) -> Bools:
    """Which times lie from `since` up to, but not including, `until`."""
    kept = np.ones(len(time), bool)
    for name, bound, compare in (
        ("since", selection.since, np.greater_equal),
        ("until", selection.until, np.less),
    ):
        if bound is None:
            continue
        if time.dtype.kind == "M":
            kept &= compare(time, times(pd.Series([str(bound).removesuffix(".0")]), name)[0])
        elif pd.isna(number := pd.to_numeric(bound, errors="coerce")):
            raise InputError(
                f"The times are plain numbers, such as {np.nanmax(time):.0f}, so '{name}' must "
                f"be a number too, not {bound!r}."
            )
        else:
            kept &= compare(time, number)
    return kept


def truths(values: pd.Series[Any], name: str) -> Floats:
    """1 for a known anomaly, 0 for known normal, NaN for unknown."""
    words = values.astype(str).str.strip().str.lower()
    truth = words.map(_TRUTH_WORDS)
    unread = values[truth.isna() & values.notna() & ~words.isin(["", "unknown"])]
    if len(unread):
        raise InputError(
            f"Truth '{name}' holds {unread.tolist()[0]!r}. It must be true or 1 for a known "
            "anomaly, false or 0 for known normal, and empty otherwise."
        )
    return np.asarray(truth, np.float64)
