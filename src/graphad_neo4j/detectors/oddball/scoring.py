"""One OddBall run: every law, on every kind of node, in every layer."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.oddball import own_laws, signs
from graphad_neo4j.detectors.oddball.egonets import measure
from graphad_neo4j.detectors.oddball.layers import Layer, type_layers
from graphad_neo4j.detectors.oddball.memory import Memory
from graphad_neo4j.detectors.oddball.peers import Peers
from graphad_neo4j.detectors.oddball.power_laws import (
    PowerLaw,
    fit_power_law,
    local_outlier_factor,
    out_of_line,
)
from graphad_neo4j.detectors.oddball.tally import Tally
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Result

FEWEST_PEERS = 8
_EXTREME = ("extreme", "extreme")


def score(graph: Graph, memory: Memory, steps: int, laws: list[str], by_type: bool) -> Result:
    return _Run(graph, memory, steps, laws).result(by_type)


class _Run:
    def __init__(self, graph: Graph, memory: Memory, steps: int, laws: list[str]) -> None:
        self.memory, self.steps = memory, steps
        wide = measure(graph.undirected, steps) if steps > 1 else None
        self.whole = Layer(None, graph, np.arange(graph.node_count), memory)
        self.egonets = wide or self.whole.egonets
        self.own = {law: own_laws.quantities(law, self.whole, self.egonets) for law in laws}
        self.tally = Tally(graph, self.egonets)

    def result(self, by_type: bool) -> Result:
        graph = self.whole.graph
        types = len(graph.types.categories)
        layered = self.memory.decides("layered", lambda: by_type and types > 1)
        with progress.step("Fitting OddBall's laws", 1 + types * layered) as advance:
            self._score_layer(self.whole)
            advance(1)
            for layer in type_layers(graph, self.memory) if layered else ():
                self._score_layer(layer)
                advance(1)
        return self.tally.result()

    def _score_layer(self, layer: Layer) -> None:
        for label, side, nodes in layer.kinds():
            kind = _Kind(self.tally, layer, label, side, nodes)
            if not kind.holds(
                "all", {"there are too few nodes to compare": len(nodes) < FEWEST_PEERS}
            ):
                continue
            kind.structure()
            kind.weights()
            kind.flow()
            if layer is self.whole:
                self._score_whole(kind)

    def _score_whole(self, kind: "_Kind") -> None:
        """The laws that are not repeated per type: the textbook's three, and the user's own."""
        egonets, nodes, unit = self.egonets, kind.nodes, self.whole.unit
        neighbors, edges, weight = (
            column[nodes] for column in (egonets.neighbors, egonets.edges, egonets.weight)
        )
        if self.steps > 1:
            kind.relation("wide density", nodes, neighbors, edges, ("star", "clique"))
            if self.whole.weighted:
                kind.relation("wide weight", nodes, edges, weight, ("extreme", "heavy_vicinity"))
        kind.textbook("density", "edges", neighbors, edges, (1, 1))
        if self.whole.weighted:
            kind.textbook("weight", "weight", edges, weight, (1, unit))
            kind.textbook(
                "eigenvalue", "eigenvalue", weight, egonets.eigenvalue[nodes], (unit,) * 2
            )
            ranked = nodes[egonets.heaviest[nodes] > 0]
            observed, expected = egonets.heaviest[ranked], egonets.expected_heaviest[ranked]
            kind.note_out_of_line("rank", ranked, observed / unit, expected / unit)
        for law, (x, y) in self.own.items():
            known = nodes[np.isfinite(x[nodes]) & np.isfinite(y[nodes])]
            if kind.holds(law, {"too few nodes have both values": len(known) < FEWEST_PEERS}):
                kind.relation(law, known, x[known], y[known], _EXTREME)


class _Kind:
    """The nodes of one label and side, in one layer."""

    def __init__(self, tally: Tally, layer: Layer, label: str, side: str, nodes: Ints) -> None:
        self.tally, self.layer, self.nodes = tally, layer, nodes
        self.memory = layer.memory.under(label, side)
        self.place: dict[str, Any] = {"layer": layer.name, "label": label, "side": side}
        self.peers: Peers

    def holds(self, law: str, obstacles: dict[str, Any]) -> bool:
        """Whether to score a law. If not, the first obstacle that is true goes into the result."""
        reason = next((reason for reason, applies in obstacles.items() if applies), None)
        if self.memory.under(law).decides("holds", lambda: reason is None) and len(self.nodes):
            return True
        reason = reason or "it did not hold in the graph that the model was fitted on"
        self.tally.laws.append(
            {"law": law, **self.place, "nodes": len(self.nodes), "left_out": reason}
        )
        return False

    def structure(self) -> None:
        layer, nodes = self.layer, self.nodes
        neighbors, edges = layer.egonets.neighbors[nodes], layer.egonets.edges[nodes]
        self.peers = Peers(self.memory, nodes, np.log(neighbors))
        # Scored even where there is nothing to fit, so that a ring in a later graph is found.
        self._add([*signs.density(layer, self.peers), *signs.spokes(layer, self.peers)])
        if self.holds("density", {"there are no triangles": np.array_equal(neighbors, edges)}):
            self._describe("density", neighbors, edges)
        if layer.two_sided:
            self._add(signs.cycles(layer, self.peers))
            if self.holds("cycles", {"there are no 4-cycles": not layer.cycles[nodes].any()}):
                self._describe("cycles", neighbors, layer.cycles[nodes])

    def weights(self) -> None:
        layer, nodes, egonets = self.layer, self.nodes, self.layer.egonets
        obstacles = {
            "there are no weights": not layer.has_weights,
            "all weights are equal": not layer.weighted,
        }
        held = [self.holds(law, obstacles) for law in ("weight", "eigenvalue", "rank")]
        if not (all(held) and layer.weighted):
            return
        self._add(signs.weight(layer, self.peers))
        self._add(signs.dominance(layer, self.peers))
        edges, weight = egonets.edges[nodes], egonets.weight[nodes]
        self._describe("weight", edges, weight, (1, layer.unit))
        self._describe("eigenvalue", weight, egonets.eigenvalue[nodes], (layer.unit,) * 2)
        ranked = nodes[edges > 2]
        columns = (egonets.rank_slope, egonets.expected_heaviest, egonets.rank_fit)
        medians = [np.median(column[ranked]) if len(ranked) else np.nan for column in columns]
        self._record("rank", len(ranked), PowerLaw(*medians))

    def flow(self) -> None:
        if not self.layer.graph.directed:
            return
        flows, nodes = self.layer.flows, self.nodes
        measure = "weight" if self.layer.weighted else "neighbors"
        received, sent = (getattr(flows, f"{way}_{measure}")[nodes] for way in ("in", "out"))
        obstacles = {
            "few nodes have links both in and out": np.mean((received > 0) & (sent > 0)) < 0.1,
            "every link is stored both ways": np.allclose(received, sent, rtol=1e-9, atol=0),
        }
        if self.holds("flow", obstacles):
            self.relation("flow", nodes, received, sent, _EXTREME)

    def relation(
        self, law: str, nodes: Ints, x: Floats, y: Floats, patterns: tuple[str, str]
    ) -> None:
        self._add(signs.relation(law, self.memory.under(law), nodes, x, y, patterns))
        self._describe(law, x, y)

    def textbook(
        self, law: str, column: str, x: Floats, y: Floats, units: tuple[float, float]
    ) -> None:
        """The published scores of one law."""
        memory = self.memory.under(law, "textbook")
        positive = np.flatnonzero((x > 0) & (y > 0))
        if not memory.decides("holds", lambda: len(positive)) or len(positive) == 0:
            return
        nodes, x, y = self.nodes[positive], x[positive] / units[0], y[positive] / units[1]
        log_x, log_y = _logs(x), _logs(y)
        expected = PowerLaw(*memory.recall("fit", lambda: fit_power_law(log_x, log_y))).expected(
            log_x
        )
        self.tally.columns[f"expected_{column}"][nodes] = expected * units[1]
        self.note_out_of_line(law, nodes, y, expected)
        self.tally.raise_to("oddball_lof", nodes, local_outlier_factor(memory, log_x, log_y))

    def note_out_of_line(self, law: str, nodes: Ints, observed: Floats, expected: Floats) -> None:
        distance = out_of_line(observed, expected)
        self.tally.columns[f"out_of_line_{law}"][nodes] = np.copysign(distance, observed - expected)
        (far,) = self.memory.under(law).recall(
            "far", lambda: np.sort(np.append(distance, 0))[len(distance) * 99 // 100]
        )
        self.tally.raise_to("out_of_line", nodes, distance / (distance + max(far, 1)))

    def _add(self, found: Iterable[signs.Sign]) -> None:
        self.tally.add(self.layer, list(found))

    def _describe(
        self, law: str, x: Floats, y: Floats, units: tuple[float, float] = (1, 1)
    ) -> None:
        def fit() -> PowerLaw:
            positive = (x > 0) & (y > 0)
            if not positive.any():
                return PowerLaw(np.nan, np.nan, np.nan)
            line = fit_power_law(_logs(x[positive] / units[0]), _logs(y[positive] / units[1]))
            return line._replace(
                coefficient=line.coefficient * units[1] / units[0] ** line.exponent
            )

        self._record(law, len(x), PowerLaw(*self.memory.under(law).recall("fit", fit)))

    def _record(self, law: str, nodes: int, fit: PowerLaw) -> None:
        self.tally.laws.append({"law": law, **self.place, "nodes": nodes, **fit._asdict()})


def _logs(values: Floats) -> Floats:
    """In single precision, which also hides the rounding that a change of unit brings."""
    return np.log(np.clip(values, 1e-37, 1e37), dtype=np.float32)
