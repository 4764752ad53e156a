"""Snapshots and Changes: planted windows, planted changes, public histories and speed.

python -m benchmarks.snapshots [windows] [changes] [public] [1M] [10M] [--trials N] [--seed N]
"""

import argparse
import os
from time import process_time

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks import histories
from benchmarks.common import SIZES, power_law_edges, print_table, public_tables, seconds

PUBLIC = {"enron_employees": "week", "bitcoin_otc": "month"}
CHANGES = ("awakening", "fan-in", "burst", "amount")
WARM_UP = 8
"""Windows at the start in which nothing is planted."""


def graph_of(edges):
    return ga.Graph.from_pandas(edges, time="time", weight="weight" if "weight" in edges else None)


def public_history(name):
    edges = public_tables(name)[0][["source", "target", "time"]]
    return edges.assign(time=pd.to_datetime(edges.time, unit="s"))


def backgrounds(seeds):
    """Each background's name and window, and its edges for every seed."""
    for kind in histories.HISTORIES:
        yield kind, "week", [histories.history(kind, seed=seed) for seed in seeds]
    if "GRAPHAD_DATA" in os.environ:
        for name, window in PUBLIC.items():
            yield name, window, [public_history(name)] * len(seeds)


def windows_of(edges, window):
    return ga.Snapshots(window=window).fit(graph_of(edges)).result_.snapshots


def window_trial(edges, window, shape, plain, seed):
    """Whether the planted window is first: of all, of those not flagged before, and by size."""
    hosts = plain.sort_values("start").iloc[WARM_UP:]
    host = hosts[hosts.relationship_count >= 300].sample(random_state=seed).iloc[0]
    inside = edges.time.between(host.start, host.end, "left")
    table = windows_of(histories.plant_window(edges, inside, shape, seed=seed)[0], window)
    own = table.start == host.start
    rest = own[own | ~table.start.isin(plain.start[plain.flagged])]
    return own.iloc[0], rest.iloc[0], own[table.relationship_count.idxmax()]


def planted_windows(seeds):
    rows = []
    for name, window, graphs in backgrounds(seeds):
        plain = [windows_of(edges, window) for edges in graphs]
        row = [name, f"{np.mean([table.flagged.sum() for table in plain]):.2f}"]
        by_size = []
        for shape in histories.SHAPES:
            if shape == "heavy" and "weight" not in graphs[0]:
                row.append("")
                continue
            trials = [
                window_trial(edges, window, shape, table, seed + 1000 * len(row))
                for edges, table, seed in zip(graphs, plain, seeds, strict=True)
            ]
            first, among_rest, largest = np.sum(trials, axis=0)
            row.append(f"{first} ({among_rest})" if among_rest > first else first)
            by_size += [largest] * (shape != "volume")
        rows.append([*row, f"{np.mean(by_size):.1f}"])
    print(f"\nPlanted windows ranked first in {len(seeds)} trials (ignoring those flagged before)")
    print_table(["History", "Flagged unplanted", *histories.SHAPES, "By size alone"], rows)


def planted_changes(seeds):
    rows = []
    for name, _, graphs in backgrounds(seeds):
        flagged = [ga.Changes().fit(graph_of(e)).result_.changes.flagged.sum() for e in graphs]
        row = [name, f"{np.mean(flagged):.2f}"]
        for kind in CHANGES if "weight" in graphs[0] else CHANGES[:-1]:
            found = []
            for edges, seed in zip(graphs, seeds, strict=True):
                planted, days = histories.plant_changes(edges, kind, seed=seed)
                score = ga.Changes().fit(graph_of(planted)).result_.nodes.changes_score
                top = score.rank(ascending=False)[days.index] <= 10
                found.append([(score[days.index] > 0.5).mean(), top.mean()])
            row.append("{:.0%} / {:.0%}".format(*np.mean(found, axis=0)))
        rows.append(row)
    print("\nFive planted changes per trial: flagged / among the ten highest nodes")
    print_table(["History", "Flagged unplanted", *CHANGES], rows)


def public_findings():
    for name, window in PUBLIC.items():
        graph = graph_of(public_history(name))
        known = public_tables(name)[1].set_index("id").filter(["label", "truth"]).squeeze(axis=1)
        for method in (ga.Snapshots(window=window), ga.Changes()):
            table = method.fit(graph).result_.tables[method.name]
            print(f"\n{name}, {method.name}: {table.flagged.sum()} flagged")
            rows = [
                [f"{row.score:.2f}", row.reason, (known[row.members] == 1).sum(), len(row.members)]
                for row in table.head(5).itertuples()
            ]
            print_table(["Score", "Reason", "Known anomalies", "Members"], rows)


def a_year_of(nodes, relationships):
    offset = np.random.default_rng(0).integers(365 * 86_400, size=relationships)
    time = histories.START + pd.to_timedelta(offset, unit="s")
    return graph_of(power_law_edges(nodes, relationships).assign(time=time))


def speed(sizes):
    rows = []
    for size in sizes:
        graph = a_year_of(*SIZES[size])
        for method in (ga.Changes, ga.Snapshots):
            method().fit(a_year_of(2000, 20_000))
            started = process_time()
            wall = seconds(lambda: method().fit(graph), repeats=1, warm_up=False)  # noqa: B023
            rows.append([method.__name__, size, f"{wall:.2f}", f"{process_time() - started:.2f}"])
    print("\nA year of power-law relationships, with the default windows")
    print_table(["Method", "Relationships", "Seconds", "CPU seconds"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["windows", "changes", "public", "1M"])
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.trials)
    if "windows" in options.parts:
        planted_windows(seeds)
    if "changes" in options.parts:
        planted_changes(seeds)
    if "public" in options.parts and "GRAPHAD_DATA" in os.environ:
        public_findings()
    if sizes := [part for part in options.parts if part in SIZES]:
        speed(sizes)


if __name__ == "__main__":
    main()
