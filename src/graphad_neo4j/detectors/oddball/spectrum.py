"""The largest eigenvalue of one egonet, by Lanczos iteration."""

import numpy as np

from graphad_neo4j.arrays import Array, Floats
from graphad_neo4j.kernels import kernel

MOST_STEPS = 1000
_TOLERANCE = 1e-7
"""On the relative residual. That bounds the error, which is usually near its square."""


@kernel
def largest_eigenvalue(
    size: int, count: int, first: Array, second: Array, weight: Floats, work: Floats
) -> float:
    """Of the symmetric matrix with `count` edges over `size` nodes, whose largest weight is 1.

    `work` is scratch space: five rows, each as long as `size` and as `MOST_STEPS`.
    """
    vector, previous, diagonal, beside, pivots = work[0], work[1], work[2], work[3], work[4]
    # Row norms are a good first guess, and have a share in every component's leading vector.
    for node in range(size):
        vector[node] = previous[node] = 0.0
    total = 0.0
    for edge in range(count):
        square = weight[edge] * weight[edge]
        vector[first[edge]] += square
        vector[second[edge]] += square
        total += 2 * square
    for node in range(size):
        vector[node] = np.sqrt(vector[node] / total)

    value, norm = 0.0, 0.0
    for step in range(MOST_STEPS):
        for edge in range(count):
            one, other = first[edge], second[edge]
            previous[one] += weight[edge] * vector[other]
            previous[other] += weight[edge] * vector[one]
        along = 0.0
        for node in range(size):
            along += previous[node] * vector[node]
        # The last Ritz value, the new diagonal entry and their coupling bound the next from above.
        bound = (value + along) / 2 + np.sqrt((value - along) ** 2 / 4 + norm * norm)
        norm = 0.0
        for node in range(size):
            previous[node] -= along * vector[node]
            norm += previous[node] * previous[node]
        norm = np.sqrt(norm)
        diagonal[step], beside[step] = along, norm
        value, last = _top_of_tridiagonal(step + 1, diagonal, beside, pivots, bound)
        if norm * last <= _TOLERANCE * value:
            break
        for node in range(size):
            vector[node], previous[node] = previous[node] / norm, -norm * vector[node]
    return value


@kernel
def _top_of_tridiagonal(
    size: int, diagonal: Floats, beside: Floats, pivots: Floats, bound: float
) -> tuple[float, float]:
    """Its largest eigenvalue, by Newton steps down from `bound`, and its vector's last entry."""
    value = bound
    for _ in range(200):
        # Eliminating from the last row up keeps the pivots well away from zero.
        pivot, slope, pull = value - diagonal[size - 1], 1.0, 0.0
        for row in range(size - 1, 0, -1):
            pivots[row] = inverse = 1 / max(pivot, 1e-100)
            pull += slope * inverse
            share = beside[row - 1] * beside[row - 1] * inverse
            pivot, slope = value - diagonal[row - 1] - share, 1 + share * inverse * slope
        if pivot <= 0:
            break
        fall = 1 / (pull + slope / pivot)
        value -= fall
        if fall <= 1e-13 * value:
            break
    entry, squares = 1.0, 1.0
    for row in range(1, size):
        entry *= beside[row - 1] * pivots[row]
        squares += entry * entry
    return value, entry / np.sqrt(squares)
