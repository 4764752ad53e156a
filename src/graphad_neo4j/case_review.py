"""A result's cases in the light of the stored ones: lasting ids, dismissals and look-alikes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats
from graphad_neo4j.case_dismissal import without_dismissed
from graphad_neo4j.case_identity import identified
from graphad_neo4j.case_likeness import NEAR_MISS, Precedents, raised
from graphad_neo4j.cases import CONFIRMED, Case, case_table
from graphad_neo4j.detectors.scale import DEFAULT_FALSE_ALARMS, FLAGGED_ABOVE
from graphad_neo4j.result import Result
from graphad_neo4j.wording import counted

__all__ = ["NEAR_MISS", "reviewed", "with_cases"]

_LEARNS_FROM_VERDICTS = "classifier"
"""Its scores move with every verdict, and so are no sign that the data has changed."""


def with_cases(result: Result, cases: Sequence[Case], near_misses: Sequence[Case] = ()) -> Result:
    """A finished result with its table of cases. `near_misses` score from `NEAR_MISS` to 0.5."""
    stored = result.graph.stored_cases
    if stored is not None and (stored["verdict"] == CONFIRMED).any():
        result, cases = _with_look_alikes(result, Precedents(result, stored), cases, near_misses)
    table = case_table(result.graph, cases)
    table["standing"] = _standings(result, table)
    result = replace(result, tables=result.tables | {"cases": table})
    result = result if stored is None else _without_echoes(reviewed(result, stored), stored)
    if count := result.cases["resembles_id"].count():
        note = f"Raised {counted(count, 'case')} for resembling a confirmed one."
        result.notes = [*result.notes, note]
    return result


def reviewed(result: Result, stored: pd.DataFrame) -> Result:
    """With the ids and verdicts of the `stored` cases, and without the dismissed ones."""
    if stored.empty or "cases" not in result.tables or result.cases.empty:
        return result
    cases = identified(result.cases, stored, alone="score" not in result.nodes)
    return without_dismissed(replace(result, tables=result.tables | {"cases": cases}))


def _without_echoes(result: Result, stored: pd.DataFrame) -> Result:
    """That the members of a confirmed ring resemble known cases is nothing new to review."""
    cases, standings = result.cases, stored["standing"][stored["verdict"] == CONFIRMED]
    confirmed = {member for each in standings for member in json.loads(each)}
    waiting = cases["standing"][
        (cases["method"] == _LEARNS_FROM_VERDICTS) & cases["verdict"].isna()
    ]
    echoes = [case_id for case_id, it in waiting.items() if confirmed.issuperset(json.loads(it))]
    return replace(result, tables=result.tables | {"cases": cases.drop(echoes)})


def _with_look_alikes(
    result: Result, precedents: Precedents, cases: Sequence[Case], near_misses: Sequence[Case]
) -> tuple[Result, list[Case]]:
    cases = [precedents.raising(each) for each in cases]
    taken = np.zeros(result.graph.node_count, bool)
    for case in cases:
        taken[case.suspect.members] = True
    for case in map(precedents.raising, sorted(near_misses, key=lambda each: -each.score)):
        members = case.suspect.members
        if case.resembles_id and 2 * taken[members].sum() <= len(members):
            cases.append(case)
            taken[members] = True
    candidates = [*cases, *precedents.same_shapes(np.flatnonzero(taken))]
    look_alikes = [each for each in candidates if each.resembles_id]
    cases += [each for each in candidates[len(cases) :] if each.score > FLAGGED_ABOVE]
    cases.sort(key=lambda each: -np.float32(each.score))
    return replace(result, nodes=_raised_nodes(result, look_alikes)), cases


def _raised_nodes(result: Result, look_alikes: list[Case]) -> pd.DataFrame:
    """Each node is raised once, never above its case, and a mere witness is not."""
    if "score" not in result.nodes:
        return result.nodes
    before = result.nodes["score"].to_numpy()
    score, reason = before.copy(), result.nodes["reason"].to_numpy(object, copy=True)
    for case in look_alikes:
        members = case.suspect.members[: 1 if case.lasting else None]
        higher = np.minimum(raised(before[members]), case.score)
        rises = higher > score[members]
        score[members[rises]], reason[members[rises]] = higher[rises], case.suspect.reason
    flagged = result.nodes["flagged"] | ((score > before) & (score > FLAGGED_ABOVE))
    return result.nodes.assign(score=score, flagged=flagged, reason=pd.array(reason, dtype="str"))


def _standings(result: Result, cases: pd.DataFrame) -> list[str]:
    """For each case, the members that it is about, each with its `Standing`, as JSON."""
    if cases.empty:
        return []
    graph, nodes = result.graph, result.nodes
    ends, count = (graph.source, graph.target), graph.node_count
    degree = sum(np.bincount(each, minlength=count) for each in ends)
    weight = np.zeros(graph.relationship_count) if graph.weight is None else graph.weight
    total = sum(np.bincount(each, np.nan_to_num(weight), count) for each in ends)
    oddness = _own_oddness(result)
    flagged = nodes["flagged"].to_numpy() if "flagged" in nodes else np.ones(count, bool)
    leads = set(cases["lead"])
    places = iter(graph.ids.get_indexer(pd.Index(cases["members"].explode(), tupleize_cols=False)))

    def standing(lead: object, members: list[object], lasting: bool) -> str:
        values = {
            str(member): [
                None if oddness is None else round(float(oddness[at]), 2),
                int(degree[at]),  # type: ignore[index]
                float(f"{total[at]:.6g}"),  # type: ignore[index]
            ]
            for member, at in zip(members, places, strict=False)
            if not lasting or member == lead or (flagged[at] and member not in leads)
        }
        return json.dumps(values, separators=(",", ":"))

    return list(map(standing, cases["lead"], cases["members"], cases["lasting"]))


def _own_oddness(result: Result) -> Floats | None:
    """By the detectors that look at single nodes. Finders have a table under their name."""
    others = {f"{name}_surprise" for name in (*result.tables, _LEARNS_FROM_VERDICTS)}
    columns = [it for it in result.nodes if str(it).endswith("_surprise") and it not in others]
    if not columns:
        return None
    line = np.log10(result.graph.node_count / DEFAULT_FALSE_ALARMS)
    return np.asarray(result.nodes[columns].max(axis=1).fillna(0).to_numpy() / line)
