"""Giving each column of a CSV file its type: number, boolean, date, list or text."""

from __future__ import annotations

import ast
import json
import unicodedata
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphad_neo4j.arrays import Floats
from graphad_neo4j.graph.csv_file import CsvFile
from graphad_neo4j.graph.dates import dates
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.graph.spelling import SpellingError, Text, is_number, numbers, without_blanks

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/. ]\w+[-/. ]\d{4}\b|[A-Z][a-z]+ \d\d?, \d{4}"
_COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
# Postcodes and phone numbers lose something as numbers.
_CODE = r"0\d+|\+\d{7,}"
_SAMPLE = 200


def typed(file: CsvFile, name: str, selection: TableSelection, *, is_edges: bool) -> pd.Series[Any]:
    """A column in the type that its role or its values call for. Ids are left as text."""
    text = file.cells[name]
    if name in ((selection.source, selection.target) if is_edges else (selection.id,)):
        return _ids(file, name)
    if name == (selection.type if is_edges else selection.label):
        return text.map({kind: _composed(kind) for kind in text.dropna().unique()}).astype("str")
    values = without_blanks(text)
    try:
        if is_edges and name == selection.weight:
            return _numbers(values, file, selection)
        if is_edges and name == selection.time:
            return _times(values, file, selection)
        inferred = _inferred(values, file, selection)
        return text if inferred is None else inferred
    except SpellingError as error:
        if name not in ((selection.weight, selection.time) if is_edges else selection.features):
            return text
        value = text.iloc[error.row][:80]
        raise file.refuse(error.row, f"{value!r} in column '{name}' {error}") from None


def _ids(file: CsvFile, name: str) -> Text:
    ids = file.cells[name]
    if (empty := ids.isna().to_numpy()).any():
        raise file.refuse(
            int(empty.argmax()), f"column '{name}' is empty. Fill in the id or delete the line."
        )
    if (rounded := ids.str.fullmatch(r"\d[.,]\d+E\+\d\d").to_numpy(bool)).any():
        raise file.refuse(
            int(rounded.argmax()),
            f"{ids[rounded].iloc[0]!r} in column '{name}' is an id that a spreadsheet has "
            "rounded. Export it again, with the column formatted as text.",
        )
    return ids


def _composed(kind: str) -> str:
    return unicodedata.normalize("NFC", kind)


def _times(values: Text, file: CsvFile, selection: TableSelection) -> pd.Series[Any]:
    present = values.dropna()
    if not present.str.fullmatch(_COMPACT_DATE).all() and _mostly_numbers(present):
        return _numbers(values, file, selection)
    return pd.Series(dates(values, selection.date_order))


def _inferred(values: Text, file: CsvFile, selection: TableSelection) -> pd.Series[Any] | None:
    present = values.dropna()
    if present.empty:
        return None
    if present.str.fullmatch("(?i)true|false").all():
        flags = values.str.lower() == "true"
        return flags.astype("boolean").mask(values.isna()) if values.hasnans else flags
    sample = _sample(present)
    if sample.str.match(r"\[").mean() > 0.5:
        return _lists(values)
    if sample.str.match(_DATE).mean() > 0.5:
        return pd.Series(dates(values, selection.date_order))
    if _mostly_numbers(present) and not present.str.fullmatch(_CODE).any():
        read = _numbers(values, file, selection)
        is_rounded = read.dtype.kind == "f" and present.str.fullmatch(r"-?\d+").all()
        return None if is_rounded else read
    return None


def _sample(present: Text) -> Text:
    return present.iloc[:: len(present) // _SAMPLE + 1]


def _mostly_numbers(present: Text) -> bool:
    return bool(is_number(_sample(present)).mean() > 0.5)


def _numbers(values: Text, file: CsvFile, selection: TableSelection) -> pd.Series[Any]:
    if (values.str.fullmatch(r"-?\d+") | values.isna()).all():
        with suppress(pa.ArrowInvalid):  # beyond 64 bits
            integers = pa.array(values).cast(pa.int64())
            whole: pd.Series[Any] = integers.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
            return whole if whole.hasnans else whole.astype(np.int64)
    # Semicolons go with decimal commas. Between tabs, only a thousands point gives 1.250.
    point_is_usual = file.separator == "," or (
        file.separator != ";" and not values.str.fullmatch(r"-?[1-9]\d*\.\d\d0").any()
    )
    read: Floats = numbers(values, selection.decimal, point_is_usual=point_is_usual)
    if (unread := np.isnan(read) & values.notna().to_numpy()).any():
        mark = f" with the decimal mark '{selection.decimal}'" if selection.decimal else ""
        raise SpellingError(unread, f"is not a number{mark}. Correct it, or leave the cell empty.")
    return pd.Series(read)


def _lists(values: Text) -> pd.Series[Any]:
    lists = values.astype(object).map(_list, na_action="ignore")
    if (unread := lists.isna() & values.notna()).any():
        raise SpellingError(unread, "is not a list. Write it as [1.5, 2, 3].")
    return lists.where(lists.notna(), None)


def _list(cell: str) -> list[Any] | None:
    """A list as JSON writes it, or as Python prints it."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return found if isinstance(found := parse(cell), list) else None
    return None
