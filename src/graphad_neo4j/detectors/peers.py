"""Comparing nodes with others of their kind and size: what is usual, and how rare the rest is."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.norms import Memory

_NARROWEST_BAND = 0.35
"""In natural logarithms of size."""
_ADMISSION = 3.0
"""A value joins the tail fit if one like it is expected in one band out of e³."""


class Peers:
    """Nodes of one kind, in ascending order of `size` (a logarithm), cut into bands of size."""

    def __init__(self, memory: Memory, nodes: Ints, size: Floats, *, banded: bool = True) -> None:
        self.memory, self.nodes, self.size = memory, nodes, size
        # A band is several times as large as a ring, which could otherwise pass for normal.
        self._fewest = int(np.clip(3.5 * np.sqrt(len(nodes)), 50, 500))
        floors = memory.recall("bands", lambda: self._band_floors() if banded else [])
        self._cuts = [0, *np.searchsorted(size, floors), len(nodes)]

    def as_one_band(self, name: str) -> Peers:
        return Peers(self.memory.under(name), self.nodes, self.size, banded=False)

    def usual(self, name: str, values: Floats, slopes: tuple[float, float] = (0, 0)) -> Floats:
        """The line through the bands' medians. Beyond them its slope is kept within `slopes`."""
        x, y = self.memory.under(name).recall(
            "medians",
            lambda: [[_median(row[band]) for band in self._bands()] for row in (self.size, values)],
        )
        usual: Floats = np.interp(self.size, x, y)
        for beyond, end, inner in (
            (slice(0, np.searchsorted(self.size, x[0])), 0, min(2, len(x) - 1)),
            (slice(np.searchsorted(self.size, x[-1]), None), -1, max(len(x) - 3, 0)),
        ):
            slope = (y[end] - y[inner]) / (x[end] - x[inner]) if len(x) > 1 else 1.0
            usual[beyond] += np.clip(slope, *slopes) * (self.size[beyond] - x[end])
        return usual

    def surprise(
        self, name: str, deviation: Floats, least_scale: float, *, rings: bool = False
    ) -> Floats:
        """−log10 of the share of peers expected to deviate as far.

        However alike the peers are, a tail never falls faster than exp(−deviation / least_scale).
        With `rings`, as much as half of a small band may stand apart; otherwise a twentieth.
        """
        deviation = np.maximum(deviation, 0, dtype=np.float32)

        def fit(band: slice) -> tuple[float, float, int, float]:
            count = band.stop - band.start
            apart = count // 2 if rings else max(count // 20, 2)
            return _fit_tail(deviation[band], least_scale, min(apart, self._fewest * 2 // 3))

        tails = self.memory.under(name).recall("tails", lambda: list(map(fit, self._bands())))
        nats = deviation / np.float32(least_scale)
        for band, (start, scale, count, rarity) in zip(self._bands(), tails.tolist(), strict=True):
            values = deviation[band]
            fitted = np.minimum(values, start) * (rarity / start) if start > 0 else rarity
            # An exponential tail whose scale was estimated from `count` values predicts this.
            fitted = fitted + count * np.log1p(np.maximum(values - start, 0) / (count * scale))
            np.minimum(nats[band], fitted, out=nats[band])
        return nats * np.float32(1 / np.log(10))

    def _bands(self) -> Iterator[slice]:
        return map(slice, self._cuts, self._cuts[1:])

    def _band_floors(self) -> list[float]:
        floors: list[float] = []
        stop = len(self.size)
        while stop >= 2 * self._fewest:
            floor = min(self.size[stop - self._fewest], self.size[stop - 1] - _NARROWEST_BAND)
            stop = int(np.searchsorted(self.size, floor))
            if stop >= self._fewest:
                floors.append(floor)
        return floors[::-1]


def _median(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])


def _fit_tail(
    deviations: Floats, least_scale: float, apart: int
) -> tuple[float, float, int, float]:
    """An exponential tail: its start, its scale, the values it rests on, and −ln of their share.

    The fit starts without the `apart` largest values, and admits those that it can explain.
    So a heavy tail is followed to its end, while a group that stands apart cannot hide itself.
    """
    ordered = np.sort(deviations)
    admitted = len(ordered) - apart
    while True:
        count = int(max(min(admitted // 2, 40), 2 * np.sqrt(admitted) - 2, 1))
        start = float(ordered[max(admitted - count - 1, 0)])
        excess = ordered[admitted - count : admitted].astype(np.float64) - start
        scale = max(float(excess.sum()) / max(int(np.count_nonzero(excess)), 1), least_scale)
        limit = start + scale * count * np.expm1((np.log(count) + _ADMISSION) / count)
        explained = int(np.searchsorted(ordered, np.float32(limit), side="right"))
        if explained <= admitted:
            return start, scale, count, float(np.log(admitted / count))
        admitted = explained
