"""PyGOD's DONE at its defaults, for `benchmarks.done`. Run alone, it fills the cache of scores.

`pygod.detector.DONE.fit` needs compiled add-ons for a sampler that full batches do not use, so
this is its training loop around `pygod.nn.DONEBase`.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.common import public_tables

LABELLED = ("disney", "books", "inj_cora", "reddit", "amazon_upu")
EPOCHS, LEARNING_RATE = 100, 4e-3


def pygod_trainer(name, seed=0, width=64):
    """A function that trains one more epoch on a public graph, and returns the scores."""
    import torch
    from pygod.nn import DONEBase
    from torch_geometric.utils import to_dense_adj

    edges, nodes = public_tables(name)
    features = torch.tensor(np.stack(nodes.sort_values("id").features), dtype=torch.float32)
    ends = torch.tensor(edges[["source", "target"]].to_numpy().T, dtype=torch.int64)
    adjacency = to_dense_adj(ends, max_num_nodes=len(nodes))[0]
    torch.manual_seed(seed)
    model = DONEBase(features.shape[1], len(nodes), hid_dim=width)
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)

    def epoch():
        rebuilt_features, rebuilt_adjacency, *codes = model(features, adjacency, ends)
        loss, *scores = model.loss_func(
            features, rebuilt_features, adjacency, rebuilt_adjacency, *codes
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return (sum(scores) / 3).detach().numpy()

    return epoch


def cache_file(cache, name, seed):
    return Path(cache) / f"{name}-{seed}.npy"


def pygod_scores(name, seed, cache):
    """Scores in the order of the ids. A run on the larger graphs takes minutes, hence the cache."""
    file = cache_file(cache, name, seed)
    if not file.exists():
        epoch = pygod_trainer(name, seed)
        for _ in range(EPOCHS):
            scores = epoch()
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, scores)
    return np.load(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", help="folder for the scores of each run")
    parser.add_argument("--graphs", nargs="+", default=LABELLED, choices=LABELLED)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    for seed in range(arguments.seeds):
        for name in arguments.graphs:
            pygod_scores(name, seed, arguments.cache)
            print(name, seed, flush=True)


if __name__ == "__main__":
    main()
