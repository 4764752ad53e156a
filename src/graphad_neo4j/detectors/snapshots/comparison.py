"""How far each measure lies from what its peers predict for a snapshot of that size."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.history import numbered
from graphad_neo4j.detectors.snapshots.measures import NEW, measure_named
from graphad_neo4j.kernels import in_threads

_PEERS = 48
_FEWEST_PEERS = 3
_HALF_LIFE = 24
"""Windows after which a peer counts half."""
_MOST_FREEDOM = 12
"""Of the Student distribution: however long the past, tails stay heavier than normal ones."""
_LEAST_SPREAD = 0.03**2
_AMOUNT_NOISE = 3.0
"""The variance of one logged weight, which a small snapshot does not average out."""
_EXCUSE = 0.9
"""Of what a precedent explains. The rest keeps the ordinary windows in order."""
_EXCUSE_IF_ODD = 0.5
"""A precedent that was odd, and had none itself, may be an anomaly too."""
_UNITS_PER_TASK = 64


class Comparison(NamedTuple):
    """A row per part and a column per measure."""

    expected: Floats
    deviation: Floats
    """In standard deviations; negative below the expected value, and 0 where nothing is odd."""
    freedom: Floats


class Sample(NamedTuple):
    """A row per part and a column per measure."""

    value: Floats
    size: Floats
    """The logarithm of what the measure should grow with."""
    noise: Floats
    """The variance that a logged weight has by chance; 0 for counts."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> Sample:
        names = list(table.columns)
        bases = [f"{NEW}links" if name.startswith(NEW) else "links" for name in names]
        size = np.log1p(table[bases].to_numpy())
        size[:, [name in ("relationships", "links", f"{NEW}links") for name in names]] = 0
        noise = np.zeros(table.shape)
        for column, name in enumerate(names):
            if not (measure := measure_named(name)).counted:
                noise[:, column] = _AMOUNT_NOISE / table["relationships"] + measure.local / 9
        return cls(table.to_numpy() * _grains(table), size, noise)

    def take(self, rows: Ints) -> Sample:
        return Sample(*(each[rows] for each in self))

    @property
    def logs(self) -> Floats:
        """A weight of 0 is a missing one."""
        value = np.where(self.noise > 0, np.where(self.value > 0, self.value, 1), self.value + 1)
        return np.log(value)


class _Fit(NamedTuple):
    """A row per unit and a column per measure."""

    level: Floats
    """The expected logarithm."""
    slope: Floats
    spread: Floats
    """Its variance beyond that of counting."""
    stretch: Floats
    freedom: Floats


def with_earlier(table: pd.DataFrame, window: Ints, first: int, echoes: Ints) -> Comparison:
    """The rows from `first` on, each against those before it. `window` ascends."""
    sample = Sample.of(table)
    rows = np.arange(first, len(table))
    back = np.arange(1, _PEERS + 1)
    peers = rows[:, None] - back
    weight = np.where(peers >= 0, 0.5 ** (back / _HALF_LIFE), 0)
    peers = np.maximum(peers, 0)
    age = np.log((peers + 2) / (rows[:, None] + 2))
    own = sample.take(rows)
    fit = _fitted(sample, peers, weight, age, own.size)

    logs = sample.logs

    def precedent(lag: int) -> Floats:
        """How far above its expected level this row would be, were it like the one so long ago."""
        echo = np.searchsorted(window, window[rows] - lag)
        there = (window[echo] == window[rows] - lag)[:, None]
        level = logs[echo] + fit.slope * (own.size - sample.size[echo])
        return np.where(there, level - fit.level, 0)

    # What also happened just before, or a week or a month before, is the graph's rhythm.
    excess = own.logs - fit.level
    sign, excused = np.sign(excess), np.zeros(excess.shape)
    chance = np.where(own.noise > 0, own.noise, np.exp(-np.abs(fit.level)))
    ordinary = 2 * fit.stretch * np.sqrt(fit.spread + chance)
    for lag in echoes:
        once = np.minimum(sign * precedent(lag), np.abs(excess))
        # Months differ in length, so the step before may be a little longer or shorter.
        steps = echoes[4 * np.abs(echoes - lag) <= lag]
        usual = np.max([ordinary, *(sign * precedent(lag + step) for step in steps)], axis=0)
        excuse = np.maximum(_EXCUSE_IF_ODD * once, _EXCUSE * np.minimum(once, usual))
        excused = np.maximum(excused, excuse)
    return _compared(table, own, fit, fit.level + sign * excused)


