"""From the measures of all parts to one verdict per snapshot."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.snapshots.collection import Collection
from graphad_neo4j.detectors.snapshots.comparison import Comparison, odds_against
from graphad_neo4j.detectors.snapshots.measures import NEW, measure_named
from graphad_neo4j.wording import amount

_TESTS = 30
"""About how many measures can vary in a part."""
_NOTABLE = 3.0
_LEAST_ODDS = 1e-6


class Verdicts(NamedTuple):
    """One value per snapshot."""

    surprise: Floats
    part: Ints
    """Its oddest part."""
    measure: Ints
    """The column of the measure that tells most about that part."""
    second: Ints
    """That of the strongest measure of another pattern; -1 if none is notable."""


def compare_layers(
    table: pd.DataFrame, layer: Ints, compare: Callable[[pd.DataFrame, int], Comparison]
) -> Comparison:
    """Each type's parts with that type's peers."""
    found = Comparison(np.zeros(table.shape), np.zeros(table.shape), np.zeros(table.shape))
    for key, rows in table.groupby(layer).indices.items():
        for whole, piece in zip(found, compare(table.iloc[rows], int(key)), strict=True):  # type: ignore[call-overload]
            whole[rows] = piece
    return found


def verdicts(table: pd.DataFrame, found: Comparison, snapshot: Ints) -> Verdicts:
    odds = odds_against(found)
    # The harmonic mean of the chances. Summed in turn, so that a column of zeros changes no digit.
    total = np.cumsum(odds, axis=1)[:, -1] / _TESTS
    parts = np.bincount(snapshot)
    part = np.lexsort((-total, snapshot))[np.cumsum(parts) - parts]
    surprise = np.log10(np.bincount(snapshot, total) / parts + _LEAST_ODDS)

    measures = [measure_named(name) for name in table.columns]
    deviation = found.deviation[part]
    strength = np.abs(deviation)
    # A measure that points at particular nodes says more than a slightly stronger one that doesn't.
    pointed = np.array([each.local for each in measures]) & (deviation >= _NOTABLE)
    # Among new links, a clique with some old links in it also looks like a block.
    clique = np.array([each.pattern == "clique" for each in measures])
    measure = np.argmax(strength * (1 + pointed * (1 + clique)), axis=1)
    pattern = pd.factorize(np.array([each.pattern for each in measures]))[0]
    others = np.where(pattern == pattern[measure, None], 0, strength)
    second = np.where(others.max(axis=1) >= _NOTABLE, others.argmax(axis=1), -1)
    return Verdicts(surprise, part, measure, second)


def descriptions(
    table: pd.DataFrame, found: Comparison, judged: Verdicts, peers: str
) -> tuple[list[str], list[str]]:
    """Per snapshot, its pattern and what was seen."""
    names, values = list(table.columns), table.to_numpy()
    measures = [measure_named(name) for name in names]

    def seen(part: int, column: int) -> str:
        measure, value = measures[column], values[part, column]
        among = " among new links" * names[column].startswith(NEW)
        shown = amount(round(value) if measure.counted else value)
        return measure.words.format(shown, s="s" * (shown != "1")) + among

    def due(part: int, column: int) -> str:
        value = found.expected[part, column]
        return amount(round(value, int(value < 10)) if measures[column].counted else value)

    patterns, texts = [], []
    columns = judged.part.tolist(), judged.measure.tolist(), judged.second.tolist()
    for part, column, second in zip(*columns, strict=True):
        deviation, measure = found.deviation[part, column], measures[column]
        if abs(deviation) < _NOTABLE / 2:
            compared = found.freedom[part].any()
            patterns.append("none")
            texts.append("nothing unusual" if compared else f"too few {peers} to compare with")
            continue
        text = f"{seen(part, column)}, where {peers} suggest {due(part, column)}"
        if second >= 0:
            text += f"; also {seen(part, second)}, against {due(part, second)}"
        patterns.append(measure.below if deviation < 0 and measure.below else measure.pattern)
        texts.append(text)
    return patterns, texts


def sizes(collection: Collection) -> dict[str, Array]:
    """Per snapshot, its nodes and relationships."""
    snapshot, links = collection.snapshot, collection.links
    # A snapshot's first part is all types together, or else its only type.
    first = np.flatnonzero(np.diff(snapshot, prepend=-1))
    return {
        "node_count": np.bincount(links.part)[first],
        "relationship_count": np.bincount(collection.row_part)[first],
    }
