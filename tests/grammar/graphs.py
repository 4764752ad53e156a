"""Small graphs whose rules are known by hand, and checks that hold for every parse."""

from itertools import combinations, pairwise, permutations

import networkx as nx
import pandas as pd

from graphad_neo4j import Graph
from graphad_neo4j.grammar import Grammar


def graph_of(edges, labels=None, weights=None, **options):
    """From (source, target) or (source, target, type); `labels` may add isolated nodes."""
    table = pd.DataFrame(
        [(*edge, "PAID")[:3] for edge in edges], columns=["source", "target", "type"]
    )
    if weights is not None:
        table["amount"], options["weight"] = weights, "amount"
    labels = dict.fromkeys([*table.source, *table.target], "Account") | (labels or {})
    nodes = pd.DataFrame({"id": list(labels), "label": list(labels.values())})
    return Graph.from_pandas(table, nodes, label="label", type="type", **options)


def chain(size):
    return list(pairwise(range(size)))


def cycle(size):
    return [*chain(size), (size - 1, 0)]


def fan_in(size):
    return [(spoke, 0) for spoke in range(1, size + 1)]


def fan_out(size):
    return [(0, spoke) for spoke in range(1, size + 1)]


def scatter_gather(size):
    return fan_out(size) + [(middle, size + 1) for middle in range(1, size + 1)]


def clique(size):
    return list(permutations(range(size), 2))


def near_clique(size):
    """One way only, and with a few pairs missing."""
    size += 3
    return [(a, b) for a, b in combinations(range(size), 2) if a % 3 or b != a + 1]


def comb(size):
    return chain(size) + [(link, size + link) for link in range(size)]


def peel_chain(size):
    """A source without a peel, and a remainder at the end."""
    return [*comb(size), (2 * size, 0), (size - 1, 2 * size + 1)]


SHAPES = {
    chain: "chain",
    cycle: "cycle",
    fan_in: "fan-in",
    fan_out: "fan-out",
    scatter_gather: "scatter-gather",
    clique: "clique",
    near_clique: "near-clique",
    comb: "comb",
    peel_chain: "comb",
}


def whole_rule(graph, **parameters):
    """The one rule that covers the whole graph directly, or None."""
    result = Grammar(**parameters).fit(graph).result_
    return result.rules.iloc[0] if len(result.subgraphs) == 1 else None


def covered(result, subgraph_id):
    return set(result.nodes.index[result.nodes.subgraph_id.str.startswith(subgraph_id)])


def assert_rebuilds(graph, derivation):
    edges, nodes = derivation.rebuild()
    expected = graph.relationships()[["source", "target", "type"]]
    assert edges.sort_index().to_numpy().tolist() == expected.sort_index().to_numpy().tolist()
    assert list(nodes.id) == list(graph.ids)
    assert list(nodes.label) == list(graph.labels)


def assert_consistent(result):
    """The tables agree with each other and with the graph."""
    nodes, rules, subgraphs = result.nodes, result.rules, result.subgraphs
    edges = result.graph.relationships()
    whole = nx.Graph(zip(edges.source, edges.target, strict=True))
    whole.add_nodes_from(nodes.index)
    assert subgraphs.index.is_unique
    assert rules.vertices.max() <= result.parameters["max_vertices"]
    assert rules.instances.to_dict() == subgraphs.rule_id.value_counts().to_dict()
    rule_of = subgraphs.rule_id.to_dict()
    paths = nodes.subgraph_id.to_dict()
    for rule_id, rule_ids, path in nodes.iloc[:, :3].itertuples(index=False):
        outwards = [path[: end + 1] for end in range(len(path))[::-1] if path[end] == "/"]
        assert [rule_of[each] for each in outwards] == list(rule_ids)
        assert rule_ids[0] == rule_id
    pairs = list(zip(edges.source, edges.target, strict=True))
    for row in subgraphs.itertuples():
        members = {node for node, path in paths.items() if path.startswith(row.Index)}
        ends = [(source in members) + (target in members) for source, target in pairs]
        assert (row.size, row.relationships, row.boundary) == (
            len(members),
            ends.count(2),
            ends.count(1),
        )
        if row.Index in paths.values():
            assert {paths[node] for node in members} == {row.Index}
            assert nx.is_connected(whole.subgraph(members))
