"""Bursts: relationships of one pair, source or target that crowd together in time.

Time is measured in the share of the kind's relationships that have passed, so nights, paydays and
growth are no bursts, and the unit of time does not matter.
"""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.edges.kinds import grouped
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.tails import surprise
from graphad_neo4j.kernels import in_threads, kernel

PAIR, SOURCE, TARGET = range(3)
_FEWEST = 3
_LEAST_RISE = 5
_SHORTEST, _LONGEST = 3e-4, 0.03
"""Shares of time. Copies of one event are no faster than the first; a season is not a burst."""
_LEAST_TAIL_SCALE = 0.1


class Bursts(NamedTuple):
    surprise: Floats
    owner: Ints
    """Whose burst it is: `PAIR`, `SOURCE` or `TARGET`."""


def judge_bursts(memory: Memory, time: Array, source: Ints, target: Ints, pair: Ints) -> Bursts:
    order = np.argsort(time)
    in_order = time[order]
    opens = np.append(True, in_order[1:] != in_order[:-1])
    borders = np.append(np.flatnonzero(opens), len(time)) / len(time)
    moment = np.empty(len(time), np.int64)
    moment[order] = np.cumsum(opens) - 1

    def measure(keys: Ints) -> Floats:
        rows = grouped(order, keys, int(keys.max()) + 1)
        moments = moment[rows]
        values = np.empty(len(time))
        values[rows] = _crowding(keys[rows], borders[moments], borders[moments + 1])
        return np.log1p(values)

    surprises = [
        surprise(memory.under(str(owner)), values, _LEAST_TAIL_SCALE)
        for owner, values in enumerate(in_threads(measure, (pair, source, target)))
    ]
    # A pair's burst is also one of its source and its target. The pair says it best.
    owner = np.argmax([2 * surprises[PAIR], surprises[SOURCE], surprises[TARGET]], axis=0)
    return Bursts(np.max(surprises, axis=0) - np.log(len(surprises)), owner)


@kernel
def _crowding(keys: Ints, opens: Floats, closes: Floats) -> Floats:
    """For each row, the log-likelihood ratio of the most crowded window that it is in.

    Rows are sorted by key and time. A window is a run of one key's rows; sizes grow by a third.
    """
    values = np.zeros(len(keys))
    # Where times are coarse, the shortest burst is a whole moment.
    longest = max(_LONGEST, (closes - opens).max())
    start = 0
    while start < len(keys):
        stop = start + 1
        while stop < len(keys) and keys[stop] == keys[start]:
            stop += 1
        total, size = stop - start, _FEWEST
        while size <= total:
            # Large windows move in steps, so that each size costs one pass.
            step = max(size // 8, 1)
            for place in range(start, stop - size + step, step):
                first = min(place, stop - size)
                span = max(closes[first + size - 1] - opens[first], _SHORTEST)
                # The first row only opens the window.
                inside, usual = size - 1, (total - 1) * span
                if inside > _LEAST_RISE * usual and span <= longest:
                    value = inside * np.log(inside / usual) - inside + usual
                    for row in range(first, first + size):
                        values[row] = max(values[row], value)
            size = min(size + max(size // 3, 1), total) if size < total else total + 1
        # Rows of one moment have no order, so they share their value.
        for row in range(start + 1, stop):
            if opens[row] == opens[row - 1]:
                values[row] = max(values[row], values[row - 1])
        for row in range(stop - 1, start, -1):
            if opens[row] == opens[row - 1]:
                values[row - 1] = values[row]
        start = stop
    return values
