"""Grammar induction: its speed, and whether planted shapes get one well-named rule each."""

import argparse
import os
from dataclasses import replace

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table, public_tables, seconds

PUBLIC = ["bitcoin_otc", "tolokers"]
KNOWN_NAMES = {
    "round_trip": {"cycle"},
    "fan_in": {"fan-in"},
    "fan_out": {"fan-out"},
    "scatter_gather": {"scatter-gather"},
    "peel_chain": {"comb"},
    "dense_ring": {"near-clique", "clique"},
    "huge_transfer": {"pair"},
}


def timed_graphs(sizes):
    if "GRAPHAD_DATA" in os.environ:
        for name in PUBLIC:
            yield name, public_tables(name)[0]
    for size in sizes:
        yield f"power law, {size}", power_law_edges(*SIZES[size])
    yield "one hub", pd.DataFrame({"source": np.arange(1, 100_001), "target": 0})
    yield "one path", pd.DataFrame({"source": np.arange(399_999), "target": np.arange(1, 400_000)})
    source, target = np.nonzero(np.random.default_rng(0).random((1400, 1400)) < 0.5)
    yield "one dense core", pd.DataFrame({"source": source, "target": target})


def speed_row(name, edges):
    graph, model = ga.Graph.from_pandas(edges), ga.Grammar()
    repeats = 3 if len(edges) < 2_000_000 else 1
    times = [
        seconds(lambda each=each: each.fit(graph), repeats, warm_up=repeats > 1)
        for each in (ga.Grammar(match_effort=0), model)
    ]
    result = model.result_
    counts = graph.node_count, graph.relationship_count, len(result.rules), len(result.subgraphs)
    return name, *(f"{count:,}" for count in counts), *(f"{time:.3f}" for time in times)


def labelled_row(size):
    """With the ends of 500 relationships known to be anomalous, and a tenth of the rest normal."""
    graph = ga.Graph.from_pandas(power_law_edges(*SIZES[size]), weight="weight")
    truth = np.where(np.arange(graph.node_count) % 10, np.nan, 0)
    heaviest = np.argsort(graph.weight)[-500:]
    truth[graph.source[heaviest]] = truth[graph.target[heaviest]] = 1
    graph, model = replace(graph, truth=truth), ga.Grammar(match_effort=0)
    model.fit(ga.payment_network(200).graph(truth="is_fraud"))
    return f"power law, {size}", f"{seconds(lambda: model.fit(graph), 1, warm_up=False):.1f}"


def planted_rules(accounts, seed):
    """Per planted scheme, the rule of its subgraph when its true members are the focus."""
    network = ga.payment_network(accounts, seed)
    result = ga.Grammar().fit(network.graph(), network.planted.members).result_
    rule = result.subgraphs.rule_id[result.focus.subgraph_id]
    paths = result.nodes.subgraph_id
    exact = [
        set(paths.index[paths.str.startswith(subgraph_id)]) == set(members)
        for subgraph_id, members in zip(rule.index, network.planted.members, strict=True)
    ]
    names = result.rules["name"][rule].to_numpy()
    return network.planted.assign(rule=rule.to_numpy(), name=names, exact=exact)


def shape_row(shape, found):
    named = found["name"].isin(KNOWN_NAMES[shape]).mean()
    usual = found.rule.value_counts(normalize=True).iloc[0]
    return (
        shape,
        len(found),
        f"{found.exact.mean():.1%}",
        " or ".join(sorted(KNOWN_NAMES[shape])),
        f"{named:.1%}",
        f"{usual:.1%}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=["speed", "shapes"])
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=list(SIZES))
    parser.add_argument("--accounts", type=int, default=5000)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(100, 120))
    options = parser.parse_args()
    parts = options.parts or ["speed", "shapes"]
    if "speed" in parts:
        print_table(
            [
                "Graph",
                "Nodes",
                "Relationships",
                "Rules",
                "Subgraphs",
                "Induction, s",
                "With support, s",
            ],
            [speed_row(*graph) for graph in timed_graphs(options.sizes)],
        )
        print()
        print_table(["Graph", "Induction with labels, s"], map(labelled_row, options.sizes))
        print()
    if "shapes" in parts:
        found = pd.concat(planted_rules(options.accounts, seed) for seed in options.seeds)
        print_table(
            ["Planted shape", "Count", "Covered exactly", "Name", "Have it", "Share one rule id"],
            [shape_row(*group) for group in found.groupby("shape", sort=False)],
        )


if __name__ == "__main__":
    main()
