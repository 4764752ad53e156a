"""The default analysis as a whole: what it finds in demo networks, and where its time goes."""

import argparse
import resource

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table


def found(options):
    shapes, cases = [], []
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        network = ga.payment_network(options.accounts, seed)
        matches = network.matches(ga.analyze(network.graph()).cases["members"])
        shapes.append(network.planted.assign(found=matches.any(axis=1)))
        cases += matches.any(axis=0).tolist()
    planted = pd.concat(shapes)
    shares = {**planted.groupby("shape", sort=False)["found"].mean()}
    shares |= {"all shapes": planted["found"].mean(), "cases that are planted": np.mean(cases)}
    print_table(shares, [[f"{share:.0%}" for share in shares.values()]])


def speed(options):
    rows = []
    for size in options.sizes:
        edges = power_law_edges(*SIZES[size])
        edges["day"] = np.random.default_rng(0).uniform(0, 90, len(edges))
        graph = ga.Graph.from_pandas(edges, weight="weight", time="day")
        ga.analyze(graph.keep_relationships(np.arange(1000)), epochs=1)
        result = ga.analyze(graph)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        times = (f"{each:.1f}" for each in result.seconds.values())
        rows.append([size, *times, f"{peak:.1f}", len(result.cases)])
    print_table(["Relationships", *result.seconds, "Peak, GB", "Cases"], rows)


def main():
    parts = {part.__name__: part for part in (found, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["1M"])
    parser.add_argument("--accounts", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
        print()


if __name__ == "__main__":
    main()
