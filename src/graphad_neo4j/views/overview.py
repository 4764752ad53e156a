"""A whole result in a few kilobytes, however large its graph. Run records keep it."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.detectors.windows import unix_tick
from graphad_neo4j.explanation_signals import score_steps, signals_of
from graphad_neo4j.result import Result, ranking_column
from graphad_neo4j.subgraphs import scores_of
from graphad_neo4j.wording import moment

LAWS = {
    "density": ("ego_neighbors", "ego_edges"),
    "weight": ("ego_edges", "ego_weight"),
    "eigenvalue": ("ego_weight", "ego_eigenvalue"),
}
"""The columns along x and y."""
GRID = (44, 32)
_LAST_MICROSECOND = 2.5e17
"""Shortly before the year 10000."""
_SCORE_BINS, _TOP_NODES, _CURVE_POINTS = 40, 8, 400
_LABELS_PLOTTED, _RINGS, _MARKS = 3, 3, 25


class Node(BaseModel):
    id: str
    label: str = ""
    score: float | None = None
    flagged: bool = False


class LawPlot(BaseModel):
    """One label's nodes under one of OddBall's laws. All coordinates are powers of ten."""

    law: str
    label: str
    x: tuple[float, float]
    y: tuple[float, float]
    cells: list[tuple[int, int, int]]
    """Column, row and number of nodes, in a `GRID` over `x` and `y`."""
    lines: list[tuple[float, float]]
    """Slope and intercept. Two, where the nodes fall into two sides."""
    marks: list[tuple[str, float, float, bool]]
    """The oddest nodes: id, x, y, and whether it is flagged."""


class Overview(BaseModel):
    labels: dict[str, int]
    types: dict[str, int]
    period: list[str]
    tick: int
    """Microseconds in a unit of time, where plain numbers are Unix times; otherwise 0."""
    ranking: str | None
    flagged: int | None
    highest: float
    histogram: list[int]
    """Nodes by score, from 0 to `highest`."""
    top: list[tuple[Node, str]]
    """The highest-scoring nodes that are not flagged, and what stands out most in each."""
    laws: list[LawPlot]
    curves: dict[str, dict[str, list[tuple[float, float]]]]
    """By method and measure: epochs and values."""


def overview_of(result: Result) -> Overview:
    graph, nodes = result.graph, result.nodes
    ranking = ranking_column(nodes.columns)
    scores = scores_of(result).to_numpy(float)
    scores = scores[np.isfinite(scores)]
    highest = float(scores.max(initial=1))
    labels = _counts(graph.labels)
    times = pd.Series([] if graph.time is None else graph.time).dropna()
    tick = unix_tick(times.min()) if times.dtype.kind == "f" else 0
    return Overview(
        tick=tick,
        labels=labels,
        types=_counts(graph.types),
        period=[moment(dated(each, tick)) for each in times.agg(["min", "max"]).dropna()],
        ranking=ranking,
        flagged=int(nodes["flagged"].sum()) if "flagged" in nodes else None,
        highest=highest,
        histogram=np.histogram(scores, _SCORE_BINS, (0, highest))[0].tolist(),
        top=_top(result),
        laws=list(_law_plots(result, list(labels)[:_LABELS_PLOTTED])),
        curves={
            name.removesuffix("_training"): _curves(table)
            for name, table in result.tables.items()
            if name.endswith("_training") and len(table)
        },
    )


def _top(result: Result) -> list[tuple[Node, str]]:
    scores = scores_of(result).reset_index(drop=True)
    if "flagged" in result.nodes:
        scores = scores[~result.nodes["flagged"].to_numpy()]
    positions = scores[scores > 0].nlargest(_TOP_NODES).index.to_numpy()
    steps = score_steps(result)
    rows = result.nodes.filter(regex="_(score|pattern)$").iloc[positions].to_dict("records")
    signals = [signals_of(present(row), steps) for row in rows] or [[]] * len(positions)
    abouts = [each[0].about if each else "" for each in signals]
    return list(zip(nodes_at(result, positions), abouts, strict=True))


def nodes_at(result: Result, positions: Ints) -> list[Node]:
    rows = result.nodes.iloc[positions]
    table = rows.filter(["flagged"]).assign(
        id=list(map(str, rows.index)),
        label=np.asarray(result.graph.labels[positions]),
        score=scores_of(result).to_numpy(float)[positions],
    )
    return [Node(**present(row)) for row in table.to_dict("records")]


def dated(time: Any, tick: int) -> Any:
    """As a date, if it is one in ISO text or in Unix time."""
    if isinstance(time, str):
        return datetime.fromisoformat(time)
    if tick and time is not None and time * tick < _LAST_MICROSECOND:
        return datetime(1970, 1, 1) + timedelta(microseconds=time * tick)
    return time


def present(row: dict[Any, Any]) -> dict[str, Any]:
    """Without its missing values."""
    return {k: v for k, v in row.items() if not (pd.api.types.is_scalar(v) and pd.isna(v))}


def _counts(kinds: pd.Categorical[Any]) -> dict[str, int]:
    counts = pd.Series(kinds).value_counts()
    return {str(kind): int(count) for kind, count in counts.items() if count}


def _curves(table: pd.DataFrame) -> dict[str, list[tuple[float, float]]]:
    table = table.reset_index(drop="epoch" in table).set_index("epoch").select_dtypes("number")
    table = table.iloc[:: len(table) // _CURVE_POINTS + 1].astype(float)
    finite = {str(name): each[np.isfinite(each)] for name, each in table.items()}
    return {
        name: list(zip(each.index, each, strict=True)) for name, each in finite.items() if len(each)
    }


def _law_plots(result: Result, labels: list[str]) -> Iterator[LawPlot]:
    fits = [present(row) for row in result.tables.get("laws", pd.DataFrame()).to_dict("records")]
    fits = [each for each in fits if "layer" not in each and each.get("coefficient", 0) > 0]
    # With several steps the columns hold the wider egonets, which have laws of their own.
    width = "wide " * any(each["law"].startswith("wide ") for each in fits)
    for label, law in product(labels, LAWS):
        own = [each for each in fits if (each["label"], each["law"]) == (label, width + law)]
        lines = [(each["exponent"], np.log10(each["coefficient"])) for each in own]
        if lines and (plot := _law_plot(result, law, label, lines)):
            yield plot


def _law_plot(
    result: Result, law: str, label: str, lines: list[tuple[float, float]]
) -> LawPlot | None:
    nodes = result.nodes
    values = np.array([nodes[each].to_numpy(float) for each in LAWS[law]])
    usable: Bools = (result.graph.labels == label) & ((values > 0) & np.isfinite(values)).all(0)
    if not len(rows := np.flatnonzero(usable)):
        return None
    x, y = logs = np.log10(values[:, rows])
    low, high = logs.min(1) - 0.1, logs.max(1) + 0.1
    column, row = ((logs - low[:, None]) * (GRID / (high - low))[:, None]).astype(int)
    counts = np.bincount(column * GRID[1] + row)
    flagged = nodes["flagged"].to_numpy()[rows] if "flagged" in nodes else np.zeros(len(rows), bool)
    oddness = nodes["oddball_score"].to_numpy()[rows]
    oddest = np.argpartition(-oddness, min(_RINGS, len(rows)) - 1)[:_RINGS]
    marked = np.flatnonzero(flagged)[np.argsort(-oddness[flagged], kind="stable")[:_MARKS]]
    return LawPlot(
        law=law,
        label=label,
        x=(low[0], high[0]),
        y=(low[1], high[1]),
        cells=[(*divmod(at, GRID[1]), count) for at, count in enumerate(counts.tolist()) if count],
        lines=lines,
        marks=[
            (str(nodes.index[rows[at]]), round(x[at], 3), round(y[at], 3), bool(flagged[at]))
            for at in np.union1d(oddest, marked)
        ],
    )
