"""What DONE saw at a node, in the user's terms and units."""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.detectors.contrast import WITNESSES, Contrasts, neighbours_of, thinned
from graphad_neo4j.method import Finding
from graphad_neo4j.result import Result
from graphad_neo4j.wording import counted


def findings(result: Result, nodes: Ints) -> list[Finding]:
    graph, table = result.graph, result.nodes
    if len(nodes) == 0:
        return []
    contrasts = Contrasts(graph)

    def finding(node: int) -> Finding:
        kind = str(table["done_kind"].iloc[node])
        subjects = [] if kind == "structural" else table["done_features"].iloc[node]
        if (contrast := contrasts.first(node, subjects)) is None:
            return _by_codes(result, node, kind)
        misplaced = kind == "combined" and graph.features
        lead = "Its properties do not fit its links: " if misplaced else "Its "
        return Finding(kind, f"{lead}{contrast.sentence}.", contrast.witnesses)

    return [finding(int(node)) for node in nodes]


def _by_codes(result: Result, node: int, kind: str) -> Finding:
    """For what no one feature shows. The witnesses are the neighbours least like the node."""
    neighbours = neighbours_of(result.graph, node)
    if len(neighbours) == 0:
        return Finding(kind, "It has no neighbours, so only its own properties could be judged.")
    compared = thinned(neighbours)
    embeddings = result.nodes["done_embedding"].iloc[np.append(node, compared)].to_numpy()
    codes = np.hsplit(np.stack(list(embeddings)), 2)[kind != "structural"]
    order = np.argsort(-np.square(codes[1:] - codes[0]).sum(axis=1), kind="stable")
    if kind != "structural":
        subject = "properties" if result.graph.features else "links"
        reason = f"Its {subject}, taken together, are unlike those of its neighbours."
    else:
        reason = (
            f"Its {counted(len(neighbours), 'neighbour')} belong to parts of the graph that "
            "otherwise have little in common."
        )
    return Finding(kind, reason, compared[order[:WITNESSES]].tolist())
