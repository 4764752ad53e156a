"""The nodes of one label and side in one layer, and the record of what a law says about them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.oddball.layers import Layer
from graphad_neo4j.detectors.oddball.power_laws import PowerLaw, fit_power_law, logs
from graphad_neo4j.detectors.oddball.signs import Sign
from graphad_neo4j.detectors.peers import Peers


class Kind:
    def __init__(self, layer: Layer, label: str, side: str, nodes: Ints) -> None:
        self.layer, self.label, self.side, self.nodes = layer, label, side, nodes
        self.memory = layer.memory.under(label, side)
        self.signs: list[list[Sign]] = []
        """The signs of one test share their nodes."""
        self.rows: list[dict[str, Any]] = []
        """For the table of laws."""
        self.values: list[tuple[str, Ints, Floats]] = []
        """Column, nodes and values, for the table of nodes."""

    def under(self, law: Callable[[Kind], None]) -> Kind:
        """A record of its own for one law, so that laws can run side by side."""
        record = Kind(self.layer, self.label, self.side, self.nodes)
        law(record)
        return record

    def peers(self) -> Peers:
        return Peers(self.memory, self.nodes, np.log(self.layer.egonets.neighbors[self.nodes]))

    def holds(self, law: str, obstacles: dict[str, Any]) -> bool:
        """Whether to score a law. If not, the first obstacle that is true goes into the result."""
        reason = next((reason for reason, applies in obstacles.items() if applies), None)
        if self.memory.under(law).decides("holds", lambda: reason is None):
            return True
        reason = reason or "the graph that the model was fitted on gave nothing to compare with"
        self.record(law, len(self.nodes), left_out=reason)
        return False

    def describe(self, law: str, x: Floats, y: Floats, units: tuple[float, float] = (1, 1)) -> None:
        """Record the power law from x to y, in the user's units."""

        def fit() -> PowerLaw:
            positive = (x > 0) & (y > 0)
            if not positive.any():
                return PowerLaw(np.nan, np.nan, np.nan)
            line = fit_power_law(logs(x[positive] / units[0]), logs(y[positive] / units[1]))
            scale = units[1] * np.exp(np.clip(-line.exponent * np.log(units[0]), -100, 100))
            return line._replace(coefficient=line.coefficient * scale)

        self.record(law, len(x), **PowerLaw(*self.memory.under(law).recall("fit", fit))._asdict())

    def record(self, law: str, nodes: int, **columns: Any) -> None:
        place = {"layer": self.layer.name, "label": self.label, "side": self.side}
        self.rows.append({"law": law, **place, "nodes": nodes, **columns})
