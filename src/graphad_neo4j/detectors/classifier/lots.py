"""Every random choice about a node is drawn from its id.

So no choice depends on a label, on the order of the rows, or on which other nodes there are.
"""

from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.kernels import kernel

FOLDS = 5
GROUPS = 4 * FOLDS


def lots_of(ids: "pd.Index[Any]", seed: int) -> Array:
    """A random 64-bit number for each id."""
    text = ids.astype(str).to_numpy(object)
    return pd.util.hash_array(text, hash_key=f"{seed % 16**16:016x}", categorize=False)


def groups_of(lots: Array) -> Ints:
    return (lots % np.uint64(GROUPS)).astype(np.int64)


def folds_of(lots: Array) -> Ints:
    """Each fold is made of whole groups."""
    return groups_of(lots) % FOLDS


@kernel
def are_drawn(lots: Array, chances: Floats, tree: int) -> Array:
    """Which of these nodes a tree learns from."""
    mixed = lots + np.uint64(tree + 1) * np.uint64(0x9E3779B97F4A7C15)
    drawn = np.empty(len(lots), np.bool_)
    for row in range(len(lots)):
        bits = (mixed[row] ^ mixed[row] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        drawn[row] = np.int64(bits >> np.uint64(40)) < chances[row] * 2.0**24
    return drawn
