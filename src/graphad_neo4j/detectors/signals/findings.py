"""The feature that sets a node apart most."""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.detectors.contrast import Contrasts, neighbours_of, thinned
from graphad_neo4j.graph.encoding import dense, encode
from graphad_neo4j.method import Finding
from graphad_neo4j.result import Result

_FEATURES_TRIED = 5


def findings(result: Result, nodes: Ints) -> list[Finding]:
    if len(nodes) == 0:
        return []
    graph = result.graph
    encoded, contrasts, labels = encode(graph), Contrasts(graph), graph.labels.codes
    kinds = {code: np.flatnonzero(labels == code) for code in set(labels[nodes].tolist())}

    def finding(node: int) -> Finding:
        pattern = str(result.nodes["signals_pattern"].iloc[node])
        others = neighbours_of(graph, node)
        others = others[labels[others] == labels[node]]
        if pattern == "odd_values" or len(others) == 0:
            others = kinds[labels[node]]
        gap = dense(encoded.matrix[[node]])[0] - encoded.matrix[thinned(others)].mean(axis=0)
        widest = np.argsort(-np.abs(gap), kind="stable")[:_FEATURES_TRIED]
        if contrast := contrasts.first(node, (encoded.subjects[each] for each in widest)):
            return Finding(pattern, f"Its {contrast.sentence}.", contrast.witnesses)
        whose = "other nodes of its kind" if pattern == "odd_values" else "the nodes nearby"
        subject = "properties" if graph.features else "links"
        return Finding(pattern, f"Its {subject}, taken together, are unlike those of {whose}.")

    return [finding(int(node)) for node in nodes]
