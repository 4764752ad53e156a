"""One score from several detectors, and the nodes that it flags."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphad_neo4j.detectors.scale import FLAGGED_ABOVE, score_of
from graphad_neo4j.method import Detector, Finding
from graphad_neo4j.result import Column, Result

COLUMNS = (
    Column("score", "The one score to sort by, from 0 to 1. Above 0.5, the node is flagged."),
    Column("flagged", "Whether the node deserves review."),
    Column("reason", "One plain sentence, for flagged nodes."),
)


def combine(
    scored: Sequence[tuple[Detector, Result]], false_alarms: float
) -> tuple[pd.DataFrame, dict[int, Finding]]:
    """The columns, and the findings by position of the flagged nodes, highest score first."""
    ids = scored[0][1].graph.ids
    surprises = np.array([result.nodes[f"{each.name}_surprise"] for each, result in scored], float)
    # The harmonic mean of the tail chances: it holds however the detectors depend on each other.
    surprise = np.logaddexp.reduce(surprises * np.log(10)) / np.log(10) - np.log10(len(scored))
    score = score_of(surprise, len(ids), false_alarms)

    flagged = np.flatnonzero(score > FLAGGED_ABOVE)
    flagged = flagged[np.argsort(-score[flagged].astype(np.float32), kind="stable")]
    loudest = surprises[:, flagged].argmax(axis=0)
    found: dict[int, Finding] = {}
    for index, (detector, result) in enumerate(scored):
        if len(nodes := flagged[loudest == index]):
            found.update(zip(nodes.tolist(), detector.findings(result, nodes), strict=True))
    reason = pd.Series([each.reason for each in found.values()], ids[list(found)], dtype=str)
    columns = {"score": score, "flagged": score > FLAGGED_ABOVE, "reason": reason.reindex(ids)}
    return pd.DataFrame(columns, index=ids), {node: found[node] for node in flagged.tolist()}
