"""The combined score without labels: on public graphs beside its peers, and on generated ones.

The part `public` needs GRAPHAD_DATA and the `peers` extra. PyGOD takes an hour, the first time.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

import graphad_neo4j as ga
from benchmarks import done_graphs, pygod_peers, score_graphs
from benchmarks.common import print_table, public_tables

COMPARED = ("inj_cora", "amazon_upu", "reddit", "books")
OTHERS = ("disney", "tolokers", "weibo_bipartite", "bitcoin_otc", "elliptic")
DETECTORS = ["oddball", "done", "signals", "edges", "groups"]


def _public_scores(name, cache):
    """The labels, and each way's scores. No method is given the labels."""
    edges, nodes = public_tables(name)
    nodes = nodes.sort_values("id")
    features = ["features"] * ("features" in nodes)
    graph = ga.Graph.from_pandas(edges[["source", "target"]], nodes, features=features)
    scores = {"score": ga.analyze(graph).nodes["score"], "degree": graph.undirected.degrees}
    if features:
        matrix = np.stack(nodes["features"])
        scores["feature norm"] = np.linalg.norm(matrix, axis=1)
        forest = IsolationForest(random_state=0).fit(matrix)
        scores["isolation forest"] = -forest.score_samples(matrix)
    if name in COMPARED and cache:
        scores |= {it: pygod_peers.scores(it, name, 0, cache) for it in pygod_peers.DETECTORS}
    return nodes["label"].to_numpy(float, na_value=np.nan), scores


def _print(table, corner):
    rows = table.map("{:.3f}".format).replace("nan", "").reset_index()
    print_table([corner, *table.columns], rows.to_numpy())


def public(options):
    areas = {}
    for name in options.graphs:
        truth, scores = _public_scores(name, options.cache)
        known = ~np.isnan(truth)
        areas[name] = {
            way: roc_auc_score(truth[known], np.asarray(score)[known])
            for way, score in scores.items()
        }
    table = pd.DataFrame(areas).T
    compared = table.filter(COMPARED, axis=0)
    mean = compared.mean().to_frame("mean").T
    _print(pd.concat([compared, mean, table.drop(compared.index)]), "graph")


def planted(options):
    areas = {}
    for key, graph, truth in score_graphs.planted_graphs(1500, options.first_seed):
        nodes = ga.analyze(graph, DETECTORS).nodes
        columns = ["score", *(f"{name}_surprise" for name in DETECTORS)]
        areas[key] = {name.split("_")[0]: roc_auc_score(truth, nodes[name]) for name in columns}
    _print(pd.DataFrame(areas).T.groupby(level=0, sort=False).mean(), "planted")


def quiet(options):
    """Nodes flagged where nothing is planted."""
    rows, seed = [], options.first_seed
    kinds = {
        f"{count:,} nodes": [
            done_graphs.null_graph(shape, features, count, seed + repeat)
            for shape in done_graphs.NULL_SHAPES
            for features in done_graphs.NULL_FEATURES
            for repeat in range(repeats)
        ]
        for count, repeats in ((2000, 2), (20_000, 1))
    }
    kinds["demo networks"] = [_honest_payments(seed + repeat) for repeat in range(20)]
    for kind, graphs in kinds.items():
        flagged = pd.concat([ga.analyze(graph).nodes["flagged"] for graph in graphs])
        rows.append([kind, len(graphs), flagged.sum(), f"{flagged.mean():.4%}"])
    print_table(["", "graphs", "nodes flagged", "share"], rows)


def _honest_payments(seed):
    """The innocent look-alikes stay."""
    return ga.payment_network(seed=seed, laundering=False).graph()


def demo(options):
    shapes, cases = [], []
    for seed in range(options.first_seed, options.first_seed + 20):
        network = ga.payment_network(seed=seed)
        matches = network.matches(ga.analyze(network.graph()).cases["members"])
        shapes.append(network.planted.assign(found=matches.any(axis=1)))
        cases += matches.any(axis=0).tolist()
    planted = pd.concat(shapes)
    shares = {**planted.groupby("shape", sort=False)["found"].mean()}
    shares |= {"all shapes": planted["found"].mean(), "cases that are planted": np.mean(cases)}
    print_table(shares, [[f"{share:.0%}" for share in shares.values()]])


def main():
    parts = {part.__name__: part for part in (public, planted, quiet, demo)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--graphs", nargs="+", default=[*COMPARED, *OTHERS])
    parser.add_argument("--cache", default=".pygod_cache", help="PyGOD's scores; '' leaves it out")
    parser.add_argument("--first-seed", type=int, default=3000)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
        print()


if __name__ == "__main__":
    main()
