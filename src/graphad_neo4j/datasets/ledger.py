"""The payments of a generated network as they are made up, and the calendar they follow."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from graphad_neo4j.arrays import Floats, Ints

START = np.datetime64("2025-01-01T00:00:00", "us")
DAYS = 90
MONTH_STARTS = np.array([0, 31, 59])
PAYDAY = 24
"""Days from the start of a month to its salaries."""

_TYPES = ["BOUGHT", "PAID", "SALARY"]
_BY_HOUR = np.interp(
    np.arange(24), [0, 4, 6, 9, 12, 15, 18, 21, 23], [2, 0.3, 2, 9, 14, 10, 15, 8, 3]
)
_BY_WEEKDAY = np.array([0.9, 0.9, 0.95, 1.0, 1.3, 1.4, 0.6])


class Ledger:
    """Collects payments between node positions. Times are in days since `START`."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self._batches: list[tuple[Floats, ...]] = []

    def pay(
        self,
        source: ArrayLike,
        target: ArrayLike,
        amount: ArrayLike,
        time: ArrayLike,
        kind: str = "PAID",
    ) -> None:
        """Add payments; the arguments broadcast against each other."""
        columns = np.broadcast_arrays(source, target, amount, time, _TYPES.index(kind))
        self._batches.append(tuple(column.ravel() for column in columns))

    def around(self, median: ArrayLike, spread: float, count: int | None = None) -> Floats:
        """Log-normal amounts."""
        return np.asarray(self.rng.lognormal(np.log(median), spread, count))

    def during(self, days: Ints) -> Floats:
        """A time on each of these days, mostly in waking hours."""
        hours = self.rng.choice(24, days.shape, p=_BY_HOUR / _BY_HOUR.sum())
        return days + (hours + self.rng.random(days.shape)) / 24

    def any_time(self, count: int) -> Floats:
        """Times of spending: more before the weekend and just after payday."""
        dates = pd.date_range(START, periods=DAYS)
        since_payday = (dates.day.to_numpy() - 1 - PAYDAY) % 31
        odds = _BY_WEEKDAY[dates.day_of_week] * (1 + 0.6 * np.exp(-since_payday / 6))
        return self.during(self.rng.choice(DAYS, count, p=odds / odds.sum()))

    def spell(self, count: int, days: int) -> Floats:
        """Rising times within some stretch of so many days."""
        first = self.rng.integers(DAYS - days + 1)
        return np.sort(self.during(first + self.rng.integers(days, size=count)))

    def monthly(self, day: Ints) -> Floats:
        """For each day of the month, a time in every month: one row per month."""
        return self.during(MONTH_STARTS[:, None] + day)

    def table(self, ids: "pd.Series[str]") -> pd.DataFrame:
        """All payments in order of time, so that a row's place says nothing about its origin."""
        source, target, amount, time, kind = map(np.concatenate, zip(*self._batches, strict=True))
        rows = np.flatnonzero(source != target)
        seconds = (time * 86_400).astype(np.int64)
        # The row number breaks ties, which lets a plain sort of integers give a stable order.
        rows = np.sort(seconds[rows] << 32 | rows) & 0xFFFFFFFF
        return pd.DataFrame(
            {
                "source": ids.array.take(source[rows]),
                "target": ids.array.take(target[rows]),
                "type": pd.array(_TYPES, dtype="str").take(kind[rows]),
                "amount": np.maximum(amount[rows].round(2), 0.5),
                "time": START + seconds[rows].astype("timedelta64[s]"),
            }
        )
