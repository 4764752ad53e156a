"""Gathering the signs of all laws and layers into one result."""

from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.oddball.egonets import Egonets
from graphad_neo4j.detectors.oddball.kind import Kind
from graphad_neo4j.detectors.oddball.layers import Layer
from graphad_neo4j.detectors.oddball.notes import notes
from graphad_neo4j.detectors.oddball.signs import Sign
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Result

_ODD = 1.0
"""From this surprise on, a node's pattern is named."""
_WHOLE_GRAPH_PREFERENCE = 0.5
"""What shows in one type's layer shows in the whole graph too, and the type says more."""
_MOST_FLOW_CLAIM = 2.0
"""Each of the four patterns unbalances a node, so the flow law gives way to any that shows."""
_HIGHEST_OF_ALL = ("out_of_line", "oddball_lof")
_LAW_COLUMNS = {
    "law": "str", "layer": "str", "label": "str", "side": "str", "nodes": "int64",
    "exponent": "float64", "coefficient": "float64", "r_squared": "float64", "left_out": "str",
}  # fmt: skip


class Tally:
    def __init__(self, graph: Graph, egonets: Egonets) -> None:
        self.graph, self.egonets = graph, egonets
        self.laws: list[dict[str, Any]] = []
        count = graph.node_count
        self.columns: dict[str, Floats] = {
            **{f"expected_{name}": np.zeros(count) for name in ("edges", "weight", "eigenvalue")},
            **{
                f"out_of_line_{law}": np.zeros(count)
                for law in ("density", "weight", "eigenvalue", "rank")
            },
            "out_of_line": np.zeros(count),
            "oddball_lof": np.ones(count),
        }
        self._surprise, self._claim, self._tests = np.zeros((3, count))
        self._observed, self._expected = np.full((2, count), np.nan)
        self._cause, self._ends = np.full(count, -1), np.full((2, count), -1)
        self._causes: list[tuple[str, str, str | None]] = []
        self._sure = np.log10(count) + 1

    def add(self, record: Kind) -> None:
        self.laws += record.rows
        for signs in record.signs:
            self._add_test(record.layer, signs)
        for name, nodes, values in record.values:
            column = self.columns[name]
            column[nodes] = np.maximum(column[nodes], values) if name in _HIGHEST_OF_ALL else values

    def _add_test(self, layer: Layer, signs: list[Sign]) -> None:
        nodes = layer.nodes[signs[0].nodes]
        self._tests[nodes] += 1
        highest = np.maximum.reduce([sign.surprise for sign in signs])
        self._surprise[nodes] = np.maximum(self._surprise[nodes], highest)
        for sign in signs:
            odd = np.flatnonzero(sign.surprise >= _ODD)
            # Among signs that are beyond doubt, the more specific one names the pattern.
            preference = sign.preference * (_WHOLE_GRAPH_PREFERENCE if layer.name is None else 1)
            surprise = sign.surprise[odd].astype(np.float64)
            claim = surprise - (1 - preference) * np.maximum(surprise - self._sure, 0)
            claim *= 0.6 if sign.pattern == "extreme" else 1
            if sign.law == "flow":
                claim = _MOST_FLOW_CLAIM * np.tanh(claim / _MOST_FLOW_CLAIM)
            better = claim >= self._claim[nodes[odd]]
            odd, at = odd[better], nodes[odd[better]]
            self._claim[at], self._cause[at] = claim[better], len(self._causes)
            self._observed[at], self._expected[at] = sign.observed[odd], sign.expected[odd]
            self._causes.append((sign.law, sign.pattern, layer.name))
            self._ends[:, at] = -1
            if sign.pattern == "dominant_link":
                self._ends[:, at] = layer.nodes[layer.heaviest_links(sign.nodes[odd])]

    def result(self) -> Result:
        # The least of k tail probabilities is about k times too small.
        more_tests = np.maximum(self._tests, 1)
        surprise = np.log10(1 + np.expm1(np.minimum(self._surprise, 100) * np.log(10)) / more_tests)
        surprise += np.maximum(self._surprise - 100, 0)
        ordinary = surprise < _ODD
        self._cause[ordinary] = self._ends[:, ordinary] = -1
        self._observed[ordinary] = self._expected[ordinary] = np.nan
        published = (self.columns.pop("out_of_line") + 1 - 1 / self.columns["oddball_lof"]) / 2
        law, pattern, layer = (
            pd.array([*(cause[part] for cause in self._causes), None], dtype="str").take(
                self._cause
            )
            for part in range(3)
        )
        ids, egonets = pd.Series(self.graph.ids).convert_dtypes().array, self.egonets
        columns = {
            "oddball_score": np.round(surprise + published, 5),
            "oddball_pattern": pattern,
            "oddball_surprise": np.round(surprise, 5),
            "oddball_law": law,
            "oddball_layer": layer,
            "oddball_observed": self._observed,
            "oddball_expected": self._expected,
            "dominant_source": ids.take(self._ends[0], allow_fill=True),
            "dominant_target": ids.take(self._ends[1], allow_fill=True),
            "ego_neighbors": egonets.neighbors.astype(np.int64),
            "ego_edges": egonets.edges.astype(np.int64),
            "ego_weight": egonets.weight,
            "ego_eigenvalue": egonets.eigenvalue,
            "ego_rank_slope": egonets.rank_slope,
            **self.columns,
        }
        nodes = pd.DataFrame(columns, index=self.graph.ids, copy=False)
        laws = pd.DataFrame(self.laws, columns=list(_LAW_COLUMNS)).astype(_LAW_COLUMNS)
        return Result(self.graph, nodes, {"laws": laws}, notes(self.laws))
