"""Small boosted trees that tell the links inside rings from the others. A model is its text."""

from typing import Any

import lightgbm
import numpy as np

from graphad_neo4j.arrays import Bools, Floats
from graphad_neo4j.kernels import thread_count

_MOST_ROWS = 20_000  # of each class
_TREES = 60
_SETTINGS: dict[str, Any] = {
    "objective": "binary",
    "learning_rate": 0.2,
    "num_leaves": 12,
    "min_data_in_leaf": 3,
    "min_data_in_bin": 1,
    "lambda_l2": 0.2,
    "max_delta_step": 3.0,
    "feature_fraction_bynode": 0.5,
    "extra_trees": True,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def grow(table: Floats, inner: Bools, weight: Floats, seed: int) -> str:
    """Trees from the rows that have a weight, or from a sample of them."""
    random, rows, weights = np.random.default_rng(seed), [], []
    for kind in (inner, ~inner):
        found = np.flatnonzero(kind & (weight > 0))
        rows.append(random.permutation(found)[:_MOST_ROWS])
        weights.append(weight[rows[-1]] * max(len(found) / _MOST_ROWS, 1))
    taken = np.concatenate(rows)
    data = lightgbm.Dataset(table[taken], inner[taken], weight=np.concatenate(weights))
    settings = _SETTINGS | {"seed": seed % 2**31, "num_threads": 1}
    return lightgbm.train(settings, data, _TREES).model_to_string()


def judge(trees: str, table: Floats) -> Floats:
    if len(table) == 0:
        return np.empty(0)
    return np.asarray(lightgbm.Booster(model_str=trees).predict(table, num_threads=thread_count()))
