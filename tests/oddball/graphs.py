"""Generated graphs with nothing odd in them, and the four patterns to plant."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

import graphad_neo4j as ga


def _drawn(count, size, exponent, random):
    chance = (np.arange(count) + 10.0) ** -exponent
    return random.choice(count, size, p=chance / chance.sum())


def _either_way(graph, random):
    return random.permuted(np.array(nx.convert_node_labels_to_integers(graph).edges), axis=1).T


def _two_sided(n, random, noise=0.0):
    items = n // 5
    ends = np.array(
        [items + _drawn(n - items, 4 * n, 0.4, random), _drawn(items, 4 * n, 0.7, random)]
    )
    return np.hstack([ends, random.integers(n, size=(2, int(noise * 4 * n)))])


SHAPES = {
    "Erdős–Rényi": lambda n, random: random.integers(n, size=(2, 4 * n)),
    "sparse": lambda n, random: random.integers(n, size=(2, n)),
    "power law": lambda n, random: _drawn(n, (2, 5 * n), 1 / 1.3, random),
    "Barabási–Albert": lambda n, random: _either_way(
        nx.barabasi_albert_graph(n, 3, int(random.integers(2**31))), random
    ),
    "Holme–Kim": lambda n, random: _either_way(
        nx.powerlaw_cluster_graph(n, 3, 0.5, int(random.integers(2**31))), random
    ),
    "small world": lambda n, random: _either_way(
        nx.watts_strogatz_graph(n, 8, 0.1, int(random.integers(2**31))), random
    ),
    "bipartite": _two_sided,
    "nearly bipartite": lambda n, random: _two_sided(n, random, 0.02),
    "lattice": lambda n, random: _either_way(nx.grid_2d_graph(int(n**0.5), int(n**0.5)), random),
}
WEIGHTS = {
    "none": None,
    "uniform": lambda count, random: random.integers(1, 11, count).astype(float),
    "log-normal": lambda count, random: random.lognormal(4, 1, count),
    "Pareto": lambda count, random: 1 + random.pareto(1.5, count),
}


def background(shape, weights, nodes, seed):
    random = np.random.default_rng(seed)
    source, target = SHAPES[shape](nodes, random)
    return with_weights(pd.DataFrame({"source": source, "target": target}), weights, random)


def with_weights(edges, weights, random):
    if WEIGHTS[weights] is None:
        return edges
    return edges.assign(weight=WEIGHTS[weights](len(edges), random))


def as_graph(edges, nodes=None, **options):
    named = {column: column for column in ("weight", "type") if column in edges}
    return ga.Graph.from_pandas(edges, nodes, **named, **options)


def scored(edges, nodes=None, **options):
    return ga.OddBall().fit(as_graph(edges, nodes, **options)).result_


def with_pairs(edges, pairs):
    return pd.concat([edges, pd.DataFrame(pairs, columns=["source", "target"])], ignore_index=True)


def planted(edges, weights, pattern, size, seed, avoid=()):
    """The edges with one pattern added, and the nodes that should be named for it.

    `size` is a star's spokes, a clique's members, or the factor on the weights of the others.
    """
    random = np.random.default_rng(seed)
    degrees = pd.concat([edges.source, edges.target]).value_counts().sort_index()
    typical = degrees[degrees > 1]
    ordinary = typical[typical.between(typical.quantile(0.3), typical.quantile(0.9))]
    nodes = random.permutation(ordinary.index.difference(list(avoid))).tolist()
    if pattern == "star":
        odd, pairs = nodes[:1], [(nodes[0], degrees.index.max() + 1 + i) for i in range(size)]
    elif pattern == "clique":
        odd, pairs = nodes[:size], random.permuted(list(combinations(nodes[:size], 2)), axis=1)
    elif pattern == "heavy_vicinity":
        odd = [degrees[nodes].idxmax()]
        own = (edges.source == odd[0]) | (edges.target == odd[0])
        return edges.assign(weight=edges.weight * np.where(own, size, 1)), odd
    else:
        odd = nodes[:2]
        link = {"source": odd[:1], "target": odd[1:], "weight": size * edges.weight.median()}
        return pd.concat([edges, pd.DataFrame(link)], ignore_index=True), odd
    added = with_weights(pd.DataFrame(pairs, columns=["source", "target"]), weights, random)
    return pd.concat([edges, added], ignore_index=True), odd


def flagged(result):
    nodes = result.nodes
    return nodes[nodes.oddball_surprise > np.log10(len(nodes)) + 1]
