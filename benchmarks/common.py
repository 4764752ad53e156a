"""The graphs, the clock and the table format that all benchmarks share."""

import os
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd

SIZES = {"1M": (200_000, 1_000_000), "10M": (1_000_000, 10_000_000)}


def power_law_edges(nodes, edges, seed=0):
    """Both ends drawn with probability ∝ (rank + 10)^(−1/1.3); shuffled ids; Pareto weights."""
    random = np.random.default_rng(seed)
    chance = (np.arange(nodes) + 10.0) ** (-1 / 1.3)
    ends = random.permutation(nodes)[random.choice(nodes, (2, edges), p=chance / chance.sum())]
    weight = 1 + random.pareto(1.5, edges)
    return pd.DataFrame({"source": ends[0], "target": ends[1], "weight": weight})


def public_tables(name):
    """The edge and node tables of a public graph in the folder that GRAPHAD_DATA names."""
    folder = Path(os.environ["GRAPHAD_DATA"]) / name
    return pd.read_parquet(folder / "edges.parquet"), pd.read_parquet(folder / "nodes.parquet")


def seconds(work, repeats=5, warm_up=True):
    """The median time of `work()`."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return median(times)


def print_table(header, rows):
    """In Markdown, as the docs show it."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
