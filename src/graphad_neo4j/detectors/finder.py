"""Detectors that find things made of several nodes: relationships, groups, flows and moments."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.case_review import NEAR_MISS, with_cases
from graphad_neo4j.cases import Case
from graphad_neo4j.detectors.scale import (
    DEFAULT_FALSE_ALARMS,
    FLAGGED_ABOVE,
    FalseAlarms,
    score_of,
)
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import Detector, Finding
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Result, Suspect

_NEARLY_FLAGGED = 0.5
"""So little short in rarity, a suspect may yet be flagged by an analysis."""


@dataclass(frozen=True)
class Search:
    """What a finder came back with."""

    suspects: list[Suspect]
    """All that could be flagged, and some that come close, in any order."""
    learned: Learned = field(default_factory=Learned)
    notes: list[str] = field(default_factory=list)
    table: pd.DataFrame | None = None
    """The method's table, where it is not simply a row for each suspect."""
    node_surprise: Floats | None = None
    """Of each node, where the suspects that it belongs to do not tell all."""


def node_columns(name: str, thing: str) -> tuple[Column, ...]:
    return (
        Column(f"{name}_score", f"The score of the node's oddest {thing}, from 0 to 1."),
        Column(f"{name}_surprise", "−log10 of the chance of so high a score.", "on request"),
    )


class Finder(Detector):
    """Gives a table under its own name, a case for each flagged suspect, and node scores."""

    table_columns: ClassVar[tuple[str, ...]] = ()
    """The keys of its suspects' `details`."""

    false_alarms: FalseAlarms = DEFAULT_FALSE_ALARMS

    @abstractmethod
    def _search(self, graph: Graph, learned: Learned | None) -> Search: ...

    def scores(self, graph: Graph, rarity: Floats) -> Floats:
        """From −log10 of the number of equally odd things that chance would put in the graph."""
        return score_of(_per_node(graph, rarity), graph.node_count, self.false_alarms)

    def _run(
        self, graph: Graph, learned: Learned | None, *, alone: bool = True
    ) -> tuple[Learned, Result]:
        """Unless `alone`, the cases are left to the analysis."""
        search = self._search(graph, learned)
        suspects = sorted(search.suspects, key=_oddest_first)
        rarity = np.array([each.rarity for each in suspects], float)
        scores = self.scores(graph, rarity)

        surprise = members_surprise(graph, suspects, self.false_alarms)
        if search.node_surprise is not None:
            surprise = np.maximum(surprise, search.node_surprise)
        nodes = {
            f"{self.name}_score": score_of(surprise, graph.node_count, self.false_alarms),
            f"{self.name}_surprise": surprise,
        }
        table = self._table(graph, suspects, scores) if search.table is None else search.table
        result = Result(graph, pd.DataFrame(nodes, graph.ids), {self.name: table}, search.notes)
        result.suspects = suspects
        if alone:
            cases = [
                Case(each, float(score), self.name)
                for each, score in zip(suspects, scores, strict=True)
            ]
            flagged = [each for each in cases if each.score > FLAGGED_ABOVE]
            near = [each for each in cases if NEAR_MISS < each.score <= FLAGGED_ABOVE]
            result = with_cases(result, flagged, near)
        return search.learned, result

    def findings(self, result: Result, nodes: Ints) -> list[Finding]:
        oddest = {
            node: each for each in reversed(result.suspects) for node in each.members.tolist()
        }
        return [_finding(node, oddest.get(node)) for node in nodes.tolist()]

    def _table(self, graph: Graph, suspects: list[Suspect], scores: Floats) -> pd.DataFrame:
        rows: list[dict[str, Any]] = [
            {
                "score": score,
                "flagged": score > FLAGGED_ABOVE,
                "pattern": each.pattern,
                "reason": each.reason,
                "members": graph.ids[each.members].tolist(),
                "relationships": graph.edge_ids[each.relationships].tolist(),
                **each.details,
            }
            for each, score in zip(suspects, scores, strict=True)
        ]
        usual = ("score", "flagged", "pattern", "reason", "members", "relationships")
        table = pd.DataFrame(rows, columns=[*usual, *self.table_columns])
        return table.astype({"score": float, "flagged": bool})


def members_surprise(graph: Graph, suspects: list[Suspect], false_alarms: float) -> Floats:
    """Of each node, by the oddest suspect that it belongs to.

    A large suspect is one that many nodes are in by chance. But a flagged one flags all members.
    """
    surprise = np.zeros(graph.node_count)
    rarity = np.array([each.rarity for each in suspects], float)
    sizes = np.array([len(each.members) for each in suspects], float)
    doubt = np.clip(-np.log10(false_alarms) - rarity - _NEARLY_FLAGGED, 0, 1)
    values = _per_node(graph, rarity) - doubt * np.log10(sizes)
    for each, value in zip(suspects, values, strict=True):
        surprise[each.members] = np.maximum(surprise[each.members], value)
    return surprise


def _per_node(graph: Graph, rarity: Floats) -> Floats:
    return rarity + float(np.log10(max(graph.node_count, 1)))


def _oddest_first(suspect: Suspect) -> tuple[float, list[int]]:
    # Rounded, so that the last digits of a sum never decide the order.
    return -float(np.float32(suspect.rarity)), suspect.members.tolist()


def _finding(node: int, suspect: Suspect | None) -> Finding:
    if suspect is None:
        return Finding("none", "Is part of nothing unusual.")
    others = [each for each in suspect.members.tolist() if each != node]
    return Finding(suspect.pattern, suspect.reason, others, suspect)
