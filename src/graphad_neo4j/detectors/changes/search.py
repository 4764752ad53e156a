"""Score all activity, and say what changed at the oddest nodes."""

from __future__ import annotations

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Ints
from graphad_neo4j.detectors import history
from graphad_neo4j.detectors.changes.activity import MEASURES, WAYS, Activity, activity
from graphad_neo4j.detectors.changes.scoring import Scored, score
from graphad_neo4j.detectors.finder import Search
from graphad_neo4j.detectors.windows import Windows
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Suspect
from graphad_neo4j.wording import amount, counted

_CLOSE = 1.5
"""How far below the rarity that is flagged a change is still listed."""
_DORMANT = 28
"""Quiet windows that make a node dormant."""
_ADJECTIVES = {"to": "outgoing", "from": "incoming"}
_PATTERNS = ("more_partners", "burst", "larger_amount")


def search(
    graph: Graph, timeline: history.Timeline, learned: Learned | None, false_alarms: float
) -> Search:
    with progress.step("Comparing nodes with their past"):
        active = activity(graph, timeline)
        past = history.earlier(learned, "activity", timeline.window.min())
        columns = history.appended(past, **active.columns)
        everything = score(columns, timeline.windows.per_month)
        scored = Scored._make(each[-len(active.node) :] for each in everything)
    node_rarity = np.full(graph.node_count, -np.inf)
    np.maximum.at(node_rarity, active.node, scored.rarity)

    rows = np.flatnonzero(scored.rarity > -np.log10(false_alarms) - _CLOSE)
    rows = rows[np.argsort(-scored.rarity[rows], kind="stable")]
    moments = pd.DataFrame({"node": active.node[rows], "window": active.columns["window"][rows]})
    rows = rows[~moments.duplicated().to_numpy()]
    suspects = [
        _suspect(graph, timeline.windows, active, scored, row, timeline.rows[places])
        for row, places in zip(rows.tolist(), _relationships(active, rows), strict=True)
    ]
    model = timeline.model({}, activity=columns)
    return Search(suspects, model, timeline.notes, None, history.node_surprise(node_rarity))


def _relationships(active: Activity, rows: Ints) -> list[Ints]:
    """Per row of activity, the places of its relationships in the timeline."""
    wanted = np.zeros(len(active.node), bool)
    wanted[rows] = True
    ends = np.flatnonzero(wanted[active.ends])
    by_row = pd.Series(ends).groupby(active.ends[ends]).indices
    return [np.unique(ends[by_row[row]] % (len(active.ends) // 2)) for row in rows]


def _suspect(
    graph: Graph, windows: Windows, active: Activity, scored: Scored, row: int, relationships: Ints
) -> Suspect:
    window, measure = int(active.columns["window"][row]), int(scored.measure[row])
    partners, count, log_weight = active.columns["values"][row].tolist()
    kind, way = graph.types.categories[active.type[row]], WAYS[graph.directed][active.way[row]]
    quiet, peak = int(scored.quiet[row]), float(scored.peak[row])
    value = (partners, count)[measure] if measure < 2 else 0.0

    did = f"{counted(count, f'{kind} relationship'.strip())} {way} {counted(partners, 'node')}"
    if not np.isnan(log_weight) and graph.weight is not None:
        total = float(np.sort(np.nan_to_num(graph.weight[relationships])).sum())
        did += f", weighing {amount(total)},"
        if measure == 2:
            value, peak = total, float(f"{np.exp(peak):.5g}")
    most = (counted(peak, "node"), counted(peak, "relationship"), f"a weight of {amount(peak)}")
    never = " ".join(
        filter(None, ["it had no", _ADJECTIVES.get(way), kind, "relationships before"])
    )
    before = f"its most before was {most[measure]}" if peak else never
    dormant = quiet >= _DORMANT
    opening = f"Dormant for {windows.lasting(quiet)}, then" if dormant else "Had"
    start, end = windows.start(np.array([window, window + 1]))
    details = {
        "node": graph.ids[active.node[row]],
        "start": start,
        "end": end,
        "type": kind or None,
        "direction": {"to": "out", "from": "in"}.get(way),
        "measure": MEASURES[measure],
        "value": value,
        "peak_before": peak,
    }
    return Suspect(
        active.node[row : row + 1],
        relationships,
        float(scored.rarity[row]),
        "awakening" if dormant else _PATTERNS[measure],
        f"{opening} {did} {windows.named(window)}; {before}.",
        details,
    )
