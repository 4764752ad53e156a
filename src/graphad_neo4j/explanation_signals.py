"""Which detectors see most in a node. Their scales differ, so they are compared by rank."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from graphad_neo4j.result import Result

_TOP_SHARES = (0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_ABOUT = {
    "oddball": "the shape and weight of its neighbourhood",
    "done": "how its links and properties fit together",
    "edges": "its oddest relationship",
    "groups": "a dense group that it is in",
    "flows": "a flow that it takes part in",
    "changes": "a change in its behaviour",
}


@dataclass(frozen=True)
class Signal:
    method: str
    score: float
    top_share: float
    """At most this share of the scored nodes score as high."""
    about: str


def score_steps(result: Result) -> dict[str, list[float]]:
    """Per detector's column, the scores that must be passed to be in each of the top shares."""
    steps = {}
    for column in result.columns:
        if column.name.endswith("_score") and len(scores := result.nodes[column.name].dropna()):
            places = len(scores) - 1 - (np.array(_TOP_SHARES) * len(scores)).astype(int)
            steps[column.name] = np.sort(scores.to_numpy(float))[places].tolist()
    return steps


def signals_of(values: Mapping[str, Any], steps: Mapping[str, list[float]]) -> list[Signal]:
    """The detectors that put a node in their top fifth, strongest first."""
    signals = []
    for column in steps.keys() & values.keys():
        method, score = column.removesuffix("_score"), values[column]
        about = _ABOUT.get(method, method)
        if pattern := values.get(f"{method}_pattern"):
            about += f" ({pattern.replace('_', ' ')})"
        shares = [top for top, step in zip(_TOP_SHARES, steps[column], strict=True) if score > step]
        signals += [Signal(method, score, share, about) for share in shares[:1]]
    return sorted(signals, key=lambda each: (each.top_share, each.method))
