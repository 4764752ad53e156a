"""Where the nodes of a small graph go. A point is a complex number, in pixels, with y downwards."""

from __future__ import annotations

import cmath
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import TypeAlias

import networkx as nx
import numpy as np

Network: TypeAlias = "nx.DiGraph[str]"
Places: TypeAlias = dict[str, complex]

_MOST_LAYERS, _WIDEST_INNER = 7, 14


def placed(nodes: Sequence[str], pairs: Sequence[tuple[str, str]], centre: str | None) -> Places:
    """Flows from left to right, cycles and crowds in a ring, and anything else by springs.

    With a `centre`, the others surround it unless they form a flow.
    """
    graph: Network = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(pair for pair in pairs if pair[0] != pair[1])
    plain = nx.Graph(graph)
    is_strand = all(degree <= 2 for _, degree in plain.degree)
    is_cycle = is_strand and plain.number_of_edges() == len(plain)
    if not is_cycle and (layers := _layers(graph)):
        return _in_layers(graph, layers)
    if centre is not None and len(plain) > 3:
        plain.remove_node(centre)
        return _in_a_ring(list(nx.dfs_preorder_nodes(plain)), graph) | {centre: 0j}
    if is_strand or nx.density(plain) >= 0.5 or plain.number_of_edges() > 2.5 * len(plain):
        return _in_a_ring(list(nx.dfs_preorder_nodes(plain if is_strand else graph)), graph)
    return _by_springs(graph)


def _layers(graph: Network) -> list[list[str]] | None:
    """If nearly every link leads from one layer to the next."""
    plain, depth = graph.to_undirected(as_view=True), {}
    for start, _ in sorted(plain.degree, key=lambda each: -each[1]):
        if start not in depth:
            depth[start] = 0
            for known, new in nx.bfs_edges(plain, start):
                depth[new] = depth[known] + (1 if graph.has_edge(known, new) else -1)
    odd = sum(abs(depth[one] - depth[other]) != 1 for one, other in plain.edges)
    by_depth = defaultdict(list)
    for node in graph:
        by_depth[depth[node]].append(node)
    layers = [by_depth[each] for each in sorted(by_depth)]
    fits = len(layers) <= _MOST_LAYERS and all(len(it) <= _WIDEST_INNER for it in layers[1:-1])
    return layers if fits and 4 * odd <= plain.number_of_edges() else None


def _in_layers(graph: Network, layers: list[list[str]]) -> Places:
    widest = max(map(len, layers))
    across = np.clip(560 / max(len(layers) - 1, 1), 130, 240 + 8 * widest)
    places: Places = {}

    def height(node: str) -> tuple[float, int]:
        before = [places[each].imag for each in nx.all_neighbors(graph, node) if each in places]
        return fmean(before or [0]), -graph.out_degree[node]

    # A chain with leaves on the side keeps to the top, where it reads as one line.
    is_comb = len(layers) > 3 and widest == 2
    for column, layer in enumerate(layers):
        middle = 0 if is_comb else (len(layer) - 1) / 2
        # Inner layers have their captions between the nodes, and outer ones beside them.
        least = 46 if 0 < column < len(layers) - 1 else 30 if len(layer) < 16 else 22
        down = np.clip(290 / max(widest - 1, 1), least, 120)
        for row, node in enumerate(sorted(layer, key=height)):
            places[node] = complex(column * across, (row - middle) * down)
    return places


def _in_a_ring(order: list[str], graph: Network) -> Places:
    """Clockwise along the arrows."""
    if len(order) > 2 and not graph.has_edge(*order[:2]) and graph.has_edge(order[0], order[-1]):
        order = [order[0], *order[:0:-1]]
    radius = max(135, 7 * len(order))
    turns = (cmath.rect(radius, cmath.tau * (at / len(order) - 0.5)) for at in range(len(order)))
    return {node: complex(1.5 * it.real, it.imag) for node, it in zip(order, turns, strict=True)}


def _by_springs(graph: Network) -> Places:
    plain = nx.Graph(graph)
    hops = np.nan_to_num(nx.floyd_warshall_numpy(plain), posinf=-1)
    hops[hops < 0] = hops.max() + 1
    apart = {
        node: dict(zip(plain, row, strict=True)) for node, row in zip(plain, hops, strict=True)
    }
    points = np.array(list(nx.kamada_kawai_layout(plain, apart).values()))
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T  # the long way across
    points *= np.array([480, 320]) * max(1, len(plain) / 22) ** 0.5 / (np.ptp(points, 0) + 0.1)
    return {node: complex(*point) for node, point in zip(plain, points, strict=True)}
