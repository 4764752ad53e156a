"""Look-alikes: what resembles a confirmed case needs less evidence of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.case_change import Sighting
from graphad_neo4j.cases import CONFIRMED, DISMISSED, Case, inner_relationships
from graphad_neo4j.result import Result, Suspect
from graphad_neo4j.subgraphs import members_of

Score = TypeVar("Score", float, Floats)

_ODDS = 1.5
NEAR_MISS = 1 / (1 + _ODDS)
"""A look-alike that scores above this is flagged once it is raised."""
_SIZE_RATIO, _AMOUNT_RATIO = 2, 3
_FEWEST_VERTICES, _FEW_INSTANCES, _RARE_SHARE = 3, 10, 0.01


def raised(score: Score) -> Score:
    return _ODDS * score / (1 + (_ODDS - 1) * score)


class Precedents:
    """The confirmed and dismissed cases, by what a look-alike would share with them."""

    def __init__(self, result: Result, stored: pd.DataFrame) -> None:
        self.result = result
        judged = Sighting.all_in(stored[stored["verdict"].isin([CONFIRMED, DISMISSED])])
        self.by_pattern: dict[str, list[tuple[Sighting, float]]] = defaultdict(list)
        self.by_rule: dict[str, list[Sighting]] = defaultdict(list)
        for case in judged:
            typical = _typical(np.array([edge.get("weight") for edge in case.edges], float))
            self.by_pattern[case.pattern].append((case, typical))
            if case.rule_id and self._is_telling(case.rule_id):
                self.by_rule[case.rule_id].append(case)

    def raising(self, case: Case) -> Case:
        """The case with a higher score and a reason that says why, if it is a look-alike."""
        suspect, graph = case.suspect, self.result.graph
        size = len(suspect.members)
        weights = np.empty(0) if graph.weight is None else graph.weight[suspect.relationships]
        typical = _typical(weights)
        alike = [
            other
            for other, its_amount in self.by_pattern.get(suspect.pattern, ())
            if _within(size, len(other.members), _SIZE_RATIO)
            and _within(typical, its_amount, _AMOUNT_RATIO)
        ]
        same_rule = self.by_rule.get(case.rule_id or "", [])
        if not (model := _deciding([*alike, *same_rule], graph.ids[suspect.members])):
            return case
        how = "has the same shape" if model in same_rule else "is of the same kind and size"
        reason = f"{suspect.reason} {_because(model, how)}"
        return replace(
            case,
            suspect=replace(suspect, reason=reason),
            score=raised(case.score),
            resembles_id=model.case_id,
        )

    def same_shapes(self, taken: Ints) -> Iterator[Case]:
        """A case for each subgraph under a confirmed rule that has none of the `taken` nodes."""
        result = self.result
        if not self.by_rule or "score" not in result.nodes:
            return
        rules = result.subgraphs["rule_id"]
        rules = rules[rules.isin(list(self.by_rule))]
        score = result.nodes["score"].to_numpy()
        free = np.ones(len(score), bool)
        free[taken] = False
        groups = members_of(result, list(rules.index))
        edges = inner_relationships(result.graph, list(groups.values()))
        for (subgraph_id, members), rule_id, rows in zip(groups.items(), rules, edges, strict=True):
            model = _deciding(self.by_rule[rule_id], result.graph.ids[members])
            if model and free[members].all():
                free[members] = False
                members = members[np.argsort(-score[members], kind="stable")]
                reason = _because(model, "has the same shape")
                suspect = Suspect(members, rows, 0.0, "look_alike", reason)
                best = raised(float(score[members[0]]))
                yield Case(suspect, best, "grammar", rule_id, subgraph_id, False, model.case_id)

    def _is_telling(self, rule_id: str) -> bool:
        """To share a common shape, such as one payment, says nothing."""
        rules = self.result.tables.get("rules")
        if rules is None or rule_id not in rules.index:
            return False
        vertices, instances = rules.loc[[rule_id], ["vertices", "instances"]].to_numpy()[0]
        most = max(_FEW_INSTANCES, _RARE_SHARE * self.result.graph.node_count / vertices)
        return bool(vertices >= _FEWEST_VERTICES and instances <= most)


def _deciding(precedents: Sequence[Sighting], members: pd.Index[str]) -> Sighting | None:
    """The latest confirmed one, unless more of them were dismissed. None is its own precedent."""
    if not precedents:
        return None
    own = set(map(str, members))
    others = [it for it in dict.fromkeys(precedents) if 2 * len(it.members & own) <= len(own)]
    confirmed = [each for each in others if each.verdict == CONFIRMED]
    return confirmed[-1] if confirmed and 2 * len(confirmed) >= len(others) else None


def _because(model: Sighting, how: str) -> str:
    return f"Raised, as it {how} as the confirmed case {model.case_id}."


def _typical(weights: Floats) -> float:
    known = weights[~np.isnan(weights)]
    return float(np.median(known)) if len(known) else np.nan


def _within(one: float, other: float, ratio: float) -> bool:
    """True as well if either is unknown."""
    return not (one > ratio * other or other > ratio * one)
