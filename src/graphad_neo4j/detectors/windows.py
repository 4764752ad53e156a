"""Time windows. Their length and anchor never depend on later data."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from graphad_neo4j.arrays import Array, Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.wording import counted

_SECOND = 10**6
_DAY = 86_400 * _SECOND
_MONDAY = 4 * _DAY
_MICROSECONDS = {
    "week": 7 * _DAY,
    "day": _DAY,
    "hour": 3600 * _SECOND,
    "minute": 60 * _SECOND,
    "second": _SECOND,
}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_SHORT = {"w": "week", "d": "day", "h": "hour", "min": "minute", "s": "second"}
_SHORT |= {"y": "year", "q": "quarter", "mo": "month", "M": "month", "MS": "month", "ME": "month"}
_SHORT |= {"hourly": "hour", "daily": "day", "weekly": "week", "w-mon": "week"}
_SHORT |= {"monthly": "month", "quarterly": "quarter", "yearly": "year"}
_RHYTHMS_IN_DAYS = np.array([1, 7, 28, 29, 30, 31, 364, 365])
_FIRST_UNIX_SECOND, _FIRST_UNIX_MILLISECOND = 1e8, 1e11
_FIRST_RELATIONSHIPS = 100
_MOST_WINDOWS = 2**40


def _parsed(text: str) -> tuple[float, str]:
    """`"2 weeks"` as (2, "week")."""
    if match := re.fullmatch(r"(\d+\.?\d*)?\s*([A-Za-z-]+)", text.strip()):
        count, word = float(match[1] or 1), match[2]
        unit = _SHORT.get(word) or _SHORT.get(word.lower(), word.lower().removesuffix("s"))
        if unit in _MICROSECONDS and 1 <= count * _MICROSECONDS[unit] < 2**62:
            return count, unit
        if unit in _MONTHS and 1 <= count < 10_000 and count.is_integer():
            return count, unit
    raise ValueError(
        f"Option 'window' should be a length of time such as '7D', '12h', 'week' or 'month', "
        f"or a positive number, but is {text!r}."
    )


def _as_window(given: Any) -> Any:
    if isinstance(given, timedelta | np.timedelta64):
        given = f"{pd.Timedelta(given).total_seconds():f}s"
    if given is None:
        return None
    with suppress(ValueError):
        if 0 < float(str(given)) < np.inf:
            return float(given)
    _parsed(str(given))
    return given


Window: TypeAlias = Annotated[float | str | None, BeforeValidator(_as_window)]


@dataclass(frozen=True)
class Windows:
    """Window 0 starts at `origin`. All fields are plain JSON values."""

    length: float
    """In months if `monthly`, else in microseconds if there is a `tick`, else in plain numbers."""
    origin: float
    dated: bool
    """Whether the graph's times are dates."""
    tick: int = 0
    """The microseconds in one unit of the graph's times; 0 where they have no calendar."""
    monthly: bool = False

    @classmethod
    def of(cls, time: Array, window: float | str | None, default: str) -> Windows:
        """For known times, of which there is at least one."""
        dated = time.dtype.kind == "M"
        tick = 1 if dated else unix_tick(time.min())
        if isinstance(window, float):
            if dated:
                raise InputError(
                    f"The times are dates, so the window needs a unit, as in '{window:g}D'."
                )
            return cls(window * (tick or 1), 0, dated, tick)
        if not tick:
            if window is not None:
                raise InputError(
                    f"The times are plain numbers, such as {time.min():g}, so the window must "
                    f"be a number too, not {window!r}."
                )
            return cls(_plain_length(time), 0, dated)
        count, unit = _parsed(window or default)
        if unit in _MONTHS:
            return cls(count * _MONTHS[unit], 0, dated, tick, monthly=True)
        first_day = int(_microseconds(time.min(keepdims=True), tick)[0]) // _DAY * _DAY
        origin = first_day - ((first_day - _MONDAY) % (7 * _DAY) if unit == "week" else 0)
        return cls(round(count * _MICROSECONDS[unit]), origin, dated, tick)

    def index(self, time: Array) -> Ints:
        """The window of each known time."""
        if (time.dtype.kind == "M") != self.dated:
            kinds = ("plain numbers", "dates")
            raise InputError(
                f"The model's times are {kinds[self.dated]}, but this graph's are "
                f"{kinds[not self.dated]}."
            )
        if self.monthly:
            months = _microseconds(time, self.tick).view("M8[us]").astype("M8[M]")
            return months.view(np.int64) // int(self.length)
        if self.tick and self.length >= 1:
            return (_microseconds(time, self.tick) - int(self.origin)) // int(self.length)
        # Rounded, so that 0.3 falls into the fourth window of 0.1.
        places = np.round(time * (self.tick or 1) / self.length, 9)
        if np.abs(places).max(initial=0) > _MOST_WINDOWS:
            raise InputError(f"A window of {self} is too short for times such as {time.max():g}.")
        return np.asarray(np.floor(places), np.int64)

    def start(self, index: Ints) -> Array:
        """Where windows begin, in the kind of time that the graph has."""
        if not self.tick:
            return index * self.length
        moments = self._moments(index)
        return moments if self.dated else moments.view(np.int64) / self.tick

    def named(self, index: int) -> str:
        """`on 2025-03-01`, `in the week from 2025-03-03`, `in 2025-03`."""
        if not self.tick:
            return f"in the window from {index * self.length:,.12g}"
        moment = self._moments(np.array([index]))[0]
        if self.monthly and self.length == 1:
            return f"in {moment.astype('M8[M]')}"
        whole_days = self.monthly or self.length % _DAY == 0
        start = str(moment.astype("M8[D]" if whole_days else "M8[s]")).replace("T", " ")
        if self.length == _DAY:
            return f"on {start}"
        return f"in the {str(self).removeprefix('1 ')} from {start}"

    def lasting(self, count: int) -> str:
        """So many windows, as a length of time."""
        length = count * self.length
        if self.monthly:
            return counted(length, "month")
        if not self.tick:
            return f"{length:,.12g} time unit{'s' * (length != 1)}"
        for unit, size in _MICROSECONDS.items():
            if self.length % size == 0:
                return counted(length // size, unit)
        return f"{length / _SECOND:g} seconds"

    @property
    def per_month(self) -> int:
        """How many windows hold every day of a month; 0 where times have no calendar."""
        return 1 if self.monthly else bool(self.tick) * int(np.ceil(31 * _DAY / self.length))

    @property
    def echoes(self) -> Ints:
        """How many windows back to look for a precedent: one, a day, a week, a month, a year."""
        if self.monthly:
            return np.unique([1, max(round(12 / self.length), 1)])
        lags = _RHYTHMS_IN_DAYS * _DAY / self.length if self.tick else np.array([7.0])
        both = np.concatenate([[1], np.floor(lags), np.ceil(lags)])
        return np.unique(np.maximum(both, 1).astype(np.int64))

    def _moments(self, index: Ints) -> Array:
        if self.monthly:
            return (index * int(self.length)).astype("M8[M]").astype("M8[us]")
        return (index * int(self.length) + int(self.origin)).astype("M8[us]")

    def __str__(self) -> str:
        return self.lasting(1)


def unix_tick(first: float) -> int:
    """Plain numbers that start between 1973 and 5138 are Unix seconds or milliseconds."""
    if not _FIRST_UNIX_SECOND <= first < 1000 * _FIRST_UNIX_MILLISECOND:
        return 0
    return _SECOND if first < _FIRST_UNIX_MILLISECOND else _SECOND // 1000


def _microseconds(time: Array, tick: int) -> Ints:
    if time.dtype.kind == "M":
        return time.astype("M8[us]", copy=False).view(np.int64)
    if np.abs(time).max(initial=0) * tick >= 2**62:
        raise InputError(f"The times start as Unix times, but {time.max():g} cannot be one.")
    return np.asarray(np.rint(time * tick), np.int64)


def _plain_length(time: Array) -> float:
    """The power of ten that holds the first relationships."""
    last = min(_FIRST_RELATIONSHIPS, len(time)) - 1
    first = np.partition(time, last)[: last + 1]
    span = float(np.ptp(first))
    return float(10 ** np.ceil(np.log10(span))) if span > 0 else 1.0
