"""What a probability rests on, in the user's terms."""

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats, Ints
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
    usual = np.median(description.values[:: len(scene.lots) // _ROWS_FOR_THE_USUAL + 1], axis=0)

    def phrase(subject: int, node: int, values: Floats) -> str:
        name, column = str(names[subject]), first[subject]
        if column >= len(usual):
            present = values[column] > 0 and name.startswith("known anomalies")
            return name if present else f"{'few' if values[column] else 'no'} {name}"
        high = values[column] > usual[column]
        if "=" in name and name not in shown and " its " not in name and " steps " not in name:
            return name if values[column] > 0 else name.replace("=", " is not ", 1)
        value = shown[name][node] if name in shown else None
        exact = f" ({amount(float(value))})" if _is_number(value) else ""
        return f"{'high' if high else 'low'} {name}{exact}"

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


def _is_number(value: object) -> bool:
    return isinstance(value, float | np.integer | np.floating) and bool(np.isfinite(value))
