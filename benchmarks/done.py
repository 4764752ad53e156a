"""DONE beside PyGOD's: an epoch's time and memory, whole fits, and detection.

The parts `epoch` and `accuracy` need GRAPHAD_DATA and the `peers` extra.
"""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context
from time import perf_counter, process_time

import numpy as np

from benchmarks import done_graphs, pygod_peers
from benchmarks.common import SIZES, power_law_edges, print_table, public_tables
from graphad_neo4j import Done, Graph, progress

PEER_WIDTH = 64
SCORES = ("done_structure", "done_attribute", "done_combined", "done_score")


def public_graph(name):
    edges, nodes = public_tables(name)
    return Graph.from_pandas(edges, nodes, features=["features"], truth="label")


def alone(work, *arguments):
    """What `work` returns in a process of its own, and that process's peak memory in GB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(with_peak, work, *arguments).result()


def with_peak(work, *arguments):
    return work(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def timed_fit(graph, **options):
    """The seconds of a whole fit, its CPU seconds, and the median seconds of an epoch in it."""
    ticks = []

    def listener(description, total):
        training = description == "Training DONE"
        return nullcontext(lambda amount: training and ticks.append(perf_counter()))

    Done(epochs=1).fit(Graph.from_pandas(power_law_edges(100, 500)))  # imports and kernels
    started, cpu = perf_counter(), process_time()
    with progress.listening(listener):
        Done(**options).fit(graph)
    return perf_counter() - started, process_time() - cpu, np.median(np.diff(ticks))


def own_epoch(name):
    return timed_fit(public_graph(name), width=PEER_WIDTH, epochs=60, tolerance=0)[2]


def peer_epoch(name):
    ticks = []
    pygod_peers.fitted(
        "DONE", name, before_epoch=lambda: ticks.append(perf_counter()), hid_dim=PEER_WIDTH, epoch=5
    )
    return np.median(np.diff(ticks)[1:])


def epoch(arguments):
    rows = []
    for name in ("inj_cora", "reddit"):
        (own, own_peak), (peer, peer_peak) = alone(own_epoch, name), alone(peer_epoch, name)
        times = f"{own * 1e3:.1f}", f"{peer * 1e3:,.0f}", f"{peer / own:.0f}x"
        rows.append([name, *times, f"{own_peak:.2f}", f"{peer_peak:.2f}"])
    print_table(["graph", "epoch, ms", "PyGOD, ms", "ahead", "peak, GB", "PyGOD, GB"], rows)


def default_fit(size):
    return timed_fit(Graph.from_pandas(power_law_edges(*SIZES[size]), weight="weight"))


def fit(arguments):
    rows = []
    for size in arguments.sizes:
        times, peak = alone(default_fit, size)
        rows.append([size, *(f"{value:.2f}" for value in (*times, peak))])
    print_table(["edges", "default fit, s", "CPU, s", "epoch, s", "peak, GB"], rows)


def accuracy(arguments):
    """Mean ROC AUC over the seeds, on the labelled nodes."""
    from sklearn.metrics import roc_auc_score

    table, seeds = [], range(arguments.seeds)
    for name in pygod_peers.LABELLED:
        graph = public_graph(name)
        known = ~np.isnan(graph.truth)
        runs = (
            [Done(seed=seed).fit(graph).result_.nodes.done_score.to_numpy() for seed in seeds],
            [pygod_peers.scores("DONE", name, seed, arguments.cache) for seed in seeds],
            [graph.undirected.degrees],
            [np.linalg.norm(np.stack(list(graph.features["features"])), axis=1)],
        )
        table.append(
            [np.mean([roc_auc_score(graph.truth[known], s[known]) for s in run]) for run in runs]
        )
    named = zip([*pygod_peers.LABELLED, "mean"], [*table, np.mean(table, axis=0)], strict=True)
    rows = [[name, *(f"{auc:.3f}" for auc in row)] for name, row in named]
    print_table(["graph", "done_score", "PyGOD", "degree", "feature norm"], rows)


def planted(arguments):
    """Mean ROC AUC of each score for each planted kind, and how often the kind is named."""
    rows = []
    for style in done_graphs.FEATURE_STYLES:
        runs = []
        for seed in range(arguments.seeds):
            graph, kinds = done_graphs.paper_outliers(2000, style, 100 + seed)
            nodes = Done().fit(graph).result_.nodes
            named = [(nodes.done_kind[members] == kind).mean() for kind, members in kinds.items()]
            runs.append(done_graphs.auc_by_kind(nodes[list(SCORES)], kinds).assign(named=named))
        mean = sum(runs) / len(runs)
        rows += [[style, kind, *row.map("{:.3f}".format)] for kind, row in mean.iterrows()]
    print_table(["features", "planted", *SCORES, "named rightly"], rows)


def quiet(arguments):
    """Nodes with a surprise above log10(nodes) + 1, in graphs where nothing is planted."""
    rows = []
    for count, seeds in ((100, 5), (1000, 3), (20_000, 1)):
        alarms = [
            done_graphs.alarms(done_graphs.null_graph(shape, features, count, 200 + seed))
            for shape in done_graphs.NULL_SHAPES
            for features in done_graphs.NULL_FEATURES
            for seed in range(seeds)
        ]
        rows.append([f"{count:,}", len(alarms), sum(alarms)])
    print_table(["nodes", "graphs", "alarms in all"], rows)


def main():
    parts = {part.__name__: part for part in (epoch, fit, accuracy, planted, quiet)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["epoch", "fit", "planted"])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["1M"], help="for `fit`")
    parser.add_argument("--cache", default=".pygod_cache", help="PyGOD's scores, for `accuracy`")
    parser.add_argument("--seeds", type=int, default=5, help="for `accuracy` and `planted`")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments)
        print()


if __name__ == "__main__":
    main()
