"""One calibrated model: a forest that sees the labels nearby, and one that does without."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.classifier.calibration import calibrate, evidence, probability
from graphad_neo4j.detectors.classifier.forest import Examples, Forest
from graphad_neo4j.errors import InputError

_POOL = 2048


class Rows(NamedTuple):
    """Nodes as a judge sees them."""

    values: Floats
    """Their descriptions, and then the labels nearby."""
    near_labels: Array
    """Whether any known node is within reach."""
    surprise: Floats
    lots: Array
    chances: Floats
    """How likely each tree was to learn from each; 0 for nodes that none did."""


class Marks(NamedTuple):
    """What is known of the rows that a judge learns from."""

    anomalous: Array
    weights: Floats
    """How many nodes each stands for."""
    hidden: Floats
    """The chance that an anomaly in its place would not be known as one."""


@dataclass(frozen=True)
class Judge:
    alone: Forest
    informed: Forest
    slopes_alone: Floats
    """For nodes with no known node within reach, such as those of a later period."""
    slopes: Floats

    @staticmethod
    def taught(
        rows: Rows, marks: Marks, families: list[str], signs: Ints, trees: int, seed: int
    ) -> Judge:
        """`families` say what each column is, and `signs` which way it may point."""
        examples = Examples(rows.lots, rows.chances, marks.anomalous)
        varying = (rows.values != rows.values[:1]).any(axis=0)
        blind = varying & (signs == 0)
        forests = [
            Forest.grown(
                rows.values, examples, pool_of(families, signs, columns), trees, seed + index
            )
            for index, columns in enumerate((blind, varying))
        ]
        votes = _votes(forests, rows)
        slopes = [calibrate(evidence(votes[:, :used], rows.surprise), *marks) for used in (1, 2)]
        return Judge(forests[0], forests[1], *slopes)

    def probabilities(self, rows: Rows) -> Floats:
        votes = _votes([self.alone, self.informed], rows)
        return np.where(
            rows.near_labels,
            probability(evidence(votes, rows.surprise), self.slopes),
            probability(evidence(votes[:, :1], rows.surprise), self.slopes_alone),
        )

    def contributions(self, rows: Rows) -> Floats:
        """What each column adds to each row's votes, as the forests are weighed."""
        alone, informed = (
            each.contributions(rows.values, rows.lots, rows.chances)
            for each in (self.alone, self.informed)
        )
        say_alone, say_informed = self.slopes[:4].reshape(2, 2).sum(axis=0)
        return np.where(
            rows.near_labels[:, None], say_alone * alone + say_informed * informed, alone
        )

    def lowered(self, log_odds: float) -> Judge:
        slopes = (np.append(it[:-1], it[-1] - log_odds) for it in (self.slopes_alone, self.slopes))
        return Judge(self.alone, self.informed, *slopes)

    def arrays(self) -> dict[str, Array]:
        forests = {"alone": self.alone, "informed": self.informed}
        return {"slopes_alone": self.slopes_alone, "slopes": self.slopes} | {
            f"{name}.{part}": array
            for name, forest in forests.items()
            for part, array in forest._asdict().items()
        }

    @staticmethod
    def of(arrays: dict[str, Array], width: int) -> Judge:
        alone, informed = (
            Forest(*(arrays[f"{name}.{part}"] for part in Forest._fields))
            for name in ("alone", "informed")
        )
        if not (alone.is_sound(width) and informed.is_sound(width)):
            raise InputError("The saved classifier is damaged. Fit it again.")
        return Judge(alone, informed, arrays["slopes_alone"], arrays["slopes"])


def pool_of(families: list[str], signs: Ints, usable: Array) -> Ints:
    """Columns to draw from, with their signs. A family's part grows with the root of its size."""
    columns = np.flatnonzero(usable) if usable.any() else np.arange(1)
    _, family, sizes = np.unique(
        np.take(families, columns), return_inverse=True, return_counts=True
    )
    parts = sizes[family] ** -0.5
    repeats = np.ceil(_POOL * parts / parts.sum()).astype(int)
    return np.column_stack([columns, signs[columns]]).repeat(repeats, axis=0)


def _votes(forests: list[Forest], rows: Rows) -> Floats:
    return np.column_stack([each.votes(rows.values, rows.lots, rows.chances) for each in forests])
