"""One score from several detectors, and the nodes that it flags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j.cases import Case
from graphad_neo4j.detectors.scale import FLAGGED_ABOVE, score_of
from graphad_neo4j.method import Detector, Finding
from graphad_neo4j.result import Column, Result

COLUMNS = (
    Column("score", "The one score to sort by, from 0 to 1. Above 0.5, the node is flagged."),
    Column("flagged", "Whether the node deserves review."),
    Column("reason", "One plain sentence, for flagged nodes."),
)

Scored: TypeAlias = Sequence[tuple[Detector, Result]]


@dataclass(frozen=True)
class Alert:
    """A flagged node, and what the most surprised detector saw there."""

    node: int
    score: float
    method: str
    finding: Finding


def combine(scored: Scored, false_alarms: float) -> tuple[pd.DataFrame, list[Alert]]:
    """The columns, and the flagged nodes with the highest score first."""
    ids = scored[0][1].graph.ids
    surprises = np.array([result.nodes[f"{each.name}_surprise"] for each, result in scored], float)
    # The harmonic mean of the tail chances: it holds however the detectors depend on each other.
    surprise = np.logaddexp.reduce(surprises * np.log(10)) / np.log(10) - np.log10(len(scored))
    score = score_of(surprise, len(ids), false_alarms)

    flagged = np.flatnonzero(score > FLAGGED_ABOVE)
    loudest = surprises[:, flagged].argmax(axis=0)
    alerts = [
        Alert(node, float(score[node]), detector.name, finding)
        for index, (detector, result) in enumerate(scored)
        if len(nodes := flagged[loudest == index])
        for node, finding in zip(nodes.tolist(), detector.findings(result, nodes), strict=True)
    ]
    alerts.sort(key=lambda each: (-np.float32(each.score), each.node))
    reasons = [each.finding.reason for each in alerts]
    reason = pd.Series(reasons, ids[[each.node for each in alerts]], dtype=str).reindex(ids)
    columns = {"score": score, "flagged": score > FLAGGED_ABOVE, "reason": reason}
    return pd.DataFrame(columns, index=ids), alerts


def flagged_suspects(scored: Scored, false_alarms: float) -> list[Case]:
    """The relationships, groups and flows that are odd enough by themselves, on the same scale."""
    nodes = scored[0][1].graph.node_count
    cases = []
    for detector, result in scored:
        rarity = np.array([each.rarity for each in result.suspects], float)
        scores = score_of(rarity + np.log10(max(nodes, 1) / len(scored)), nodes, false_alarms)
        cases += [
            Case(result.suspects[at], float(scores[at]), detector.name)
            for at in np.flatnonzero(scores > FLAGGED_ABOVE)
        ]
    return cases
