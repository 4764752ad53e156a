"""What a probability rests on, in the user's terms."""

from numbers import Real

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.classifier.nearby import KNOWN_ANOMALIES
from graphad_neo4j.detectors.classifier.teaching import Scene, hearings
from graphad_neo4j.model_file import Learned
from graphad_neo4j.wording import amount

_NAMED = 3
_SMALLEST_PART = 0.2
"""Of the largest contribution."""
_ROWS_FOR_THE_USUAL = 2000


def main_features(scene: Scene, learned: Learned, nodes: Ints) -> "pd.Series[str]":
    """By position: the columns that raise each node's votes most, or null if none does."""
    description = scene.description
    subjects, names = pd.factorize(np.array(description.names + scene.nearby.names, object))
    merging = np.equal.outer(subjects, np.arange(len(names))).astype(np.float32)
    first = merging.argmax(axis=0)
    shown = {name: each.to_numpy() for name, each in description.shown.items()}
    sample = description.values[:: len(scene.lots) // _ROWS_FOR_THE_USUAL + 1]
    usual = sample.mean(axis=0)

    def phrase(subject: int, node: int, values: Floats) -> str:
        name, column = str(names[subject]), first[subject]
        if column >= len(usual):
            present = values[column] > 0 and name.startswith(KNOWN_ANOMALIES)
            return name if present else f"{'few' if values[column] else 'no'} {name}"
        if name in description.marks:
            return name if values[column] > 0 else f"not {name}"
        value = shown[name][node] if name in shown else None
        if isinstance(value, bool | np.bool_):
            return f"{name} is {str(value).lower()}"
        exact = f" ({amount(float(value))})" if isinstance(value, Real) and pd.notna(value) else ""
        return f"{'high' if values[column] > usual[column] else 'low'} {name}{exact}"

    texts: dict[int, str] = {}
    for batch, judge, rows in hearings(scene, learned, nodes):
        owed = judge.contributions(rows) @ merging
        leading = np.argsort(-owed, axis=1, kind="stable")[:, :_NAMED]
        parts = np.take_along_axis(owed, leading, axis=1)
        worth = parts > np.maximum(_SMALLEST_PART * parts[:, :1], 0)
        for node, own, named, values in zip(
            batch.tolist(), leading, worth, rows.values, strict=True
        ):
            if named.any():
                texts[node] = "; ".join(phrase(each, node, values) for each in own[named])
    return pd.Series(texts, dtype=str)
