"""The parameters and the result of `Signals`."""

from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from graphad_neo4j.arrays import Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.scale import DEFAULT_FALSE_ALARMS, FalseAlarms, score_of
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import DEFAULT_SEED, Detector, Finding
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Result


class Signals(Detector):
    """Finds nodes whose features are odd for their kind, or unlike those of the nodes nearby."""

    name: ClassVar[str] = "signals"
    graded: ClassVar[bool] = True
    columns: ClassVar[tuple[Column, ...]] = (
        Column("signals_score", "How odd the features are, alone or for the place, from 0 to 1."),
        Column("signals_pattern", "`out_of_place`, `unlike_nearby` or `odd_values`.", "on request"),
        Column("signals_surprise", "−log10 of the chance of so high a score.", "on request"),
    )

    false_alarms: FalseAlarms = DEFAULT_FALSE_ALARMS
    seed: int = Field(default=DEFAULT_SEED, ge=0, description="Seeds the search for main axes.")

    def suits(self, graph: Graph) -> bool:
        return bool(graph.features)

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return (1500 + 16 * feature_width) * nodes + 60 * relationships

    def findings(self, result: Result, nodes: Ints) -> list[Finding]:
        from graphad_neo4j.detectors.signals.findings import findings

        return findings(result, nodes)

    def _run(self, graph: Graph, learned: Learned | None) -> tuple[Learned, Result]:
        from graphad_neo4j.detectors.signals.signs import PATTERNS, judge
        from graphad_neo4j.graph.encoding import encode

        encoded = encode(graph, learned.facts["encoding"] if learned else None)
        learning = learned is None
        learned = learned or Learned({"encoding": encoded.record})
        surprise, pattern = judge(
            graph, encoded.matrix, Memory(learned.arrays, learning), self.seed
        )
        columns = {
            "signals_score": score_of(surprise, graph.node_count, self.false_alarms),
            "signals_pattern": np.take(PATTERNS, pattern),
            "signals_surprise": surprise,
        }
        return learned, Result(graph, pd.DataFrame(columns, graph.ids), notes=encoded.notes)
