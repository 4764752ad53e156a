"""How far a node exceeds its own peak, and how rare so large an excess is among all nodes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors.history import HORIZON
from graphad_neo4j.kernels import kernel

_HALF_LIFE = 180
"""Windows after which a peak counts half."""
_SETTLING = 4
"""Windows of past after which a node's excess counts half."""
_BINS, _BIN_WIDTH = 1024, 0.005
_LEAST_TAIL = 0.075
_MOST_TAIL = 0.12
"""Of counts. A longer tail is made of real changes, which must not excuse one another."""
_DROP = 8
"""The tail's slope is measured between two counts in this ratio."""


class Scored(NamedTuple):
    """One value per row of activity."""

    rarity: Floats
    """−∞ where the node has no past."""
    measure: Ints
    """The column in which it is oddest."""
    peak: Floats
    """The most that the node had before in that column; 0 or −∞ for nothing."""
    quiet: Ints
    """The windows since the node was last active, in any layer."""


def score(columns: dict[str, Array], month: int) -> Scored:
    """Each row by the rows of its own and of earlier windows alone. `month` is in windows."""
    window, values = columns["window"], columns["values"]
    changed = np.diff(window, prepend=window[0] - 1) > 0
    starts = np.flatnonzero(changed | (np.diff(columns["layer"], prepend=0) != 0))
    bounds, step = np.append(starts, len(window)), np.cumsum(changed[starts]) - 1
    layer, layers = pd.factorize(columns["layer"][starts])
    node, nodes = pd.factorize(columns["who"])
    series, known = pd.factorize(node * len(layers) + np.repeat(layer, np.diff(bounds)))

    excess, peak = np.empty(values.shape, np.float32), np.empty(values.shape, np.float32)
    quiet = np.zeros(len(window), np.int32)
    _exceed(
        bounds, step, layer, node, series, values, np.full((len(nodes), 3), -1, np.int32),
        np.zeros((len(known), 9)), np.zeros(len(layers)), excess, peak, quiet,
    )  # fmt: skip
    surprise, measure = np.full(len(window), -np.inf), np.zeros(len(window), np.int8)
    began = window[starts[np.unique(layer, return_index=True)[1]]]
    young = window[starts] - began[layer] < month
    histograms = np.zeros((len(layers), 3, _BINS + 1))
    _calibrate(bounds, layer, young, excess, histograms, surprise, measure)

    windows = np.arange(1, step[-1] + 2)
    ends = np.append(np.flatnonzero(changed)[1:], len(window))
    trials = ends / windows * np.maximum(windows, HORIZON) * values.shape[1]
    rarity = surprise - np.repeat(np.log10(trials), np.diff(ends, prepend=0))
    return Scored(rarity, measure, np.take_along_axis(peak, measure[:, None], 1)[:, 0], quiet)


@kernel
def _exceed(
    bounds: Ints, step: Ints, layer: Ints, node: Ints, series: Ints, values: Floats,
    seen: Ints, past: Floats, busiest: Floats, excess: Floats, peak: Floats, quiet: Ints,
) -> None:  # fmt: skip
    """Time is counted in windows that have data, so that a gap in the data is no dormancy.

    `seen` is a node's first, previous and latest step. `past` is a series' latest step, its two
    fading and three true peaks, and the count, mean and squares of its logged weights.
    """
    for group in range(len(step)):
        now, volume = step[group], 0.0
        for row in range(bounds[group], bounds[group + 1]):
            volume += values[row, 0]
        record = busiest[layer[group]]
        busiest[layer[group]] = max(record, volume)
        for row in range(bounds[group], bounds[group + 1]):
            who, own = node[row], series[row]
            if seen[who, 2] < now:
                if seen[who, 0] < 0:
                    seen[who, 0] = now
                seen[who, 1], seen[who, 2] = seen[who, 2], now
            quiet[row] = now - seen[who, 1] - 1
            age = now - seen[who, 0]
            trust = age / (age + _SETTLING) if age else np.nan
            # On a day when everybody else is busier than ever, a node may be so too.
            tide = max((volume - values[row, 0]) / record, 1.0) if record else 1.0
            fading = np.exp2((past[own, 0] - now) / _HALF_LIFE)
            past[own, 0] = now
            for column in range(2):
                value, faded = np.float64(values[row, column]), past[own, 1 + column] * fading
                usual = max(faded, 1.0) * tide
                excess[row, column] = trust * (value - usual) / (np.sqrt(usual + 2) + usual / 5)
                peak[row, column] = past[own, 3 + column]
                past[own, 1 + column] = max(faded, value)
                past[own, 3 + column] = max(past[own, 3 + column], value)

            value, count = np.float64(values[row, 2]), past[own, 6]
            excess[row, 2], peak[row, 2] = np.nan, past[own, 5]
            if not np.isnan(value):
                if count >= 2:
                    spread = np.sqrt((past[own, 8] + 2) / (count + 1))
                    above = min(value - past[own, 7], 2 * (value - past[own, 5])) - np.log(tide)
                    excess[row, 2] = above / spread * count / (count + 1)
                past[own, 5] = max(past[own, 5], value) if count else value
                gap = value - past[own, 7]
                past[own, 6] += 1
                past[own, 7] += gap / (count + 1)
                past[own, 8] += gap * (value - past[own, 7])


@kernel
def _calibrate(
    bounds: Ints, layer: Ints, young: Bools, excess: Floats, counts: Floats,
    surprise: Floats, measure: Ints,
) -> None:  # fmt: skip
    """Extend the tail of the layer's excesses so far, as a power law, to each of them.

    `counts` are histograms, with their total in the last place. A `young` layer has not been
    through a month, so what several nodes do may be a first pay day.
    """
    for group in range(len(layer)):
        for column in range(3):
            histogram = counts[layer[group], column]
            for row in range(bounds[group], bounds[group + 1]):
                value = excess[row, column]
                if not np.isnan(value):
                    # Weights are logarithms already.
                    height = value / 3 if column == 2 else np.log1p(max(value, 0.0) / 3)
                    excess[row, column] = height = height if value > 0 else value / 30
                    histogram[int(min(max(height, 0.0) / _BIN_WIDTH, _BINS - 1))] += 1
                    histogram[_BINS] += 1
            total = histogram[_BINS]
            few = 3.0 if young[group] else max(min(total / 200, np.sqrt(total) / 3), 3.0)
            above, high, low = 0.0, 0, _BINS
            while low > 0 and above < _DROP * few:
                low -= 1
                if above < few:
                    high = low
                above += histogram[low]
            slope = (high - low) * _BIN_WIDTH / np.log(_DROP)
            if column < 2 and not young[group]:
                slope = min(slope, _MOST_TAIL)
            edge = low * _BIN_WIDTH + slope * np.log(_DROP)
            tail = max(slope, _LEAST_TAIL) * (1 + 1 / np.sqrt(few)) * np.log(10)
            base = np.log10(max(total / few, 1.0))
            for row in range(bounds[group], bounds[group + 1]):
                value = base + (excess[row, column] - edge) / tail
                # More partners bring more relationships, and are then the better name.
                if value > surprise[row] + 2 * (column == 1):
                    measure[row] = column
                if value > surprise[row]:
                    surprise[row] = value
