"""Look-alikes: what resembles a confirmed case needs less evidence of its own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.case_change import Sighting
from graphad_neo4j.case_shelf import Shelf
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
    higher: Score = _ODDS * score / (1 + (_ODDS - 1) * score)
    return higher


class Precedents:
    """The confirmed and dismissed cases, by what a look-alike would share with them."""

    def __init__(self, result: Result, stored: pd.DataFrame) -> None:
        self.result = result
        self.cases = Sighting.all_in(stored[stored["verdict"].isin([CONFIRMED, DISMISSED])])
        self.shelf = Shelf(each.members for each in self.cases)
        self.confirmed = np.array([each.verdict == CONFIRMED for each in self.cases])
        self.sizes = np.array([len(each.members) for each in self.cases], float)
        weights = ([edge.get("weight") for edge in each.edges] for each in self.cases)
        self.amounts = np.array([_typical(np.array(each, float)) for each in weights])
        self.by_pattern = _marked([each.pattern for each in self.cases])
        by_rule = _marked([each.rule_id or "" for each in self.cases])
        self.by_rule = {rule: marks for rule, marks in by_rule.items() if self._is_telling(rule)}

    def raising(self, case: Case) -> Case:
        """The case with a higher score and a reason that says why, if it is a look-alike."""
        suspect, graph = case.suspect, self.result.graph
        weights = np.empty(0) if graph.weight is None else graph.weight[suspect.relationships]
        alike = (
            self.by_pattern.get(suspect.pattern, False)
            & _within(self.sizes, len(suspect.members), _SIZE_RATIO)
            & _within(self.amounts, _typical(weights), _AMOUNT_RATIO)
        )
        same_rule = self.by_rule.get(case.rule_id or "", False)
        if not (model := self._deciding(alike | same_rule, suspect.members)):
            return case
        shaped = case.rule_id in self.by_rule and model.rule_id == case.rule_id
        how = "has the same shape" if shaped else "is of the same kind and size"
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
            model = self._deciding(self.by_rule[rule_id], members)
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

    def _deciding(self, resembled: Bools, members: Ints) -> Sighting | None:
        """The latest confirmed one, unless more were dismissed. No case is its own precedent."""
        if not resembled.any():
            return None
        own, others = set(map(str, self.result.graph.ids[members])), resembled.copy()
        for place in self.shelf.near(own):
            others[place] &= 2 * len(self.cases[place].members & own) <= len(own)
        confirmed = np.flatnonzero(others & self.confirmed)
        return self.cases[confirmed[-1]] if 0 < others.sum() <= 2 * len(confirmed) else None


def _marked(names: list[str]) -> dict[str, Bools]:
    codes, distinct = pd.factorize(pd.Series(names))
    return {name: codes == code for code, name in enumerate(distinct)}


def _because(model: Sighting, how: str) -> str:
    return f"Raised, as it {how} as the confirmed case {model.case_id}."


def _typical(weights: Floats) -> float:
    known = weights[~np.isnan(weights)]
    return float(np.median(known)) if len(known) else np.nan


def _within(values: Floats, other: float, ratio: float) -> Bools:
    """True as well where either is unknown."""
    return ~((values > ratio * other) | (other > ratio * values))
