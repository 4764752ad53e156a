"""The payments of a graph, free of units and of row order, and indexed by account."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.kernels import in_threads, kernel

SIZE_REACH, TIME_REACH = 20.0, 2.0
"""The tables of how common a size or a time is run from minus this to plus this."""
FEW_PAYMENTS = 100
"""Among fewer, one flow would decide what is usual. So they count as a glimpse of this many."""
_BINS = 1 << 14
_SIZE_STEPS = 1 << 16
_MOST_KINDS = 8
_STRAY_TIMES = 0.005


class Side(NamedTuple):
    """Account v's payments in one direction are at `start[v]:start[v + 1]`, in order of time."""

    start: Ints
    payment: Ints
    time: Floats
    size: Floats
    by_size: Ints
    """Each account's places again, in order of size."""
    sorted_size: Floats
    kind: Ints
    """Of each account: its row in the two tables below."""
    sizes_below: Floats
    times_below: Floats


@dataclass(frozen=True, eq=False)
class Ledger:
    """Payments are numbered in order of time."""

    rows: Ints
    source: Ints
    target: Ints
    time: Floats
    """As a share of the period, from its middle."""
    size: Floats
    """The logarithm of the amount, from the median."""
    period: float
    """In the graph's own unit, or in seconds where it has dates."""
    tick: float
    """The finest step of time, as a share of the period."""
    outgoing: Side
    incoming: Side
    """Mirrored: times and sizes are negated, so that one search serves both directions."""

    def __len__(self) -> int:
        return len(self.rows)

    def count_as_large(self, size: float) -> float:
        return count_in_table(self._sizes_below, 0, SIZE_REACH, size, SIZE_REACH)

    def size_at(self, quantile: float) -> float:
        place = np.searchsorted(self._sizes_below[0], quantile * len(self))
        return float((place / (_BINS / 2) - 1) * SIZE_REACH)

    def share_between(self, begin: float, end: float) -> float:
        """The share of all payments that were made from `begin` to `end`."""
        return int(self.time.searchsorted(end, "right") - self.time.searchsorted(begin)) / len(self)

    @cached_property
    def _sizes_below(self) -> Floats:
        return np.asarray(self.outgoing.sizes_below.sum(axis=0, keepdims=True))

    @cached_property
    def attention(self) -> Floats:
        """log10 of each payment's share of the search: half evenly, and half by rank of size."""
        return np.log10((1 / len(self) + shares_by_rank(self.size)) / 2)


def shares_by_rank(values: Floats) -> Floats:
    """Shares that add up to at most 1, and fall as 1 / rank from the highest value."""
    # Counting is faster than sorting.
    below_top = np.minimum(values.max(initial=0) - values, 2 * SIZE_REACH)
    steps = np.rint(below_top * _SIZE_STEPS).astype(np.int64)
    rank = np.cumsum(np.bincount(steps))[steps]
    return np.asarray(1 / (rank * (1 + np.log(max(len(values), 1)))))


def as_numbers(time: Array) -> Floats:
    """Dates as seconds."""
    if time.dtype.kind != "M":
        return time
    return np.asarray((time - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def ledger_of(graph: Graph, rows: Ints, time: Floats, amount: Floats) -> Ledger:
    """`time` and `amount` are those of the relationships in `rows`; not all times are equal."""
    source, target = (ends[rows].astype(np.int32) for ends in (graph.source, graph.target))
    logs = np.log(amount)
    steps = np.rint((logs - np.median(logs)) * _SIZE_STEPS).astype(np.int32)
    order = np.argsort(time)
    time = time[order]
    pause = np.diff(time)
    later = np.concatenate([[True], pause > 0])
    tied = np.flatnonzero(~(later & np.append(later[1:], True)))
    some = order[tied]
    keys = (key[some] for key in (graph.types.codes[rows], target, source, steps))
    order[tied] = some[in_order(*keys, np.cumsum(later[tied]))]
    source, target, steps = source[order], target[order], steps[order]

    stray = int(_STRAY_TIMES * len(time))
    first, last = time[stray], time[-1 - stray]
    if first == last:
        first, last = time[0], time[-1]
    period = float(last - first) * max(FEW_PAYMENTS / len(time), 1)
    time = (time - (first + last) / 2) / period
    kind = _kinds(graph)
    outgoing, incoming = in_threads(
        lambda side: _side(side[0], side[1], time, steps, kind), [(source, 1), (target, -1)]
    )
    tick = float(pause[later[1:]].min()) / period
    size = steps / _SIZE_STEPS
    return Ledger(rows[order], source, target, time, size, period, tick, outgoing, incoming)


def _kinds(graph: Graph) -> Ints:
    """The commonest labels each by themselves, and the others together."""
    codes = graph.labels.codes
    place = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.asarray(np.minimum(place, _MOST_KINDS - 1)[codes], np.int32)


def in_order(*keys: Ints) -> Ints:
    """`np.lexsort` for 32-bit keys. Sorting packed integers is several times faster."""
    places = np.arange(len(keys[0]))
    order = None
    for key in keys:
        packed = (key if order is None else key[order]).astype(np.int64) << 32 | places
        packed.sort()
        packed &= 0xFFFFFFFF
        order = packed if order is None else order[packed]
    return np.asarray(order, np.int32)


def _side(account: Ints, sign: int, time: Floats, steps: Ints, kind: Ints) -> Side:
    payment = in_order(account[::sign])
    if sign < 0:
        payment = len(account) - 1 - payment
    start = np.concatenate([[0], np.cumsum(np.bincount(account, minlength=len(kind)))])
    account = np.repeat(np.arange(len(kind), dtype=np.int32), np.diff(start))
    time, steps = sign * time[payment], sign * steps[payment]
    by_size = in_order(steps, account)
    size = steps / _SIZE_STEPS

    def below(values: Floats, reach: float) -> Floats:
        bins = np.clip((values / reach + 1) * (_BINS / 2), 0, _BINS - 1).astype(np.int64)
        width = _BINS + 1
        counts = np.bincount(kind[account] * width + bins + 1, minlength=(kind.max() + 1) * width)
        return np.cumsum(counts.reshape(-1, width), axis=1, dtype=float)

    tables = below(size, SIZE_REACH), below(time, TIME_REACH)
    return Side(start, payment, time, size, by_size, size[by_size], kind, *tables)


@kernel
def count_in_table(below: Floats, kind: int, reach: float, low: float, high: float) -> float:
    """How many values of a kind lie in the bins from `low` to `high`."""
    first = int(min(max((low / reach + 1) * (_BINS / 2), 0), _BINS - 1))
    last = int(min(max((high / reach + 1) * (_BINS / 2), 0), _BINS - 1))
    return float(below[kind, last + 1] - below[kind, first])


@kernel
def first_from(values: Floats, low: int, high: int, least: float) -> int:
    """The first place in the ascending `values[low:high]` that holds `least` or more."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < least:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def count_between(values: Floats, low: int, high: int, least: float, most: float) -> int:
    """How many of the ascending `values[low:high]` lie from `least` to `most`."""
    low = first_from(values, low, high, least - 1e-12)
    return first_from(values, low, high, most + 1e-12) - low
