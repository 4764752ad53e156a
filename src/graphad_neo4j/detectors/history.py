"""What the finders that judge by the past share: a fixed scale, and a history that grows."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors.finder import Finder
from graphad_neo4j.detectors.scale import softened
from graphad_neo4j.detectors.windows import Window, Windows
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Result
from graphad_neo4j.wording import counted

HORIZON = 100
"""False alarms are budgeted for this many windows, or for all so far once there are more."""
_LN10 = np.log(10)


class Timeline(NamedTuple):
    """The relationships that have a time, and their windows."""

    windows: Windows
    rows: Ints
    window: Ints
    notes: list[str]
    learned: Learned
    """What a model keeps of it: the windows, their sizes and the latest time."""

    def model(self, facts: dict[str, Any], **tables: dict[str, Array]) -> Learned:
        return Learned(self.learned.facts | facts, self.learned.arrays | _stored(**tables))


class HistoryFinder(Finder):
    """Its scores do not depend on the size of the graph, which later data would change."""

    default_window: ClassVar[str]

    window: Window = None

    def _extended(self, graph: Graph, learned: Learned, applied: Learned) -> Learned:
        timeline = self._timeline(graph, learned) if "windows" in learned.facts else None
        if timeline and (problem := _loss(graph, timeline, learned)):
            raise InputError(f"Extending would lose history. {problem}")
        return applied

    def scores(self, graph: Graph, rarity: Floats) -> Floats:
        surprise = softened(rarity + np.log10(HORIZON))
        return np.asarray(surprise / (surprise + np.log10(1 + HORIZON / self.false_alarms)))

    def _run(
        self, graph: Graph, learned: Learned | None, *, alone: bool = True
    ) -> tuple[Learned, Result]:
        learned, result = super()._run(graph, learned, alone=alone)
        surprise = result.nodes[f"{self.name}_surprise"].to_numpy()
        with np.errstate(divide="ignore"):
            # The inverse of `node_surprise`, so that a node scores as its finding does.
            per_node = surprise + np.log10(-np.expm1(-surprise * _LN10))
        rarity = per_node - np.log10(max(graph.node_count, 1))
        result.nodes[f"{self.name}_score"] = self.scores(graph, rarity)
        return learned, result

    def _timeline(self, graph: Graph, learned: Learned | None) -> Timeline | None:
        """None if there are no relationships."""
        if graph.relationship_count == 0:
            return None
        if graph.time is None:
            raise InputError(
                f"{type(self).__name__} needs the relationships' times. Name their property "
                "with --time (time=)."
            )
        rows = np.flatnonzero(~pd.isna(graph.time))
        if len(rows) == 0:
            return None
        time, notes = graph.time[rows], []
        if timeless := graph.relationship_count - len(rows):
            notes.append(f"Windows leave out {counted(timeless, 'relationship')} with no time.")
        if learned is None or "windows" not in learned.facts:
            learned, windows = None, Windows.of(time, self.window, self.default_window)
        else:
            windows = Windows(**learned.facts["windows"])
        index = windows.index(time)
        if learned and (late := _late_arrivals(index, learned)).any():
            rows, time, index = rows[~late], time[~late], index[~late]
            notes.append(
                f"Windows leave out {counted(late.sum(), 'late relationship')} from the time that "
                "the model's history holds already."
            )
        if self.window is None:
            notes.append(f"{type(self).__name__} uses windows of {windows}; see --window.")
        if windows.tick > 1:
            notes.append("The times are read as Unix times.")

        present, place = numbered(index - index.min())
        past = earlier(learned, "sizes", index.min())
        sizes = appended(past, window=present + index.min(), count=np.bincount(place))
        facts = {"windows": asdict(windows), "latest": float(_as_numbers(time).max())}
        timeline = Timeline(windows, rows, index, notes, Learned(facts, _stored(sizes=sizes)))
        if learned and (gap := index.min() - learned.arrays["sizes.window"][-1] - 1) > 0:
            notes.append(f"The model's history ends {windows.lasting(gap)} before this graph.")
        if learned and (problem := _loss(graph, timeline, learned)):
            notes.append(problem)
        return timeline


def _late_arrivals(index: Ints, learned: Learned) -> Bools:
    """A few old relationships in a graph of new ones, which must not replace the model's past."""
    window, count = learned.arrays["sizes.window"], learned.arrays["sizes.count"]
    old = index < window[-1]
    held = count[:-1][window[:-1] >= index.min()].sum()
    return np.asarray(old & (2 * old.sum() < min(held, len(index))))


def _loss(graph: Graph, timeline: Timeline, learned: Learned) -> str | None:
    """How the graph falls short of the part of the model's history that it stands in for."""
    assert graph.time is not None
    first, window = timeline.window.min(), learned.arrays["sizes.window"]
    time, latest = _as_numbers(graph.time[timeline.rows]), learned.facts["latest"]
    if time.max() < latest:
        return "The graph ends before the model's history does."
    held = learned.arrays["sizes.count"][window >= first].sum()
    if missing := max(held - (time <= latest).sum(), 0):
        return (
            f"The graph starts {timeline.windows.named(first)}, but lacks "
            f"{counted(missing, 'relationship')} that the model saw from then on; read it from "
            "the start of a window."
        )
    return None


def _as_numbers(time: Array) -> Array:
    return time.astype("M8[us]", copy=False).view(np.int64) if time.dtype.kind == "M" else time


def node_surprise(rarity: Floats) -> Floats:
    """From each node's highest rarity; −∞ for a node without one."""
    return softened(rarity + np.log10(max(len(rarity), 1)))


def id_hashes(ids: pd.Index) -> Ints:
    """What a saved history knows nodes by."""
    return pd.util.hash_array(ids.to_numpy(), categorize=False).view(np.int64)


def earlier(learned: Learned | None, table: str, first: int) -> dict[str, Array]:
    """The columns of one of a model's tables, for the windows before `first`."""
    if learned is None or f"{table}.window" not in learned.arrays:
        return {}
    kept = learned.arrays[f"{table}.window"] < first
    return {
        name.partition(".")[2]: column[kept]
        for name, column in learned.arrays.items()
        if name.startswith(f"{table}.")
    }


def appended(past: dict[str, Array], **columns: Array) -> dict[str, Array]:
    """The rows of `past`, and then these."""
    return {
        name: np.concatenate([past[name], column]) if past else column
        for name, column in columns.items()
    }


def _stored(**tables: dict[str, Array]) -> dict[str, Array]:
    """Tables as a model's arrays, for `earlier` to read."""
    return {f"{name}.{key}": each for name, table in tables.items() for key, each in table.items()}


def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, ascending, and each key's place among them. None is negative."""
    top, bits = int(keys.max(initial=0)), len(keys).bit_length()
    if top < 4 * len(keys):
        present = np.zeros(top + 1, bool)
        present[keys] = True
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    if top.bit_length() + bits > 63:
        order = np.argsort(keys)
        ordered = keys[order]
    else:
        # Sorting plain integers is several times faster than argsort.
        ordered = np.sort(keys.astype(np.int64) << bits | np.arange(len(keys)))
        order = ordered & (1 << bits) - 1
        ordered >>= bits
    starts = np.diff(ordered, prepend=-1) > 0
    place = np.empty(len(keys), np.int64)
    place[order] = np.cumsum(starts) - 1
    return ordered[starts], place
