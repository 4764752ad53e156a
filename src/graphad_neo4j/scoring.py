"""What a user can say about the combined score, and how known cases and a budget change it."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from graphad_neo4j.arrays import Bools, Floats
from graphad_neo4j.case_dismissal import unflagged
from graphad_neo4j.detectors.classifier import Classifier
from graphad_neo4j.detectors.combined import Alert, alerts_of, in_order
from graphad_neo4j.detectors.scale import DEFAULT_FALSE_ALARMS, FLAGGED_ABOVE, FalseAlarms
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.model_file import Learned
from graphad_neo4j.options import Options
from graphad_neo4j.result import Result
from graphad_neo4j.wording import counted


def _as_factors(given: Any) -> Any:
    """The command line gives `name=factor`."""
    if isinstance(given, list):
        return dict(str(each).partition("=")[::2] for each in given)
    return given


def _as_ids(given: Any) -> list[str]:
    return [str(each) for each in ([given] if np.isscalar(given) else given or [])]


class Scoring(Options):
    false_alarms: FalseAlarms = DEFAULT_FALSE_ALARMS
    budget: int | None = Field(
        default=None,
        ge=1,
        description="The most cases to review. Unless `false_alarms` is given too, it is raised "
        "to this number, so that weaker findings fill the list.",
    )
    emphasis: Annotated[dict[str, Annotated[float, Field(gt=0)]], BeforeValidator(_as_factors)] = (
        Field(default={}, description="How many times as much a detector counts, by its name.")
    )
    fine: Annotated[list[str], BeforeValidator(_as_ids)] = Field(
        default=[], description="The id of a node that is known to be fine, and is never flagged."
    )

    def shares(self, detectors: list[str]) -> dict[str, float]:
        """The false alarms, dealt out by emphasis."""
        for name in self.emphasis.keys() - detectors:
            raise InputError(f"No detector '{name}' to emphasise. {suggestion(name, detectors)}")
        factors = {name: self.emphasis.get(name, 1) for name in detectors}
        whole = sum(factors.values())
        return {name: self.false_alarms * factor / whole for name, factor in factors.items()}


def led_by_probability(
    classifier: Classifier,
    run: tuple[Learned, Result],
    score: Floats,
    alerts: list[Alert],
    fine: Bools,
) -> tuple[Floats, list[Alert]]:
    """The score and alerts once known cases have had their say.

    That depends on the labels that the classifier learned from, and not on this graph's.
    """
    learned, result = run
    kept = score > {"verdicts": 0, "few": FLAGGED_ABOVE, "many": 1}[learned.facts["labels"]]
    score = np.maximum(np.where(kept, score, 0), np.where(fine, 0, result.nodes["probability"]))
    flagged = score > FLAGGED_ABOVE
    alerts = [replace(each, score=float(score[each.node])) for each in alerts if flagged[each.node]]
    flagged[[each.node for each in alerts]] = False
    nodes = np.flatnonzero(flagged)
    alerts += alerts_of(classifier.name, nodes, score, classifier.findings(result, nodes))
    return score, in_order(alerts)


def within_budget(result: Result, budget: int) -> Result:
    """The best cases that await a verdict. What is in none of them is not flagged."""
    cases = result.cases
    waiting = cases["verdict"].isna()
    if not (over := waiting & (waiting.cumsum() > budget)).any():
        return result
    flagged = result.nodes["flagged"] & result.nodes.index.isin(cases["members"][~over].explode())
    return replace(
        result,
        nodes=result.nodes.assign(flagged=flagged, reason=result.nodes["reason"].where(flagged)),
        tables=unflagged(result.tables, cases[over], cases[~over]) | {"cases": cases[~over]},
        notes=[*result.notes, f"The budget leaves out {counted(over.sum(), 'weaker case')}."],
    )
