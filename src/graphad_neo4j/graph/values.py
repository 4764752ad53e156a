"""Weights, times and known labels: from whatever a source holds to checked arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Floats
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.dates import dates
from graphad_neo4j.graph.selection import DateOrder, Selection
from graphad_neo4j.graph.spelling import SpellingError, numbers, without_blanks
from graphad_neo4j.wording import counted, listed

_UNIX_TIMES: dict[Literal["s", "ms"], str] = {"s": r"1[0-9]{9}", "ms": r"1[0-9]{12}"}
_TRUTH_WORDS = {"true": 1, "yes": 1, "1": 1, "1.0": 1, "false": 0, "no": 0, "0": 0, "0.0": 0}


def weights(
    values: pd.Series[Any],
    types: pd.Categorical,
    selection: Selection,
    name_row: Callable[[int], str],
    notes: list[str] | None = None,
) -> Floats:
    """Finite, non-negative weights. A type with no weights at all stays NaN: it is unweighted."""
    notes = [] if notes is None else notes
    subject = f"Weight '{selection.weight or 'weight'}'"

    def example(row: int) -> str:
        value = values.iloc[row : row + 1]
        return name_row(row) + ("" if value.hasnans else f" ({value.tolist()[0]!r})")

    def finding(rows: Bools, problem: str) -> str:
        count = counted(rows.sum(), "relationship")
        return f"{subject} is {problem} on {count}, such as {example(int(rows.argmax()))}."

    def refuse(rows: Bools, problem: str, remedy: str) -> None:
        if rows.any():
            raise InputError(f"{finding(rows, problem)} {remedy}")

    try:
        weight, present, spelled = _weight_numbers(values.infer_objects(), selection)
    except SpellingError as error:
        raise InputError(f"{subject} of {example(error.row)} {error}") from None
    usable = np.isfinite(weight)
    if len(weight) and not usable.any():
        refuse(~usable, "not a number" if present.any() else "missing", "Choose another weight.")
    if not selection.parse_weight:
        remedy = "Pass --parse-weight (parse_weight=True) to read such text as numbers."
        refuse(spelled & usable, "text", remedy)
    if not selection.absolute_weight:
        remedy = "Pass --absolute-weight (absolute_weight=True) to use their size."
        refuse(usable & (weight < 0), "negative", remedy)
    if usable.all():
        return np.abs(weight)
    if selection.missing_weight is not None:
        weight[~usable] = selection.missing_weight
        problem = "missing or not a number" if (present & ~usable).any() else "missing"
        notes.append(f"{finding(~usable, problem)} They weigh {selection.missing_weight:g}.")
        return np.abs(weight)
    remedy = "Pass --missing-weight 1 (missing_weight=1) to give them that weight, or another."
    refuse(present & ~usable, "not a finite number", remedy)
    weighted_types = np.bincount(types.codes[present], minlength=len(types.categories)) > 0
    refuse(~usable & weighted_types[types.codes], "missing", remedy)
    unweighted = listed([name or "''" for name in types.categories[~weighted_types]])
    notes.append(f"{subject} is not on {unweighted}, which count as a typical amount.")
    return np.abs(weight)


def _weight_numbers(values: pd.Series[Any], selection: Selection) -> tuple[Floats, Bools, Bools]:
    """The values as numbers; which of them are there; and which were text."""
    if values.dtype.kind in "biuf":
        weight = values.to_numpy(np.float64, na_value=np.nan, copy=True)
        return weight, ~np.isnan(weight), np.zeros(len(weight), bool)
    text = without_blanks(values.astype(str))
    spelled = np.array([isinstance(value, str) for value in values.tolist()], bool)
    weight = np.empty(len(values))
    # The user's decimal mark holds for their text, not for numbers that were turned into text here.
    weight[~spelled] = numbers(text[~spelled], ".")
    try:
        weight[spelled] = numbers(text[spelled], selection.decimal)
    except SpellingError as error:
        error.row = int(np.flatnonzero(spelled)[error.row])
        raise
    return weight, text.notna().to_numpy(), spelled


def times(values: pd.Series[Any], name: str, order: DateOrder | None = None) -> Array:
    """Plain numbers as floats; dates, and text that spells them, as `datetime64[us]` in UTC."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    values = values.infer_objects()
    if values.dtype.kind == "m":
        values = values.dt.total_seconds()
    if values.dtype.kind == "M":
        return pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    if pd.api.types.infer_dtype(values) in (
        "integer",
        "floating",
        "mixed-integer-float",
        "decimal",
    ):
        time = values.to_numpy(np.float64, na_value=np.nan)
        if np.isinf(time).any():
            raise InputError(f"Time '{name}' is infinite in places. Leave unknown times empty.")
        return time
    text = without_blanks(values.astype(str))
    present = text.dropna()
    for unit, spelling in _UNIX_TIMES.items():
        # Trying the first value alone spares most columns a pass.
        if all(part.str.fullmatch(spelling).all() for part in (present.head(1), present)):
            moments = pd.to_datetime(pd.to_numeric(text), unit=unit)
            return np.asarray(moments.to_numpy("datetime64[us]"))
    try:
        return dates(text, order)
    except SpellingError as error:
        raise InputError(f"Time '{name}' holds {text.iloc[error.row]!r}, which {error}") from None


def in_time_range(time: Array, selection: Selection) -> Bools:
    """Which times lie from `since` up to, but not including, `until`."""
    since, until = (_bound(time, name, selection) for name in ("since", "until"))
    if since is None:
        return np.asarray(time < until)
    if until is None:
        return np.asarray(time >= since)
    if since >= until:
        raise InputError(
            f"The time range is empty: 'since' ({selection.since}) must be before 'until' "
            f"({selection.until}), which is not included."
        )
    return np.asarray((time >= since) & (time < until))


def _bound(time: Array, name: str, selection: Selection) -> Any:
    bound = getattr(selection, name)
    if bound is None:
        return None
    if time.dtype.kind == "M":
        spelled = pd.Series([str(bound).removesuffix(".0")])
        if np.isnat(moment := times(spelled, name, selection.date_order)[0]):
            raise InputError(f"'{name}' must be a date such as 2024-03-31, not {bound!r}.")
        return moment
    if pd.isna(number := pd.to_numeric(bound, errors="coerce")):
        raise InputError(
            f"The times are plain numbers, such as {np.nanmax(time):.0f}, so '{name}' must "
            f"be a number too, not {bound!r}."
        )
    return number


def truths(values: pd.Series[Any], name: str) -> Floats:
    """1 for a known anomaly, 0 for known normal, NaN for unknown."""
    words = without_blanks(values.astype(str)).str.lower()
    truth = words.map(_TRUTH_WORDS)
    unread = values[truth.isna() & words.notna() & (words != "unknown")]
    if len(unread):
        raise InputError(
            f"Truth '{name}' holds {unread.tolist()[0]!r}. It must be true or 1 for a known "
            "anomaly, false or 0 for known normal, and empty otherwise."
        )
    return np.asarray(truth, np.float64)
