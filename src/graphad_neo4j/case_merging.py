"""From alerts to cases. A ring is one case, however many nodes and methods point to it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.cases import Case, inner_relationships
from graphad_neo4j.detectors.combined import Alert
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Suspect

_MOST_CASES_COMPARED = 16
"""For each node, so that a hub that is part of thousands of cases costs no more than others."""


def merged_cases(graph: Graph, suspects: list[Case], alerts: list[Alert]) -> list[Case]:
    """Highest score first. Every flagged node is a member of at least one."""
    flagged = np.zeros(graph.node_count, bool)
    flagged[[each.node for each in alerts]] = True
    book = _CaseBook(flagged)

    # Findings about several nodes come first: they are the explanation of the smaller ones.
    found = {id(each.suspect): each for each in suspects}
    for alert in alerts:
        if suspect := alert.finding.suspect:
            found.setdefault(id(suspect), Case(suspect, alert.score, alert.method))
    for case in sorted(found.values(), key=_precedence):
        book.add(case, same_evidence=True)

    explained = set(book.cases_of)
    alone = [each for each in alerts if not each.finding.suspect and each.node not in explained]
    groups = [pd.unique(np.array([each.node, *each.finding.witnesses])) for each in alone]
    for alert, nodes, rows in zip(alone, groups, inner_relationships(graph, groups), strict=True):
        suspect = Suspect(nodes, rows, 0.0, alert.finding.pattern, alert.finding.reason)
        book.add(Case(suspect, alert.score, alert.method, lasting=True))

    for alert in alerts:
        book.raise_score(alert)
    return sorted(book.cases, key=lambda each: -np.float32(each.score))


def _precedence(case: Case) -> tuple[bool, float]:
    return len(case.suspect.members) <= 2, -float(np.float32(case.score))


class _CaseBook:
    def __init__(self, flagged: Bools) -> None:
        self.flagged = flagged
        self.cases: list[Case] = []
        self.cases_of: dict[int, list[int]] = {}

    def add(self, case: Case, *, same_evidence: bool = False) -> None:
        """As a new case, unless one holds most of its members and, if asked, of its evidence."""
        members = case.suspect.members
        shared = Counter(at for node in members.tolist() for at in self.cases_of.get(node, ()))
        holders = (at for at, count in shared.most_common() if 2 * count > len(members))
        at = next((it for it in holders if not same_evidence or self._holds(it, case)), None)
        if at is not None:
            members = members[self.flagged[members]]
            members = members[~np.isin(members, self.cases[at].suspect.members)]
            self.cases[at] = _joined(self.cases[at], case, members)
        else:
            at = len(self.cases)
            self.cases.append(case)
        for node in members.tolist():
            if len(own := self.cases_of.setdefault(node, [])) < _MOST_CASES_COMPARED:
                own.append(at)

    def _holds(self, at: int, case: Case) -> bool:
        rows = case.suspect.relationships
        return bool(2 * np.isin(rows, self.cases[at].suspect.relationships).sum() >= len(rows))

    def raise_score(self, alert: Alert) -> None:
        """A flagged node's first case ranks at least as high as the node does."""
        at = self.cases_of[alert.node][0]
        if alert.score > self.cases[at].score:
            self.cases[at] = replace(self.cases[at], score=alert.score)


def _joined(kept: Case, other: Case, newcomers: Ints) -> Case:
    suspect = replace(
        kept.suspect,
        members=np.concatenate([kept.suspect.members, newcomers]),
        relationships=np.union1d(kept.suspect.relationships, other.suspect.relationships),
    )
    return replace(kept, suspect=suspect, score=max(kept.score, other.score))
