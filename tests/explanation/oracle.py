"""Matching by NetworkX, with patterns that are made without graphad's rules."""

import networkx as nx
import numpy as np
from networkx.algorithms.isomorphism import DiGraphMatcher, GraphMatcher

from tests.grammar import graphs

# Per shape: a small instance to learn the rule from, the patterns, and the nodes that are the key.
FOLDED = {
    "fan-in": (graphs.fan_in(5), [graphs.fan_in(3)], [0]),
    "scatter-gather": (graphs.scatter_gather(5), [graphs.scatter_gather(3)], [0, 4]),
    "chain": (graphs.chain(6), [graphs.chain(3)], None),
    "cycle": (graphs.cycle(5), [graphs.cycle(size) for size in range(3, 9)], None),
    "comb": (graphs.comb(5), [graphs.comb(3)], None),
    "clique": (graphs.clique(4), [graphs.clique(3)], None),
}


def simple(graph):
    """Without self-loops, and with the set of types on each pair."""
    network = nx.DiGraph() if graph.directed else nx.Graph()
    network.add_nodes_from(
        (node, {"label": label}) for node, label in zip(graph.ids, graph.labels, strict=True)
    )
    for source, target, kind in graph.relationships()[["source", "target", "type"]].to_numpy():
        if source != target:
            network.add_edge(source, target)
            network.edges[source, target].setdefault("types", set()).add(kind)
    return network


def matches(network, patterns, keys=None):
    """The distinct sets of nodes that play the `keys` in induced copies of the patterns."""
    matcher = DiGraphMatcher if network.is_directed() else GraphMatcher
    return {
        frozenset(node for node, role in found.items() if keys is None or role in keys)
        for pattern in patterns
        for found in matcher(
            network, pattern, dict.__eq__, dict.__eq__
        ).subgraph_isomorphisms_iter()
    }


def random_graph(seed, nodes=30, links=50, **options):
    """Two labels and two types, parallel relationships, self-loops, and one of each shape."""
    random = np.random.default_rng(seed)
    ends = random.integers(nodes, size=(links, 2)).tolist()
    edges = [(*pair, "PAID" if random.random() < 0.9 else "OWNS") for pair in ends]
    for number, (instance, _, _) in enumerate(FOLDED.values(), 1):
        edges += [(100 * number + u, 100 * number + v) for u, v in instance]
        edges.append((100 * number, int(random.integers(nodes))))
    shops = dict.fromkeys(random.choice(nodes, nodes // 8).tolist(), "Shop")
    return graphs.graph_of(edges + edges[:5], shops, **options)
