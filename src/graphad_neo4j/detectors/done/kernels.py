"""The loops over sparse rows that DONE runs on a CPU. `starts` may be a slice of the row starts."""

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.kernels import kernel


@kernel
def sparse_product(starts: Ints, columns: Ints, values: Floats, dense: Floats, out: Floats) -> None:
    width = dense.shape[1]
    for row in range(len(starts) - 1):
        total = out[row]
        for k in range(width):
            total[k] = 0
        for entry in range(starts[row], starts[row + 1]):
            value, other = values[entry], dense[columns[entry]]
            for k in range(width):
                total[k] += value * other[k]


@kernel
def code_gaps(
    starts: Ints,
    columns: Ints,
    values: Floats,
    first: int,
    codes: Floats,
    pull: Floats,
    squares: Floats,
    force: Floats,
) -> None:
    """Add Σⱼ aᵢⱼ (hᵢ − hⱼ)² to `squares`, and Σⱼ aᵢⱼ (pullᵢ + pullⱼ)(hᵢ − hⱼ) to `force`."""
    width = codes.shape[1]
    for row in range(len(starts) - 1):
        own, own_squares, own_force = codes[first + row], squares[row], force[row]
        for entry in range(starts[row], starts[row + 1]):
            value, other = values[entry], codes[columns[entry]]
            strength = value * (pull[first + row] + pull[columns[entry]])
            for k in range(width):
                gap = own[k] - other[k]
                own_squares[k] += value * gap * gap
                own_force[k] += strength * gap


@kernel
def largest_columns(starts: Ints, columns: Ints, values: Floats, count: int) -> Ints:
    """Each row's columns with the largest positive values, in order, then −1."""
    best = np.full((len(starts) - 1, count), -1, np.int32)
    for row in range(len(starts) - 1):
        for place in range(count):
            largest, found = 0.0, -1
            for entry in range(starts[row], starts[row + 1]):
                if values[entry] > largest:
                    largest, found = values[entry], entry
            if found >= 0:
                best[row, place] = columns[found]
                values[found] = 0
    return best
