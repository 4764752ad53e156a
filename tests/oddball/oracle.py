"""Egonets by NetworkX and NumPy, one node at a time."""

import networkx as nx
import numpy as np
import pandas as pd

MERGES = {"sum": sum, "max": max, "min": min, "mean": np.mean, "count": len}
MEASURES = ["ego_neighbors", "ego_edges", "ego_weight", "ego_eigenvalue"]


def simple_graph(edges, ids=(), merge="sum", directed=False):
    """Without self-loops, and with parallel relationships merged."""
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from([*ids, *edges.source, *edges.target])
    for source, target, weight in zip(edges.source, edges.target, edges.weight, strict=True):
        if source != target:
            network.add_edge(source, target)
            network[source][target].setdefault("parts", []).append(weight)
    for _, _, link in network.edges(data=True):
        link["weight"] = MERGES[merge](link.pop("parts"))
    return network


def egonets(network, steps=1):
    nodes = sorted(network)
    weights = nx.to_numpy_array(network, nodes)
    linked = nx.to_numpy_array(network, nodes, weight=None)
    rows = []
    for node in nodes:
        members = np.searchsorted(nodes, [*nx.single_source_shortest_path(network, node, steps)])
        block = np.ix_(members, members)
        ranked = np.sort(np.triu(weights[block]).ravel())[::-1]
        ranked = np.log(ranked[ranked > 0])
        ranks = np.log(np.arange(1, len(ranked) + 1))
        slope = np.polyfit(ranks, ranked, 1)[0] if len(ranked) > 1 else 0
        eigenvalue = np.linalg.eigvalsh(weights[block])[-1]
        rows.append(
            (len(members) - 1, linked[block].sum() / 2, weights[block].sum() / 2, eigenvalue, slope)
        )
    return pd.DataFrame(rows, nodes, [*MEASURES, "ego_rank_slope"])


def assert_same_egonets(nodes, expected):
    assert nodes.index.tolist() == expected.index.tolist()
    for column, tolerance in zip(MEASURES, (0, 0, 1e-12, 1e-6), strict=True):
        np.testing.assert_allclose(nodes[column], expected[column], rtol=tolerance, err_msg=column)
    np.testing.assert_allclose(nodes.ego_rank_slope, expected.ego_rank_slope, rtol=1e-4, atol=1e-4)
