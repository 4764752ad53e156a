"""Each law: whether it applies to a kind of node, and what it then records."""

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.oddball import signs
from graphad_neo4j.detectors.oddball.egonets import Egonets
from graphad_neo4j.detectors.oddball.kind import Kind
from graphad_neo4j.detectors.oddball.power_laws import (
    PowerLaw,
    fit_power_law,
    local_outlier_factor,
    logs,
    out_of_line,
)

FEWEST = 8
"""Fewer nodes than this are not compared."""


def structure(kind: Kind) -> None:
    layer, nodes, peers = kind.layer, kind.nodes, kind.peers()
    neighbors, edges = layer.egonets.neighbors[nodes], layer.egonets.edges[nodes]
    # Scored even where there is nothing to fit, so that a ring in a later graph is found.
    kind.signs.append([*signs.density(layer, peers), *signs.spokes(layer, peers)])
    if kind.holds("density", {"there are no triangles": np.array_equal(neighbors, edges)}):
        kind.describe("density", neighbors, edges)
    if layer.two_sided:
        kind.signs.append([*signs.cycles(layer, peers)])
        if kind.holds("cycles", {"there are no 4-cycles": not layer.cycles[nodes].any()}):
            kind.describe("cycles", neighbors, layer.cycles[nodes])


def weights(kind: Kind) -> None:
    layer, nodes, egonets = kind.layer, kind.nodes, kind.layer.egonets
    obstacles = {
        "there are no weights": not layer.has_weights,
        "all weights are equal": not layer.weighted,
    }
    held = [kind.holds(law, obstacles) for law in ("weight", "eigenvalue", "rank")]
    if not (all(held) and layer.weighted):
        return
    peers = kind.peers()
    kind.signs += [[*signs.weight(layer, peers)], [*signs.dominance(layer, peers)]]
    edges, weight = egonets.edges[nodes], egonets.weight[nodes]
    kind.describe("weight", edges, weight, (1, layer.unit))
    kind.describe("eigenvalue", weight, egonets.eigenvalue[nodes], (layer.unit,) * 2)
    ranked = nodes[edges > 2]
    columns = (egonets.rank_slope, egonets.expected_heaviest, egonets.rank_fit)
    medians = [float(np.median(column[ranked])) if len(ranked) else np.nan for column in columns]
    kind.record("rank", len(ranked), **PowerLaw(*medians)._asdict())


def flow(kind: Kind) -> None:
    if not kind.layer.graph.directed:
        return
    flows, nodes = kind.layer.flows, kind.nodes
    measure = "weight" if kind.layer.weighted else "neighbors"
    received, sent = (getattr(flows, f"{way}_{measure}")[nodes] for way in ("in", "out"))
    obstacles = {
        "few nodes have links both in and out": np.mean((received > 0) & (sent > 0)) < 0.1,
        "every link is stored both ways": np.allclose(received, sent, rtol=1e-9, atol=0),
    }
    if kind.holds("flow", obstacles):
        _relation(kind, "flow", nodes, received, sent, counts=not kind.layer.weighted)


def wide(egonets: Egonets, kind: Kind) -> None:
    """Density and weight in egonets of several steps."""
    nodes = kind.nodes
    neighbors, edges = egonets.neighbors[nodes], egonets.edges[nodes]
    _relation(kind, "wide density", nodes, neighbors, edges, ("star", "clique"))
    if kind.layer.weighted:
        patterns = ("extreme", "heavy_vicinity")
        _relation(kind, "wide weight", nodes, edges, egonets.weight[nodes], patterns)


def own(law: str, x: Floats, y: Floats, kind: Kind) -> None:
    known = kind.nodes[np.isfinite(x[kind.nodes]) & np.isfinite(y[kind.nodes])]
    if kind.holds(law, {"too few nodes have both values": len(known) < FEWEST}):
        _relation(kind, law, known, x[known], y[known])


def _relation(
    kind: Kind, law: str, nodes: Ints, x: Floats, y: Floats,
    patterns: tuple[str, str] = ("extreme", "extreme"), *, counts: bool = False,
) -> None:  # fmt: skip
    memory = kind.memory.under(law)
    kind.signs.append([*signs.relation(law, memory, nodes, x, y, patterns, counts=counts)])
    kind.describe(law, x, y)


def _published_density(egonets: Egonets, kind: Kind) -> None:
    _published(kind, "density", "edges", egonets.neighbors, egonets.edges, 1)


def _published_weight(egonets: Egonets, kind: Kind) -> None:
    if kind.layer.weighted:
        _published(kind, "weight", "weight", egonets.edges, egonets.weight, kind.layer.unit)


def _published_eigenvalue(egonets: Egonets, kind: Kind) -> None:
    if kind.layer.weighted:
        unit = kind.layer.unit
        _published(
            kind, "eigenvalue", "eigenvalue", egonets.weight / unit, egonets.eigenvalue, unit
        )


def _published_rank(egonets: Egonets, kind: Kind) -> None:
    if kind.layer.weighted:
        nodes, unit = kind.nodes[egonets.heaviest[kind.nodes] > 0], kind.layer.unit
        observed, expected = egonets.heaviest[nodes], egonets.expected_heaviest[nodes]
        _out_of_line(kind, "rank", nodes, observed / unit, expected / unit)


PUBLISHED = (_published_density, _published_weight, _published_eigenvalue, _published_rank)
"""The scores of the paper, for all relationship types together."""


def _published(kind: Kind, law: str, column: str, x: Floats, y: Floats, unit: float) -> None:
    memory = kind.memory.under(law, "published")
    nodes = kind.nodes[((x > 0) & (y > 0))[kind.nodes]]
    if not memory.decides("holds", lambda: len(nodes)) or len(nodes) == 0:
        return
    observed = y[nodes] / unit
    log_x, log_y = logs(x[nodes]), logs(observed)
    expected = PowerLaw(*memory.recall("fit", lambda: fit_power_law(log_x, log_y))).expected(log_x)
    kind.values.append((f"expected_{column}", nodes, expected * unit))
    kind.values.append(("oddball_lof", nodes, local_outlier_factor(memory, log_x, log_y)))
    _out_of_line(kind, law, nodes, observed, expected)


def _out_of_line(kind: Kind, law: str, nodes: Ints, observed: Floats, expected: Floats) -> None:
    distance = out_of_line(observed, expected)
    (far,) = kind.memory.under(law).recall(
        "far", lambda: np.sort(np.append(distance, 0))[len(distance) * 99 // 100]
    )
    kind.values.append((f"out_of_line_{law}", nodes, np.copysign(distance, observed - expected)))
    kind.values.append(("out_of_line", nodes, distance / (distance + max(far, 1))))
