"""PyGOD's detectors at their defaults. Run alone, this fills the cache of their scores."""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import public_tables

DETECTORS = ("DONE", "AdONE", "DOMINANT", "Radar")
LABELLED = ("disney", "books", "inj_cora", "reddit", "amazon_upu")


def fitted(detector, name, seed=0, before_epoch=lambda: None, **parameters):
    """One of PyGOD's detectors, fitted on a public graph with its nodes in the order of the ids."""
    import pygod.detector
    import torch
    from torch_geometric.data import Data

    class WholeGraph:
        """In place of PyGOD's sampler, which needs compiled add-ons even to take the whole."""

        def __init__(self, data, neighbours, batch_size):
            self.data = data.update({"batch_size": batch_size, "n_id": torch.arange(batch_size)})

        def __iter__(self):
            before_epoch()
            yield self.data

    edges, nodes = public_tables(name)
    features = torch.tensor(np.stack(nodes.sort_values("id").features), dtype=torch.float32)
    ends = torch.tensor(edges[["source", "target"]].to_numpy().T, dtype=torch.int64)
    torch.manual_seed(seed)
    with patch("pygod.detector.base.NeighborLoader", WholeGraph):
        return getattr(pygod.detector, detector)(**parameters).fit(Data(features, ends))


def scores(detector, name, seed, cache):
    """A run on the larger graphs takes minutes, hence the cache."""
    file = Path(cache) / f"{detector}-{name}-{seed}.npy"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, fitted(detector, name, seed).decision_score_.numpy())
    return np.load(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", help="folder for the scores of each run")
    parser.add_argument("--detectors", nargs="+", default=DETECTORS, choices=DETECTORS)
    parser.add_argument("--graphs", nargs="+", default=LABELLED, choices=LABELLED)
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    for seed in range(arguments.seeds):
        for name in arguments.graphs:
            for detector in arguments.detectors:
                scores(detector, name, seed, arguments.cache)
                print(detector, name, seed, flush=True)


if __name__ == "__main__":
    main()
