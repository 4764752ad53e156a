"""OddBall beside igraph, graphspot and a NetworkX loop: `python -m benchmarks.oddball`.

Each library starts from its own graph in memory, and building that graph is not timed. For graphad
that is the merged adjacency under "N, E and W", and the raw relationships under "OddBall".
With `--graphs 10M`, graphspot takes many minutes; `--peers igraph networkx` leaves it out.
"""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from time import perf_counter

import graphspot
import igraph
import networkx as nx
import numpy as np
import pandas as pd
from graphspot.detectors import OddBall as GraphspotOddBall
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table, public_tables, seconds
from graphad_neo4j.detectors.oddball.triangles import count

PUBLIC = ["us_airports", "fincen_transfers", "bitcoin_otc", "email_enron_snap", "tolokers"]
PEERS = ["igraph", "graphspot", "networkx"]
FEWEST_SAMPLED = 50
FIRST_CALL = """
import time, graphad_neo4j as ga
from benchmarks.common import power_law_edges
graph = ga.Graph.from_pandas(power_law_edges(1000, 5000), weight="weight")
started = time.perf_counter()
ga.OddBall().fit(graph)
print(time.perf_counter() - started)
"""


def load(name):
    if name in SIZES:
        edges, nodes = power_law_edges(*SIZES[name]), pd.DataFrame({"id": range(SIZES[name][0])})
    else:
        edges, nodes = public_tables(name)
    weight = "weight" if "weight" in edges else None
    return ga.Graph.from_pandas(edges, nodes[["id"]], weight=weight, absolute_weight=True)


def each_pair(graph):
    indptr, indices, weights = graph.undirected
    rows = np.repeat(np.arange(graph.node_count), np.diff(indptr))
    once = rows < indices
    return rows[once], indices[once], weights[once]


def time_igraph(graph, options):
    network = igraph.Graph(graph.node_count, np.column_stack(each_pair(graph)[:2]))
    return seconds(network.transitivity_local_undirected, repeats(graph)), ""


def time_graphspot(graph, options):
    rows, columns, weights = each_pair(graph)
    matrix = csr_array((weights, (rows, columns)), shape=(graph.node_count,) * 2)
    network = graphspot.Graph.from_scipy(matrix)
    small = graph.relationship_count < 100_000
    return seconds(lambda: GraphspotOddBall().fit(network), 5 if small else 1, warm_up=small), ""


def time_networkx(graph, options):
    """N, E, W and λ only, with no fit or score. Scaled up from as many random nodes as fit."""
    rows, columns, weights = each_pair(graph)
    most = 5000 if graph.relationship_count <= 1_000_000 else 200
    # Not the generator's seed, whose permutation would put the hubs first.
    nodes = np.random.default_rng(1).permutation(graph.node_count)[:most]
    # Only the links that the loop will look at are loaded, since NetworkX needs 0.5 kB for each.
    members = np.concatenate([nodes, rows[np.isin(columns, nodes)], columns[np.isin(rows, nodes)]])
    seen = np.isin(rows, members) | np.isin(columns, members)
    network = nx.Graph()
    network.add_nodes_from(nodes.tolist())
    links = zip(*(each[seen].tolist() for each in (rows, columns, weights)), strict=True)
    network.add_weighted_edges_from(links)

    def measure(node):
        egonet = nx.ego_graph(network, node)
        if len(egonet) < 200:
            eigenvalue = np.linalg.eigvalsh(nx.to_numpy_array(egonet))[-1]
        else:
            eigenvalue = eigsh(nx.to_scipy_sparse_array(egonet), 1, which="LA")[0][0]
        return len(egonet) - 1, egonet.number_of_edges(), egonet.size("weight"), eigenvalue

    # Neither first-call costs nor a collection of the whole graph may be scaled up with the sample.
    measure(int(nodes[0]))
    gc.disable()
    started, done = perf_counter(), 0
    for node in nodes.tolist():
        if done >= FEWEST_SAMPLED and perf_counter() - started > options.loop_seconds:
            break
        measure(node)
        done += 1
    taken = perf_counter() - started
    gc.enable()
    sampled = f", from {done:,} nodes" if done < graph.node_count else ""
    return taken * graph.node_count / done, sampled


def repeats(graph):
    return 7 if graph.relationship_count <= 1_000_000 else 1


def compare(name, options):
    graph = load(name)
    counting = seconds(lambda: count(graph.undirected), repeats(graph))
    # `replace` forgets the merged views, so that merging is timed too.
    whole = seconds(lambda: ga.OddBall().fit(replace(graph)), repeats(graph))

    def beside(peer, time_peer, ours):
        if peer not in options.peers:
            return "not run"
        theirs, remark = time_peer(graph, options)
        shown = f"{theirs:,.0f}" if theirs >= 100 else f"{theirs:.3g}"
        return f"{shown} s ({theirs / ours:,.1f}×){remark}"

    return [
        name,
        f"{graph.node_count:,}",
        f"{graph.relationship_count:,}",
        f"{counting:.3g} s",
        beside("igraph", time_igraph, counting),
        f"{whole:.3g} s",
        beside("graphspot", time_graphspot, whole),
        beside("networkx", time_networkx, whole),
    ]


def first_calls():
    """Seconds for a small graph in a new process: with kernels to compile, and with them cached."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-c", FIRST_CALL]
        return [f"{float(subprocess.check_output(command, env=environment)):.2g} s" for _ in "12"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = ["1M", *(PUBLIC if "GRAPHAD_DATA" in os.environ else [])]
    parser.add_argument("--graphs", nargs="*", default=usual, help="1M, 10M or public graphs")
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS)
    parser.add_argument("--loop-seconds", type=float, default=5, help="for the NetworkX loop")
    parser.add_argument("--first-call", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()

    header = [
        *("Graph", "Nodes", "Relationships", "N, E and W", "igraph local clustering"),
        *("OddBall", "graphspot, one law", "NetworkX loop"),
    ]
    print_table(header, [compare(name, options) for name in options.graphs])
    if options.first_call:
        print()
        print_table(["First call ever", "First call in a later process"], [first_calls()])


if __name__ == "__main__":
    main()