def with_others(table: pd.DataFrame, reference: pd.DataFrame) -> Comparison:
    """Each row against the rows of `reference` that are nearest in size."""
    if reference.empty:
        return Comparison(np.zeros(table.shape), np.zeros(table.shape), np.zeros(table.shape))
    is_reference = np.array_equal(table, reference)
    reference = reference.sort_values("links", kind="stable")
    links, sample = reference["links"].to_numpy(), Sample.of(reference)

    def against_reference(rows: pd.DataFrame) -> Comparison:
        own = Sample.of(rows)
        sizes, unit = numbered(rows["links"].to_numpy(np.int64))
        start, stop = (np.searchsorted(links, sizes, side) for side in ("left", "right"))
        span = np.maximum(stop - start, _PEERS)
        start = np.clip((start + stop - span) // 2, 0, np.maximum(len(links) - span, 0))
        peers = start[:, None] + np.arange(_PEERS) * span[:, None] // _PEERS
        example = np.empty(len(sizes), np.int64)
        example[unit] = np.arange(len(unit))
        weight = (peers < len(links)).astype(float)
        peers = np.minimum(peers, len(links) - 1)
        fit = _fitted(sample, peers, weight, np.zeros(peers.shape), own.size[example])
        fit = _Fit(*(each[unit] for each in fit))
        return _compared(rows, own, fit, fit.level)

    found = against_reference(table)
    # Among thousands, what a few dozen peers never show may still be common.
    common = int(max(10, np.sqrt(len(links)) / 3))
    if len(links) > 10 * common:
        spreads = np.abs((found if is_reference else against_reference(reference)).deviation)
        seen = -np.partition(-spreads, common, axis=0)[common]
        due = np.sqrt(2 * np.log(len(links) / common))
        found = found._replace(deviation=found.deviation / np.maximum(seen / due, 1))
    # Size alone is no fault in a collection.
    found.deviation[:, table.columns.isin(["relationships", "links"])] = 0
    return found


def odds_against(found: Comparison) -> Floats:
    """Per part and measure, one over the chance of such a deviation, less one."""
    from scipy.special import stdtr

    odds, odd = np.zeros(found.deviation.shape), found.deviation != 0
    chance = 2 * stdtr(found.freedom[odd], -np.abs(found.deviation[odd]))
    odds[odd] = 1 / np.maximum(chance, 1e-200) - 1
    return odds


def _grains(table: pd.DataFrame) -> Floats:
    return np.array([measure_named(name).grain for name in table.columns])


def _compared(table: pd.DataFrame, own: Sample, fit: _Fit, level: Floats) -> Comparison:
    deviation = _deviation(own, level, fit.spread) / fit.stretch
    two_sided = np.array([measure_named(name).below is not None for name in table.columns])
    deviation[(fit.freedom <= 0) | (deviation < 0) & ~two_sided] = 0
    deviation[:, table.columns == f"{NEW}links"] = 0
    expected = np.maximum(np.exp(fit.level) - (own.noise == 0), 0) / _grains(table)
    return Comparison(expected, deviation, fit.freedom)


def _deviation(own: Sample, level: Floats, spread: Floats) -> Floats:
    """The negative binomial deviance residual of a count, or the standard score of a weight."""
    value = np.where(own.noise > 0, 0, own.value)
    mean = np.maximum(np.expm1(np.minimum(level, 50)), 0.1)
    half = value * np.log(np.maximum(value, 1e-9) / mean)
    half -= (value + 1 / spread) * np.log((1 + spread * value) / (1 + spread * mean))
    counted = np.sign(value - mean) * np.sqrt(2 * np.maximum(half, 0))
    weighed = (own.value > 0) * (own.logs - level) / np.sqrt(spread + own.noise)
    return np.where(own.noise > 0, weighed, counted)


def _fitted(sample: Sample, peers: Ints, weight: Floats, age: Floats, size: Floats) -> _Fit:
    def fit_some(start: int) -> _Fit:
        some = slice(start, start + _UNITS_PER_TASK)
        rows = sample.take(peers[some])
        return _fit(rows, weight[some, :, None], age[some, :, None], size[some, None])

    fits = in_threads(fit_some, range(0, len(peers), _UNITS_PER_TASK))
    return _Fit(*(np.concatenate(each)[:, 0] for each in zip(*fits, strict=True)))


def _fit(peers: Sample, weight: Floats, age: Floats, size: Floats) -> _Fit:
    """Weighted, clipped regression on size and age. The axes are unit, peer and measure."""
    logs, gap = peers.logs, peers.size - size
    used = (weight > 0) & ((peers.noise == 0) | (peers.value > 0))
    count = used.sum(axis=1, keepdims=True)
    weight = used * weight / (1 + 2 * gap**2) + 1e-12
    weight /= weight.sum(axis=1, keepdims=True)

    def mean(values: Floats) -> Floats:
        return np.asarray((weight * values).sum(axis=1, keepdims=True))

    effective = 1 / mean(weight)
    own_gap, own_age = -mean(gap), -mean(age)
    gap, age = gap + own_gap, age + own_age
    # Where the peers do not tell, a count grows in proportion to size, and has no trend.
    gaps, ages, both = mean(gap**2) + 0.01, mean(age**2) + 0.02, mean(gap * age)
    determinant = gaps * ages - both**2
    typical = _ranked(logs, used, count // 2)
    proportional = np.where(peers.noise[:, :1] > 0, 0, -np.expm1(-np.abs(typical)))
    rest = logs - proportional * gap
    line = _ranked(rest, used, count // 2)
    for _ in range(2):
        level = line + proportional * gap
        chance = np.where(peers.noise > 0, peers.noise, np.exp(-np.abs(level)))
        limit = 3 * np.sqrt(2.2 * _ranked((rest - line) ** 2, used, count // 2) + chance)
        clipped = np.clip(rest, line - limit, line + limit)
        middle, by_gap, by_age = mean(clipped), mean(clipped * gap), mean(clipped * age)
        slope = (by_gap * ages - by_age * both) / determinant
        trend = (by_age * gaps - by_gap * both) / determinant
        line = middle + slope * gap + trend * age

    freedom = np.clip(effective - 1.5, 0.5, _MOST_FREEDOM)
    squares = mean(np.minimum((rest - line) ** 2, limit**2)) * (1 + 2 / freedom)
    counting = np.where(peers.noise > 0, peers.noise, chance * (1 - chance))
    spread = np.maximum(squares - mean(counting), 0) + _LEAST_SPREAD
    # Clumped counts have longer tails than that. One earlier anomaly must not hide the next.
    misses = np.abs(_deviation(peers, line + proportional * gap, spread))
    stretch = np.maximum(_ranked(misses, used, count - 2 - count // 24) / 1.8, 1)
    leverage = own_gap**2 * ages - 2 * own_gap * own_age * both + own_age**2 * gaps
    stretch *= np.sqrt(1 + (1 + leverage / determinant) / effective)
    slope += proportional
    level = middle + slope * own_gap + trend * own_age
    spread += (own_gap / 4) ** 2
    return _Fit(level, slope, spread, stretch, np.where(count >= _FEWEST_PEERS, freedom, 0))


def _ranked(values: Floats, used: Bools, rank: Ints) -> Floats:
    """The value of this rank among the peers in use; 0 if there are none."""
    ordered = np.sort(np.where(used, values, np.inf), axis=1)
    found: Floats = np.take_along_axis(ordered, np.maximum(rank, 0), axis=1)
    return np.where(found < np.inf, found, 0)
