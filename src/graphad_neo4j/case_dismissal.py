"""Taking dismissed cases out of a result: its cases, its nodes and its finders' tables."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.case_shelf import Shelf
from graphad_neo4j.cases import DISMISSED
from graphad_neo4j.detectors.scale import FLAGGED_ABOVE
from graphad_neo4j.result import Result, ranking_column
from graphad_neo4j.wording import counted


def without_dismissed(result: Result) -> Result:
    """They move to the table `dismissed`, and what only they had flagged scores 0."""
    is_dismissed = result.cases["verdict"] == DISMISSED
    if not is_dismissed.any():
        return result
    gone, kept = result.cases[is_dismissed], result.cases[~is_dismissed]
    tables = unflagged(result.tables, gone, kept, score=0.0)
    tables |= {"cases": kept, DISMISSED: pd.concat([result.tables.get(DISMISSED), gone])}
    note = f"Left out {counted(len(gone), 'dismissed case')} without material change."
    return replace(
        result, nodes=_nodes(result, gone, kept), tables=tables, notes=[*result.notes, note]
    )


def _nodes(result: Result, gone: pd.DataFrame, kept: pd.DataFrame) -> pd.DataFrame:
    nodes = result.nodes
    ranking = ranking_column(nodes.columns)
    flagged = nodes["flagged"] if "flagged" in nodes else nodes[ranking] > FLAGGED_ABOVE
    rows = np.flatnonzero(flagged & nodes.index.isin(gone["members"].explode().tolist()))
    # A node that another case is about as well goes on as that case's.
    best = {
        member: (score, reason)
        for standing, score, reason in kept[["standing", "score", "reason"]].to_numpy()[::-1]
        for member in json.loads(standing)
    }
    others = [best.get(str(each), (0.0, None)) for each in nodes.index[rows]]
    scores, reasons = ([each[part] for each in others] for part in (0, 1))
    lowered = {
        ranking: np.minimum(nodes[ranking].iloc[rows], scores),
        "flagged": np.array(scores) > 0,
        "reason": reasons,
    }
    return _with_values(nodes, rows, lowered)


def unflagged(
    tables: dict[str, pd.DataFrame], gone: pd.DataFrame, kept: pd.DataFrame, **values: float
) -> dict[str, pd.DataFrame]:
    """The finders' rows that belong to the cases `gone` lose their flags, and get `values`."""
    in_gone, in_kept = _Holders(gone), _Holders(kept)

    def lowered(table: pd.DataFrame) -> pd.DataFrame:
        rows = np.flatnonzero(table["flagged"])
        findings: list[dict[Any, Any]] = table.iloc[rows].to_dict("records")
        rows = rows[[in_gone.claim(each) > in_kept.claim(each) for each in findings]]
        return _with_values(table, rows, {"flagged": False, "reason": None, **values})

    return tables | {
        name: lowered(it) for name, it in tables.items() if {"flagged", "reason"} <= {*it}
    }


def _with_values(table: pd.DataFrame, rows: Ints, values: dict[Any, Any]) -> pd.DataFrame:
    table = table.copy(deep=False)
    for place, column in enumerate(table.columns):
        if column in values:
            table.iloc[rows, place] = values[column]
    return table


class _Holders:
    def __init__(self, cases: pd.DataFrame) -> None:
        self.reasons, self.members = cases["reason"].tolist(), list(map(set, cases["members"]))
        self.shelf = Shelf(self.members)

    def claim(self, finding: dict[str, Any]) -> int:
        """2 if a case is this finding, 1 if one holds most of its nodes, or else 0."""
        members = set(_members(finding))
        near = self.shelf.near(members)
        holders = [at for at in near if 2 * len(members & self.members[at]) > len(members)]
        candidates = holders if members else range(len(self.reasons))
        if any(self.reasons[at].startswith(str(finding["reason"])) for at in candidates):
            return 2
        return int(bool(holders))


def _members(finding: dict[str, Any]) -> list[object]:
    if isinstance(members := finding.get("members"), list):
        return members
    return [finding[each] for each in ("node", "source", "target") if each in finding]
