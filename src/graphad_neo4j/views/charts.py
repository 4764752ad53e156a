"""Scales and ticks, for the charts that `charts.html` paints."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from graphad_neo4j.views.source import Link

_MOST_LANES, _MOST_EVENTS = 16, 150
_SUFFIXES = ("", "k", "M", "B", "T")
_HOUR, _DAY, _YEAR = 3600, 86_400, 31_557_600
_TIME_STEPS = [
    *((each, f"{each}s", "%H:%M:%S") for each in (1, 5, 15)),
    *((each * 60, f"{each}min", "%d %b %H:%M") for each in (1, 5, 15)),
    *((each * _HOUR, f"{each}h", "%d %b %H:%M") for each in (1, 3, 6, 12)),
    *((each * _DAY, f"{each}D", "%d %b") for each in (1, 2, 4, 7, 14)),
    *((each * _YEAR / 12, f"{each}MS", "%b %Y") for each in (1, 3, 6)),
    *((each * _YEAR, f"{each}YS", "%Y") for each in (1, 2, 5, 20, 100, 500, 2000)),
]
"""Seconds, pandas' frequency, and how a tick reads."""


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: list[tuple[float, str]]

    def __call__(self, value: float, start: float, end: float) -> float:
        """The pixel for a value, on an axis from `start` to `end`."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(start + share * (end - start), 1)


def linear(low: float, high: float, least_step: float = 0) -> Scale:
    rough = max((high - low) / 5, least_step, abs(high) * 1e-12) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough * 0.999)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Scale(low, high, [(each * step, f"{each * step:,.12g}") for each in steps])


def logarithmic(low: float, high: float) -> Scale:
    """Over powers of ten."""
    powers = range(math.floor(low), math.floor(high) + 1, int(high - low) // 7 + 1)
    ticks = [
        (power + math.log10(factor), _short(factor, power))
        for power in powers
        for factor in ((1, 2, 5) if high - low < 2 else (1,))
    ]
    return Scale(low, high, [each for each in ticks if low <= each[0] <= high])


def _short(factor: int, power: int) -> str:
    if 0 <= power < 3 * len(_SUFFIXES):
        return f"{factor * 10 ** (power % 3)}{_SUFFIXES[power // 3]}"
    return f"{factor * 10.0**power:g}"


def clipped(
    slope: float, intercept: float, x: Scale, y: Scale
) -> tuple[tuple[float, float], ...] | None:
    """The ends of the part of a line that lies within a plot."""
    start, end = x.low, x.high
    if slope:
        crossings = sorted((each - intercept) / slope for each in (y.low, y.high))
        start, end = max(start, crossings[0]), min(end, crossings[1])
    return tuple((each, intercept + slope * each) for each in (start, end)) if start < end else None


@dataclass(frozen=True)
class Timeline:
    """A lane for each node, and an arrow between two lanes for each relationship."""

    lanes: list[str]
    events: list[tuple[float, Link]]
    scale: Scale


def timeline(links: Sequence[Link]) -> Timeline | None:
    """Of the nodes that come first, where there are too many. None unless time passes."""
    dated = [(_number(each.time), each) for each in links if each.time is not None]
    dated.sort(key=lambda each: each[0])
    lanes = [*dict.fromkeys(end for _, link in dated for end in link[:2])][:_MOST_LANES]
    events = [each for each in dated if {*each[1][:2]} <= {*lanes}][:_MOST_EVENTS]
    if len({time for time, _ in events}) < 2:
        return None
    # Those that only receive go last, so that a flow reads from the top down.
    senders = {link.source for _, link in events}
    lanes.sort(key=lambda each: each not in senders)
    first, last = events[0][0], events[-1][0]
    low, high = first - (last - first) / 20, last + (last - first) / 20
    is_date = isinstance(events[0][1].time, datetime)
    return Timeline(lanes, events, _calendar(low, high) if is_date else linear(low, high))


def _number(time: datetime | float) -> float:
    return pd.Timestamp(time).timestamp() if isinstance(time, datetime) else time


def _calendar(low: float, high: float) -> Scale:
    _, step, form = next(each for each in _TIME_STEPS if high - low <= 6 * each[0])
    # Years outside these have no caption, and stand-ins such as 9999-12-31 do occur.
    start, end = np.array([low, high]).clip(-6e10, 2.5e11).astype("datetime64[s]")
    times = pd.date_range(start.astype("datetime64[D]"), end, freq=step, unit="s")
    ticks = [(each.timestamp(), f"{each:{form}}") for each in times[times >= start]]
    return Scale(low, high, [each for each in ticks if each[0] >= low])
