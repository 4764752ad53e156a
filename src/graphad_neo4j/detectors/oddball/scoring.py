"""One OddBall run: every law, on every kind of node, in every layer."""

from collections.abc import Callable
from functools import partial

import numpy as np

from graphad_neo4j import progress
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.oddball import laws, own_laws
from graphad_neo4j.detectors.oddball.egonets import measure
from graphad_neo4j.detectors.oddball.kind import Kind
from graphad_neo4j.detectors.oddball.layers import Layer, type_layers
from graphad_neo4j.detectors.oddball.tally import Tally
from graphad_neo4j.graph import Graph
from graphad_neo4j.kernels import in_threads
from graphad_neo4j.result import Result

Law = Callable[[Kind], None]


def score(graph: Graph, memory: Memory, steps: int, own: list[str], by_type: bool) -> Result:
    wide = measure(graph.undirected, steps) if steps > 1 else None
    whole = Layer(None, graph, np.arange(graph.node_count), memory)
    egonets = wide or whole.egonets
    in_every_layer: list[Law] = [laws.structure, laws.weights, laws.flow]
    in_whole_graph: list[Law] = [
        *([partial(laws.wide, wide)] if wide else []),
        *(partial(laws.own, law, *own_laws.quantities(law, whole, egonets)) for law in own),
        *(partial(law, egonets) for law in laws.PUBLISHED),
    ]

    tally, types = Tally(graph, egonets), len(graph.types.categories)
    layered = memory.decides("layered", lambda: by_type and types > 1)
    with progress.step("Fitting OddBall's laws", 1 + types * layered) as advance:
        _score_layer(whole, in_every_layer + in_whole_graph, tally)
        advance(1)
        for layer in type_layers(graph, memory) if layered else ():
            _score_layer(layer, in_every_layer, tally)
            advance(1)
    return tally.result()


def _score_layer(layer: Layer, chosen: list[Law], tally: Tally) -> None:
    if layer.two_sided:
        _ = layer.cycles  # Counted here, where it shows its progress and Ctrl-C reaches it.
    for label, side, nodes in layer.kinds():
        kind = Kind(layer, label, side, nodes)
        if kind.holds("all", {"there are too few nodes to compare": len(nodes) < laws.FEWEST}):
            for part in in_threads(kind.under, chosen):
                tally.add(part)
        else:
            tally.add(kind)
