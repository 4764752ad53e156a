"""Flows: planted flows against decoys, the demo's shapes, false alarms, and time as graphs grow."""

import argparse
import os
import resource
from time import perf_counter, process_time

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table, public_tables
from tests.flows.planting import DAY, NULLS, dressed, graph_of, judged, plant

HOUR = DAY / 24
SCENARIOS = {
    "5 minutes to 5 days, fees 0–10%": {"delay": (300, 5 * DAY), "fee": (0, 0.1)},
    "1 to 30 minutes, no fee": {"delay": (60, 1800), "fee": (0, 0)},
    "2 to 24 hours, fees 0–4%": {"delay": (2 * HOUR, DAY), "fee": (0, 0.04)},
    "3 to 10 days, fees 0–4%": {"delay": (3 * DAY, 10 * DAY), "fee": (0, 0.04)},
    "2 to 24 hours, fees 10–20%": {"delay": (2 * HOUR, DAY), "fee": (0.1, 0.2)},
    "2 to 24 hours, fees 0–4%, ordinary amounts": {
        "delay": (2 * HOUR, DAY),
        "quantiles": (0.3, 0.9),
    },
}
PUBLIC = ["bitcoin_otc", "enron_employees", "fincen_transfers", "us_airports"]
DEMO_SHAPES = ["round_trip", "peel_chain", "scatter_gather", "fan_in", "fan_out"]


def host(name, seed):
    """The edges to plant into. Amounts or times that a public graph lacks are drawn."""
    return NULLS[name](seed) if name in NULLS else dressed(public_tables(name)[0], seed)


def flows_of(graph):
    return ga.Flows().fit(graph).result_.flows


def against_decoys(name, scenario, seeds):
    tables = []
    for seed in seeds:
        edges, planted = plant(host(name, seed), seed=seed, **SCENARIOS[scenario])
        tables.append(judged(planted, flows_of(graph_of(edges))))
    return pd.concat(tables).assign(graph=name, scenario=scenario)


def decoy_row(name, table):
    flows, decoys = table[~table["decoy"]], table[table["decoy"]]
    shares = [*flows[["above_twin", "above_all", "flagged"]].mean(), decoys["flagged"].mean()]
    return [name, len(flows), *(f"{share:.1%}" for share in shares)]


def demo_shapes(accounts, seeds):
    exact, others = {shape: [] for shape in DEMO_SHAPES}, []
    for seed in seeds:
        network = ga.payment_network(accounts, seed)
        flagged = [set(each) for each in flows_of(network.graph()).query("flagged")["members"]]
        planted = [(shape, set(members)) for shape, members in network.planted.to_numpy()]
        for shape, members in planted:
            exact.get(shape, []).append(members in flagged)
        others += [
            all(len(each & some) <= len(each) / 2 for _, some in planted) for each in flagged
        ]
    shares = (f"{np.mean(each):.1%} of {len(each)}" for each in exact.values())
    return [f"{accounts:,}", *shares, f"{sum(others)} of {len(others)}"]


def false_alarms(name, seeds):
    counts = [flows_of(graph_of(host(name, seed)))["flagged"].sum() for seed in seeds]
    return [name, f"{np.mean(counts):.2f}"]


def timing(shape, size):
    nodes, count = SIZES[size]
    edges = power_law_edges(nodes, count)
    edges["time"] = np.random.default_rng(1).uniform(0, 180 * DAY, count).round()
    if shape == "hub":
        edges.loc[::2, "source"] = edges.loc[1::2, "target"] = 0
    elif shape == "dense core":
        edges[["source", "target"]] %= 1000
    elif shape == "path":
        edges = edges.assign(source=edges.index, target=edges.index + 1)
    graph = graph_of(edges)
    del edges
    wall, processor = perf_counter(), process_time()
    flagged = flows_of(graph)["flagged"].sum()
    wall, processor = perf_counter() - wall, process_time() - processor
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return [shape, f"{count:,}", f"{wall:.3g} s", f"{processor:.3g} s", f"{peak:.1f} GiB", flagged]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["decoys", "demo", "alarms", "time"]
    shapes = ["power law", "hub", "dense core", "path"]
    parser.add_argument("--parts", nargs="*", default=parts, choices=parts)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--sizes", nargs="*", default=["1M"], choices=list(SIZES))
    parser.add_argument("--shapes", nargs="*", default=shapes, choices=shapes)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + 5 * options.seeds)
    few = seeds[: options.seeds]
    public = PUBLIC if "GRAPHAD_DATA" in os.environ else []
    flows_of(ga.payment_network(200).graph())

    if "decoys" in options.parts:
        names = ["generated", "demo", *public]
        table = pd.concat(against_decoys(name, each, few) for name in names for each in SCENARIOS)
        header = ["Flows", "Above own decoy", "Above all 30 decoys", "Flagged", "Decoys flagged"]
        for key, title in [("graph", "Planted in"), ("scenario", "Delay and fee at each account")]:
            rows = [decoy_row(*group) for group in table.groupby(key, sort=False)]
            print_table([title, *header], [*rows, decoy_row("all", table)])
            print()
    if "demo" in options.parts:
        rows = [demo_shapes(2000, seeds), demo_shapes(20_000, few[:2])]
        print_table(["Accounts", *DEMO_SHAPES, "Flagged but not planted"], rows)
        print()
    if "alarms" in options.parts:
        rows = [false_alarms(name, seeds) for name in NULLS]
        rows += [false_alarms(name, few) for name in public]
        print_table(["Nothing planted in", "Flagged, on average"], rows)
        print()
    if "time" in options.parts:
        rows = [timing(shape, size) for size in options.sizes for shape in options.shapes]
        print_table(["Graph", "Relationships", "Time", "CPU time", "Peak so far", "Flagged"], rows)


if __name__ == "__main__":
    main()
