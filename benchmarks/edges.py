"""`Edges` against the mean of the ends: python -m benchmarks.edges [public] [10M] [shapes]."""

import sys

import numpy as np
from sklearn.metrics import roc_auc_score

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table, seconds
from benchmarks.planting import (
    DAY,
    as_payments,
    communities,
    graph_of,
    hard_shapes,
    plant_relationships,
    public_edges,
    with_schema,
)

PUBLIC = (
    *("bitcoin_otc", "us_airports", "fincen_transfers", "weibo_bipartite", "enron_employees"),
    *("email_enron_snap", "elliptic", "reddit", "amazon_upu", "tolokers", "books"),
)
SEEDS = range(1000, 1003)
PLANTED = 50


def mean_of_ends(graph):
    """What libraries of node detectors offer: here, of OddBall's scores."""
    scores = ga.OddBall().fit(graph).result_.nodes["oddball_score"].to_numpy()
    return (scores[graph.source] + scores[graph.target]) / 2


def quality(name, edges, nodes=None):
    """A row for each kind of oddity that the graph has the columns for."""
    needs = {"amount": "weight", "link": "source", "type": "type", "burst": "time"}
    for kind in (each for each, column in needs.items() if column in edges):
        areas = []
        for seed in SEEDS:
            planted = plant_relationships(edges, kind, PLANTED, seed)
            graph = graph_of(planted, nodes)
            scores = ga.Edges().fit(graph).result_.edges["score"], mean_of_ends(graph)
            areas.append([roc_auc_score(planted["planted"], each) for each in scores])
        ours, baseline = np.mean(areas, axis=0)
        yield name, kind, f"{ours:.3f}", f"{baseline:.3f}", f"{(1 - ours) / (1 - baseline):.2f}"


def speed(name, edges, repeats=1):
    """With amounts and times, from a graph whose merged view is not yet built."""
    random = np.random.default_rng(0)
    amounts, times = 1 + random.pareto(1.5, len(edges)), random.uniform(0, 90 * DAY, len(edges))
    graphs = [graph_of(edges.assign(weight=amounts, time=times)) for _ in range(repeats)]
    return name, f"{seconds(lambda: ga.Edges().fit(graphs.pop()), repeats, warm_up=False):.2f}"


def main(parts):
    if "public" in parts:
        graphs = {name: (public_edges(name),) for name in PUBLIC}
    else:
        payments = as_payments(communities(seed=SEEDS[0]), SEEDS[0])
        graphs = {"communities": (payments,), "communities, 9 types": with_schema(payments)}
    rows = [row for name, tables in graphs.items() for row in quality(name, *tables)]
    print_table(["ROC AUC", "planted", "Edges", "mean of ends", "ratio of errors"], rows)

    rows = [speed("power law, 1M", power_law_edges(*SIZES["1M"]), 3)]
    if "10M" in parts:
        rows.append(speed("power law, 10M", power_law_edges(*SIZES["10M"])))
    if "shapes" in parts:
        rows += [speed(*each) for each in hard_shapes().items()]
    print()
    print_table(["Seconds", "Edges"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
