"""Where the default analysis spends its time."""

import argparse
import resource

import numpy as np

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["1M"])
    rows = []
    for size in parser.parse_args().sizes:
        edges = power_law_edges(*SIZES[size])
        edges["day"] = np.random.default_rng(0).uniform(0, 90, len(edges))
        graph = ga.Graph.from_pandas(edges, weight="weight", time="day")
        ga.analyze(graph.keep_relationships(np.arange(1000)), epochs=1)
        result = ga.analyze(graph)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        times = (f"{each:.1f}" for each in result.seconds.values())
        rows.append([size, *times, f"{peak:.1f}", len(result.cases)])
    print_table(["Relationships", *result.seconds, "Peak, GB", "Cases"], rows)


if __name__ == "__main__":
    main()
