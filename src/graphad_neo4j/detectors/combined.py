"""One score from several detectors, and the nodes that it flags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.cases import Case
from graphad_neo4j.detectors.scale import FLAGGED_ABOVE, joined, score_of, softened
from graphad_neo4j.method import Detector, Finding
from graphad_neo4j.result import Column, Result

COLUMNS = (
    Column("score", "The one score to sort by, from 0 to 1. Above 0.5, the node is flagged."),
    Column("flagged", "Whether the node deserves review."),
    Column("reason", "One plain sentence, for flagged nodes."),
)
_MILD = 3.0
"""Below this surprise, a detector that is not graded gives way to one that is."""

Scored: TypeAlias = Sequence[tuple[Detector, Result]]
Shares: TypeAlias = Mapping[str, float]
"""By detector, how many false alarms it may give."""


@dataclass(frozen=True)
class Alert:
    """A flagged node, and what the most surprised detector saw there."""

    node: int
    score: float
    method: str
    finding: Finding


def combine(scored: Scored, shares: Shares) -> tuple[Floats, list[Alert]]:
    """Each node's score, and the flagged nodes."""
    surprises = np.array([result.nodes[f"{each.name}_surprise"] for each, result in scored], float)
    graded = np.array([each.graded for each, _ in scored])
    if graded.any():
        # This only ever lowers a surprise, so the error rate still holds.
        surprises[~graded] -= softened(_MILD - surprises[~graded])
    own = np.array([shares[each.name] for each, _ in scored])
    surprises += np.log10(own / own.mean())[:, None]
    score = score_of(softened(joined(surprises)), surprises.shape[1], own.sum())

    flagged = np.flatnonzero(score > FLAGGED_ABOVE)
    loudest = surprises[:, flagged].argmax(axis=0)
    alerts = []
    for index, (detector, result) in enumerate(scored):
        if len(nodes := flagged[loudest == index]):
            alerts += alerts_of(detector.name, nodes, score, detector.findings(result, nodes))
    return score, in_order(alerts)


def in_order(alerts: list[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda each: (-np.float32(each.score), each.node))


def alerts_of(method: str, nodes: Ints, score: Floats, findings: list[Finding]) -> list[Alert]:
    return [
        Alert(node, float(score[node]), method, finding)
        for node, finding in zip(nodes.tolist(), findings, strict=True)
    ]


def score_columns(ids: "pd.Index[Any]", score: Floats, alerts: list[Alert]) -> pd.DataFrame:
    reasons = [each.finding.reason for each in alerts]
    reason = pd.Series(reasons, ids[[each.node for each in alerts]], dtype=str).reindex(ids)
    return pd.DataFrame({"score": score, "flagged": score > FLAGGED_ABOVE, "reason": reason}, ids)


def scored_suspects(scored: Scored, shares: Shares, above: float) -> list[Case]:
    """The relationships, groups and flows that are so odd by themselves, on the same scale."""
    nodes = scored[0][1].graph.node_count
    total = sum(shares[each.name] for each, _ in scored)
    cases = []
    for detector, result in scored:
        rarity = np.array([each.rarity for each in result.suspects], float)
        surprise = rarity + np.log10(max(nodes, 1) * shares[detector.name] / total)
        scores = score_of(surprise, nodes, total)
        cases += [
            Case(result.suspects[at], float(scores[at]), detector.name)
            for at in np.flatnonzero(scores > above)
        ]
    return cases
