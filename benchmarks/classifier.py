"""The classifier beside XGB-Graph.

python -m benchmarks.classifier [--parts public time shuffled speed generated imbalance]
"""

import argparse
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.classifier_graphs import GENERATED, planted, rules
from benchmarks.classifier_peer import xgb_graph
from benchmarks.common import SIZES, power_law_edges, print_table, public_tables, seconds
from benchmarks.done_graphs import paper_outliers
from graphad_neo4j import Classifier, Graph
from graphad_neo4j.detectors.classifier import forest, teaching

# Ratings would give bitcoin_otc's labels away, and XGB-Graph has no use for weights or times.
PUBLIC = {
    "tolokers": {"features": "features", "direction": "undirected"},
    "amazon_upu": {"features": "features", "direction": "undirected"},
    "reddit": {"features": "features", "direction": "undirected"},
    "weibo_bipartite": {},
    "bitcoin_otc": {},
    "elliptic": {},
}
SPLITS = 3
FEW = {1: 20, 0: 80}


def public_graph(name, **options):
    return Graph.from_pandas(*public_tables(name), truth="label", **PUBLIC[name] | options)


def ours(graph):
    return Classifier().fit(graph).result_.nodes["probability"].to_numpy()


def split(graph, seed, counts=None):
    """The graph with half of each class's labels, or so many, and the nodes to test on."""
    random, truth = np.random.default_rng(seed), np.full(graph.node_count, np.nan)
    for each in (1, 0):
        nodes = random.permutation(np.flatnonzero(graph.truth == each))
        truth[nodes[: counts[each] if counts else len(nodes) // 2]] = each
    return replace(graph, truth=truth), np.isnan(truth) & ~np.isnan(graph.truth)


def calibration_error(truth, probability):
    """The mean gap between probability and outcome, over ten equally full bins."""
    bins = np.array_split(np.argsort(probability), 10)
    return np.mean([abs(probability[each].mean() - truth[each].mean()) for each in bins])


def compared(graph, counts=None):
    """A row per split: both average precisions, and our calibration error."""
    rows = []
    for seed in range(SPLITS):
        taught, test = split(graph, seed, counts)
        scores = xgb_graph(taught)[test], ours(taught)[test]
        precisions = [average_precision_score(graph.truth[test], each) for each in scores]
        rows.append([*precisions, calibration_error(graph.truth[test], scores[1])])
    return np.array(rows)


def spread(values):
    return f"{values.mean():.3f} ± {values.std(ddof=1):.3f}"


def side_by_side(graphs):
    closed = []

    def rows():
        for name, graph in graphs:
            half, few = compared(graph), compared(graph, FEW)
            peer, own, error = half.mean(axis=0)
            closed.append((own - peer) / (1 - peer))
            precisions = [spread(each) for each in (*half.T[:2], *few.T[:2])]
            yield name, *precisions[:2], f"{closed[-1]:.0%}", *precisions[2:], f"{error:.3f}"

    header = ["Graph", "XGB-Graph", "graphad", "Distance closed", "XGB-Graph, 100 labels"]
    print_table([*header, "graphad, 100 labels", "Calibration error"], rows())
    print(f"\nMean distance closed: {np.mean(closed):.1%}")


def public():
    side_by_side((name, public_graph(name)) for name in PUBLIC)


def generated():
    side_by_side((name, make(6000, 100)) for name, make in GENERATED.items())


def time():
    """Steps 1 to 34 to learn from, and 35 to 49 to test on."""
    graph = public_graph("elliptic", time="time")
    step = public_tables("elliptic")[1].set_index("id")["time"].loc[graph.ids].to_numpy()
    taught = replace(graph, truth=np.where(step < 35, graph.truth, np.nan))
    test = (step >= 35) & ~np.isnan(graph.truth)
    scores = {
        "chance": np.zeros(len(test)),
        "XGB-Graph": xgb_graph(taught),
        "graphad": ours(taught),
    }
    measures = average_precision_score, roc_auc_score
    rows = [
        [name, *(f"{measure(graph.truth[test], each[test]):.3f}" for measure in measures)]
        for name, each in scores.items()
    ]
    print_table(["elliptic by time", "Average precision", "ROC AUC"], rows)


def shuffled():
    def rows():
        for name in PUBLIC:
            graph = public_graph(name)
            truth, known = graph.truth.copy(), ~np.isnan(graph.truth)
            truth[known] = np.random.default_rng(0).permutation(truth[known])
            taught, test = split(replace(graph, truth=truth), 0)
            probability = ours(taught)
            areas = [
                roc_auc_score(truth[each], probability[each]) for each in (test, known & ~test)
            ]
            precision = average_precision_score(truth[test], probability[test])
            yield name, *(f"{each:.3f}" for each in (*areas, precision, truth[test].mean()))

    header = ["Shuffled labels", "ROC AUC, held out", "ROC AUC, known nodes", "Average precision"]
    print_table([*header, "Chance"], rows())


def imbalance():
    """Each way of handling imbalance, with all else as it is."""
    drawn = forest.sample

    def ratio(examples, rows):
        found = max(examples.anomalous[rows].sum(), 1)
        return max((len(rows) - found) / found, 1.0)

    def weighted(examples, tree):
        rows, _ = drawn(examples, tree)
        return rows, ratio(examples, rows)

    def oversampled(examples, tree):
        rows, _ = drawn(examples, tree)
        return rows.repeat(np.where(examples.anomalous[rows], round(ratio(examples, rows)), 1)), 1.0

    # The most normal nodes a tree learns from: per anomaly, and however few the anomalies are.
    everything = 10**9, 10**9
    ways = {
        "undersampling (default)": (
            teaching._NORMALS_PER_ANOMALY,
            teaching._NORMALS_FOR_FEW,
            drawn,
        ),
        "undersampling to 1:1": (1, 1, drawn),
        "nothing": (*everything, drawn),
        "class weights": (*everything, weighted),
        "oversampling": (*everything, oversampled),
    }
    graphs = {name: make(12_000, 100) for name, make in GENERATED.items() if name != "injected"}
    graphs["outliers, 1 to 1,000"] = planted(
        partial(paper_outliers, share=0.001 / 3), "numbers", 60_000, 100
    )

    def rows():
        for way, (per_anomaly, for_few, sample) in ways.items():
            limits = {"_NORMALS_PER_ANOMALY": per_anomaly, "_NORMALS_FOR_FEW": for_few}
            found, took = [], 0.0
            with patch.multiple(teaching, **limits), patch.object(forest, "sample", sample):
                for graph in graphs.values():
                    taught, test = split(graph, 0)
                    result = Classifier().fit(taught).result_
                    probability = result.nodes["probability"][test]
                    found.append(average_precision_score(graph.truth[test], probability))
                    took += result.seconds["classifier"]
            yield way, *(f"{each:.3f}" for each in (*found, np.mean(found))), f"{took:.0f}"

    print_table(["Imbalance", *graphs, "Mean", "Seconds"], rows())


def speed():
    nodes, edges = SIZES["1M"]
    large = Graph.from_pandas(power_law_edges(nodes, edges), weight="weight")
    random = np.random.default_rng(0)
    risk = 0.02 * np.log1p(large.undirected.degrees)
    large = replace(large, truth=(random.random(large.node_count) < risk).astype(float))
    graphs = {
        "tolokers, half known": split(public_graph("tolokers"), 0)[0],
        "elliptic, half known": split(public_graph("elliptic"), 0)[0],
        "1M, 100 known": split(large, 0, FEW)[0],
        "1M, half known": split(large, 0)[0],
    }
    ours(split(rules(500, 0), 0)[0])

    def timed(method, graph):
        # `replace` drops the adjacency that an earlier run built.
        return f"{seconds(lambda: method(replace(graph)), 1, warm_up=False):.1f}"

    rows = ([name, timed(xgb_graph, each), timed(ours, each)] for name, each in graphs.items())
    print_table(["Graph", "XGB-Graph, s", "graphad, s"], rows)


PARTS = {each.__name__: each for each in (public, time, shuffled, speed, generated, imbalance)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS)[:3])
    for part in parser.parse_args().parts:
        PARTS[part]()
        print()
