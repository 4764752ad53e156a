"""Sorting a feature's values by what they are: numbers, dates, vectors, categories or tags."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.graph.model import Feature

Matrix: TypeAlias = "Floats | csr_array"
Kind: TypeAlias = Literal[
    "number", "share", "flag", "date", "duration", "vector", "list", "text", "tags"
]

_KINDS_OF_TYPES: tuple[tuple[Any, Kind], ...] = (
    (bool | np.bool_, "flag"),
    (timedelta | np.timedelta64, "duration"),
    (Real | Decimal, "number"),
    (date | np.datetime64, "date"),
    (list | tuple | set | frozenset | np.ndarray, "list"),
)
_KINDS_OF_DTYPES: dict[str, Kind] = {
    "b": "flag",
    "i": "number",
    "u": "number",
    "f": "number",
    "M": "date",
    "m": "duration",
}
_LIST_SUMMARY = ("length", "mean", "smallest", "largest")
# Lists are vectors when this share of them has one length.
_SHARE_OF_ONE_LENGTH = 0.9


@dataclass(frozen=True)
class Part:
    """The values of one kind in a feature, as numbers in the user's units (times in seconds)."""

    feature: str
    kind: Kind
    nodes: Ints
    """The nodes that have such a value, ascending."""
    values: Matrix
    """A row for each of `nodes`. Dense rows may hold NaN; categories and tags are marked by 1."""
    levels: pd.Index[Any] | None = None
    """The category or tag that each column stands for."""

    @property
    def names(self) -> list[str]:
        if self.levels is not None:
            return [f"{self.feature}={level}" for level in self.levels]
        if self.kind == "vector":
            return [f"{self.feature}[{column}]" for column in range(self.values.shape[1])]
        if self.kind == "list":
            return [f"{self.feature} ({summary})" for summary in _LIST_SUMMARY]
        return [self.feature]


def parts_of(name: str, feature: Feature, ragged: bool | None = None) -> list[Part]:
    """One part per kind of value. `ragged` says whether lists are summarised, if that is known."""
    if not isinstance(feature, pd.Series):
        parts = [_matrix(name, feature)]
    else:
        parts = []
        for kind, values in _by_kind(feature.reset_index(drop=True).dropna()):
            nodes = values.index.to_numpy()
            if kind == "list":
                parts.append(_lists(name, nodes, values.tolist(), ragged))
            elif kind == "text":
                parts.append(_marks(name, kind, nodes, values, np.ones(len(nodes), np.int64)))
            else:
                parts.append(_numbers(name, kind, nodes, _as_numbers(kind, values)[:, None]))
    return [part for part in parts if len(part.nodes)]


def _by_kind(values: pd.Series[Any]) -> Iterator[tuple[Kind, pd.Series[Any]]]:
    if isinstance(values.dtype, pd.StringDtype | pd.CategoricalDtype):
        yield "text", values
    elif values.dtype.kind in _KINDS_OF_DTYPES:
        yield _KINDS_OF_DTYPES[values.dtype.kind], values
    else:
        values = values.astype(object)
        codes, types = pd.factorize(values.map(type))
        kinds = [_kind_of(held) for held in types]
        for kind in sorted(set(kinds)):
            yield kind, values[np.array(kinds)[codes] == kind]


def _kind_of(held: type) -> Kind:
    if held is time:
        return "duration"
    return next((kind for types, kind in _KINDS_OF_TYPES if issubclass(held, types)), "text")


def _as_numbers(kind: Kind, values: pd.Series[Any]) -> Floats:
    if kind == "date":
        moments = pd.to_datetime(values, utc=True, errors="coerce").dt.tz_localize(None)
        return np.asarray((moments.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    if kind == "duration":
        if values.dtype == object:
            values = values.map(_since_midnight)
        return pd.to_timedelta(values).dt.total_seconds().to_numpy(np.float64)
    return values.to_numpy(np.float64)


def _since_midnight(value: Any) -> Any:
    if isinstance(value, time):
        return timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    return value


def _matrix(name: str, matrix: Matrix) -> Part:
    nodes = np.arange(matrix.shape[0])
    if isinstance(matrix, np.ndarray):
        return _numbers(name, "vector", nodes, matrix.reshape(len(nodes), -1))
    values = matrix.astype(np.float64)
    values.sum_duplicates()
    values.data[~np.isfinite(values.data)] = 0
    values.eliminate_zeros()
    return Part(name, "vector", nodes, values)


def _numbers(name: str, kind: Kind, nodes: Ints, values: Array) -> Part:
    finite: Bools = np.isfinite(values)
    if finite.all() and values.dtype.kind == "f":
        return Part(name, kind, nodes, values)
    present = finite.any(axis=1)
    return Part(name, kind, nodes[present], np.where(finite, values, np.nan)[present])


def _marks(name: str, kind: Kind, nodes: Ints, items: pd.Series[Any], lengths: Ints) -> Part:
    codes, levels = pd.factorize(items.astype(str), sort=True)
    rows, known = np.repeat(np.arange(len(nodes)), lengths), codes >= 0
    marks = csr_array(
        (np.ones(known.sum()), (rows[known], codes[known])), shape=(len(nodes), len(levels))
    )
    marks.data[:] = 1  # a tag given twice counts once
    return Part(name, kind, nodes, marks, pd.Index(levels))


def _lists(name: str, nodes: Ints, lists: list[Any], ragged: bool | None) -> Part:
    lists = [held.ravel() if isinstance(held, np.ndarray) else list(held) for held in lists]
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    if all(isinstance(held, np.ndarray) and held.dtype.kind in "biuf" for held in lists):
        items = np.concatenate(lists)
    else:
        mixed = pd.Series(list(chain.from_iterable(lists)), dtype=object)
        given = mixed.dropna()
        if not {_kind_of(held) for held in set(map(type, given))} <= {"number", "flag"}:
            return _marks(name, "tags", nodes, mixed, lengths)
        items = given.astype(np.float64).reindex(mixed.index).to_numpy()

    usual = int(np.bincount(lengths, weights=lengths > 0).argmax())
    fitting = lengths == usual
    if ragged is None:
        ragged = usual == 0 or bool(fitting.sum() < _SHARE_OF_ONE_LENGTH * (lengths > 0).sum())
    if not ragged:
        vectors = items[np.repeat(fitting, lengths)].reshape(fitting.sum(), usual)
        return _numbers(name, "vector", nodes[fitting], vectors)
    finite = pd.Series(np.where(np.isfinite(items), items, np.nan))
    summary = finite.groupby(np.repeat(np.arange(len(nodes)), lengths)).agg(["mean", "min", "max"])
    summaries = np.column_stack([lengths, summary.reindex(range(len(nodes)))])
    return _numbers(name, "list", nodes, summaries)
